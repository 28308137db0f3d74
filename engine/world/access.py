"""How a compiled interaction reads and writes whatever its slots are bound to.

A packed slot is four numbers: CONSTANT and a value, or else whose field it is, its column, and which part.
Values are read and written as at full pace, so an interaction need not know of slow motion.
"""

from engine.compiled import compilable
from engine.snapshot import Floats
from engine.spatial.vector import Vector, length, scale
from engine.world import state as columns
from engine.world.state import ROOM, add_vector, vector_at
from engine.world.volumes import field_at, midway

Packed = tuple[float, float, float, float]

CONSTANT, OF_ROOM, OF_ACTOR, OF_TARGET = 0.0, 1.0, 2.0, 3.0
WHOLE, X, Y, Z, LENGTH = 0.0, 1.0, 2.0, 3.0, 4.0


@compilable
def slot(values: Floats, index: int) -> Packed:
    """By its place in the interaction's declaration."""
    return (values[4 * index], values[4 * index + 1], values[4 * index + 2], values[4 * index + 3])


@compilable
def is_steady(bound: Packed) -> bool:
    """Whether it is the same for every pair."""
    return bound[0] <= OF_ROOM


@compilable
def read_number(state: Floats, bound: Packed, actor: int, row: int) -> float:
    if bound[0] == CONSTANT:
        return bound[1]
    if bound[2] == WHOLE:
        return float(state[_owner(bound, actor, row), int(bound[1])])
    x, y, z = read_vector(state, bound, actor, row)
    return length((x, y, z)) if bound[2] == LENGTH else x if bound[2] == X else y if bound[2] == Y else z


@compilable
def read_vector(state: Floats, bound: Packed, actor: int, row: int) -> Vector:
    """Motion is read from the old state, so the order of cells does not matter."""
    if bound[0] == CONSTANT:
        return (bound[1], bound[2], bound[3])
    owner, column, pace = _owner(bound, actor, row), int(bound[1]), state[ROOM, columns.PACE]
    if column == columns.POSITION:
        return midway(state, owner, columns.POSITION, columns.VELOCITY)
    if column == columns.VELOCITY:
        return scale(midway(state, owner, columns.VELOCITY, columns.LAST_ACCELERATION), 1 / pace)
    if column == columns.FLOW:
        return field_at(state, owner, row)
    power = 2 if column == columns.LAST_ACCELERATION else 1 if column == columns.SPIN else 0
    return scale(vector_at(state, owner, column), 1 / pace**power)


@compilable
def add_to(state: Floats, bound: Packed, row: int, amount: Vector) -> None:
    """Add to an acceleration, or change any other field by this much each second."""
    column, pace = int(bound[1]), state[ROOM, columns.PACE]
    factor = pace if column == columns.NEW_POSITION else pace * pace
    span_s = 1.0 if column == columns.ACCELERATION else state[ROOM, columns.SPAN]
    add_vector(state, row, column, amount, factor * span_s)
    state[row, columns.PENDING] = column != columns.ACCELERATION or state[row, columns.PENDING] != 0.0


@compilable
def _owner(bound: Packed, actor: int, row: int) -> int:
    return int(row) if bound[0] == OF_TARGET else int(actor) if bound[0] == OF_ACTOR else ROOM
