"""A program as a member of the clubhouse: a `Client` that keeps its own time, and has a body to walk with."""

import math
import time
from pathlib import Path

import numpy as np

from engine.errors import UserError
from engine.files import user_folder
from engine.network.avatar import Avatar
from engine.network.client import Client
from engine.network.invitation import load_invitation
from engine.network.news import News
from engine.network.room import Room
from engine.snapshot import Body, Evidence
from engine.spatial.pose import Pose, compose
from engine.spatial.rotation import NO_ROTATION, from_heading, from_turn

STEP_S = 1 / 60
PATIENCE_S = 30.0
WALK_MPS = 1.4

_RIGHT_ARM, _LEFT_ARM = from_turn((0.0, 0.0, -1.45)), from_turn((0.0, 0.0, 1.45))
_AT_EASE = (  # each Segment, from the place between the feet
    Pose((0.0, 1.4, 0.0), NO_ROTATION),
    Pose((0.0, 1.56, 0.0), NO_ROTATION),
    *(Pose((x, y, 0.0), _RIGHT_ARM) for x, y in ((0.18, 1.4), (0.215, 1.112), (0.246, 0.854))),
    *(Pose((-x, y, 0.0), _LEFT_ARM) for x, y in ((0.18, 1.4), (0.215, 1.112), (0.246, 0.854))),
)


def standing(x: float, z: float, heading_rad: float = 0.0, time_s: float = 0.0) -> Avatar:
    """Somebody on the floor with their arms down. At heading 0 they face -Z, and it grows to the left."""
    feet = Pose((x, 0.0, z), from_heading(heading_rad))
    poses = np.array(
        [(*pose.position, *pose.rotation) for pose in (compose(feet, part) for part in _AT_EASE)]
    )
    return Avatar(Body(poses, (Evidence.INFERRED,) * len(poses), False), None, time_s)


class Agent(Client):
    """It stays in the clubhouse only while it calls `wait`, or anything else here that takes time."""

    def __init__(
        self,
        invitation: str | Path,
        name: str | None = None,
        colour: str | None = None,
        room: str | None = None,
    ) -> None:
        super().__init__(load_invitation(Path(invitation)), name, colour, user_folder() / "downloads")
        self.place, self.heading_rad = (0.0, 0.0), 0.0
        self._heard: list[News] = []
        try:
            self.go(room)
        except BaseException:
            self.close()
            raise

    def __exit__(self, *failure: object) -> None:
        try:
            if failure[0] is None and self.connected:
                self.settle()
        finally:
            self.close()

    def wait(self, seconds: float = STEP_S) -> list[News]:
        """Let time pass. Returns all the news since the last call, also that from during walks."""
        end_s = time.perf_counter() + seconds
        self._step(min(seconds, STEP_S))
        while (left_s := end_s - time.perf_counter()) > 0:
            self._step(min(left_s, STEP_S))
        heard, self._heard = self._heard, []
        return heard

    def go(self, room: str | None = None, x: float = 0.0, z: float = 0.0) -> Room:
        """Enter a room, or the one where people arrive, and stand there."""
        if self.connected:
            self.settle()
        self.enter(room)
        entered = self.settle()
        self.stand(x, z)
        return entered

    def settle(self) -> Room:
        """Wait until it is in its room, and the hub has answered all that it did."""
        end_s = time.perf_counter() + PATIENCE_S
        while not (self.room and self.connected) or self.waiting:
            if time.perf_counter() > end_s:
                raise UserError(f"the room's hub has not answered for {PATIENCE_S:g} s; is it still running?")
            self._step(STEP_S / 4)
        return self.room

    def stand(self, x: float, z: float, heading_rad: float | None = None) -> None:
        self.place, self.heading_rad = (x, z), self.heading_rad if heading_rad is None else heading_rad
        self.move(standing(x, z, self.heading_rad, time.perf_counter()))

    def walk(self, x: float, z: float, speed_mps: float = WALK_MPS) -> None:
        """In a straight line. Returns on arriving."""
        if not speed_mps > 0:
            raise UserError(f"speed_mps is {speed_mps}, but must be above 0")
        (from_x, from_z), start_s = self.place, time.perf_counter()
        seconds, heading_rad = math.dist(self.place, (x, z)) / speed_mps, math.atan2(from_x - x, from_z - z)
        while (gone_s := time.perf_counter() - start_s) < seconds:
            share = gone_s / seconds
            self.stand(from_x + (x - from_x) * share, from_z + (z - from_z) * share, heading_rad)
            self._step(STEP_S)
        self.stand(x, z)

    def _step(self, seconds: float) -> None:
        time.sleep(max(seconds, 0.0))
        self._heard += self.poll(time.perf_counter())
