"""Watching a recording in the window."""

import math
from contextlib import suppress

import pygame
from msgspec.structs import replace

from app.camera import Camera
from app.preview import between
from app.screen import CAMERA_KEYS, STALL_S, Closed, Frame, Screen, turn_by_drag, turn_by_keys
from engine.events import TICK_HZ
from engine.spatial.vector import clamp
from games.file import GameFile
from tracking.recording.reader import Recording
from ui.hud import hud

KEYS = (("Space", "pause"), ("Left Right", "skip"), ("Drag or WASD", "camera"), ("Esc", "quit"))
SKIPS_S = {pygame.K_LEFT: -2.0, pygame.K_RIGHT: 2.0}


class Theatre:
    def __init__(self, recording: Recording, file: GameFile, ticks: int) -> None:
        self._recording, self._title, self._last = recording, file.name, ticks - 1
        self._camera = Camera(file.game)
        self._place = 0.0  # in ticks
        self._paused = False
        self.frames = 0

    @property
    def tick(self) -> int:
        return math.ceil(self._place)

    def show(self, screen: Screen) -> None:
        """Until the end, or until the viewer leaves."""
        screen.lap()
        with suppress(Closed):
            while self._paused or not self.frames or self._place < self._last:
                turning = any(pygame.key.get_pressed()[key] for key in CAMERA_KEYS)
                events = screen.events(wait=self._paused and not turning)
                elapsed_s = min(screen.lap(), STALL_S)
                turn_by_keys(self._camera, elapsed_s)
                for event in events:
                    self._handle(event)
                if events or turning or not self._paused:
                    since = self.tick
                    self._move(0.0 if self._paused else elapsed_s)
                    screen.show(self._frame(since))
                    self.frames += 1

    def last_frame(self) -> Frame:
        self._place = self._last
        return self._frame(self._last)

    def _handle(self, event: pygame.Event) -> None:
        turn_by_drag(self._camera, event)
        if event.type == pygame.KEYDOWN:
            if event.key == pygame.K_ESCAPE:
                raise Closed
            self._paused ^= event.key == pygame.K_SPACE
            self._move(SKIPS_S.get(event.key, 0.0))

    def _move(self, by_s: float) -> None:
        self._place = clamp(self._place + by_s * TICK_HZ, 0, self._last)

    def _frame(self, since: int) -> Frame:
        """With the contacts of the ticks after `since`."""
        snapshot = self._recording.snapshot
        contacts = tuple(c for tick in range(since + 1, self.tick + 1) for c in snapshot(tick).contacts)
        now = between(snapshot(max(self.tick - 1, 0)), snapshot(self.tick), (self._place + 1) / TICK_HZ)
        clock = f"Replay {now.time_s:.0f} s of {(self._last + 1) / TICK_HZ:.0f}"
        overlay = hud(self._title, now.score, 0, KEYS, f"{clock}, paused" if self._paused else clock)
        return Frame(replace(now, contacts=contacts), self._camera, (), overlay)
