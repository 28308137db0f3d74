"""From a tracker's samples to a body and a racquet on the court, tick by tick."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from engine.events import TICK_S, Role, Sample, UseSensors
from engine.snapshot import Body
from engine.spatial.pose import ORIGIN, Pose, apply, compose, invert
from engine.spatial.rotation import from_heading, heading, rotate
from engine.spatial.vector import RIGHT, Vector, add_scaled, distance, sub
from tracking.align import GLITCH_MPS, Aligner
from tracking.arm.model import ArmModel
from tracking.catch_up import CatchUp
from tracking.player import Player
from tracking.smoothing import Smoother

# From the waist of the standard body, as it stands ready.
CHEST_M: Vector = (0.0, 0.42, 0.0)
HEAD_M: Vector = (0.0, 0.60, 0.0)
WRIST_M: Vector = (0.25, 0.25, -0.3)
WAIT_FOR_SENSORS_S = 0.2  # centring waits this long for those besides the hand


class Avatar(NamedTuple):
    sensors: Mapping[Role, Pose]  # room_from_sensor
    body: Body
    racquet: Pose
    jumped: bool = False  # the racquet did not travel here from its last pose, so must hit nothing on the way


class Poser:
    """Poses one player's body and racquet from sensors that are already aligned, and in the room."""

    def __init__(self, player: Player) -> None:
        self.arm = ArmModel(player)
        self.sensor_from_racquet = compose(invert(player.mount("hand")), player.hand_from_racquet())

    def pose(self, time_s: float, sensors: Mapping[Role, Pose]) -> Avatar:
        return Avatar(
            sensors, self.arm.solve(time_s, sensors), compose(sensors["hand"], self.sensor_from_racquet)
        )


class Rig:
    def __init__(self, player: Player, waist: Vector) -> None:
        self._waist = waist
        self.room_from_tracker: Pose | None = None  # None until the court has been centred
        self.roles: dict[str, Role] = {}
        self.in_room = False
        self._waiting_since_s = math.inf
        self._pointing = False
        self.use_player(player)
        self.forget()

    def use_player(self, player: Player) -> None:
        self.player, self._poser = player, Poser(player)
        self._racquet: Pose | None = None  # where it was in the tick before, if it has not jumped since

    def use_sensors(self, edit: UseSensors) -> None:
        if edit.in_room != self.in_room:
            self.room_from_tracker = ORIGIN if edit.in_room else None
            self.forget()
        for sensor, role in self.roles.items():
            if edit.roles.get(sensor) != role:
                self._aligner.forget(role)
        self.roles, self.in_room = edit.roles, edit.in_room

    def forget(self) -> None:
        """Drop all samples so far, so that the next ones are not joined to them."""
        self._aligner, self._catch_up = Aligner(), CatchUp()
        self._smoothers: dict[str, Smoother] = defaultdict(Smoother)

    def recentre(self) -> None:
        if not self.in_room:
            self.room_from_tracker, self._pointing = None, True

    def add(self, sample: Sample) -> None:
        role = self.roles.get(sample.sensor)
        if role is None:
            return
        pose = (
            sample.pose if self.in_room else self._smoothers[sample.sensor].smooth(sample.time_s, sample.pose)
        )
        if self._aligner.add(role, sample.time_s, pose) and role == "hand":
            self._racquet, self._catch_up = None, CatchUp()

    def avatar(self, time_s: float) -> Avatar | None:
        """None while the hand is not tracked."""
        sensors = self._aligner.at(time_s)
        if "hand" not in sensors:
            return None
        if not self.in_room:
            sensors["hand"] = self._catch_up.follow(time_s, sensors["hand"], self._aligner.newest_s("hand"))
            if self.room_from_tracker is None:
                self._waiting_since_s = min(self._waiting_since_s, time_s)
                if len(sensors) < len(self.roles) and time_s < self._waiting_since_s + WAIT_FOR_SENSORS_S:
                    return None
                self.room_from_tracker, self._racquet = self._centred(sensors), None
                self._poser.arm.reset()
            sensors = {role: compose(self.room_from_tracker, pose) for role, pose in sensors.items()}
        avatar = self._poser.pose(time_s, sensors)
        before, self._racquet = self._racquet, avatar.racquet
        if before is None or distance(before.position, avatar.racquet.position) > GLITCH_MPS * TICK_S:
            return avatar._replace(jumped=True)
        return avatar

    def _centred(self, sensors: Mapping[Role, Pose]) -> Pose:
        """room_from_tracker, such that the player stands ready at the waist and faces the front wall."""
        role: Role = "back" if "back" in sensors else "head" if "head" in sensors else "hand"
        segment = compose(sensors[role], invert(self.player.mount(role)))
        x, y, z = {"back": CHEST_M, "head": HEAD_M, "hand": WRIST_M}[role]
        heading_rad = heading(segment.rotation)
        if role == "hand":  # a hand faces nowhere, unless the player points the racquet and presses the key
            shaft = rotate(compose(sensors["hand"], self._poser.sensor_from_racquet).rotation, RIGHT)
            heading_rad = math.atan2(-shaft[0], -shaft[2]) if self._pointing and abs(shaft[1]) < 0.8 else 0.0
        place = add_scaled(self._waist, (-x if self.player.left_handed else x, y, z), self.player.size)
        turn = Pose(place, from_heading(-heading_rad))
        return Pose(apply(turn, sub(ORIGIN.position, segment.position)), turn.rotation)
