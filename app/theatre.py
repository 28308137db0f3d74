"""Watching recorded ticks in the window: pause, scrub, step, slow motion, any camera."""

import math
from collections.abc import Iterator, Sequence
from typing import Self

import pygame
from msgspec.structs import replace

from app.camera import Camera
from app.ghost import Ghost
from app.match import TRAIL_TICKS
from app.preview import between
from app.screen import STALL_S, Frame, Screen, steer, turn_by_drag
from engine.display.overlay import Mark
from engine.errors import UserError
from engine.events import TICK_HZ, Role
from engine.properties import checked
from engine.snapshot import Snapshot
from engine.spatial.vector import clamp
from games.file import GameFile
from tracking.recording.reader import Recording
from ui.hud import hud
from ui.theme import ACCENT
from ui.timeline import place_on_timeline, timeline

KEYS = (
    ("Space", "pause"),
    ("Left Right", "skip or step"),
    ("Up Down", "speed"),
    ("N B", "hits"),
    ("T", "trace"),
    ("V", "view"),
    ("Esc", "leave"),
)
GHOST_KEYS = (*KEYS[:-1], ("Tab", "ghost"), KEYS[-1])
SPEEDS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
SKIP_TICKS = 2 * TICK_HZ
LEAD_IN_TICKS = TICK_HZ // 4  # a jump to a hit lands this long before it, unless paused
FURTHEST_HIT_TICKS = 120 * TICK_HZ
PATH_TICKS = range(-48, 1, 2)


class Reel:
    """A recording's snapshots, each read when it is asked for."""

    def __init__(self, recording: Recording, ticks: int) -> None:
        self._recording, self._ticks = recording, ticks

    def __len__(self) -> int:
        return self._ticks

    def __getitem__(self, tick: int) -> Snapshot:
        return self._recording.snapshot(tick)


class Theatre:
    def __init__(self, reel: Reel | Sequence[Snapshot], file: GameFile, ghost: Ghost | None = None) -> None:
        self._reel, self._title, self._last, self._ghost = reel, file.name, len(reel) - 1, ghost
        self._camera = Camera(file.game)
        self._place = 0.0  # in ticks
        self._speed = SPEEDS.index(1.0)
        self._paused = self._tracing = self._scrubbing = False
        self.frames = 0

    @classmethod
    def of(
        cls, recording: Recording, source: str, ticks: int | None = None, ghost: Sequence[Role] = ()
    ) -> Self:
        if not (recording.setup and recording.tick_count):
            raise UserError(f"{source} holds no game to show")
        file = checked(recording.setup.get("world"), GameFile, f"{source}: world")
        return cls(Reel(recording, ticks or recording.tick_count), file, Ghost(recording, ghost, source))

    @property
    def tick(self) -> int:
        return math.ceil(self._place)

    def show(self, screen: Screen, stay: bool = False) -> None:
        """Until the viewer leaves, or until the end. With `stay`, the end is a pause."""
        screen.lap()
        busy = False
        while self._paused or not self.frames or self._place < self._last:
            events = screen.events(wait=self._paused and not busy)
            elapsed_s = min(screen.lap(), STALL_S)
            turning = steer(self._camera, elapsed_s)
            for event in events:
                if event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE:
                    return
                self._handle(event, screen.window.size)
                stay |= event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN)
            if events or turning or busy or not self._paused:
                since = self.tick
                if not (self._paused or self._scrubbing):
                    self._go(self._place + elapsed_s * TICK_HZ * SPEEDS[self._speed])
                self._paused |= stay and self._place == self._last
                if self._ghost:
                    self._ghost.catch_up(self.tick)
                screen.show(self._frame(since))
                self.frames += 1
            busy = turning or bool(self._ghost and self._ghost.is_behind(self.tick))

    def last_frames(self) -> Iterator[Frame]:
        """Enough of them for the picture to have its trails and marks."""
        for tick in range(max(self._last + 1 - TRAIL_TICKS, 0), self._last + 1):
            self._place = tick
            while self._ghost and self._ghost.is_behind(tick):
                self._ghost.catch_up(tick)
            yield self._frame(tick - 1)

    def _handle(self, event: pygame.Event, size: tuple[int, int]) -> None:
        if event.type == pygame.KEYDOWN:
            self._press(event.key)
        elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP, pygame.MOUSEMOTION):
            share, on_it = place_on_timeline(event.pos, size)
            if event.type != pygame.MOUSEMOTION:
                self._scrubbing = on_it and event.type == pygame.MOUSEBUTTONDOWN
            if self._scrubbing:
                self._go(round(share * self._last))
            else:
                turn_by_drag(self._camera, event)

    def _press(self, key: int) -> None:
        match key:
            case pygame.K_SPACE:
                self._go(0 if self._place == self._last else self._place)
                self._paused = not self._paused
            case pygame.K_LEFT | pygame.K_RIGHT:
                self._go(
                    self.tick + (1 if self._paused else SKIP_TICKS) * (1 if key == pygame.K_RIGHT else -1)
                )
            case pygame.K_UP | pygame.K_DOWN:
                self._speed = min(max(self._speed + (1 if key == pygame.K_UP else -1), 0), len(SPEEDS) - 1)
            case pygame.K_n | pygame.K_b:
                self._go_to_hit(1 if key == pygame.K_n else -1)
            case pygame.K_t:
                self._tracing = not self._tracing
            case pygame.K_v:
                self._camera.next_mode()
            case pygame.K_TAB if self._ghost:
                self._ghost.next_roles()

    def _go(self, place: float) -> None:
        self._place = clamp(place, 0, self._last)

    def _go_to_hit(self, step: int) -> None:
        lead = 0 if self._paused else LEAD_IN_TICKS
        start = self.tick + step * (lead + 1 if step > 0 else 2 * lead + 1)
        for tick in range(start, start + step * FURTHEST_HIT_TICKS, step):
            if not 0 <= tick <= self._last:
                return
            snapshot = self._reel[tick]
            if any(contact.surface in _racquets(snapshot) for contact in snapshot.contacts):
                self._go(tick - lead)
                return

    def _frame(self, since: int) -> Frame:
        """With the contacts of the ticks after `since`."""
        reel, tick = self._reel, self.tick
        contacts = tuple(
            contact for passed in range(since + 1, tick + 1) for contact in reel[passed].contacts
        )
        before, after = reel[max(tick - 1, 0)], reel[tick]
        now = between(before, after, after.time_s - (tick - self._place) / TICK_HZ)
        status = f"Replay: {tick / TICK_HZ:.{2 if self._paused else 0}f} of {self._last / TICK_HZ:.0f} s"
        if self._paused or SPEEDS[self._speed] != 1:
            status += ", paused" if self._paused else f", at {SPEEDS[self._speed]:g} times"
        if self._ghost and self._ghost.is_behind(tick):
            status += ". The ghost is catching up"
        elif self._ghost and self._ghost.roles:
            now, status = self._ghost.beside(now, tick), f"{status}. Ghost: {', '.join(self._ghost.roles)}"
        keys = GHOST_KEYS if self._ghost else KEYS
        overlay = hud(self._title, now.score, 0, keys, status) + timeline(self._place / max(self._last, 1))
        return Frame(
            replace(now, contacts=contacts), self._camera, self._paths() if self._tracing else (), overlay
        )

    def _paths(self) -> list[Mark]:
        """Where each racquet has been."""
        marks = []
        for age, back in enumerate(PATH_TICKS, 1):
            snapshot = self._reel[max(self.tick + back, 0)]
            for row in _racquets(snapshot).values():
                x, y, z = snapshot.poses[row, :3].tolist()
                marks.append(Mark("pointer", (x, y, z), 0.012, ACCENT, age / len(PATH_TICKS)))
        return marks


def _racquets(snapshot: Snapshot) -> dict[str, int]:
    return {thing.name: row for row, thing in enumerate(snapshot.things) if thing.shape == "racquet"}
