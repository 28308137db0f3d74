"""The desktop display: one view in a window, or in a picture that no one sees until it is saved."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import pygame

from engine.display.context import Drawable, has_screen, no_opengl, open_window
from engine.display.overlay import Mark, Overlay, Size
from engine.display.pacing import Governor
from engine.display.view import View
from engine.errors import UserError
from engine.files import written_whole
from engine.snapshot import Snapshot

__all__ = ["Window", "describe_opengl", "has_screen"]

USUAL_REFRESH_HZ = 60.0  # for a display that does not say
LARGEST_PX = 8192
FREE_BUDGET = 0.85  # the part of a frame that drawing may take; the rest is the game's
VSYNC_BUDGET = 1.2  # with vsync the time includes the wait, so only a missed frame shows
VSYNC_SLACK = 0.9  # with vsync, sleep only if frames come this much too soon, as in a covered window


def describe_opengl() -> str:
    with Window((16, 16), visible=False) as window:
        return window.opengl


class Window:
    def __init__(self, size: Size, visible: bool = True) -> None:
        if not 0 < min(size) <= max(size) <= LARGEST_PX:
            raise UserError(f"cannot draw at size {size[0]}x{size[1]}; keep each side from 1 to {LARGEST_PX}")
        self._window = open_window(size if visible else (16, 16), visible)
        try:
            from engine.display.screen import Screen  # PyOpenGL cannot be imported without a GL library
        except (ImportError, OSError, AttributeError) as error:
            self.close()
            raise no_opengl(error) from error
        self._screen = Screen(None if visible else size)
        self._hidden_size = None if visible else size
        self._drawable = Drawable()
        self._full_screen = False
        self.opengl = self._screen.description
        self.refresh_hz = float(pygame.display.get_desktop_refresh_rates()[0] or USUAL_REFRESH_HZ)
        vsync = self._drawable.wait_for_display(visible and not self._screen.in_software)
        self._interval_s = (VSYNC_SLACK if vsync else 1.0) / self.refresh_hz
        budget_s = (VSYNC_BUDGET if vsync else FREE_BUDGET) / min(self.refresh_hz, USUAL_REFRESH_HZ)
        self.governor = Governor(budget_s, level=int(visible and self._screen.in_software))
        self._began_s = self._due_s = time.perf_counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._window.destroy()
        pygame.display.quit()

    @property
    def size(self) -> Size:
        """In the units of pygame's mouse events."""
        return self._hidden_size or self._window.size

    def draw(self, snapshot: Snapshot, view: View, marks: Sequence[Mark] = (), overlay: Overlay = ()) -> None:
        self._began_s = time.perf_counter()
        size_px = self._hidden_size or self._drawable.size_px()
        self._screen.draw(snapshot, view, marks, overlay, size_px, self.governor.quality)

    def show(self) -> None:
        """Put the last drawing on the screen, and return when the next is due."""
        self._window.flip()
        now_s = time.perf_counter()
        if not self._hidden_size:
            self.governor.note(now_s - self._began_s)
        self._due_s = max(self._due_s + self._interval_s, now_s - self._interval_s)
        if self._due_s > now_s:
            time.sleep(self._due_s - now_s)

    def picture(self) -> pygame.Surface:
        """What was last drawn and not yet shown."""
        return self._screen.read()

    def save(self, path: Path) -> None:
        """Write `picture` as a PNG. Whether `path` may be replaced is for the caller to settle first."""
        with written_whole(path, overwrite=True) as draft, draft.open("wb") as file:
            pygame.image.save(self.picture(), file, "png")

    def hold_pointer(self, held: bool) -> None:
        """Keep the pointer inside the window and out of sight, or free it."""
        # A blank cursor, since pygame answers a hidden and grabbed one with relative positions.
        blank = pygame.Cursor((8, 8), (0, 0), (0,) * 8, (0,) * 8)
        if pygame.display.get_driver() != "offscreen":
            pygame.mouse.set_cursor(blank if held else pygame.Cursor(pygame.SYSTEM_CURSOR_ARROW))
        self._window.grab_mouse = held

    def toggle_full_screen(self) -> None:
        self._full_screen = not self._full_screen
        if self._full_screen:
            self._window.set_fullscreen(desktop=True)
        else:
            self._window.set_windowed()
