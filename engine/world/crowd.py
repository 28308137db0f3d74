"""Ball against ball, as a pass of its own.

A grid finds the pairs whose paths through the step come near. Their impacts are taken earliest first, along
straight lines. Each ball is then given its new velocity, and moved back to where it would have had to start
with it, so that `integrate` leaves it in the right place.
"""

import math

import numpy as np
from numpy.typing import NDArray

from engine.compiled import compilable, compiled
from engine.snapshot import Floats
from engine.spatial.vector import UP, ZERO, across, add, add_scaled, cross, dot, length, scale, sub, unit
from engine.world import state as columns
from engine.world.grid import neighbours
from engine.world.impact import restitution
from engine.world.state import Rows, Step, add_vector, report, set_vector, vector_at
from engine.world.sweep import NEVER

ROUNDS = 8  # of impacts that lead to others, in one step
GENTLE_MPS = 0.25  # a slower impact has no rebound and is not reported, so that a heap settles
PARTING = 0.7  # the share of an overlap that is undone in a step
ACTS, YIELDS = 1, 2
RADIUS, SINCE, WORK_COLUMNS = 13, 14, 15  # a working row has these after its pose, velocity and spin


def collide_balls(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    """`values` lists the balls on either side: each one's row, then ACTS, YIELDS or both."""
    _collide(step.state, step.contacts, values.reshape(-1, 2).astype(np.int64), step.start_s, step.span_s)


@compiled
def _collide(
    state: Floats, contacts: Floats, balls: NDArray[np.int64], start_s: float, span_s: float
) -> None:
    pairs = neighbours(_swept(state, balls, span_s))
    work, involved = np.empty((len(balls), WORK_COLUMNS)), np.zeros(len(balls), np.bool_)
    for pair in range(len(pairs)):
        involved[pairs[pair, 0]] = involved[pairs[pair, 1]] = True
    for index in range(len(balls)):
        if involved[index]:
            for column in range(columns.MOTION_END):
                work[index, column] = state[balls[index, 0], column]
            work[index, RADIUS], work[index, SINCE] = state[balls[index, 0], columns.RADIUS], 0.0
    times, met = np.empty(len(pairs)), np.empty(len(pairs), np.int64)
    for _ in range(ROUNDS):
        count = 0
        for pair in range(len(pairs)):
            a, b = pairs[pair, 0], pairs[pair, 1]
            times[count], met[count] = _meeting_s(work, a, b, span_s), pair
            count += (times[count] < NEVER) & (_moves(balls, a, b) | _moves(balls, b, a))
        for soonest in met[np.argsort(times[:count])]:
            a, b = pairs[soonest, 0], pairs[soonest, 1]
            at_s = _meeting_s(work, a, b, span_s)  # an earlier impact may have changed it
            if at_s < NEVER:
                _hit(state, contacts, work, balls, a, b, max(at_s, 0.0), start_s)
        if count == 0:
            break
    for index in range(len(balls)):
        if not involved[index]:
            continue
        row = balls[index, 0]
        state[row, columns.PENDING] = 1.0
        for now, change in (
            (columns.POSITION, columns.NEW_POSITION),
            (columns.VELOCITY, columns.NEW_VELOCITY),
            (columns.SPIN, columns.NEW_SPIN),
        ):
            add_vector(state, row, change, sub(vector_at(work, index, now), vector_at(state, row, now)), 1.0)
    for pair in range(len(pairs)):
        _part(state, balls, pairs[pair, 0], pairs[pair, 1])
        _part(state, balls, pairs[pair, 1], pairs[pair, 0])


@compilable
def _swept(state: Floats, balls: NDArray[np.int64], span_s: float) -> Floats:
    """A sphere round each one's path through the step, with a margin for a touch that leads to another."""
    spheres = np.empty((len(balls), 4))
    for index in range(len(balls)):
        row = balls[index, 0]
        half_way = scale(vector_at(state, row, columns.VELOCITY), span_s / 2)
        set_vector(spheres, index, 0, add(vector_at(state, row, columns.POSITION), half_way))
        spheres[index, 3] = 1.1 * state[row, columns.RADIUS] + length(half_way)
    return spheres


@compilable
def _moves(balls: NDArray[np.int64], a: int, b: int) -> bool:
    return bool((balls[a, 1] & ACTS > 0) & (balls[b, 1] & YIELDS > 0))


@compilable
def _meeting_s(work: Floats, a: int, b: int, span_s: float) -> float:
    """When they touch. For two that overlap and close it is in the past, so the deepest come first."""
    since_s = max(work[a, SINCE], work[b, SINCE])
    velocity = sub(vector_at(work, b, columns.VELOCITY), vector_at(work, a, columns.VELOCITY))
    offset = add_scaled(sub(vector_at(work, b, 0), vector_at(work, a, 0)), velocity, since_s)
    closing, gap = -dot(offset, velocity), dot(offset, offset) - (work[a, RADIUS] + work[b, RADIUS]) ** 2
    square = closing * closing - dot(velocity, velocity) * gap
    if closing < 1e-9 or square < 0.0:
        return NEVER
    at_s = since_s + gap / (closing + math.sqrt(square))
    if since_s > 0.0:
        at_s = max(at_s, since_s)
    return float(at_s) if at_s < span_s else NEVER


@compilable
def _lightness(state: Floats, row: int) -> float:
    return float(1 / state[row, columns.MASS]) if state[row, columns.MOTION] == columns.FREE else 0.0


@compilable
def _hit(
    state: Floats,
    contacts: Floats,
    work: Floats,
    balls: NDArray[np.int64],
    a: int,
    b: int,
    at_s: float,
    start_s: float,
) -> None:
    one, other = balls[a, 0], balls[b, 0]
    light_a, light_b = _lightness(state, one), _lightness(state, other)
    if light_a + light_b == 0.0:
        return
    centre = add_scaled(vector_at(work, a, 0), vector_at(work, a, columns.VELOCITY), at_s)
    relative = sub(vector_at(work, b, columns.VELOCITY), vector_at(work, a, columns.VELOCITY))
    normal = unit(add_scaled(sub(vector_at(work, b, 0), vector_at(work, a, 0)), relative, at_s), UP)
    approach = max(-dot(relative, normal), 0.0)
    rebound = math.sqrt(restitution(state, one, approach) * restitution(state, other, approach))
    lively = approach > GENTLE_MPS * state[columns.ROOM, columns.PACE]
    push = (1 + rebound * lively) * approach / (light_a + light_b)

    rims = add(
        scale(vector_at(work, a, columns.SPIN), work[a, RADIUS]),
        scale(vector_at(work, b, columns.SPIN), work[b, RADIUS]),
    )
    slip = sub(across(relative, normal), cross(rims, normal))
    give = light_a * (1 + 1 / state[one, columns.INERTIA]) + light_b * (1 + 1 / state[other, columns.INERTIA])
    friction = min(state[one, columns.FRICTION], state[other, columns.FRICTION])
    drag = scale(unit(slip, ZERO), -min(length(slip) / give, friction * push))
    point = add_scaled(centre, normal, work[a, RADIUS])
    for index, by, sign, light in ((a, b, -1.0, light_a), (b, a, 1.0, light_b)):
        if _moves(balls, by, index):
            row, change = balls[index, 0], scale(add_scaled(drag, normal, push), sign * light)
            add_vector(work, index, columns.VELOCITY, change, 1.0)
            add_vector(work, index, columns.POSITION, change, -at_s)
            turning = -light / (state[row, columns.INERTIA] * work[index, RADIUS])
            add_vector(work, index, columns.SPIN, cross(normal, drag), turning)
            if lively:
                report(contacts, start_s + at_s, balls[by, 0], row, point, scale(normal, sign), approach)
        work[index, SINCE] = at_s


@compilable
def _part(state: Floats, balls: NDArray[np.int64], a: int, b: int) -> None:
    one, other = balls[a, 0], balls[b, 0]
    offset = sub(vector_at(state, other, columns.POSITION), vector_at(state, one, columns.POSITION))
    overlap_m = state[one, columns.RADIUS] + state[other, columns.RADIUS] - length(offset)
    if overlap_m > 0.0 and _moves(balls, a, b) and _lightness(state, other) > 0.0:
        share = _lightness(state, other) / (_lightness(state, one) + _lightness(state, other))
        apart = unit(offset, (1.0 if a < b else -1.0, 0.0, 0.0))
        add_vector(state, other, columns.NEW_POSITION, apart, PARTING * share * overlap_m)
