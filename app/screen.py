"""The window, and what every use of it shares: events, the camera's keys, menus and the last picture."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pygame

from app.camera import Camera
from engine.display.overlay import Mark, Overlay
from engine.display.window import Window
from engine.snapshot import Snapshot
from ui.menu import Menu

STALL_S = 0.5  # a longer frame (the window was dragged, the machine slept) is treated as a pause
IDLE_MS = 100  # how often a still menu looks at the tracker's buttons
DRAG_RAD = 0.006  # for each pixel
KEYS_RADPS = 1.5
CAMERA_KEYS = (pygame.K_a, pygame.K_d, pygame.K_w, pygame.K_s)
BACK = "back"  # what a menu answers to Esc


class Closed(Exception):
    """The player closed the window, or chose to quit."""


class Frame(NamedTuple):
    snapshot: Snapshot
    camera: Camera
    marks: Sequence[Mark] = ()
    overlay: Overlay = ()


class Screen:
    def __init__(self, window: Window) -> None:
        self.window = window
        self._last: Frame | None = None
        self._lap_s = time.perf_counter()

    def lap(self) -> float:
        """Seconds since the last call."""
        before_s, self._lap_s = self._lap_s, time.perf_counter()
        return self._lap_s - before_s

    def events(self, wait: bool = False) -> list[pygame.Event]:
        events = [pygame.event.wait(IDLE_MS), *pygame.event.get()] if wait else pygame.event.get()
        for event in events:
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                raise Closed
            if event.type == pygame.KEYDOWN and event.key == pygame.K_F11:
                self.window.toggle_full_screen()
        return [event for event in events if event.type != pygame.NOEVENT]

    def show(self, frame: Frame) -> None:
        self._draw(frame)
        self.window.show()

    def save(self, path: Path) -> None:
        """A picture of the last frame shown."""
        if self._last:
            self._draw(self._last)
            self.window.save(path)

    def choose(
        self,
        menu: Menu,
        backdrop: Callable[[float], Frame],
        confirmed: Callable[[], bool],
        moving: bool = False,
    ) -> str:
        """Show a menu until an item is chosen. Unless the backdrop is `moving`, it idles between events."""
        self.window.hold_pointer(False)
        self.lap()
        stale = True
        while True:
            if stale or moving:
                self.show(backdrop(min(self.lap(), STALL_S))._replace(marks=(), overlay=menu.overlay()))
            events = self.events(wait=not moving)
            stale = bool(events)
            if confirmed():
                events.append(pygame.Event(pygame.KEYDOWN, key=pygame.K_RETURN))
            for event in events:
                if event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE:
                    return BACK
                if choice := menu.handle(event, self.window.size):
                    return choice

    def _draw(self, frame: Frame) -> None:
        self._last = frame
        view = frame.camera.view(frame.snapshot, self.window.size)
        self.window.draw(frame.snapshot, view, frame.marks, frame.overlay)


def turn_by_keys(camera: Camera, elapsed_s: float) -> None:
    held = pygame.key.get_pressed()
    left, right, up, down = (held[key] * KEYS_RADPS * elapsed_s for key in CAMERA_KEYS)
    camera.turn(right - left, up - down)


def turn_by_drag(camera: Camera, event: pygame.Event) -> None:
    if event.type == pygame.MOUSEMOTION and any(event.buttons):
        camera.turn(-event.rel[0] * DRAG_RAD, event.rel[1] * DRAG_RAD)
