"""One tick of a puppet's hand and chest, compiled. Its arguments are arrays with a vector in each row."""

import math

from engine.compiled import compilable, compiled_in_place
from engine.events import TICK_S
from engine.snapshot import Floats
from engine.spatial.pose import Pose, apply, blend, compose
from engine.spatial.rotation import from_axes, from_heading, rotate, turned
from engine.spatial.vector import (
    RIGHT,
    UP,
    ZERO,
    Vector,
    across,
    add,
    add_scaled,
    clamp,
    cross,
    ease,
    length,
    scale,
    sub,
    unit,
)

# The state. A spring has its value in one row, and its velocity in the next.
RACQUET, CHEST, BACKHAND, SWAY, STEPPED, FEET, BODY, STATE_ROWS = 0, 2, 4, 6, 8, 9, 10, 11
# The build: the court, and the body.
LOW, HIGH, SHOULDER, SIZES, STYLE, STANCE = range(6)
# A swing's columns.
START_S, CONTACT_S, CONTACT, VELOCITY, SWING_COLUMNS = 0, 1, 2, 9, 12

HAND_RATE, BODY_RATE, TURN_RATE, SWAY_RATE = 24.0, 11.0, 13.0, 22.0  # per second: how briskly each follows
STEP_MPS = 3.0  # up and down a small court; across it the hand is as quick as the pointer
SWING_S = 0.15  # from the top of the backswing to the ball
SWING_RADIUS_M = 0.8  # the racquet turns as if about a point this far away
BACKSWING_M = 0.7  # at most, however hard the shot
SETTLED_S = 2 * TICK_S  # the racquet is on the line of its swing this long before it meets the ball
RECOVERY_S = 0.45
LUNGE_HASTE = 1.6  # times the running speed: the most that the chest ever has
STRETCH = 1.1  # the wrist is at most this many lengths of the arm from the shoulder's mean place
CROUCH_M = 0.7  # the chest is at most this far above the wrist
CLEAR_M = (
    0.36,
    0.34,
)  # the chest gives way to keep the wrist outside a parabola this wide and this far ahead


@compiled_in_place
def move(
    state: Floats,
    swings: Floats,
    build: Floats,
    mounts: Floats,
    goal: Vector,
    sway: Vector,
    time_s: float,
    haste: float,
    run_mps: float,
    sensors: Floats,
) -> None:
    """Fills `sensors` with the hand's and the back's. `mounts` has their mounts, and racquet_from_hand.

    The body leans by `sway`, and takes the hand along only as far as the arm is too short.
    """
    _, upward, _ = _row(build, STYLE)
    last = len(swings) - 1
    if time_s - TICK_S < swings[last, CONTACT_S] + SWING_S:
        goal = _pose(swings, last, CONTACT).position
    else:
        goal = _inside(build, goal, 0.17)
    wanted = wants_backhand(state, build, goal)
    backhand = _follow(state, BACKHAND, (wanted, 0.0, 0.0), TURN_RATE)[0]
    if run_mps < math.inf:
        feet = add_scaled(goal, RIGHT, -_stance_m(build, wanted))
        x, _, z = _towards(state, STEPPED, feet, run_mps)
        goal = _inside(build, (x + _stance_m(build, backhand), goal[1], z), 0.1)
    elif not upward:
        goal = (goal[0], goal[1], _towards(state, STEPPED, (state[STEPPED, 0], 0.0, goal[2]), STEP_MPS)[2])

    centre = racquet = held(build, _follow(state, RACQUET, goal, HAND_RATE * haste), backhand)
    for row in range(len(swings)):
        if time_s < swings[row, CONTACT_S] + SETTLED_S + RECOVERY_S:
            centre, racquet = _swung(swings, row, racquet, time_s)
    racquet_from_hand = _pose(mounts, 2, 0)
    hand = compose(racquet, racquet_from_hand)
    chest = _chest(state, build, compose(centre, racquet_from_hand).position, hand.position, backhand)
    body, wrist = add(chest.position, _follow(state, SWAY, sway, SWAY_RATE)), hand.position

    # However far off the ball is, the body only lunges so far beyond where its feet have got to.
    if run_mps < math.inf:
        lean = across(sub(body, _towards(state, FEET, body, run_mps)), UP)
        short = scale(unit(lean, ZERO), min(build[STANCE, 2] - length(lean), 0.0))
        x, _, z = _towards(state, BODY, add(body, short), LUNGE_HASTE * run_mps)
        body, wrist = (x, body[1], z), add(wrist, short)
    chest = Pose(body, chest.rotation)
    hand = Pose(sub(wrist, _beyond_reach(build, chest, wrist, STRETCH)), hand.rotation)
    for row, segment in enumerate((hand, chest)):
        position, rotation = compose(segment, _pose(mounts, row, 0))
        _put(sensors, row, position)
        sensors[row, 3], sensors[row, 4], sensors[row, 5], sensors[row, 6] = rotation


@compilable
def wants_backhand(state: Floats, build: Floats, point: Vector) -> float:
    side, upward, line_m = _row(build, STYLE)
    reluctance_m = 0.2 * (state[BACKHAND, 0] - 0.5)
    return 1.0 if not upward and side * (point[0] - line_m) < reluctance_m else 0.0


@compilable
def held(build: Floats, centre: Vector, backhand: float) -> Pose:
    """A racquet held ready: palm up, or with its face to the front wall and its head above the wrist."""
    side, upward, _ = _row(build, STYLE)
    if upward:
        return Pose(centre, from_axes((0.6 * side, 0.0, -0.8), (0.0, -1.0, 0.0)))
    tilt = clamp(1.6 * (centre[1] - float(build[SIZES, 2]) + 0.52), -0.4, 1.3)
    forehand = from_axes((side * math.cos(tilt), math.sin(tilt), 0.0), (0.0, 0.0, 1.0))
    return Pose(centre, turned(forehand, (0.0, side * math.pi * backhand, 0.0)))


@compilable
def _swung(swings: Floats, row: int, ready: Pose, time_s: float) -> tuple[Pose, Pose]:
    """The pose that the swing is centred on, and the racquet's own."""
    start_s, contact_s = swings[row, START_S], swings[row, CONTACT_S]
    since_s = time_s - contact_s
    begun = ease((time_s - start_s) / (contact_s - SETTLED_S - start_s))
    weight = begun * (1 - ease((since_s - SETTLED_S) / RECOVERY_S))
    centre = blend(ready, _pose(swings, row, CONTACT), weight)
    # Back, through the contact at full speed, on, and back again: the slope of a bell curve.
    velocity = (swings[row, VELOCITY], swings[row, VELOCITY + 1], swings[row, VELOCITY + 2])
    along_m = length(velocity) * since_s * math.exp(-((since_s / SWING_S) ** 2) / 2)
    travel = scale(unit(velocity, ZERO), weight * BACKSWING_M * math.tanh(along_m / BACKSWING_M))
    turn = scale(cross(rotate(centre.rotation, RIGHT), travel), 1 / SWING_RADIUS_M)
    return centre, Pose(add(centre.position, travel), turned(centre.rotation, turn))


@compilable
def _chest(state: Floats, build: Floats, anchor: Vector, wrist: Vector, backhand: float) -> Pose:
    """Beside the stroke, turning with it, clear of the wrist, and never too far for the arm to reach."""
    (side, upward, _), (size, _, chest_m) = _row(build, STYLE), _row(build, SIZES)
    beside = (
        (-side * 0.2, 0.0, 0.3) if upward else (-side * (0.51 - 0.81 * backhand), 0.0, 0.06 + 0.12 * backhand)
    )
    x, _, z = _inside(build, add_scaled(anchor, beside, size), 0.25)
    chest = _follow(state, CHEST, (x, min(chest_m, anchor[1] + CROUCH_M * size), z), BODY_RATE)
    aside = (wrist[0] - chest[0] - 0.1 * side * size) / (CLEAR_M[0] * size)
    chest = (chest[0], chest[1], max(chest[2], wrist[2] + CLEAR_M[1] * size * (1 - aside**2)))
    swung_m = 0.0 if upward else anchor[2] - wrist[2]
    facing = from_heading(side * (-0.3 + 1.5 * backhand + 2.2 * swung_m * (1 - 2 * backhand)))
    return Pose(add(chest, _beyond_reach(build, Pose(chest, facing), wrist, 0.95)), facing)


@compilable
def _beyond_reach(build: Floats, chest: Pose, wrist: Vector, arms: float) -> Vector:
    """What is left of the way from the shoulder to the wrist, after this many lengths of the arm."""
    reach = sub(wrist, apply(chest, _row(build, SHOULDER)))
    return scale(reach, max(1 - arms * _row(build, SIZES)[1] / max(length(reach), 1e-6), 0.0))


@compilable
def _stance_m(build: Floats, backhand: float) -> float:
    """Along X, from the feet to the racquet."""
    forehand_m, backhand_m, _ = _row(build, STANCE)
    return _row(build, STYLE)[0] * (forehand_m + (backhand_m - forehand_m) * backhand)


@compilable
def _follow(state: Floats, row: int, goal: Vector, rate: float) -> Vector:
    """A critically damped spring."""
    value, velocity = _row(state, row), _row(state, row + 1)
    velocity = add_scaled(velocity, add_scaled(scale(sub(goal, value), rate**2), velocity, -2 * rate), TICK_S)
    _put(state, row + 1, velocity)
    return _put(state, row, add_scaled(value, velocity, TICK_S))


@compilable
def _towards(state: Floats, row: int, goal: Vector, speed_mps: float) -> Vector:
    """Across the floor."""
    way = across(sub(goal, _row(state, row)), UP)
    return _put(
        state, row, add_scaled(_row(state, row), unit(way, ZERO), min(length(way), speed_mps * TICK_S))
    )


@compilable
def _inside(build: Floats, point: Vector, margin_m: float) -> Vector:
    low, high = _row(build, LOW), _row(build, HIGH)
    return (
        clamp(point[0], low[0] + margin_m, high[0] - margin_m),
        clamp(point[1], low[1] + margin_m, high[1] - margin_m),
        clamp(point[2], low[2] + margin_m, high[2] - margin_m),
    )


@compilable
def _row(rows: Floats, row: int) -> Vector:
    return (float(rows[row, 0]), float(rows[row, 1]), float(rows[row, 2]))


@compilable
def _put(rows: Floats, row: int, vector: Vector) -> Vector:
    rows[row, 0], rows[row, 1], rows[row, 2] = vector
    return vector


@compilable
def _pose(rows: Floats, row: int, at: int) -> Pose:
    position = (rows[row, at], rows[row, at + 1], rows[row, at + 2])
    return Pose(position, (rows[row, at + 3], rows[row, at + 4], rows[row, at + 5], rows[row, at + 6]))
