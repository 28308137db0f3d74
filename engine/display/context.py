"""Getting a window with OpenGL from SDL, or saying why there is none."""

import ctypes
import functools
import locale
import os
import sys
from collections.abc import Callable
from typing import Any

import pygame

from engine.display.overlay import Size
from engine.errors import UserError

HINTS = {
    "SDL_WINDOWS_DPI_SCALING": "1",
    "SDL_NO_SIGNAL_HANDLERS": "1",  # SDL would turn a request to end into an event that may never be read
}
SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
UNSEEN_DRIVERS = ("offscreen", "dummy", "evdev")
ADVICE = (
    "install Mesa (on Debian or Ubuntu: sudo apt install libgl1 libegl1 libgl1-mesa-dri)"
    if sys.platform == "linux"
    else "install the latest driver for your graphics card"
)


def no_opengl(version: tuple[int, int], cause: object) -> UserError:
    return UserError(f"cannot draw: OpenGL {version[0]}.{version[1]} is not available ({cause}); {ADVICE}")


def has_screen() -> bool:
    """Whether a window would be seen. A DISPLAY that nothing answers is no screen.

    A screen stays connected, since an X server may restart when its last client leaves.
    """
    if not pygame.display.get_init():
        if sys.platform == "linux" and not any(map(os.getenv, SCREEN_VARIABLES)):
            return False
        try:
            _start_video()
        except pygame.error:
            return False
    return pygame.display.get_driver() not in UNSEEN_DRIVERS


def open_window(size: Size, visible: bool, version: tuple[int, int], quad: bool = False) -> pygame.Window:
    """A window whose OpenGL context is current. Close it with `destroy`, then `pygame.display.quit`."""
    screen = has_screen()
    if visible and not screen and os.getenv("SDL_VIDEODRIVER") != "offscreen":
        raise UserError("cannot open a window: there is no screen; run this on a desktop, or add --headless")
    try:
        if not screen:
            pygame.display.quit()
            _start_video(SDL_VIDEODRIVER="offscreen" if sys.platform == "linux" else "")
        for attribute, value in (
            (pygame.GL_CONTEXT_MAJOR_VERSION, version[0]),
            (pygame.GL_CONTEXT_MINOR_VERSION, version[1]),
            (pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE),
            (pygame.GL_CONTEXT_FLAGS, pygame.GL_CONTEXT_FORWARD_COMPATIBLE_FLAG),  # macOS insists
            (pygame.GL_DEPTH_SIZE, 24),
            (pygame.GL_STEREO, quad),
            *((channel, 8) for channel in (pygame.GL_RED_SIZE, pygame.GL_GREEN_SIZE, pygame.GL_BLUE_SIZE)),
        ):
            pygame.display.gl_set_attribute(attribute, value)
        window = pygame.Window("", size, opengl=True, hidden=not visible, resizable=True, allow_high_dpi=True)
    except pygame.error as error:
        pygame.display.quit()
        raise no_opengl(version, error) from error
    _name(window)
    return window


def _start_video(**hints: str) -> None:
    """SDL's hints go through the environment, which is then put back as it was."""
    hints |= HINTS
    before = {name: os.environ[name] for name in hints if name in os.environ}
    os.environ.update(hints)
    try:
        pygame.display.init()
    finally:
        for name in hints:
            del os.environ[name]
        os.environ.update(before)


def _name(window: pygame.Window) -> None:
    """Under a UTF-8 locale, SDL gives X11 a kind of title that tools such as xdotool cannot read."""
    usual = locale.setlocale(locale.LC_CTYPE)
    locale.setlocale(locale.LC_CTYPE, "C")
    window.title = "Backwall"
    locale.setlocale(locale.LC_CTYPE, usual)
    icon = pygame.Surface((64, 64), pygame.SRCALPHA)
    for colour, centre, radius in (("#ffffff", 32, 31), ("#2050ff", 32, 28), ("#9db4ff", 22, 7)):
        pygame.draw.aacircle(icon, colour, (centre, centre), radius)
    window.set_icon(icon)


@functools.cache
def _sdl() -> ctypes.CDLL:
    """Both names reach the copy of SDL that pygame has loaded."""
    sdl = ctypes.CDLL("SDL2.dll" if sys.platform == "win32" else pygame.display.__file__)
    for function in (sdl.SDL_GL_GetCurrentWindow, sdl.SDL_GL_GetCurrentContext, sdl.SDL_GL_GetProcAddress):
        function.restype = ctypes.c_void_p
    return sdl


def gl_function(name: str, *argument_types: Any) -> Callable[..., None]:
    """From the current context. PyOpenGL's handling of a pointer costs more than the call itself."""
    return ctypes.CFUNCTYPE(None, *argument_types)(_sdl().SDL_GL_GetProcAddress(name.encode()))


def monitors() -> list[pygame.Rect]:
    """Where each is on the desktop."""
    bounds = [(ctypes.c_int * 4)() for _ in range(pygame.display.get_num_displays())]
    for number, each in enumerate(bounds):
        _sdl().SDL_GetDisplayBounds(number, each)
    return [pygame.Rect(*each) for each in bounds]


class Drawable:
    """What SDL can do with the current window and its context, and pygame does not pass on."""

    def __init__(self) -> None:
        self._window = ctypes.c_void_p(_sdl().SDL_GL_GetCurrentWindow())
        self._context = ctypes.c_void_p(_sdl().SDL_GL_GetCurrentContext())

    def draw_on(self, other: "Drawable") -> None:
        """From now on this context, with all that it holds, draws in the other's window."""
        _sdl().SDL_GL_MakeCurrent(other._window, self._context)

    def size_px(self) -> Size:
        """On a high-density screen this is larger than the window's size."""
        width, height = ctypes.c_int(), ctypes.c_int()
        _sdl().SDL_GL_GetDrawableSize(self._window, ctypes.byref(width), ctypes.byref(height))
        return (max(width.value, 1), max(height.value, 1))

    def wait_for_display(self, wait: bool) -> bool:
        """Turn vsync on or off, and say whether it is now on."""
        return _sdl().SDL_GL_SetSwapInterval(int(wait)) == 0 and wait
