"""A world file as a whole."""

from typing import Annotated, Any, Literal

import msgspec

from engine.errors import UserError
from engine.properties import about, as_tables, checked_value, lowered, quantity
from engine.world.catalogue import spelt_out
from engine.world.graph import RESERVED
from engine.world.objects import LEAF_TYPES, TYPES, AnyObject, Values

Gravity = Annotated[float, quantity("m/s^2", -1e3, 1e3)]
Density = Annotated[float, quantity("kg/m^3", 0, 1e3)]
Table = dict[str, Any]


class Cell(msgspec.Struct, frozen=True):
    """Replaces what one object, group or type does to another."""

    actor: str = msgspec.field(name="from")
    target: str = msgspec.field(name="to")
    do: tuple[Table, ...]  # each has a `name`, and whichever of its slots are stated

    @staticmethod
    def spelt_out(typed: Table, where: str) -> Table:
        table = lowered(typed, where)
        if isinstance(do := table.get("do"), list | tuple):
            table["do"] = [spelt_out(item, f"{where}: do") for item in do]
        return table


class Room(msgspec.Struct, frozen=True):
    name: str
    gravity: Gravity | None = None
    air_density: Density | None = None


class WorldFile(msgspec.Struct, frozen=True, kw_only=True):
    version: Annotated[Literal[1], about("of the format")] = 1
    name: str = "World"
    gravity: Gravity = 9.81
    air_density: Density = 1.2
    values: Values = {}
    rooms: tuple[Room, ...] = msgspec.field(name="room", default=())
    types: tuple[Table, ...] = msgspec.field(
        name="type", default=()
    )  # each like an object, for others to copy
    objects: tuple[AnyObject, ...] = msgspec.field(name="object", default=())
    cells: tuple[Cell, ...] = msgspec.field(name="interaction", default=())
    folder: str = ""  # where it was loaded from, and so where its models and sounds are

    @staticmethod
    def spelt_out(typed: Table, where: str) -> Table:
        table = lowered(typed, where)
        types = checked_value(table.get("type", ()), tuple[Table, ...], f"{where}: type")
        table["type"] = types = _own_types(types, where)
        if types and isinstance(objects := table.get("object"), list | tuple):
            table["object"] = [with_type(item, types, f"{where}: object") for item in objects]
        return table

    def room(self, name: str | None) -> Room:
        """With None, the first. A file that lists none has one, with no name."""
        rooms = self.rooms or (Room(""),)
        for room in rooms:
            if name in (None, room.name):
                return room
        listed = ", ".join(room.name for room in self.rooms)
        raise UserError(
            f'there is no room "{name}"; ' + (f"choose from {listed}" if listed else "add a [[room]]")
        )


def with_type(typed: Any, types: tuple[Table, ...], where: str) -> Table:
    """An object of one of the world's own types, as one of a built-in type with that type's keys."""
    table = lowered(typed, where)
    word = str(table.get("type", "ball")).strip().lower()
    for own in types:
        if own["name"].lower() == word:
            inherited = {key: value for key, value in own.items() if key != "name"}
            if isinstance(values := table.get("values", {}), dict):
                table["values"] = own.get("values", {}) | values
            return inherited | table | {"type": own["type"], "like": own["name"]}
    if word not in TYPES:
        choices = ", ".join([*TYPES, *(own["name"] for own in types)])
        raise UserError(f'{where} "{table.get("name")}": type is "{table["type"]}"; choose from {choices}')
    return table


def _own_types(types: tuple[Table, ...], where: str) -> tuple[Table, ...]:
    found: dict[str, Table] = {}
    for typed in types:
        table = lowered(typed, f"{where}: type")
        here = f'{where}: type "{table.get("name", "")}"'
        sized = str(table.get("type")).strip().lower() in ("wall", "floor")  # each object may give its own
        whole = as_tables(checked_value({"size": [1, 1]} | table if sized else table, AnyObject, here))
        if whole["type"] not in LEAF_TYPES:
            raise UserError(f'{here}: type is "{whole["type"]}"; choose from {", ".join(LEAF_TYPES)}')
        if whole["name"].lower() in (*TYPES, *RESERVED, *found):
            raise UserError(f"{here}: name is taken; choose another")
        found[whole["name"].lower()] = {key: whole[key] for key in table}
    return tuple(found.values())
