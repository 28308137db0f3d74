"""Changing from one solution to another with no jump.

The difference between the two is noted once, and fades while the new solution moves on. For an arm it is
a turn of each bone, and the arm is rebuilt from one end, so bones keep their lengths throughout.
"""

import math

import numpy as np

from engine.compiled import compilable, compiled
from engine.snapshot import Floats, Segment
from engine.spatial.pose import Pose, blend
from engine.spatial.rotation import rotate, turn_between, turned, unrotate
from engine.spatial.vector import Vector, add, add_scaled, scale, sub
from tracking.arm.rows import get_pose, get_vector, put_pose, put_vector

GLIDE_S = 0.4  # long enough to look like a movement, and over within a stroke

ROOM = -1
# Each segment, the one that it hangs from, and the one that carries the link between their origins.
CHAIN = tuple(
    (int(segment), int(parent), int(carrier))
    for segment, parent, carrier in (
        (Segment.FOREARM, Segment.HAND, Segment.FOREARM),
        (Segment.UPPER_ARM, Segment.FOREARM, Segment.UPPER_ARM),
        (Segment.CHEST, ROOM, ROOM),
        (Segment.HEAD, ROOM, ROOM),
        (Segment.OFF_UPPER_ARM, Segment.CHEST, Segment.CHEST),
        (Segment.OFF_FOREARM, Segment.OFF_UPPER_ARM, Segment.OFF_UPPER_ARM),
        (Segment.OFF_HAND, Segment.OFF_FOREARM, Segment.OFF_FOREARM),
    )
)


class Glide:
    """Passes poses through, except for a while after a swap."""

    def __init__(self) -> None:
        nothing = np.ones((len(Segment), 7))
        self._turns, self._shifts = np.zeros((2, len(Segment), 3))
        # Compile now, rather than in the rally in which a sensor first drops out.
        _note_difference(nothing, nothing, 0.0, nothing, self._turns, self._shifts)
        _with_difference(nothing, self._turns, self._shifts, 0.0)
        self._ends_s = -math.inf
        self._kept: list[Segment] = []
        self._older = self._old = (0.0, nothing)

    def start_afresh(self, time_s: float, poses: Floats) -> None:
        self._ends_s = -math.inf
        self._older = self._old = (time_s, poses.copy())

    def swap(self, time_s: float, poses: Floats, kept: list[Segment]) -> None:
        """The solution has changed to `poses`. Segments in `kept` never leave their solved poses."""
        (older_s, older), (old_s, old) = self._older, self._old
        steps = min((time_s - old_s) / (old_s - older_s), 1.0) if old_s > older_s else 0.0
        _note_difference(older, old, steps, poses, self._turns, self._shifts)
        self._ends_s, self._kept = time_s + GLIDE_S, kept

    def shown(self, time_s: float, poses: Floats) -> Floats:
        if time_s < self._ends_s:
            left = (self._ends_s - time_s) / GLIDE_S
            solved, poses = (
                poses,
                _with_difference(poses, self._turns, self._shifts, left**2 * (3 - 2 * left)),
            )
            poses[self._kept] = solved[self._kept]
        self._older, self._old = self._old, (time_s, poses.copy())
        return poses


@compiled
def _note_difference(
    older: Floats, old: Floats, steps: float, new: Floats, turns: Floats, shifts: Floats
) -> None:
    """From the new solution to where the old one would be by now, `steps` further along its way."""
    for segment, parent, carrier in CHAIN:
        expected = blend(get_pose(older, segment), get_pose(old, segment), 1.0 + steps)
        put_vector(turns, segment, turn_between(get_pose(new, segment).rotation, expected.rotation))
        link = expected.position if parent == ROOM else _link(old, segment, parent, carrier)
        put_vector(shifts, segment, sub(link, _link(new, segment, parent, carrier)))


@compiled
def _with_difference(poses: Floats, turns: Floats, shifts: Floats, share: float) -> Floats:
    result = poses.copy()
    for segment, parent, carrier in CHAIN:
        rotation = turned(get_pose(poses, segment).rotation, scale(get_vector(turns, segment), share))
        place = add_scaled(_link(poses, segment, parent, carrier), get_vector(shifts, segment), share)
        if parent != ROOM:
            carrying = rotation if carrier == segment else get_pose(result, carrier).rotation
            place = add(get_vector(result, parent), rotate(carrying, place))
        put_pose(result, segment, Pose(place, rotation))
    return result


@compilable
def _link(poses: Floats, segment: int, parent: int, carrier: int) -> Vector:
    if parent == ROOM:
        return get_vector(poses, segment)
    link = sub(get_vector(poses, segment), get_vector(poses, parent))
    return unrotate(get_pose(poses, carrier).rotation, link)
