"""The compiled loop that runs the rules, tick after tick.

It calls each interaction by its address, so a change to the matrix compiles nothing.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from engine.compiled import compilable, compiled_address, compiled_in_place
from engine.events import TICK_HZ
from engine.snapshot import Floats
from engine.spatial.pose import Pose, blend, compose
from engine.spatial.rotation import turn_between
from engine.spatial.vector import ZERO, scale, sub
from engine.world import state as columns
from engine.world.flight import MAX_CONTACTS
from engine.world.state import ROOM, Act, Rows, Step, pose_at, set_pose, set_vector

SAME_TIME_S = 1e-9

_ROWS, _REAL = numba.uint32[::1], numba.float64
_STEP = numba.types.NamedTuple([_REAL[:, ::1], numba.uint32[:, ::1], _REAL[:, ::1], _REAL, _REAL], Step)
_ACT = numba.void(_STEP, _ROWS, _ROWS, _REAL[::1])


class Program(NamedTuple):
    """Rules, packed for the loop."""

    calls: NDArray[np.int64]  # address; where actors, targets and the next call's rows start; likewise values
    rows: Rows
    values: Floats


class Call(NamedTuple):
    act: Act
    actors: Sequence[int]
    targets: Sequence[int]
    values: Sequence[float] = ()


def address_of(act: Act) -> int:
    """Compiles it, the first time. Only the grid and plug-ins may make arrays."""
    allocates = act.__module__ not in ("engine.world.interactions", "engine.world.program")
    return int(compiled_address(act, _ACT, allocates).address)


def pack(program: Sequence[Call]) -> Program:
    calls: list[tuple[int, ...]] = []
    rows: list[int] = []
    values: list[float] = []
    for act, actors, targets, parameters in program:
        row_marks = (len(rows), len(rows) + len(actors), len(rows) + len(actors) + len(targets))
        calls.append((address_of(act), *row_marks, len(values), len(values) + len(parameters)))
        rows += (*actors, *targets)
        values += parameters
    return Program(
        np.array(calls, np.int64).reshape(-1, 6), np.array(rows, np.uint32), np.array(values, float)
    )


@compiled_in_place
def run(
    state: Floats,
    keys: Floats,
    calls: NDArray[np.int64],
    rows: Rows,
    values: Floats,
    driven: Rows,
    free: Rows,
    balls: Rows,
    offers: Rows,
    contacts: Floats,
    trail: Floats,
    tick: int,
    last_tick: int,
) -> tuple[int, int, bool]:
    """Run up to `last_tick`, or until `contacts` might overflow.

    Returns the tick reached, the count of contacts, and whether any of those is other news.
    If `trail` is not empty, its last entry gets the balls' motion at `last_tick`, and so on back.
    """
    contacts[0, 0] = 0
    while tick < last_tick and contacts[0, 0] + len(free) * MAX_CONTACTS < len(contacts):
        start_s, tick_end_s = state[ROOM, columns.TIME], (tick + 1) / TICK_HZ
        end_s = _next_key_s(state, keys, driven, start_s, _next_cut_s(state, tick, start_s))
        _drive(state, keys, driven, start_s, end_s)
        for row in free:
            set_vector(state, row, columns.ACCELERATION, ZERO)
            state[row, columns.DAMPING] = 0.0
        state[ROOM, columns.SPAN], contacts[0, 1] = end_s - start_s, contacts[0, 0]
        step = Step(state, offers, contacts, start_s, end_s - start_s)
        for index in range(len(calls)):
            address, actors, targets, end, first_value, end_value = calls[index]
            _call(address, (step, rows[actors:targets], rows[targets:end], values[first_value:end_value]))
        for row in driven:
            set_pose(state, row, columns.POSE, pose_at(state, row, columns.END_POSE))
        state[ROOM, columns.TIME], offers[ROOM, 0] = end_s, 1
        if end_s == tick_end_s:
            tick += 1
            for index in range(len(balls) if len(trail) else 0):
                for column in range(columns.MOTION_END):
                    trail[tick - last_tick - 1, index, column] = state[balls[index], column]
    count, news = int(contacts[0, 0]), False
    for line in range(1, count + 1):
        news |= contacts[line, 9] < 0
    return tick, count, news


def place_driven(state: Floats, keys: Floats, driven: Rows) -> None:
    """Put tracked and scripted nodes where they are now. This runs as plain Python, after an edit."""
    for row in driven.tolist():
        parent = pose_at(state, int(state[row, columns.PARENT]), columns.POSE)
        set_pose(
            state, row, columns.POSE, compose(parent, _on_path(state, keys, row, state[ROOM, columns.TIME]))
        )


@compilable
def _drive(state: Floats, keys: Floats, driven: Rows, start_s: float, end_s: float) -> None:
    """Give tracked and scripted nodes their poses for both ends of the step, and the motion between."""
    for row in driven:
        parent = int(state[row, columns.PARENT])
        start = compose(pose_at(state, parent, columns.POSE), _on_path(state, keys, row, start_s))
        end = compose(pose_at(state, parent, columns.END_POSE), _on_path(state, keys, row, end_s))
        set_pose(state, row, columns.POSE, start)
        set_pose(state, row, columns.END_POSE, end)
        per_s = 1 / (end_s - start_s)
        set_vector(state, row, columns.VELOCITY, scale(sub(end.position, start.position), per_s))
        set_vector(state, row, columns.SPIN, scale(turn_between(start.rotation, end.rotation), per_s))


@compilable
def _key_after(state: Floats, keys: Floats, row: int, time_s: float) -> int:
    """The node's first key that is later than this time, or else its last."""
    low, high = int(state[row, columns.FIRST_KEY]), int(state[row, columns.LAST_KEY])
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if keys[middle, 0] > time_s else (middle + 1, high)
    return low


@compilable
def _on_path(state: Floats, keys: Floats, row: int, time_s: float) -> Pose:
    key = _key_after(state, keys, row, time_s)
    if key == state[row, columns.FIRST_KEY] or keys[key, 0] <= time_s:
        return pose_at(keys, key, 1)
    fraction = (time_s - keys[key - 1, 0]) / (keys[key, 0] - keys[key - 1, 0])
    return blend(pose_at(keys, key - 1, 1), pose_at(keys, key, 1), fraction)


@compilable
def _next_cut_s(state: Floats, tick: int, start_s: float) -> float:
    """The end of this one of the tick's even parts."""
    parts = state[ROOM, columns.STEPS]
    done = int((start_s * TICK_HZ - tick) * parts + 0.01)  # allowing for rounding
    return float((tick + min((done + 1) / parts, 1.0)) / TICK_HZ)


@compilable
def _next_key_s(state: Floats, keys: Floats, driven: Rows, start_s: float, end_s: float) -> float:
    """A step ends early at a path's key, so that no corner is cut."""
    for row in driven:
        key_s = keys[_key_after(state, keys, row, start_s + SAME_TIME_S), 0]
        if start_s + SAME_TIME_S < key_s < end_s - SAME_TIME_S:
            end_s = key_s
    return end_s


def _call_address(typing_context: Any, address: Any, arguments: Any) -> Any:
    """The machine code for `_call(address, arguments)`. numba's own function values are slow to pass in."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        kind = ir.FunctionType(
            context.get_value_type(numba.void), [context.get_value_type(a) for a in arguments]
        )
        builder.call(builder.inttoptr(given[0], kind.as_pointer()), cgutils.unpack_tuple(builder, given[1]))

    return numba.void(address, arguments), generate


_call = numba.extending.intrinsic(_call_address)
