"""The window, and what every use of it shares: events, the camera's keys, menus and the last picture."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pygame

from app.camera import Camera
from engine.display.overlay import Mark, Overlay
from engine.display.view import View
from engine.display.window import Window
from engine.snapshot import Snapshot
from engine.sound.sound import Sound
from ui.menu import Menu

STALL_S = 0.5  # a longer frame (the window was dragged, the machine slept) is treated as a pause
IDLE_MS = 100  # how often a still menu looks at the tracker's buttons
DRAG_RAD = 0.006  # for each pixel
KEYS_RADPS, KEYS_MPS = 1.5, 3.0
CAMERA_KEYS = ((pygame.K_a, pygame.K_d), (pygame.K_s, pygame.K_w), (pygame.K_q, pygame.K_e))
BACK = "back"  # what a menu answers to Esc


class Closed(KeyboardInterrupt):
    """The player closed the window, or chose to quit. Like Ctrl-C, it ends any command in good order."""


class Frame(NamedTuple):
    snapshot: Snapshot
    camera: Camera
    marks: Sequence[Mark] = ()
    overlay: Overlay = ()
    record: int = 0  # the best rally so far; passing it is heard


class Screen:
    def __init__(self, window: Window, sound: Sound | None = None) -> None:
        self.window, self.sound = window, sound
        self.between_frames: Callable[[], bool] = lambda: False  # answers whether it changed anything
        self.pointer: tuple[float, float] | None = None  # from 0 to 1 across and down the picture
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
            if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
                x, y = self.pointer = self.window.to_picture(event.pos)
                event.pos = (x * self.window.size[0], y * self.window.size[1])  # as one eye sees it
        if self.between_frames():
            events.append(pygame.Event(pygame.WINDOWEXPOSED))
        return [event for event in events if event.type != pygame.NOEVENT]

    def show(self, frame: Frame) -> None:
        view = self._draw(frame)
        if self.sound:
            self.sound.hear(frame.snapshot, view.eye, frame.record)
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
                self._draw(backdrop(min(self.lap(), STALL_S))._replace(marks=(), overlay=menu.overlay()))
                self.window.show()
            events = self.events(wait=not moving)
            stale = bool(events)
            if confirmed():
                events.append(pygame.Event(pygame.KEYDOWN, key=pygame.K_RETURN))
            for event in events:
                if event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE:
                    return BACK
                if choice := menu.handle(event, self.window.size):
                    return choice

    def linger(self, frame: Frame, confirmed: Callable[[], bool]) -> None:
        """Show a frame until any key or button is pressed."""
        events = [pygame.Event(pygame.WINDOWEXPOSED)]
        while not (confirmed() or any(e.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN) for e in events)):
            if events:
                self._draw(frame)
                self.window.show()
            events = self.events(wait=True)

    def _draw(self, frame: Frame) -> View:
        self._last = frame
        view = frame.camera.view(frame.snapshot, self.window.size)
        self.window.draw(frame.snapshot, view, frame.marks, frame.overlay)
        return view


def steer(camera: Camera, elapsed_s: float) -> bool:
    """By the keys that are held, which move the free camera and turn the others. False if there are none."""
    held = pygame.key.get_pressed()
    right, forward, up = ((held[more] - held[less]) * elapsed_s for less, more in CAMERA_KEYS)
    if camera.mode == "free":
        camera.move(right * KEYS_MPS, up * KEYS_MPS, forward * KEYS_MPS)
    else:
        camera.turn(right * KEYS_RADPS, forward * KEYS_RADPS)
    return any(held[key] for pair in CAMERA_KEYS for key in pair)


def turn_by_drag(camera: Camera, event: pygame.Event) -> None:
    if event.type == pygame.MOUSEMOTION and any(event.buttons):
        camera.turn(-event.rel[0] * DRAG_RAD, event.rel[1] * DRAG_RAD)
