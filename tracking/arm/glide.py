"""Changing from one solution to another with no jump.

The difference between the two is noted once, and fades while the new solution moves on. It is noted as a
turn of each segment, and the body is rebuilt from the wrist, so bones keep their lengths throughout.
"""

from engine.compiled import compilable, compiled
from engine.snapshot import Floats, Segment
from engine.spatial.pose import Pose
from engine.spatial.rotation import rotate, turn_between, turned, unrotate
from engine.spatial.vector import Vector, add, add_scaled, scale, sub
from tracking.arm.rows import get_pose, get_vector, put_pose, put_vector

GLIDE_S = 0.4  # long enough to look like a movement, and over within a stroke

# Each segment, the one that it hangs from, and the one that carries the link between their origins.
CHAIN = tuple(
    (int(segment), int(parent), int(carrier))
    for segment, parent, carrier in (
        (Segment.FOREARM, Segment.HAND, Segment.FOREARM),
        (Segment.UPPER_ARM, Segment.FOREARM, Segment.UPPER_ARM),
        (Segment.CHEST, Segment.UPPER_ARM, Segment.CHEST),
        (Segment.HEAD, Segment.CHEST, Segment.CHEST),
        (Segment.OFF_UPPER_ARM, Segment.CHEST, Segment.CHEST),
        (Segment.OFF_FOREARM, Segment.OFF_UPPER_ARM, Segment.OFF_UPPER_ARM),
        (Segment.OFF_HAND, Segment.OFF_FOREARM, Segment.OFF_FOREARM),
    )
)
GLIDE_ROWS = 2 * len(Segment)  # for each segment, its turn and then the change in its link


@compiled
def note_difference(old: Floats, new: Floats, difference: Floats) -> None:
    for segment, parent, carrier in CHAIN:
        turn = turn_between(get_pose(new, segment).rotation, get_pose(old, segment).rotation)
        change = sub(_link(old, segment, parent, carrier), _link(new, segment, parent, carrier))
        put_vector(difference, 2 * segment, turn)
        put_vector(difference, 2 * segment + 1, change)


@compiled
def with_difference(poses: Floats, difference: Floats, remaining_s: float) -> Floats:
    left = remaining_s / GLIDE_S
    share = left * left * (3.0 - 2.0 * left)
    result = poses.copy()
    for segment, parent, carrier in CHAIN:
        rotation = turned(
            get_pose(poses, segment).rotation, scale(get_vector(difference, 2 * segment), share)
        )
        link = add_scaled(
            _link(poses, segment, parent, carrier), get_vector(difference, 2 * segment + 1), share
        )
        carried = rotate(rotation if carrier == segment else get_pose(result, carrier).rotation, link)
        put_pose(result, segment, Pose(add(get_vector(result, parent), carried), rotation))
    return result


@compilable
def _link(poses: Floats, segment: int, parent: int, carrier: int) -> Vector:
    return unrotate(
        get_pose(poses, carrier).rotation, sub(get_vector(poses, segment), get_vector(poses, parent))
    )
