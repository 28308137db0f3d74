"""A site's wand and joysticks, as the keys and edits that do the same jobs anywhere else."""

import math
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import pygame

from app.feeds import Buttons, LiveFeed
from app.site import file
from app.walls.standing import eyes_by
from engine.errors import UserError
from engine.events import Fly, Sample, Turn
from engine.spatial.pose import Pose
from engine.spatial.vector import ZERO

if TYPE_CHECKING:
    from app.camera import Camera
    from app.match import Match
    from app.session import Session

JOBS = ("serve", "menu", "grab", "fly")
AXES: tuple[file.Axis, ...] = ("sideways", "up", "forward", "turn")
MENU_KEYS = {"serve": pygame.K_SPACE, "menu": pygame.K_ESCAPE, "grab": pygame.K_DOWN, "fly": pygame.K_UP}
FLY_MPS, TURN_RADPS = 2.0, 1.2
DEAD, PUSHED = 0.15, 0.6  # of a stick's travel: where it starts to count, and where it steps through a menu
LONGEST_STEP_S = 0.1


class Controls(Buttons):
    def __init__(self, site: file.Site) -> None:
        super().__init__()
        self._wand, self._wanted = site.wand, site.joysticks
        self.session: Session | None = None
        self._jobs: list[tuple[str, bool]] = []  # each with whether its button went down
        self._sticks: dict[int, tuple[pygame.joystick.JoystickType, file.Joystick]] = {}  # by SDL's id
        self._poses: dict[str, Pose] = {}  # each sensor's last
        self._pushes = dict.fromkeys(AXES, 0.0)
        self._pointing, self._flight, self._then_s = False, Fly(), time.perf_counter()

    def pressed(self, samples: Iterable[Sample]) -> bool:
        """Whether the wand's serve button went down. Its others wait for `events`."""
        served = False
        for sample in samples:
            changed = sample.buttons ^ self._down.get(sample.sensor, sample.buttons)
            self._down[sample.sensor], self._poses[sample.sensor] = sample.buttons, sample.pose
            if (
                changed
                and self.session
                and self.session.source.worn().get(sample.sensor) == self._wand.sensor
            ):
                for job in JOBS:
                    if (number := getattr(self._wand, job)) is not None and changed >> number & 1:
                        down = bool(sample.buttons >> number & 1)
                        served |= down and job == "serve"
                        if job != "serve" or self._editing:
                            self._jobs.append((job, down))
        return served

    def tracker_from_eyes(self) -> Pose | None:
        """By the last sample of a live tracker's head sensor, whether or not a game took it."""
        if not (self.session and self.session.source.live) or self.session.source.headset:
            return None
        with suppress(UserError):  # a sensor is missing, as the game says
            for sensor, role in self.session.source.roles().items():
                if role == "head" and sensor in self._poses:
                    return eyes_by(self._poses[sensor], self.session.player)
        return None

    def events(self, heard: list[pygame.Event], camera: "Camera | None", in_menu: bool) -> list[pygame.Event]:
        """Once a frame, with the window's own."""
        if self._wanted and not pygame.joystick.get_init():
            os.environ.setdefault("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")  # a wall has many windows
            pygame.joystick.init()
            self._plug_in()
        forward = self._pushes["forward"]
        for event in heard:
            self._hear(event)
        keys = [key for job, down in self._jobs for key in self._keys(job, down, in_menu)]
        self._jobs.clear()
        if in_menu and abs(forward) < PUSHED <= abs(self._pushes["forward"]):
            keys.append(_key(pygame.K_UP if self._pushes["forward"] > 0 else pygame.K_DOWN))
        self._travel(None if in_menu else camera)
        return keys

    @property
    def _match(self) -> "Match | None":
        return self.session.match if self.session else None

    @property
    def _editing(self) -> bool:
        return bool(self._match and not self._match.feed.buttons_serve)

    def _plug_in(self) -> None:
        present = [each for each in self._wanted if each.number < pygame.joystick.get_count()]
        opened = [(pygame.Joystick(each.number), each) for each in present]
        self._sticks = {stick.get_instance_id(): (stick, each) for stick, each in opened}
        self._pushes, self._pointing = dict.fromkeys(AXES, 0.0), False

    def _hear(self, event: pygame.Event) -> None:
        if event.type in (pygame.JOYDEVICEADDED, pygame.JOYDEVICEREMOVED):
            self._plug_in()
        elif event.type in (pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP) and event.instance_id in self._sticks:
            stick, down = self._sticks[event.instance_id][1], event.type == pygame.JOYBUTTONDOWN
            self._jobs += [(job, down) for job in JOBS if getattr(stick, job) == event.button]
        elif event.type == pygame.JOYAXISMOTION and event.instance_id in self._sticks:
            axes = self._sticks[event.instance_id][1].axes
            push = math.copysign(max(abs(event.value) - DEAD, 0.0) / (1 - DEAD), event.value)
            for way in (way for way in AXES if getattr(axes, way) == event.axis):
                self._pushes[way] = -push if way in axes.inverted else push

    def _keys(self, job: str, down: bool, in_menu: bool) -> Iterator[pygame.Event]:
        match = self._match
        if job == "fly":
            self._pointing = down and not in_menu
        if in_menu or job == "menu":
            if down:
                yield _key(MENU_KEYS[job])
        elif self._editing:
            if job in ("grab", "serve"):  # as a headset's trigger
                kind = pygame.KEYDOWN if down else pygame.KEYUP
                yield pygame.Event(kind, key=pygame.K_SPACE, mod=0, side="right")
        elif job == "serve" and down:
            gives_up = match and isinstance(match.feed, LiveFeed) and match.game.referee.score.in_play
            if not gives_up:
                yield _key(pygame.K_SPACE)

    def _travel(self, camera: "Camera | None") -> None:
        """A tracked player flies. For anyone else, it is the camera."""
        before_s, self._then_s = self._then_s, time.perf_counter()
        elapsed_s = min(self._then_s - before_s, LONGEST_STEP_S)
        right, up, forward, turn = (self._pushes[way] if camera else 0.0 for way in AXES)
        turn_rad = -turn * TURN_RADPS * elapsed_s
        if (match := self._match) and isinstance(match.feed, LiveFeed):
            velocity = (right * FLY_MPS, up * FLY_MPS, -forward * FLY_MPS)
            flight = Fly((0.0, 0.0, -FLY_MPS), by_hand=True) if self._pointing else Fly(velocity)
            if flight != self._flight:
                self._flight = flight
                match.post(flight)
            if turn_rad:
                match.post(Turn(turn_rad))
        elif camera and (turn_rad or (right, up, forward) != ZERO):
            camera.turn(turn_rad, 0.0)
            camera.move(*(push * FLY_MPS * elapsed_s for push in (right, up, forward)))


def _key(key: int) -> pygame.Event:
    return pygame.Event(pygame.KEYDOWN, key=key, mod=0)
