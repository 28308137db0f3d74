"""What a contact does to a ball: a bounce that grips or slips, or the support that lets it rest and roll."""

import math
from typing import NamedTuple

from engine.compiled import compilable
from engine.events import TICK_S
from engine.snapshot import Floats
from engine.spatial.rotation import from_turn, rotate
from engine.spatial.vector import (
    UP,
    ZERO,
    Vector,
    across,
    add,
    add_scaled,
    cross,
    dot,
    length,
    scale,
    sub,
    unit,
)
from engine.world import state as columns
from engine.world.state import set_pose, set_vector
from engine.world.sweep import TOUCH_M, Flight, Motion, away_from, flown, motion_of, moved

TANGENTIAL_RESTITUTION = 0.2  # a gripping ball springs back along the surface too; an estimate for rubber
SLOWEST_REBOUND_MPS = 0.005  # a slower one is dropped, or bounces would shrink for ever
# So is a rebound that gravity would undo within this many ticks. On a racquet that is a hop of 5 mm, which
# swallows a tracker's noise; on a floor it is a third of a millimetre.
SETTLING_TICKS_STILL, SETTLING_TICKS_MOVING = 1.0, 4.0
SETTLING_TICKS_HEAPED = 8.0  # under other balls, whose weight comes from any side
SUPPORT_TURN_RAD = 0.05  # support is renewed whenever the surface has turned this far


class Impact(NamedTuple):
    position: Vector
    velocity: Vector
    spin: Vector
    normal: Vector
    approach_mps: float
    gentle: bool  # too soft to count as a bounce
    supported: bool  # the ball stays on the surface


@compilable
def collide(
    state: Floats,
    row: int,
    surface: int,
    ball: Flight,
    spin: Vector,
    at_s: float,
    left_s: float,
    lively: bool,
) -> Impact:
    """The ball just after touching the surface, `at_s` into the step. Impulses are per kilogram of ball."""
    radius_m, inertia = state[row, columns.RADIUS], state[row, columns.INERTIA]
    motion = moved(motion_of(state, surface), at_s)
    distance_m, normal = away_from(state, surface, motion.pose, ball.position)
    position = add_scaled(ball.position, normal, radius_m + TOUCH_M / 2 - distance_m)
    arm = sub(add_scaled(position, normal, -radius_m), motion.pose.position)
    surface_velocity = add(motion.velocity, cross(motion.spin, arm))
    relative = sub(ball.velocity, surface_velocity)
    approach = max(0.0, -dot(relative, normal))

    still, free = (
        state[surface, columns.MOTION] == columns.STILL,
        state[surface, columns.MOTION] == columns.FREE,
    )
    settling_s = TICK_S * (SETTLING_TICKS_STILL if still else SETTLING_TICKS_MOVING)
    slowest = max(SLOWEST_REBOUND_MPS, -dot(ball.acceleration, normal) * settling_s)
    slowest = max(slowest, heap_weight_mps(state, row))
    share = 1 / (1 + _give(state, row, surface, arm, normal))
    change = (1 + _restitution(state, row, surface, approach)) * approach * (1.0 if free else share)
    supported = not lively or change - approach < slowest
    if supported:
        change = max(
            approach, _support(Flight(position, ball.velocity, ball.acceleration), motion, normal, left_s)
        )
    push = change * (share if free else 1.0)

    slip = sub(across(relative, normal), scale(cross(spin, normal), radius_m))
    along = unit(slip, ZERO)
    give = _give(state, row, surface, arm, along) if free else 0.0
    grip = (1.0 if supported else 1 + TANGENTIAL_RESTITUTION) * length(slip) / (1 + 1 / inertia + give)
    friction = state[surface if state[surface, columns.FRICTION] >= 0 else row, columns.FRICTION]
    drag = scale(along, -min(grip, friction * push))
    impulse = add_scaled(drag, normal, push)
    velocity = add(ball.velocity, impulse)
    spin = add_scaled(spin, cross(normal, drag), -1 / (inertia * radius_m))

    if free:
        _recoil(state, surface, motion, at_s, arm, scale(impulse, -state[row, columns.MASS]))
    elif supported and grip <= friction * push:  # it rolls. One that slides is slowed by friction alone
        rolling, twisting = across(sub(velocity, surface_velocity), normal), sub(spin, motion.spin)
        speed = max(length(rolling), length(twisting) * radius_m, 1e-12)
        lost = min(1.0, min(state[surface, columns.ROLLING_RESISTANCE], friction) * push / speed)
        velocity, spin = add_scaled(velocity, rolling, -lost), add_scaled(spin, twisting, -lost)
    return Impact(position, velocity, spin, normal, approach, supported and approach < 2 * slowest, supported)


@compilable
def heap_weight_mps(state: Floats, row: int) -> float:
    """The speed up to which a ball in a heap takes a push for weight. Zero for any other."""
    if state[columns.ROOM, columns.TIME] >= state[row, columns.HEAPED_UNTIL]:
        return 0.0
    return length(columns.vector_at(state, row, columns.LAST_ACCELERATION)) * SETTLING_TICKS_HEAPED * TICK_S


class Stroke(NamedTuple):
    normal: Vector  # of the face, towards the ball
    velocity: Vector
    clearance_m: float  # from the middle of the face to the ball's centre


def solve_stroke(
    state: Floats, row: int, surface: int, arriving: Vector, spin: Vector, leaving: Vector
) -> Stroke:
    """`collide` backwards, for a ball that grips: the motion of a face that also takes its spin off."""
    radius_m, inertia = float(state[row, columns.RADIUS]), float(state[row, columns.INERTIA])
    change, drag, approach = sub(leaving, arriving), ZERO, 0.0
    for _ in range(6):  # each unknown depends only weakly on the others
        push, normal = length(sub(change, drag)), unit(sub(change, drag), UP)
        drag = scale(cross(spin, normal), inertia * radius_m)
        share = 1 / (1 + _give(state, row, surface, ZERO, normal))
        approach = push / ((1 + float(_restitution(state, row, surface, approach))) * share)
    slip = scale(drag, -(1 + 1 / inertia) / (1 + TANGENTIAL_RESTITUTION))
    velocity = sub(add_scaled(arriving, normal, approach), add_scaled(slip, cross(spin, normal), radius_m))
    return Stroke(normal, velocity, radius_m + float(state[surface, columns.HALF_THICKNESS]))


@compilable
def _restitution(state: Floats, row: int, surface: int, approach_mps: float) -> float:
    if state[surface, columns.RESTITUTION] >= 0:
        return float(state[surface, columns.RESTITUTION])
    return restitution(state, row, approach_mps)


@compilable
def restitution(state: Floats, row: int, approach_mps: float) -> float:
    """A ball's own."""
    slow, fast, softening_mps = columns.vector_at(state, row, columns.RESTITUTION)
    return fast + (slow - fast) * math.exp(-approach_mps / softening_mps)


@compilable
def _support(ball: Flight, motion: Motion, normal: Vector, left_s: float) -> float:
    """The speed along the normal that lands the ball again as the step ends, after a hop under 0.1 mm."""
    span_s = min(left_s, SUPPORT_TURN_RAD / max(length(motion.spin), 1e-12))
    if span_s < 1e-5:  # the step is as good as over
        return 0.0
    later = rotate(from_turn(scale(motion.spin, span_s)), normal)
    centre = motion.pose.position
    height = dot(normal, sub(ball.position, centre))
    height_later = dot(later, sub(flown(ball, span_s).position, add_scaled(centre, motion.velocity, span_s)))
    return (height - height_later) / (span_s * dot(normal, later))


@compilable
def _moment_of_inertia(state: Floats, row: int) -> float:
    return float(state[row, columns.INERTIA] * state[row, columns.MASS] * state[row, columns.RADIUS] ** 2)


@compilable
def _give(state: Floats, row: int, surface: int, arm: Vector, direction: Vector) -> float:
    """The ball's mass over the mass that the surface seems to have, at this point and in this direction."""
    if state[surface, columns.MASS] == 0.0:
        return 0.0
    lever = cross(arm, direction)
    mobility = 1 / state[surface, columns.MASS] + dot(lever, lever) / _moment_of_inertia(state, surface)
    return float(state[row, columns.MASS] * mobility)


@compilable
def _recoil(state: Floats, surface: int, motion: Motion, at_s: float, arm: Vector, impulse: Vector) -> None:
    """Knock a free paddle. Its row is left as if it had moved this way since the step began."""
    velocity = add_scaled(motion.velocity, impulse, 1 / state[surface, columns.MASS])
    spin = add_scaled(motion.spin, cross(arm, impulse), 1 / _moment_of_inertia(state, surface))
    set_pose(state, surface, columns.POSE, moved(Motion(motion.pose, velocity, spin), -at_s).pose)
    set_vector(state, surface, columns.VELOCITY, velocity)
    set_vector(state, surface, columns.SPIN, spin)
