"""When a ball first touches a surface that moves and turns. docs/physics.md has the derivation.

Within a step the ball flies a parabola, and the surface keeps a constant velocity and spin. The gap between
them never closes faster than a known parabola, so advancing to that parabola's root cannot overshoot.
"""

import math
from typing import NamedTuple

from engine.compiled import compilable
from engine.snapshot import Floats
from engine.spatial.pose import Pose
from engine.spatial.rotation import rotate, turned, unrotate
from engine.spatial.vector import UP, ZERO, Vector, add_scaled, clamp, cross, dot, length, scale, sub, unit
from engine.world import state as columns
from engine.world.state import pose_at, vector_at

TOUCH_M = 1e-7  # a smaller gap is a contact; well above rounding anywhere within 10 km of the origin
CREEP_MPS = 1e-5  # a slower approach is not worth an impulse: it takes a tick to close TOUCH_M
SUNK_M = 10 * TOUCH_M  # a deeper overlap is a contact even if the ball is not approaching
ENGULFED = 0.25  # of the radius. A moving surface this deep in a ball jumped there, and lets the ball go
MAX_ADVANCES = 1000  # a hit takes about four
NEVER = math.inf


class Flight(NamedTuple):
    position: Vector
    velocity: Vector
    acceleration: Vector


class Motion(NamedTuple):
    """A surface at an instant."""

    pose: Pose
    velocity: Vector
    spin: Vector


@compilable
def flown(ball: Flight, span_s: float) -> Flight:
    mean_velocity = add_scaled(ball.velocity, ball.acceleration, span_s / 2)
    return Flight(
        add_scaled(ball.position, mean_velocity, span_s),
        add_scaled(ball.velocity, ball.acceleration, span_s),
        ball.acceleration,
    )


@compilable
def moved(motion: Motion, span_s: float) -> Motion:
    position = add_scaled(motion.pose.position, motion.velocity, span_s)
    rotation = turned(motion.pose.rotation, scale(motion.spin, span_s))
    return Motion(Pose(position, rotation), motion.velocity, motion.spin)


@compilable
def motion_of(state: Floats, row: int) -> Motion:
    return Motion(
        pose_at(state, row, columns.POSE),
        vector_at(state, row, columns.VELOCITY),
        vector_at(state, row, columns.SPIN),
    )


@compilable
def away_from(state: Floats, surface: int, pose: Pose, point: Vector) -> tuple[float, Vector]:
    """How far a point is from a rectangle, a box, a solid disc or a sphere, and the direction from it."""
    local = unrotate(pose.rotation, sub(point, pose.position))
    x, y, z = local = sub(local, vector_at(state, surface, columns.CENTRE))
    half_x, half_z = state[surface, columns.HALF_SIZE], state[surface, columns.HALF_SIZE + 1]
    half_y = state[surface, columns.HALF_THICKNESS]
    if half_x == columns.SPHERE:
        return length(local) - half_y, rotate(pose.rotation, unit(local, UP))
    if half_x > 0.0:
        nearest = (clamp(x, -half_x, half_x), clamp(y, -half_y, half_y), clamp(z, -half_z, half_z))
    else:
        inwards = state[surface, columns.RADIUS] / max(
            math.sqrt(x * x + z * z), state[surface, columns.RADIUS]
        )
        nearest = (x * inwards, clamp(y, -half_y, half_y), z * inwards)
    away = sub(local, nearest)
    return length(away), rotate(pose.rotation, unit(away, UP))


@compilable
def within_reach(state: Floats, surface: int, position: Vector, reach_m: float, step_s: float) -> bool:
    """A quick test that spares nearly every sweep. `reach_m` bounds the ball over the rest of the step."""
    reach_m += state[surface, columns.HALF_THICKNESS]
    if state[surface, columns.MOTION] == columns.STILL:
        height_m = dot(position, vector_at(state, surface, columns.PLANE)) - state[surface, columns.PLANE + 3]
        return bool(abs(height_m) <= reach_m)
    if state[surface, columns.GHOSTLY]:
        return False
    offset = sub(position, vector_at(state, surface, columns.POSITION))
    reach_m += state[surface, columns.REACH] + length(vector_at(state, surface, columns.VELOCITY)) * step_s
    return bool(dot(offset, offset) <= reach_m * reach_m)


@compilable
def passes_by(state: Floats, surface: int, ball: Flight, radius_m: float, span_s: float) -> bool:
    """A second quick test: of the balls within reach of a wall, most are leaving it or flying along it."""
    if state[surface, columns.MOTION] != columns.STILL:
        return False
    normal = vector_at(state, surface, columns.PLANE)
    height_m = dot(ball.position, normal) - state[surface, columns.PLANE + 3]
    side = math.copysign(span_s, height_m)
    lost_m = min(dot(ball.velocity, normal) * side, 0.0) - abs(dot(ball.acceleration, normal)) * span_s**2 / 2
    return bool(abs(height_m) + lost_m > radius_m + state[surface, columns.HALF_THICKNESS] + 2 * TOUCH_M)


@compilable
def first_touch(
    state: Floats, surface: int, start: Flight, radius_m: float, at_s: float, left_s: float
) -> float:
    """How long after `at_s` the ball touches the surface, or NEVER if not within `left_s`."""
    motion = motion_of(state, surface)
    spin, turning, pull = motion.spin, length(motion.spin), length(start.acceleration)
    after_s = 0.0
    for _ in range(MAX_ADVANCES):
        ball, pose = flown(start, after_s), moved(motion, at_s + after_s).pose
        distance_m, normal = away_from(state, surface, pose, ball.position)
        offset, velocity = sub(ball.position, pose.position), sub(ball.velocity, motion.velocity)
        gap, opening = distance_m - radius_m, dot(normal, sub(velocity, cross(spin, offset)))
        if gap < TOUCH_M:
            if gap < -ENGULFED * radius_m and state[surface, columns.MOTION] != columns.STILL:
                return NEVER
            if opening < -CREEP_MPS or gap < -SUNK_M:
                return after_s
            gap, opening = TOUCH_M, max(opening, 0.0)
        rest_s = left_s - after_s
        closing = -dot(normal, ball.acceleration)
        if spin != ZERO:  # the normal swings round, and the Coriolis and centrifugal terms appear
            speed = length(velocity) + pull * rest_s
            closing += turning * (pull * rest_s + 2 * speed + turning * (length(offset) + speed * rest_s))
        closing = max(closing, 1e-12)
        if rest_s <= 0.0 or gap + opening * rest_s - closing * rest_s * rest_s / 2 > 2 * TOUCH_M:
            return NEVER
        root = math.sqrt(opening * opening + 2 * closing * gap)
        advance_s = (opening + root) / closing if opening > 0.0 else 2 * gap / (root - opening)
        after_s = min(after_s + advance_s, left_s)
    return after_s
