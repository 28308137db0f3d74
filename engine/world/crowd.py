"""Ball against ball, as a pass of its own.

A grid finds the pairs whose paths through the step come near. Their impacts are taken earliest first, along
straight lines. Each ball is then given its new velocity, and moved back to where it would have had to start
with it, so that `integrate` leaves it in the right place.
"""

import math

import numpy as np

from engine.compiled import compilable
from engine.events import TICK_S
from engine.snapshot import Floats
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
from engine.world.grid import neighbours, sort
from engine.world.impact import SLOWEST_REBOUND_MPS, heap_weight_mps, restitution
from engine.world.state import Rows, Step, add_vector, report, set_vector, vector_at
from engine.world.sweep import NEVER

ROUNDS = 8  # of impacts that lead to others, in one step
SETTLING_TICKS = 3.0  # weight is the speed that forces give a ball in so many ticks
HEAPED_S = 0.1  # a ball counts as part of a heap for this long after it bore weight
PARTING = 0.7  # the share of an overlap that is undone in a step
ACTS, YIELDS = 1, 2
RADIUS, SINCE, ROW, SIDES, WORK_COLUMNS = 13, 14, 15, 16, 17  # of a working row, after its motion


def collide_balls(step: Step, actors: Rows, balls: Rows, sides: Floats) -> None:
    """`balls` are those on either side of the cell, and `sides` has ACTS, YIELDS or both for each."""
    state, span_s = step.state, step.span_s
    pairs = neighbours(_swept(state, balls, span_s))
    work = np.empty((len(balls), WORK_COLUMNS))  # filled only for those in a pair
    for pair in range(len(pairs)):
        for index in (pairs[pair, 0], pairs[pair, 1]):
            for column in range(columns.MOTION_END):
                work[index, column] = state[balls[index], column]
            work[index, RADIUS], work[index, SINCE] = state[balls[index], columns.RADIUS], 0.0
            work[index, ROW], work[index, SIDES] = balls[index], sides[index]
    meetings = np.empty((len(pairs), 2))  # the time, and the pair
    for _ in range(ROUNDS):
        count = 0
        for pair in range(len(pairs)):
            a, b = pairs[pair, 0], pairs[pair, 1]
            meetings[count, 0], meetings[count, 1] = _meeting_s(work, a, b, span_s), pair
            count += (meetings[count, 0] < NEVER) & (_moves(work, a, b) | _moves(work, b, a))
        sort(meetings, count)
        for meeting in range(count):
            a, b = pairs[int(meetings[meeting, 1]), 0], pairs[int(meetings[meeting, 1]), 1]
            at_s = _meeting_s(work, a, b, span_s)  # an earlier impact may have changed it
            if at_s < NEVER:
                _hit(state, step.contacts, work, a, b, max(at_s, 0.0), step.start_s)
        if count == 0:
            break
    for pair in range(len(pairs)):
        for side in range(2):
            a, b = pairs[pair, side], pairs[pair, 1 - side]
            _hand_back(state, work, b)
            _part(state, work, a, b)


@compilable
def _swept(state: Floats, balls: Rows, span_s: float) -> Floats:
    """A sphere round each one's path through the step, with a margin for a touch that leads to another."""
    spheres = np.empty((len(balls), 4))
    for index in range(len(balls)):
        row = balls[index]
        half_way = scale(vector_at(state, row, columns.VELOCITY), span_s / 2)
        set_vector(spheres, index, 0, add(vector_at(state, row, columns.POSITION), half_way))
        spheres[index, 3] = 1.1 * state[row, columns.RADIUS] + length(half_way)
    return spheres


@compilable
def _moves(work: Floats, a: int, b: int) -> bool:
    return bool((work[a, SIDES] != YIELDS) & (work[b, SIDES] != ACTS))


@compilable
def _hand_back(state: Floats, work: Floats, index: int) -> None:
    """Put aside what its impacts have changed, once."""
    if work[index, SINCE] == NEVER:
        return
    row = int(work[index, ROW])
    state[row, columns.PENDING], work[index, SINCE] = 1.0, NEVER
    for now, change in (
        (columns.POSITION, columns.NEW_POSITION),
        (columns.VELOCITY, columns.NEW_VELOCITY),
        (columns.SPIN, columns.NEW_SPIN),
    ):
        add_vector(state, row, change, sub(vector_at(work, index, now), vector_at(state, row, now)), 1.0)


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
def _settling_mps(state: Floats, row: int, normal: Vector) -> float:
    """A slower impact is only weight, and has no rebound."""
    pull = vector_at(state, row, columns.LAST_ACCELERATION)
    return max(heap_weight_mps(state, row), abs(dot(pull, normal)) * SETTLING_TICKS * TICK_S)


@compilable
def _hit(state: Floats, contacts: Floats, work: Floats, a: int, b: int, at_s: float, start_s: float) -> None:
    one, other = int(work[a, ROW]), int(work[b, ROW])
    light_a, light_b = _lightness(state, one), _lightness(state, other)
    if light_a + light_b == 0.0:
        return
    centre = add_scaled(vector_at(work, a, 0), vector_at(work, a, columns.VELOCITY), at_s)
    relative = sub(vector_at(work, b, columns.VELOCITY), vector_at(work, a, columns.VELOCITY))
    normal = unit(add_scaled(sub(vector_at(work, b, 0), vector_at(work, a, 0)), relative, at_s), UP)
    approach = max(-dot(relative, normal), 0.0)
    rebound = math.sqrt(restitution(state, one, approach) * restitution(state, other, approach))
    weight_mps = max(_settling_mps(state, one, normal), _settling_mps(state, other, normal))
    if approach < weight_mps:
        state[one, columns.HEAPED_UNTIL] = state[other, columns.HEAPED_UNTIL] = start_s + HEAPED_S
    lively = approach > max(weight_mps, SLOWEST_REBOUND_MPS)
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
        if _moves(work, by, index):
            row, change = int(work[index, ROW]), scale(add_scaled(drag, normal, push), sign * light)
            add_vector(work, index, columns.VELOCITY, change, 1.0)
            add_vector(work, index, columns.POSITION, change, -at_s)
            turning = -light / (state[row, columns.INERTIA] * work[index, RADIUS])
            add_vector(work, index, columns.SPIN, cross(normal, drag), turning)
            if lively:
                report(
                    contacts, start_s + at_s, int(work[by, ROW]), row, point, scale(normal, sign), approach
                )
        work[index, SINCE] = at_s


@compilable
def _part(state: Floats, work: Floats, a: int, b: int) -> None:
    one, other = int(work[a, ROW]), int(work[b, ROW])
    offset = sub(vector_at(state, other, columns.POSITION), vector_at(state, one, columns.POSITION))
    overlap_m = state[one, columns.RADIUS] + state[other, columns.RADIUS] - length(offset)
    if overlap_m > 0.0 and _moves(work, a, b) and _lightness(state, other) > 0.0:
        share = _lightness(state, other) / (_lightness(state, one) + _lightness(state, other))
        apart = unit(offset, (1.0 if a < b else -1.0, 0.0, 0.0))
        add_vector(state, other, columns.NEW_POSITION, apart, PARTING * share * overlap_m)
