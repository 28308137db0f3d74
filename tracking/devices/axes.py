"""From a transmitter's frame (+X forward, +Y right, +Z down, and blind to sign) to the room's axes."""

import math
from typing import NamedTuple

from engine.errors import UserError
from engine.spatial.pose import Pose
from engine.spatial.rotation import normalised
from engine.spatial.vector import ZERO, Vector, distance, dot, lerp, scale
from tracking.align import GAP_S

HEMISPHERES: dict[str, Vector] = {  # in room axes, for a transmitter that faces the front wall
    "forward": (0.0, 0.0, -1.0),
    "rear": (0.0, 0.0, 1.0),
    "left": (-1.0, 0.0, 0.0),
    "right": (1.0, 0.0, 0.0),
    "upper": (0.0, 1.0, 0.0),
    "lower": (0.0, -1.0, 0.0),
}
STEADY = 0.8  # of a step, by which it may miss the forecast: an even pace gives 0.5, and a glitch 1


def to_room(pose: Pose) -> Pose:
    (x, y, z), (qx, qy, qz, qw) = pose
    return Pose((y, -z, -x), normalised((qy, -qz, -qx, qw)))


def to_tracker(pose: Pose) -> Pose:
    (x, y, z), (qx, qy, qz, qw) = pose
    return Pose((-z, x, -y), (-qz, qx, -qy, qw))


class _Trail(NamedTuple):
    time_s: float
    position: Vector
    ahead: Vector = ZERO  # only half a step on, as it may stop
    steady: bool = False  # its last step went as foreseen. Carrying a wild one on could mirror it for good


class Hemispheres:
    """The field is the same at p and -p. Starts each sensor on the declared side, then follows it."""

    def __init__(self, declared: str = "forward") -> None:
        if declared.lower() not in HEMISPHERES:
            raise UserError(f'there is no hemisphere "{declared}"; choose from {", ".join(HEMISPHERES)}')
        self._declared = HEMISPHERES[declared.lower()]
        self._sign = 1.0
        self._trails: dict[int, _Trail] = {}
        self._in_doubt: set[int] = set()  # stations that have come back after a gap

    def resolve(self, station: int, time_s: float, pose: Pose) -> Pose:
        last_s, last, ahead, steady = self._trails.get(station) or _Trail(-math.inf, self._declared)
        unbroken = time_s - last_s < GAP_S
        expected = ahead if unbroken and steady else last
        position = pose.position if dot(pose.position, expected) >= 0.0 else scale(pose.position, -1.0)
        if unbroken:
            steady = distance(position, ahead) < STEADY * distance(position, last)
            self._trails[station] = _Trail(time_s, position, lerp(last, position, 1.5), steady)
        else:
            if station in self._trails:
                self._in_doubt.add(station)
            self._trails[station] = _Trail(time_s, position, position)
        return Pose(scale(position, self._sign), pose.rotation)

    def flip(self) -> None:
        """Mirror the sensors that a gap has left on the far side. If there are none, mirror them all."""
        strays = [n for n in self._in_doubt if dot(self._trails[n].position, self._declared) < 0.0]
        for station in strays:
            position = scale(self._trails[station].position, -1.0)
            self._trails[station] = _Trail(self._trails[station].time_s, position, position)
        self._in_doubt.difference_update(strays)
        if not strays:
            self._sign = -self._sign
