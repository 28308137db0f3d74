"""From a transmitter's frame (+X forward, +Y right, +Z down, and blind to sign) to the room's axes."""

from engine.errors import UserError
from engine.spatial.pose import Pose
from engine.spatial.rotation import normalised
from engine.spatial.vector import Vector, dot, lerp, scale

HEMISPHERES: dict[str, Vector] = {  # in room axes, for a transmitter that faces the front wall
    "forward": (0.0, 0.0, -1.0),
    "rear": (0.0, 0.0, 1.0),
    "left": (-1.0, 0.0, 0.0),
    "right": (1.0, 0.0, 0.0),
    "upper": (0.0, 1.0, 0.0),
    "lower": (0.0, -1.0, 0.0),
}
GAP_S = 0.1  # across a longer gap, a sensor's velocity says nothing about where it is


def to_room(pose: Pose) -> Pose:
    (x, y, z), (qx, qy, qz, qw) = pose
    return Pose((y, -z, -x), normalised((qy, -qz, -qx, qw)))


def to_tracker(pose: Pose) -> Pose:
    (x, y, z), (qx, qy, qz, qw) = pose
    return Pose((-z, x, -y), (-qz, qx, -qy, qw))


class Hemispheres:
    """The field is the same at p and -p. Starts each sensor on the declared side, then follows it."""

    def __init__(self, declared: str = "forward") -> None:
        if declared.lower() not in HEMISPHERES:
            raise UserError(f'there is no hemisphere "{declared}"; choose from {", ".join(HEMISPHERES)}')
        self._declared = HEMISPHERES[declared.lower()]
        self._sign = 1.0
        self._last: dict[int, tuple[float, Vector, Vector]] = {}  # its time and position, and the one before

    def resolve(self, station: int, time_s: float, pose: Pose) -> Pose:
        if station in self._last:
            last_s, last, before = self._last[station]
            moving = time_s - last_s < GAP_S
            expected = lerp(before, last, 1.5) if moving else last  # only half a step on, as it may stop
        else:
            moving, last, expected = False, self._declared, self._declared
        position = pose.position if dot(pose.position, expected) >= 0.0 else scale(pose.position, -1.0)
        self._last[station] = (time_s, position, last if moving else position)
        return Pose(scale(position, self._sign), pose.rotation)

    def flip(self) -> None:
        self._sign = -self._sign
