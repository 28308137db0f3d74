"""Fields and triggers: what is inside one, what a field's value is there, and when a ball enters."""

import math

from engine.compiled import compilable
from engine.snapshot import Floats
from engine.spatial.pose import Pose
from engine.spatial.rotation import rotate, unrotate
from engine.spatial.vector import ZERO, Vector, add_scaled, dot, length, lerp, scale, sub, unit
from engine.world import state as columns
from engine.world.state import pose_at, vector_at
from engine.world.sweep import NEVER


@compilable
def midway(state: Floats, row: int, column: int, rate_column: int) -> Vector:
    """Forces are taken at the middle of the step, so flights are second-order and orbits stay closed."""
    half_s = state[columns.ROOM, columns.SPAN] / 2
    return add_scaled(vector_at(state, row, column), vector_at(state, row, rate_column), half_s)


@compilable
def reaches(state: Floats, actor: int, row: int) -> bool:
    """Whether this pair interacts now: a field or a trigger acts only on what is inside it."""
    if state[actor, columns.VOLUME] == 0.0:
        return bool(actor != row)
    return _depth(state, actor, _within(state, actor, row)) <= 1.0


@compilable
def field_at(state: Floats, field: int, row: int) -> Vector:
    """The field's value where the object is."""
    x, _, z = local = _within(state, field, row)
    value = add_scaled(
        vector_at(state, field, columns.FLOW), unit(local, ZERO), state[field, columns.OUTWARD]
    )
    value = add_scaled(value, unit((z, 0.0, -x), ZERO), state[field, columns.SWIRL])
    share = 1 - state[field, columns.FADE] * min(_depth(state, field, local), 1.0)
    return rotate(pose_at(state, field, columns.POSE).rotation, scale(value, share))


@compilable
def entry(state: Floats, volume: int, source: Vector, since: float, goal: Vector, until: float) -> float:
    """How far along a line a point came in from outside, or NEVER. The times are shares of the step."""
    before, after = _local_at(state, volume, source, since), _local_at(state, volume, goal, until)
    if _depth(state, volume, before) <= 1.0:
        return NEVER
    start, way = _shrunk(state, volume, before), _shrunk(state, volume, sub(after, before))
    kind = state[volume, columns.VOLUME]
    if kind == columns.ELLIPSOID:
        first, last = _overlap(start, way, (1.0, 1.0, 1.0), 0.0, 1.0)
    else:
        first, last = _overlap(start, way, (0.0, 1.0, 0.0), 0.0, 1.0)
        is_round = 1.0 if kind == columns.CYLINDER else 0.0
        first, last = _overlap(start, way, (1.0, 0.0, is_round), first, last)
        first, last = _overlap(start, way, (0.0, 0.0, 1.0), first, last)
    if _depth(state, volume, after) <= 1.0:
        return min(first, 1.0)
    return first if first <= last else NEVER


@compilable
def _overlap(start: Vector, way: Vector, axes: Vector, first: float, last: float) -> tuple[float, float]:
    """Narrow a span of a line to where it is within 1 of the origin, counting only these axes."""
    start, way = _times(start, axes), _times(way, axes)
    a, b, c = dot(way, way), dot(start, way), dot(start, start) - 1
    if a == 0.0 or b * b < a * c:
        return (first, last) if c <= 0.0 else (NEVER, last)
    root = math.sqrt(b * b - a * c)
    return max(first, (-b - root) / a), min(last, (root - b) / a)


@compilable
def _times(a: Vector, b: Vector) -> Vector:
    return (a[0] * b[0], a[1] * b[1], a[2] * b[2])


@compilable
def _local(pose: Pose, point: Vector) -> Vector:
    return unrotate(pose.rotation, sub(point, pose.position))


@compilable
def _local_at(state: Floats, volume: int, point: Vector, share: float) -> Vector:
    """The end of one step is exactly the start of the next, so that nothing enters twice."""
    start = _local(pose_at(state, volume, columns.POSE), point)
    end = _local(pose_at(state, volume, columns.END_POSE), point)
    return end if share == 1.0 else lerp(start, end, share)


@compilable
def _within(state: Floats, volume: int, row: int) -> Vector:
    return _local(
        pose_at(state, volume, columns.POSE), midway(state, row, columns.POSITION, columns.VELOCITY)
    )


@compilable
def _shrunk(state: Floats, volume: int, local: Vector) -> Vector:
    x, y, z = vector_at(state, volume, columns.HALF_EXTENT)
    return (local[0] / x, local[1] / y, local[2] / z)


@compilable
def _depth(state: Floats, volume: int, local: Vector) -> float:
    """0 in the middle, and 1 at the edge."""
    x, y, z = _shrunk(state, volume, local)
    if state[volume, columns.VOLUME] == columns.ELLIPSOID:
        return length((x, y, z))
    across = math.hypot(x, z) if state[volume, columns.VOLUME] == columns.CYLINDER else max(abs(x), abs(z))
    return max(across, abs(y))
