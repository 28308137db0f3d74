"""How one world file differs from another, key by key, so that the same can be done to a third."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from engine.properties import as_tables, checked, checked_value
from engine.world.file import Cell, Room, Table
from engine.world.objects import LEAF_TYPES, AnyObject
from engine.world.slots import SELF
from games.file import GameFile

Part = Literal["", "room", "object", "interaction"]  # the first is the head of the file
Identity = tuple[Part, tuple[str, ...]]
KINDS: dict[Part, Any] = {"room": Room, "object": AnyObject, "interaction": Cell}
NAMING = {"object": ("name", "parent", "of"), "interaction": ("from", "to")}  # keys that hold objects' names
NOT_OBJECTS = {"room", SELF, *LEAF_TYPES}  # that a cell may name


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
    """Removals come first. An object that has changed its type is removed, and then new."""
    same = set(map(id, before.objects)).intersection(map(id, after.objects))  # after an edit, nearly all
    old, new = (
        entries(replace(file, objects=tuple([item for item in file.objects if id(item) not in same])))
        for file in (before, after)
    )
    changes = [Change(*at, None) for at, entry in old.items() if type(new.get(at)) is not type(entry)]
    for identity, entry in new.items():
        was: Any = old.get(identity)
        if type(was) is not type(entry):
            changes.append(Change(*identity, as_tables(entry), new=True))
        elif was is not entry and was != entry:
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


def missing(file: GameFile, changes: Sequence[Change]) -> set[str]:
    """The objects that these changes are about, but that neither they nor this file provide."""
    given = {each.name[0] for each in changes if each.part == "object" and each.new}
    edits = [each for each in changes if each.keys is not None]
    objects = {each.name[0] for each in edits if each.part == "object"}
    sides = {word for e in edits if e.part == "interaction" for word in "/".join(e.name).split("/")}
    sides -= {*NOT_OBJECTS, *(own["name"] for own in file.types)}
    return (objects | sides) - given - {item.name for item in file.objects}


def free_names(file: GameFile, changes: Sequence[Change], aliases: Mapping[str, str]) -> dict[str, str]:
    """The aliases, with one for each new object that would take the place of another in this file."""
    objects, found = [each for each in changes if each.part == "object"], dict(aliases)
    removed = {aliases.get(each.name[0], each.name[0]) for each in objects if each.keys is None}
    there = {item.name: item for item in file.objects if item.name not in removed}
    for name, table in ((each.name[0], each.keys) for each in objects if each.new):
        wanted = found.get(name, name)
        differs = wanted in there and there[wanted] != checked_value(table, AnyObject, f"object {name}")
        if differs or (name not in found and name in found.values()):
            taken, stem = {*there, *found.values(), *(e.name[0] for e in objects)}, re.sub(r" \d+$", "", name)
            found[name] = next(free for n in itertools.count(2) if (free := f"{stem} {n}") not in taken)
    return found


def renamed(changes: Iterable[Change], aliases: Mapping[str, str]) -> list[Change]:
    def alias(name: Any) -> Any:
        return "/".join(aliases.get(p, p) for p in name.split("/")) if isinstance(name, str) else name

    def one(change: Change) -> Change:
        keys = change.keys and {
            k: alias(v) if k in NAMING[change.part] else v for k, v in change.keys.items()
        }
        return replace(change, name=tuple(map(alias, change.name)), keys=keys)

    return [one(change) if change.part in NAMING else change for change in changes]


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
