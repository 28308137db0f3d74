"""A window, flat or in stereo, or a picture that no one sees until it is saved."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pygame

from engine.display.context import Drawable, has_screen, no_opengl, open_window
from engine.display.models import load_model
from engine.display.overlay import PAGE, Box, Mark, Overlay, Panel, Place, Size
from engine.display.pacing import QUALITIES, Governor
from engine.display.stereo import Display, Stereo
from engine.display.view import View
from engine.errors import UserError
from engine.files import written_whole
from engine.snapshot import Snapshot
from engine.spatial.pose import Pose

if TYPE_CHECKING:
    from engine.display.renderer import Renderer

__all__ = ["Window", "describe_opengl", "has_screen"]

USUAL_REFRESH_HZ = 60.0  # for a display that does not say
LARGEST_PX = 8192
PANEL_PX = (2 * PAGE[0], 2 * PAGE[1])  # finer than a headset shows a panel 60 degrees wide
FREE_BUDGET = 0.85  # the part of a frame that drawing may take; the rest is the game's
VSYNC_BUDGET = 1.2  # with vsync the time includes the wait, so only a missed frame shows
VSYNC_SLACK = 0.9  # with vsync, sleep only if frames come this much too soon, as in a covered window


def describe_opengl() -> str:
    with Window((16, 16), visible=False) as window:
        return window.opengl


class Window:
    def __init__(
        self,
        size: Size,
        visible: bool = True,
        display: Display = "desktop",
        stereo: Stereo | None = None,
        quality: int | None = None,
        opengl: tuple[int, int] = (3, 3),
        quad: bool = False,
    ) -> None:
        """`quality` fixes a step of `pacing.QUALITIES`. `opengl` is the earliest version that will do."""
        if quality is not None and quality not in range(len(QUALITIES)):
            raise UserError(
                f"there is no quality {quality}; choose from 0, the finest, to {len(QUALITIES) - 1}"
            )
        if not 0 < min(size) <= max(size) <= LARGEST_PX:
            raise UserError(f"cannot draw at size {size[0]}x{size[1]}; keep each side from 1 to {LARGEST_PX}")
        self._window = open_window(size if visible else (16, 16), visible, opengl, quad)
        try:
            from engine.display.screen import Screen  # PyOpenGL cannot be imported without a GL library
        except (ImportError, OSError, AttributeError) as error:
            self.close()
            raise no_opengl(opengl, error) from error
        self._screen = Screen(None if visible else size)
        self._hidden_size = None if visible else size
        self._drawable = Drawable()
        self.display, self.stereo = display, stereo or Stereo()
        self._full_screen = self._pointer_held = self._mirroring = False
        self._adapts = visible and quality is None
        self.opengl = self._screen.description
        self.refresh_hz = float(pygame.display.get_desktop_refresh_rates()[0] or USUAL_REFRESH_HZ)
        vsync = self._vsync = self._drawable.wait_for_display(visible and not self._screen.in_software)
        self._interval_s = (VSYNC_SLACK if vsync else 1.0) / self.refresh_hz
        budget_s = (VSYNC_BUDGET if vsync else FREE_BUDGET) / min(self.refresh_hz, USUAL_REFRESH_HZ)
        # In software, multisampling doubles a frame's cost, and turning it on stalls for five frames.
        finest = int(visible and self._screen.in_software)
        self.governor = Governor(budget_s, level=finest if quality is None else quality)
        self._began_s = self._due_s = time.perf_counter()
        if self._draws_pointer:
            self.hold_pointer(False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._window.destroy()
        pygame.display.quit()

    @property
    def size(self) -> Size:
        """Of the picture as one eye sees it, in the units of pygame's mouse events."""
        return self._for_one_eye(self._hidden_size or self._window.size)

    @property
    def renderer(self) -> "Renderer":
        return self._screen.renderer

    def use_models(self, paths: Mapping[str, Path]) -> None:
        """Draw these glTF files in place of the generated parts, which `models.PARTS` names."""
        self._screen.renderer.use_models({part: load_model(part, path) for part, path in paths.items()})

    def to_picture(self, position: tuple[float, float]) -> tuple[float, float]:
        """From a pointer's position to a place in the centre view, from 0 to 1 from the top left.

        The whole window stands for the picture even where it is split, so the pointer never jumps.
        """
        width, height = self._hidden_size or self._window.size
        return (position[0] / width, position[1] / height)

    def draw(
        self,
        snapshot: Snapshot,
        view: View,
        marks: Sequence[Mark] = (),
        overlay: Overlay = (),
        fade: float = 0.0,
    ) -> None:
        """In stereo, `view` is from between the eyes. At a `fade` of 1 the picture is black."""
        self._begin(snapshot, marks, mirroring=False)
        screen, size_px = self._screen, self._size_px()
        views: Sequence[View] = (view,)
        if self.display != "desktop":
            views = self.stereo.eyes(view)[:: -1 if self.stereo.swapped else 1]
        if self._draws_pointer and not self._pointer_held and pygame.mouse.get_focused():
            place = Place(self.to_picture(pygame.mouse.get_pos()))
            overlay += (Box(place, 16, 16, "#101725", 8), Box(place, 11, 11, "#ffffff", 5.5))
        eye_px = self._for_one_eye(size_px)
        screen.draw(views, eye_px, self.governor.quality)
        screen.renderer.draw_overlay(overlay, eye_px)
        screen.renderer.darken(fade)
        if self.display != "desktop":
            screen.combine(
                self.display, size_px, self._top_row(size_px) if self.display == "interlaced" else 0
            )

    def draw_eyes(
        self,
        snapshot: Snapshot,
        eyes: tuple[View, View],
        marks: Sequence[Mark],
        overlay: Overlay,
        panel: Pose,
        framebuffer: int,
        size_px: Size,
        panel_width_m: float = 1.6,
        fade: float = 0.0,
    ) -> None:
        """Draw two eyes side by side into a headset's framebuffer, and the left one into the window.

        `size_px` is of the whole framebuffer, twice an eye's width. It needs no depth buffer. The values
        written are already in sRGB, as a GL_SRGB8_ALPHA8 swapchain expects, so GL_FRAMEBUFFER_SRGB must stay
        off. Their alpha means nothing.

        The overlay hangs in the room, in front of all else, on a page of PAGE's shape whose middle is at
        `panel`. It is read from the panel's +Z, with +X to the right. At a `fade` of 1 the picture is black.
        `show` then puts the window's copy on the screen without waiting.
        """
        self._begin(snapshot, marks, mirroring=True)
        screen = self._screen
        screen.draw(eyes, (size_px[0] // 2, size_px[1]), self.governor.quality)
        screen.renderer.draw_overlay(overlay, PANEL_PX, Panel(panel, panel_width_m))
        screen.renderer.darken(fade)
        screen.hand_over(framebuffer, self._size_px())

    def finish(self) -> None:
        """Wait until what was drawn is complete, so that `show` has only to swap."""
        self._screen.finish()

    def show(self, paced: bool = True) -> None:
        """Put the last drawing on the screen, and return when the next is due. With a headset, at once."""
        self._window.flip()
        now_s = time.perf_counter()
        if self._adapts:
            self.governor.note(now_s - self._began_s)
        if self._mirroring or not paced:
            return
        self._due_s = max(self._due_s + self._interval_s, now_s - self._interval_s)
        if self._due_s > now_s:
            time.sleep(self._due_s - now_s)

    def picture(self) -> pygame.Surface:
        """What was last drawn and not yet shown."""
        return self._screen.read()

    def save(self, path: Path, picture: pygame.Surface | None = None) -> None:
        """Write `picture` as a PNG. Whether `path` may be replaced is for the caller to settle first."""
        with written_whole(path, overwrite=True) as draft, draft.open("wb") as file:
            pygame.image.save(picture or self.picture(), file, "png")

    def hold_pointer(self, held: bool) -> None:
        """Keep the pointer inside the window and out of sight, or free it."""
        self.hide_pointer(held or self._draws_pointer)
        self._window.grab_mouse = self._pointer_held = held

    def hide_pointer(self, hidden: bool = True) -> None:
        # A blank cursor, since pygame answers a hidden and grabbed one with relative positions.
        blank = pygame.Cursor((8, 8), (0, 0), (0,) * 8, (0,) * 8)
        if pygame.display.get_driver() != "offscreen":
            pygame.mouse.set_cursor(blank if hidden else pygame.Cursor(pygame.SYSTEM_CURSOR_ARROW))

    def toggle_full_screen(self) -> None:
        self._full_screen = not self._full_screen
        if self._full_screen:
            self._window.set_fullscreen(desktop=True)
        else:
            self._window.set_windowed()

    @property
    def _draws_pointer(self) -> bool:
        """In a split window, the system's pointer would reach one eye only."""
        return self.display in ("side-by-side", "top-bottom") and not self._hidden_size

    def _begin(self, snapshot: Snapshot, marks: Sequence[Mark], mirroring: bool) -> None:
        self._began_s = time.perf_counter()
        if mirroring != self._mirroring:
            self._mirroring = mirroring
            self._drawable.wait_for_display(self._vsync and not mirroring)
        self._screen.renderer.prepare(snapshot, marks)

    def _size_px(self) -> Size:
        return self._hidden_size or self._drawable.size_px()

    def _for_one_eye(self, size: Size) -> Size:
        if self.stereo.squeezed:
            return size
        columns, rows = 1 + (self.display == "side-by-side"), 1 + (self.display == "top-bottom")
        return (max(size[0] // columns, 1), max(size[1] // rows, 1))

    def _top_row(self, size_px: Size) -> int:
        """How many of the screen's rows lie above the window."""
        return 0 if self._hidden_size else round(self._window.position[1] * size_px[1] / self._window.size[1])
