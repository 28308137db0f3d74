"""Sharing pictures with the runtime: its hold on our OpenGL context, and the images that we draw into."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import xr
from OpenGL import GL

from engine.display.xr.runtime import EGL as EGL_EXTENSION
from engine.display.xr.runtime import Runtime
from engine.errors import UserError

MOST_GL_ERRORS = 16  # a lost context reports errors for ever


class Context:
    """The current OpenGL context, described as OpenXR wants it on this system."""

    def __init__(self, runtime: Runtime) -> None:
        self._glx = None
        if sys.platform == "win32":
            from OpenGL import WGL

            self.binding = xr.GraphicsBindingOpenGLWin32KHR(WGL.wglGetCurrentDC(), WGL.wglGetCurrentContext())
        else:
            from OpenGL import GLX

            if context := GLX.glXGetCurrentContext():
                display, drawable = GLX.glXGetCurrentDisplay(), GLX.glXGetCurrentDrawable()
                self._glx = (display, drawable, context)
                self.binding = xr.GraphicsBindingOpenGLXlibKHR(display, 0, None, drawable, context)
            else:
                self.binding = _egl_binding(runtime)

    def reclaim(self) -> None:
        """SteamVR leaves its own context current, and errors that our next call would be blamed for."""
        if self._glx:
            from OpenGL import GLX

            GLX.glXMakeCurrent(*self._glx)
        for _ in range(MOST_GL_ERRORS):
            if not GL.glGetError():
                break


def open_session(runtime: Runtime, context: Context) -> xr.Session:
    needs = xr.get_opengl_graphics_requirements_khr(runtime.instance, runtime.system)  # asking is compulsory
    binding = ctypes.cast(ctypes.pointer(context.binding), ctypes.c_void_p)
    try:
        return xr.create_session(
            runtime.instance, xr.SessionCreateInfo(system_id=runtime.system, next=binding)
        )
    except xr.GraphicsDeviceInvalidError as error:
        name, version = (GL.glGetString(part).decode() for part in (GL.GL_RENDERER, GL.GL_VERSION))
        raise UserError(
            f"the headset cannot take pictures from {name} (OpenGL {version}; it needs "
            f"{xr.Version(needs.min_api_version_supported)}); start with --display hmd, which asks for a "
            "later OpenGL, and on a computer with two graphics cards use the one that drives the headset"
        ) from error
    finally:
        context.reclaim()


class Swapchain:
    """Images with the left eye beside the right, as large as the runtime recommends.

    The shaders write sRGB, and the images say so. OpenGL's own conversion stays off.
    """

    def __init__(self, runtime: Runtime, session: xr.Session, context: Context) -> None:
        if GL.GL_SRGB8_ALPHA8 not in xr.enumerate_swapchain_formats(session):
            raise UserError("the OpenXR runtime takes no sRGB pictures; make SteamVR the active runtime")
        eye = xr.enumerate_view_configuration_views(
            runtime.instance, runtime.system, xr.ViewConfigurationType.PRIMARY_STEREO
        )[0]
        limits = xr.get_system_properties(runtime.instance, runtime.system).graphics_properties
        width = min(eye.recommended_image_rect_width, limits.max_swapchain_image_width // 2)
        height = eye.recommended_image_rect_height
        self.size_px, self._context = (2 * width, height), context
        usage = xr.SwapchainUsageFlags
        request = xr.SwapchainCreateInfo(
            usage_flags=usage.COLOR_ATTACHMENT_BIT | usage.TRANSFER_DST_BIT | usage.SAMPLED_BIT,
            format=GL.GL_SRGB8_ALPHA8,
            sample_count=1,
            width=2 * width,
            height=height,
            face_count=1,
            array_size=1,
            mip_count=1,
        )
        self._handle = xr.create_swapchain(session, request)
        images = xr.enumerate_swapchain_images(self._handle, xr.SwapchainImageOpenGLKHR)
        context.reclaim()
        self.halves = [
            xr.SwapchainSubImage(self._handle, xr.Rect2Di(xr.Offset2Di(x, 0), xr.Extent2Di(width, height)))
            for x in (0, width)
        ]
        self._framebuffers = [_framebuffer(image.image) for image in images]

    @contextmanager
    def next_image(self) -> Iterator[int]:
        """A framebuffer to fill."""
        index = xr.acquire_swapchain_image(self._handle, xr.SwapchainImageAcquireInfo())
        xr.wait_swapchain_image(self._handle, xr.SwapchainImageWaitInfo(xr.INFINITE_DURATION))
        self._context.reclaim()
        yield self._framebuffers[index]
        xr.release_swapchain_image(self._handle, xr.SwapchainImageReleaseInfo())

    def delete(self) -> None:
        """The images themselves go with the session."""
        GL.glDeleteFramebuffers(len(self._framebuffers), self._framebuffers)


def _framebuffer(texture: int) -> int:
    name = int(GL.glGenFramebuffers(1))
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, name)
    GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, GL.GL_TEXTURE_2D, texture, 0)
    return name


def _egl_binding(runtime: Runtime) -> ctypes.Structure:
    """For Wayland, and for a window that is not shown."""
    if EGL_EXTENSION not in runtime.extensions:
        raise UserError("this OpenXR runtime needs an X11 window; set SDL_VIDEODRIVER=x11 and start again")
    from OpenGL import EGL

    display, context = EGL.eglGetCurrentDisplay(), EGL.eglGetCurrentContext()
    number, found, config = EGL.EGLint(), EGL.EGLint(), EGL.EGLConfig()
    EGL.eglQueryContext(display, context, EGL.EGL_CONFIG_ID, number)
    wanted = (EGL.EGLint * 3)(EGL.EGL_CONFIG_ID, number.value, EGL.EGL_NONE)
    EGL.eglChooseConfig(display, wanted, ctypes.pointer(config), 1, found)
    finder = ctypes.cast(ctypes.CDLL("libEGL.so.1").eglGetProcAddress, xr.PFN_xrEglGetProcAddressMNDX)
    binding: ctypes.Structure = xr.GraphicsBindingEGLMNDX(finder, display, config, context)
    return binding
