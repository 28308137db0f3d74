"""Carrying a free object through a step: the dynamic transform or, among surfaces, the collision one."""

from engine.compiled import compilable
from engine.snapshot import Floats
from engine.spatial.pose import Pose
from engine.spatial.rotation import Quaternion, multiply, normalised
from engine.spatial.vector import ZERO, Vector, add_scaled, dot, length, scale
from engine.world import state as columns
from engine.world.impact import collide
from engine.world.state import ROOM, Rows, pose_at, report, set_pose, set_vector, vector_at
from engine.world.sweep import NEVER, TOUCH_M, Flight, first_touch, flown, passes_by, within_reach

MAX_CONTACTS = 64  # in one step. A ball that needs more is wedged, and stops
LIVELY_CONTACTS = 24  # after so many in one step it is rattling, and stops bouncing
SPIN_DAMPING = 0.1  # of the damping of velocity: about 3% a second in play
PINCH_M = 0.002  # a ball with less room than this between two surfaces is pinched; the moving one yields
BLOWN_UP_M = 1e4  # whatever would go further in one step has blown up
FACING = -0.7  # the cosine between two normals that pinch


@compilable
def fly(state: Floats, offers: Rows, contacts: Floats, row: int, start_s: float, span_s: float) -> None:
    pose, spin = pose_at(state, row, columns.POSE), vector_at(state, row, columns.SPIN)
    ball = _launched(state, row, pose.position, vector_at(state, row, columns.VELOCITY), span_s)
    reach_m, near = _reach_m(state, row, ball, span_s), False
    if not reach_m < BLOWN_UP_M + state[row, columns.RADIUS] or state[row, columns.MOTION] == columns.STOPPED:
        stop(state, contacts, row, start_s)
        return
    for index in range(offers[row, 0]):
        surface = int(offers[row, index + 1])
        if within_reach(state, surface, ball.position, reach_m, span_s):
            near = not passes_by(state, surface, ball, state[row, columns.RADIUS], span_s)
            if near:
                break
    if near:
        ball, spin = _among_surfaces(state, offers, contacts, row, ball, spin, start_s, span_s)
    else:
        ball, state[row, columns.RESTING_ON] = flown(ball, span_s), ROOM
    set_pose(state, row, columns.POSE, Pose(ball.position, _spun(pose.rotation, scale(spin, span_s))))
    set_vector(state, row, columns.VELOCITY, ball.velocity)
    set_vector(state, row, columns.SPIN, scale(spin, 1 - SPIN_DAMPING * state[row, columns.DAMPING] * span_s))
    set_vector(state, row, columns.LAST_ACCELERATION, ball.acceleration)


@compilable
def _among_surfaces(
    state: Floats,
    offers: Rows,
    contacts: Floats,
    row: int,
    ball: Flight,
    spin: Vector,
    start_s: float,
    span_s: float,
) -> tuple[Flight, Vector]:
    """Take the earliest contact among the offered surfaces, and go on through the rest of the step."""
    radius_m = state[row, columns.RADIUS]
    was_resting = state[row, columns.RESTING_ON] != ROOM or start_s < state[row, columns.HEAPED_UNTIL]
    state[row, columns.FIRST_BOUNCE] = contacts[0, 0] + 1
    at_s, last_normal, resting_on, yielded = 0.0, ZERO, ROOM, ROOM
    for count in range(MAX_CONTACTS):
        left_s = max(span_s - at_s, 0.0)
        reach_m = _reach_m(state, row, ball, left_s)
        after_s, touched = NEVER, ROOM
        for index in range(1, offers[row, 0] + 1):
            surface = int(offers[row, index])
            if surface == yielded or not within_reach(state, surface, ball.position, reach_m, span_s):
                continue
            touch_s = first_touch(state, surface, ball, radius_m, at_s, left_s)
            wins_a_tie = state[surface, columns.MOTION] == columns.STILL
            if touch_s < after_s or (touch_s == after_s < NEVER and wins_a_tie):
                after_s, touched = touch_s, surface
        if touched == ROOM:
            ball = flown(ball, left_s)
            break
        ball = flown(ball, after_s)
        at_s, left_s = at_s + after_s, left_s - after_s
        impact = collide(state, row, touched, ball, spin, at_s, left_s, count < LIVELY_CONTACTS)
        pinched = dot(impact.normal, last_normal) < FACING and length(ball.velocity) * after_s < PINCH_M
        if pinched and state[touched, columns.MOTION] == columns.DRIVEN:
            yielded = touched
            continue
        if not (impact.gentle and (was_resting or resting_on != ROOM)):
            point = add_scaled(impact.position, impact.normal, -radius_m)
            report(contacts, start_s + at_s, touched, row, point, impact.normal, impact.approach_mps)
        resting_on = touched if impact.supported else ROOM
        ball = _launched(state, row, impact.position, impact.velocity, left_s)
        spin, last_normal = impact.spin, impact.normal
    else:
        ball, spin = Flight(ball.position, ZERO, ZERO), ZERO

    state[row, columns.RESTING_ON] = resting_on
    return ball, spin


@compilable
def _reach_m(state: Floats, row: int, ball: Flight, span_s: float) -> float:
    """Nothing further than this from the ball's centre can be touched in the time."""
    x, y, z = ball.acceleration
    speed = length(ball.velocity) + (abs(x) + abs(y) + abs(z)) * span_s / 2
    return float(state[row, columns.RADIUS] + speed * span_s + TOUCH_M)


@compilable
def _spun(rotation: Quaternion, turn: Vector) -> Quaternion:
    """`turned`, with a series for the sine and cosine, which are dear. Within 1% up to 150 rad/s."""
    square = dot(turn, turn) / 4
    x, y, z = scale(turn, (1 + square * (1 / 3 + square * 2 / 15)) / 2)
    return normalised(multiply((x, y, z, 1.0), rotation))


@compilable
def _launched(state: Floats, row: int, position: Vector, velocity: Vector, span_s: float) -> Flight:
    """Damping acts on the mean velocity of the flight, so it always takes energy, also after a bounce."""
    damping = state[row, columns.DAMPING]
    acceleration = add_scaled(vector_at(state, row, columns.ACCELERATION), velocity, -damping)
    return Flight(position, velocity, scale(acceleration, 1 / (1 + damping * span_s / 2)))


@compilable
def stop(state: Floats, contacts: Floats, row: int, time_s: float) -> None:
    """Leave an object where it last was, rather than let its numbers spoil others'."""
    if state[row, columns.MOTION] != columns.STOPPED:
        report(contacts, time_s, ROOM, row, vector_at(state, row, columns.POSITION), ZERO, columns.BLEW_UP)
    state[row, columns.MOTION] = columns.STOPPED
    for column in range(columns.VELOCITY, columns.CHANGING_END):
        state[row, column] = 0.0
