"""How one world file differs from another, key by key, so that the same can be done to a third."""

from collections.abc import Iterable
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from engine.properties import as_tables, checked, checked_value
from engine.world.file import Cell, Room, Table
from engine.world.objects import AnyObject, Racquet
from games.file import GameFile

Part = Literal["", "room", "object", "interaction"]  # the first is the head of the file
Identity = tuple[Part, tuple[str, ...]]
KINDS: dict[Part, Any] = {"room": Room, "object": AnyObject, "interaction": Cell}


class Head(msgspec.Struct, frozen=True):
    """Those of a file's own keys that can be edited."""

    gravity: float
    air_density: float
    values: dict[str, Any]


class Change(msgspec.Struct, frozen=True):
    part: Part
    name: tuple[str, ...]  # a cell has two
    keys: Table | None  # those that differ, or None if it is gone. Of `values`, likewise
    new: bool = False  # and so `keys` has them all


def entries(file: GameFile) -> dict[Identity, Any]:
    return {
        ("", ()): Head(file.gravity, file.air_density, file.values),
        **{("room", (room.name,)): room for room in file.rooms},
        **{("object", (item.name,)): item for item in file.objects},
        **{("interaction", (cell.actor, cell.target)): cell for cell in file.cells},
    }


def between(before: GameFile, after: GameFile) -> list[Change]:
    """A racquet's radius is left out: the game sets it for the difficulty."""
    old, new = entries(before), entries(after)
    changes = [Change(*identity, None) for identity in old if identity not in new]
    for identity, entry in new.items():
        was = old.get(identity)
        if isinstance(was, Racquet) and isinstance(entry, Racquet):
            entry = replace(entry, radius=was.radius)
        if was is None or type(was) is not type(entry):
            changes.append(Change(*identity, as_tables(entry), new=True))
        elif was != entry:
            changes.append(Change(*identity, _differing(as_tables(was), as_tables(entry))))
    return changes


def applied(file: GameFile, changes: Iterable[Change]) -> GameFile:
    """A change to something that this file lacks is passed over."""
    found = entries(file)
    for change in changes:
        identity, where = (change.part, change.name), f"{change.part} {' to '.join(change.name)}"
        if change.keys is None:
            found.pop(identity, None)
        elif change.new or identity in found:
            table = change.keys if change.new else _merged(as_tables(found[identity]), change.keys)
            found[identity] = checked_value(table, KINDS.get(change.part, Head), where)
    head = checked(as_tables(found["", ()]), GameFile, "room") if ("", ()) in found else file
    rooms, objects, cells = (tuple(e for (part, _), e in found.items() if part == each) for each in KINDS)
    own = {key: getattr(head, key) for key in Head.__struct_fields__}
    return replace(file, rooms=rooms, objects=objects, cells=cells, **own)


def as_authored(original: GameFile, opened: GameFile, now: GameFile) -> GameFile:
    """The original, with what has been edited since it was opened and nothing that a site overrode.

    A copy of a tagged object took the site's values with its tags, and gives them back.
    """
    own, edits = entries(original), between(opened, now)
    overrides = [each for each in between(original, opened) if each.part == "object" and not each.new]
    for table in (edit.keys for edit in edits if edit.new and edit.keys and edit.keys.get("tags")):
        for override in overrides:
            first = as_tables(own[override.part, override.name])
            if (first["tags"], first["type"]) == (table["tags"], table["type"]):
                site = _merged(first, override.keys or {})
                table |= {key: first[key] for key in override.keys or () if table[key] == site[key]}
    return applied(original, edits)


def _differing(old: Table, new: Table) -> Table:
    keys = {key: value for key, value in new.items() if value != old[key]}
    if "values" in keys:
        was, now = old["values"], new["values"]
        keys["values"] = {name: now.get(name) for name in was | now if was.get(name) != now.get(name)}
    return keys


def _merged(table: Table, keys: Table) -> Table:
    if "values" in keys:
        values = table.get("values", {}) | keys["values"]
        keys = keys | {"values": {name: value for name, value in values.items() if value is not None}}
    return table | keys
