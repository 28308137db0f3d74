"""Declaring an interaction. Its parameters and its bindings are one thing: slots.

A slot holds a value, or names a field of one of the two objects or of the room: "to.velocity",
"from.mass", "room.gravity". A vector's parts are numbers: "to.position.y", "from.field.length".
"""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, NamedTuple

from engine.errors import UserError
from engine.properties import Colour, checked_value, quantity
from engine.spatial.vector import Vector
from engine.world import access
from engine.world import state as columns
from engine.world.objects import LEAF_TYPES
from engine.world.state import Act

Kind = Literal["number", "vector", "colour", "sound", "output"]  # an output is a vector that is added to
Fields = frozenset[tuple[str, Kind]]

SELF = "self"  # as the one that acts: the diagonal of the matrix
SURFACES = ("floor", "wall", "paddle", "racquet", "solid")
MOVABLE = ("ball", "paddle", "sound")
ANYTHING = (*LEAF_TYPES, "room", SELF)
SIDES = {"from": access.OF_ACTOR, "to": access.OF_TARGET, "room": access.OF_ROOM}
PARTS = {"x": access.X, "y": access.Y, "z": access.Z, "length": access.LENGTH}


class Slot(NamedTuple):
    kind: Kind
    default: Any
    description: str = ""
    unit: str = ""
    low: float = -1e6
    high: float = 1e6


class Interaction(NamedTuple):
    name: str
    description: str
    act: Act
    slots: dict[str, Slot]
    acts_from: tuple[str, ...]
    acts_on: tuple[str, ...]


def interaction(
    acts_from: tuple[str, ...] = ANYTHING, acts_on: tuple[str, ...] = MOVABLE, **slots: Slot
) -> Callable[[Act], Interaction]:
    """Declares a function as an interaction, under its own name and described by its docstring."""
    return lambda act: Interaction(act.__name__, inspect.getdoc(act) or "", act, slots, acts_from, acts_on)


class Bindable(NamedTuple):
    kind: Kind
    column: int
    types: tuple[str, ...]


_PLACED, _WEIGHED = (*LEAF_TYPES, "room"), ("ball", "paddle", "racquet")
FIELDS = {
    "position": Bindable("vector", columns.POSITION, _PLACED),
    "velocity": Bindable("vector", columns.VELOCITY, _PLACED),
    "acceleration": Bindable("vector", columns.LAST_ACCELERATION, MOVABLE),
    "spin": Bindable("vector", columns.SPIN, LEAF_TYPES),
    "field": Bindable("vector", columns.FLOW, ("field",)),
    "mass": Bindable("number", columns.MASS, _WEIGHED),
    "radius": Bindable("number", columns.RADIUS, _WEIGHED),
    "points": Bindable("number", columns.POINTS, LEAF_TYPES),
    "colour": Bindable("colour", columns.COLOUR, LEAF_TYPES),
    "gravity": Bindable("number", columns.GRAVITY, ("room",)),
    "air_density": Bindable("number", columns.AIR_DENSITY, ("room",)),
    "time": Bindable("number", columns.TIME, ("room",)),
}
OUTPUTS = {
    "to.acceleration": columns.ACCELERATION,
    "to.velocity": columns.NEW_VELOCITY,
    "to.position": columns.NEW_POSITION,
    "to.spin": columns.NEW_SPIN,
}


def is_binding(slot: Slot, value: Any) -> bool:
    return slot.kind != "sound" and isinstance(value, str) and value.partition(".")[0] in SIDES


def checked_slot(slot: Slot, typed: Any, where: str) -> Any:
    """A value as a file holds it. Whether a binding suits the two objects is for `choices` to say."""
    word = typed.strip().lower() if isinstance(typed, str) else None
    if is_binding(slot, word) and slot.kind != "output":
        return word
    number = Annotated[float, quantity(slot.unit, slot.low, slot.high)]
    kinds: dict[Kind, Any] = {"number": number, "vector": tuple[number, number, number], "colour": Colour}
    if slot.kind == "output":
        return checked_value(typed, Literal[tuple(OUTPUTS)], where)
    if slot.kind == "sound":
        return checked_value(typed, str, where)
    try:
        value = checked_value(typed, kinds[slot.kind], where)
    except UserError as error:
        raise UserError(f"{error}, or a field of from, to or room" if word else str(error)) from None
    return list(value) if slot.kind == "vector" else value


def fields_of(kind: str | None, values: Mapping[str, Any]) -> Fields:
    """What an object of this type has to be read, or with None the room."""
    fields = {key: field.kind for key, field in FIELDS.items() if (kind or "room") in field.types}
    for key, value in values.items():
        fields[key.lower()] = "vector" if isinstance(value, tuple | list) else "number"
    return frozenset(fields.items())


@functools.lru_cache(maxsize=256)
def choices(wanted: Kind, *sides: Fields) -> tuple[str, ...]:
    """Every binding of the right type, given the fields of from, to and room."""
    if wanted == "output":
        return tuple(OUTPUTS)
    fields = [
        (f"{side}.{key}", kind)
        for side, found in zip(SIDES, sides, strict=True)
        for key, kind in sorted(found)
    ]
    parts = [f"{name}.{part}" for name, kind in fields if kind == "vector" for part in PARTS]
    return (*(name for name, kind in fields if kind == wanted), *parts * (wanted == "number"))


def colour_vector(colour: str) -> Vector:
    red, green, blue = bytes.fromhex(colour[1:])
    return (red / 255, green / 255, blue / 255)


def packed(slot: Slot, value: Any, own_columns: Mapping[str, int], diagonal: bool) -> tuple[float, ...]:
    """For access.py. A sound is given as its number."""
    if slot.kind == "output":
        return (access.OF_TARGET, OUTPUTS[value], 0.0, 0.0)
    if is_binding(slot, value):
        side, key, *part = value.split(".")
        column = FIELDS[key].column if key in FIELDS else own_columns[key]
        owner = SIDES["to" if diagonal and side == "from" else side]
        return (owner, column, PARTS[part[0]] if part else access.WHOLE, 0.0)
    if slot.kind == "colour":
        return (access.CONSTANT, *colour_vector(value))
    return (access.CONSTANT, *(value if slot.kind == "vector" else (value, 0.0, 0.0)))
