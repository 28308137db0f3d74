"""What the player has told the game about the real room. Places are in the headset's stage space."""

import math
from collections.abc import Sequence

import msgspec

from engine.errors import UserError
from engine.events import SetPlayArea
from engine.spatial.pose import ORIGIN, Pose, apply
from engine.spatial.rotation import from_heading, heading
from engine.spatial.vector import Vector

Corners = tuple[tuple[float, float], ...]  # x and z, clockwise seen from above

CIRCLE_CORNERS = 12
SMALLEST_CORNER_M2 = 0.25  # of the parallelogram on the two sides that meet there


class Alignment(msgspec.Struct, frozen=True):
    stage_from_tracker: Pose
    mirrored: bool = False  # the tracker reports the wrong side of its transmitter


class HeadsetSettings(msgspec.Struct):
    seated: bool | None = None  # None until the player has been asked
    corners: Corners = ()  # of the play area; with none, the runtime's counts
    ceiling_m: float | None = None
    blink: bool = False  # whether the game may carry the player to the ball, behind a blink
    alignments: dict[str, Alignment] = {}  # by tracker

    def play_area(self, runtime_m: tuple[float, float] | None) -> SetPlayArea:
        corners = self.corners or (rectangle(ORIGIN, *runtime_m) if runtime_m else ())
        return SetPlayArea(corners, self.ceiling_m, bool(self.seated))


def rectangle(centre: Pose, width_m: float, depth_m: float) -> Corners:
    """On the floor below a pose, and square to the way that it faces."""
    level = Pose(centre.position, from_heading(heading(centre.rotation)))
    halves = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    corners = (apply(level, (i * width_m / 2, 0.0, j * depth_m / 2)) for i, j in halves)
    return tuple((x, z) for x, _, z in corners)


def circle(centre: Vector, radius_m: float) -> Corners:
    angles_rad = (math.tau * corner / CIRCLE_CORNERS for corner in range(CIRCLE_CORNERS))
    return tuple((centre[0] + radius_m * math.cos(a), centre[2] + radius_m * math.sin(a)) for a in angles_rad)


def marked(points: Sequence[tuple[float, float]]) -> Corners:
    """From the corners of a room, in any order."""
    x, z = (sum(axis) / len(points) for axis in zip(*points, strict=True))
    corners = sorted(points, key=lambda corner: math.atan2(corner[1] - z, corner[0] - x))
    for index, (bx, bz) in enumerate(corners):
        (ax, az), (cx, cz) = corners[index - 2], corners[index - 1]
        if (cx - ax) * (bz - cz) - (cz - az) * (bx - cx) < SMALLEST_CORNER_M2:
            raise UserError(
                "those corners do not lie round an open space, so the play area stays as it was; "
                "mark four that are at least half a metre apart"
            )
    return tuple(corners)
