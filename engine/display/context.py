"""Getting a window with OpenGL from SDL, or saying why there is none."""

import ctypes
import os
import sys

import pygame

from engine.display.overlay import Size
from engine.errors import UserError

UNSEEN_DRIVERS = ("offscreen", "dummy", "evdev")
ADVICE = (
    "install Mesa (on Debian or Ubuntu: sudo apt install libgl1 libegl1 libgl1-mesa-dri)"
    if sys.platform == "linux"
    else "install the latest driver for your graphics card"
)


def no_opengl(cause: object) -> UserError:
    return UserError(f"cannot draw: OpenGL 3.3 is not available ({cause}); {ADVICE}")


def has_screen() -> bool:
    """Whether a window would be seen. A DISPLAY that nothing answers is no screen."""
    if pygame.display.get_init():
        return pygame.display.get_driver() not in UNSEEN_DRIVERS
    if sys.platform == "linux" and not any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))):
        return False
    try:
        pygame.display.init()
        return has_screen()
    except pygame.error:
        return False
    finally:
        pygame.display.quit()


def open_window(size: Size, visible: bool) -> pygame.Window:
    """A window whose OpenGL context is current. Close it with `destroy`, then `pygame.display.quit`."""
    os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")
    screen = has_screen()
    if visible and not screen and os.getenv("SDL_VIDEODRIVER") != "offscreen":
        raise UserError("cannot open a window: there is no screen; run this on a desktop, or add --headless")
    try:
        _start_video(offscreen=not screen and sys.platform == "linux")
        for attribute, value in (
            (pygame.GL_CONTEXT_MAJOR_VERSION, 3),
            (pygame.GL_CONTEXT_MINOR_VERSION, 3),
            (pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE),
            (pygame.GL_CONTEXT_FLAGS, pygame.GL_CONTEXT_FORWARD_COMPATIBLE_FLAG),  # macOS insists
            (pygame.GL_DEPTH_SIZE, 24),
            *((channel, 8) for channel in (pygame.GL_RED_SIZE, pygame.GL_GREEN_SIZE, pygame.GL_BLUE_SIZE)),
        ):
            pygame.display.gl_set_attribute(attribute, value)
        return pygame.Window(
            "Backwall", size, opengl=True, hidden=not visible, resizable=True, allow_high_dpi=True
        )
    except pygame.error as error:
        pygame.display.quit()
        raise no_opengl(error) from error


def _start_video(offscreen: bool) -> None:
    """SDL takes its driver from the environment only, which is then put back as it was."""
    chosen = os.environ.get("SDL_VIDEODRIVER")
    if offscreen:
        os.environ["SDL_VIDEODRIVER"] = "offscreen"
    try:
        pygame.display.init()
    finally:
        os.environ.pop("SDL_VIDEODRIVER", None)
        if chosen is not None:
            os.environ["SDL_VIDEODRIVER"] = chosen


class Drawable:
    """Two things about the current context that SDL knows and pygame does not pass on."""

    def __init__(self) -> None:
        # Both names reach the copy of SDL that pygame has loaded.
        self._sdl = ctypes.CDLL("SDL2.dll" if sys.platform == "win32" else pygame.display.__file__)
        self._sdl.SDL_GL_GetCurrentWindow.restype = ctypes.c_void_p
        self._window = ctypes.c_void_p(self._sdl.SDL_GL_GetCurrentWindow())

    def size_px(self) -> Size:
        """On a high-density screen this is larger than the window's size."""
        width, height = ctypes.c_int(), ctypes.c_int()
        self._sdl.SDL_GL_GetDrawableSize(self._window, ctypes.byref(width), ctypes.byref(height))
        return (max(width.value, 1), max(height.value, 1))

    def wait_for_display(self, wait: bool) -> bool:
        """Turn vsync on or off, and say whether it is now on."""
        return self._sdl.SDL_GL_SetSwapInterval(int(wait)) == 0 and wait
