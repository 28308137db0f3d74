"""A window for each of a site's screens. One OpenGL context draws them all, from one prepared frame."""

import sys
from collections.abc import Sequence
from typing import Literal, NamedTuple

import pygame

from engine.display.context import Drawable, monitors, open_window
from engine.display.overlay import Mark, Overlay, Size
from engine.display.pacing import Quality
from engine.display.stereo import Display
from engine.display.view import View
from engine.display.window import Window
from engine.errors import UserError
from engine.snapshot import Snapshot

Area = tuple[float, float, float, float]  # left, bottom, right and top, as shares of a picture
WHOLE: Area = (0.0, 0.0, 1.0, 1.0)
OPENGL = (3, 3)


class Pane(NamedTuple):
    """How one screen's picture reaches its projector."""

    name: str
    size: Size
    display: Display | Literal["quad-buffered"] = "desktop"
    flips: tuple[bool, bool] = (False, False)  # sideways, and upside down
    mask: pygame.Surface | None = None
    monitor: int = 0
    corner: tuple[int, int] | None = None  # the window's top left, on that monitor
    full_screen: bool = False


class Shot(NamedTuple):
    """What a pane shows."""

    views: tuple[View, ...]  # one, or two in the order of the display
    overlays: tuple[Overlay, ...]  # one for all views, or one for each
    fade: float = 0.0


class Walls(Window):
    """The first pane has the window proper, which paces the frames and takes the pointer."""

    def __init__(self, panes: Sequence[Pane], visible: bool, quality: int | None, area: Area = WHOLE) -> None:
        """`area` is the part of the first pane that has the overlay."""
        quad = visible and any(pane.display == "quad-buffered" for pane in panes)
        self._others: list[tuple[pygame.Window, Drawable]] = []
        try:
            super().__init__(panes[0].size, visible, quality=quality, quad=quad)
        except UserError:
            if not quad:
                raise
            super().__init__(panes[0].size, visible, quality=quality)
            print(
                "backwall: this driver offers no quad-buffered stereo, so only one eye is shown",
                file=sys.stderr,
            )
            quad = False
        self._area, self._flips, self._quad = area, panes[0].flips, quad
        self._shown: list[tuple[pygame.Window, Drawable, Painter]] = []
        try:
            if visible:
                self._open(panes)
        except UserError:
            self.close()
            raise

    def close(self) -> None:
        for window, _ in self._others:
            window.destroy()
        super().close()

    @property
    def size(self) -> Size:
        """Of the overlay's area."""
        (width, height), (left, bottom, right, top) = super().size, self._area
        return (max(round(width * (right - left)), 1), max(round(height * (top - bottom)), 1))

    def to_picture(self, position: tuple[float, float]) -> tuple[float, float]:
        """To a place in the overlay's area, as the viewer sees it."""
        shares = zip(super().to_picture(position), self._flips, strict=True)
        x, y = (1 - share if flip else share for share, flip in shares)
        left, bottom, right, top = self._area
        return ((x - left) / (right - left), (y - 1 + top) / (top - bottom))

    def draw_panes(self, snapshot: Snapshot, marks: Sequence[Mark], shots: Sequence[Shot]) -> None:
        """Hidden ones only follow the frames, for the trails of a `photograph`."""
        self._begin(snapshot, marks, mirroring=False)
        for (window, drawable, painter), shot in zip(self._shown, shots, strict=False):
            size = drawable.size_px()
            painter.paint(
                shot, size, self.governor.quality, round(window.position[1] * size[1] / window.size[1])
            )

    def show(self, paced: bool = True) -> None:
        """Mesa drops the back buffer of a window that the context leaves, so each is filled only now."""
        for window, drawable, painter in reversed(self._shown):
            if self._others:
                self._drawable.draw_on(drawable)
            painter.present()
            if window is not self._window:
                window.flip()
        super().show(paced)

    def toggle_full_screen(self) -> None:
        super().toggle_full_screen()
        for window, _ in self._others:
            window.set_fullscreen(desktop=True) if self._full_screen else window.set_windowed()

    def _open(self, panes: Sequence[Pane]) -> None:
        for pane in panes[1:]:
            self._others.append((open_window(pane.size, True, OPENGL, self._quad), Drawable()))
            self._drawable.draw_on(self._others[-1][1])
            self._drawable.wait_for_display(self._vsync)
        self._drawable.draw_on(self._drawable)
        for pane, (window, drawable) in zip(
            panes, [(self._window, self._drawable), *self._others], strict=True
        ):
            _place(window, pane)
            if pane.display == "quad-buffered" and not self._quad:
                pane = pane._replace(display="desktop")
            self._shown.append((window, drawable, Painter(pane, self, hidden=len(panes) > 1)))
        self._full_screen = panes[0].full_screen


class Painter:
    def __init__(self, pane: Pane, window: Window, hidden: bool) -> None:
        from engine.display.retouch import Retouch  # PyOpenGL is imported only once there is a window
        from engine.display.screen import Screen

        self._pane = pane
        self.screen = Screen(pane.size if hidden else None, window.renderer)
        self._retouch = Retouch(pane.flips, pane.mask) if any(pane.flips) or pane.mask else None

    def paint(self, shot: Shot, size: Size, quality: Quality, top_row: int = 0) -> None:
        screen, display = self.screen, self._pane.display
        views = shot.views[:1] if display == "desktop" else shot.views
        screen.fit(size)
        screen.draw(views, size, quality, aside=self._retouch is not None)
        for side, overlay in enumerate(shot.overlays[: len(views)]):
            screen.confine((side * size[0], 0, *size) if len(shot.overlays) > 1 else None)
            screen.renderer.draw_overlay(overlay, size)
        screen.confine(None)
        screen.renderer.darken(shot.fade)
        if self._retouch:
            screen.retouch(self._retouch, len(views))
        if display != "desktop" and display != "quad-buffered":
            screen.combine(display, size, top_row)

    def present(self) -> None:
        """Into the current window."""
        if self._pane.display == "quad-buffered":
            self.screen.deal()
        else:
            self.screen.reveal()


def photograph(window: Window, pane: Pane, shot: Shot) -> pygame.Surface:
    """The frame that the window drew last, as any pane would show it. Quad-buffered eyes go side by side."""
    if pane.display == "quad-buffered":
        pane = pane._replace(display="side-by-side")
    painter = Painter(pane, window, hidden=True)
    painter.paint(shot, pane.size, window.governor.quality)
    return painter.screen.read()


def _place(window: pygame.Window, pane: Pane) -> None:
    present = monitors()
    if pane.monitor >= len(present):
        raise UserError(
            f'screen "{pane.name}": monitor is {pane.monitor}, but this computer has only {len(present)}, '
            "numbered from 0; plug it in, or correct the site"
        )
    monitor, frame = present[pane.monitor], pygame.Rect((0, 0), pane.size)
    frame.center = monitor.center
    if pane.corner:
        window.borderless = True  # a title bar would move the picture
        frame.topleft = monitor.move(pane.corner).topleft
    window.position = frame.topleft
    if pane.full_screen:
        window.set_fullscreen(desktop=True)
