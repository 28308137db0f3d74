"""Edits as changes to a world file, and the way back from each. `World.apply` carries them out."""

import itertools
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from engine.errors import UserError
from engine.events import AddObject, RemoveObject, Revert, SetCell, SetProperty
from engine.properties import as_tables, checked, checked_value, with_value
from engine.spatial.pose import Pose, compose, invert
from engine.spatial.rotation import normalised
from engine.world.file import Cell, Table, WorldFile, with_type
from engine.world.objects import LEAF_TYPES, AnyObject, Instance, Transform
from engine.world.slots import SELF

File = TypeVar("File", bound=WorldFile)

# What a new object needs beyond its type's defaults, to be allowed or to be of any use.
STARTERS: dict[str, Table] = {
    "wall": {"size": [1.0, 1.0], "rotation": [1.0, 0.0, 0.0, 1.0]},
    "floor": {"size": [2.0, 2.0]},
    "field": {"flow": [0.0, 12.0, 0.0]},
}


def edited(
    file: File, edit: SetProperty | AddObject | RemoveObject | SetCell | Revert, room: str | None = None
) -> File:
    """`room` is where the one who edits is: the first, unless given."""
    room = file.room(room).name
    match edit:
        case SetProperty(name="room"):
            if (
                edit.key.lower() in ("gravity", "air_density")
                and getattr(file.room(room), edit.key.lower()) is not None
            ):
                rooms = (
                    with_value(r, edit.key, edit.value, "room") if r.name == room else r for r in file.rooms
                )
                return replace(file, rooms=tuple(rooms))
            return _with_keys(file, {edit.key: edit.value})
        case SetProperty():
            return _with_object(
                file, edit.name, with_value(find(file, edit.name), edit.key, edit.value, edit.name)
            )
        case AddObject():
            item = _parsed(file, edit.table)
            if item.room is None and item.parent is None and room != file.room(None).name:
                item = replace(item, room=room)
            return replace(file, objects=(*file.objects, item))
        case RemoveObject():
            return _without(file, {find(file, edit.name.partition("/")[0]).name})
        case SetCell():
            return _with_cell(file, edit)
        case Revert():
            put_back = [(index, _parsed(file, table)) for index, table in edit.objects]
            gone = {*edit.dropped, *(item.name for _, item in put_back)}
            objects = [item for item in file.objects if item.name not in gone]
            for index, item in put_back:
                objects.insert(index, item)
            return _with_keys(replace(file, objects=tuple(objects)), edit.keys)


def moved(file: File, name: str, parent: Pose, now: Pose, to: Pose, turned: bool) -> File:
    """All three poses are the room's."""
    item = find(file, name)
    if not item.path:
        position, rotation = compose(invert(parent), to)
        tidy = {"position": _tidy(position), "rotation": _tidy(rotation) if turned else item.rotation}
        return _with_object(file, name, _parsed(file, as_tables(item) | tidy))
    change = compose(compose(invert(parent), to), compose(invert(now), parent))
    poses = (compose(change, Pose(key[1:4], normalised(key[4:]))) for key in item.path)
    path = [_tidy((key[0], *pose[0], *pose[1])) for key, pose in zip(item.path, poses, strict=True)]
    return _with_object(file, name, with_value(item, "path", path, name))


def undoing(before: WorldFile, after: WorldFile) -> Revert:
    """The edit that turns `after` back into `before`. Swap the two to redo."""
    now, names = {item.name: item for item in after.objects}, {item.name for item in before.objects}
    objects = [
        (index, as_tables(item)) for index, item in enumerate(before.objects) if now.get(item.name) != item
    ]
    old, new = (as_tables(replace(file, objects=())) for file in (before, after))
    keys = {key: value for key, value in old.items() if new.get(key) != value and key != "folder"}
    return Revert(tuple(name for name in now if name not in names), tuple(objects), keys)


def find(file: WorldFile, name: str) -> AnyObject:
    for item in file.objects:
        if item.name == name:
            return item
    raise UserError(f'no object is named "{name}"')


def one_room(file: File, name: str) -> File:
    """A room as a file of its own, in which it comes first and the others are empty."""
    room, first = file.room(name), file.room(None).name
    placed = (item for item in file.objects if not (item.parent or item.shared))
    kept = _without(file, {item.name for item in placed if (item.room or first) != room.name})
    rooms = sorted(file.rooms, key=lambda each: each != room)
    return replace(kept, rooms=tuple(rooms))


def addable(file: WorldFile) -> list[str]:
    """The types that an editor offers: the world's own, then the built-in ones."""
    return [*(own["name"] for own in file.types), *(kind for kind in LEAF_TYPES if kind != "racquet")]


def new_object(file: WorldFile, kind: str, **keys: Any) -> AddObject:
    """Of this type, under a name that is free."""
    taken = {item.name for item in file.objects}
    name = next(name for number in itertools.count(1) if (name := f"{kind} {number}") not in taken)
    own = next((own for own in file.types if own["name"] == kind), {"type": kind})
    needed = {key: value for key, value in STARTERS.get(own["type"], {}).items() if key not in own}
    return AddObject({"name": name, "type": kind, **needed, **keys})


def written(item: AnyObject | Cell, file: WorldFile) -> Table:
    """As a person would write it: without what goes without saying."""
    table = as_tables(item)
    if isinstance(item, Cell):
        return table | {"do": [each if len(each) > 1 else each["name"] for each in table["do"]]}
    own = next((own for own in file.types if own["name"] == item.like), {})
    least = {"name": item.name, "type": item.like if own else table["type"]}
    required = [
        f.encode_name for f in msgspec.structs.fields(item) if f.required and f.name not in (*own, "name")
    ]
    least |= {key: table[key] for key in required}
    usual = as_tables(_parsed(file, least))
    return least | {key: _stated(value) for key, value in table.items() if value != usual[key]}


def _stated(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        return {key: _stated(item) for key, item in value.items() if item is not None}
    return [_stated(item) for item in value] if isinstance(value, list) else value


def checked_pose(position: Any, rotation: Any, name: str) -> Pose:
    placed = checked({"position": position, "rotation": rotation}, Transform, name)
    return Pose(placed.position, normalised(placed.rotation))


def _tidy(numbers: tuple[float, ...]) -> list[float]:
    return [round(number, 6) + 0.0 for number in numbers]


def _parsed(file: WorldFile, table: Table) -> AnyObject:
    table = with_type(table, file.types, "object")
    item: AnyObject = checked_value(table, AnyObject, f'object "{table.get("name", "")}"')
    return item


def _with_keys(file: File, keys: Table) -> File:
    if any(key.lower() in ("folder", "object") for key in keys):
        raise UserError("room: folder and object cannot be set; add, move and remove objects one by one")
    rest = checked(as_tables(replace(file, objects=())) | keys, type(file), "room")
    return replace(rest, objects=file.objects)


def _with_object(file: File, name: str, new: AnyObject) -> File:
    return replace(file, objects=tuple(new if item.name == name else item for item in file.objects))


def _with_cell(file: File, edit: SetCell) -> File:
    if edit.actor == edit.target in LEAF_TYPES and any(item.name == edit.actor for item in file.objects):
        edit = replace(edit, actor=SELF)  # in a file, it would be taken for the type
    others = tuple(cell for cell in file.cells if (cell.actor, cell.target) != (edit.actor, edit.target))
    if edit.do is None:
        return replace(file, cells=others)
    where = f'interaction from "{edit.actor}" to "{edit.target}"'
    new = checked({"from": edit.actor, "to": edit.target, "do": edit.do}, Cell, where)
    if len(others) == len(file.cells):
        return replace(file, cells=(*others, new))
    return replace(file, cells=tuple(cell if cell in others else new for cell in file.cells))


def _without(file: File, names: set[str]) -> File:
    gone, more = set[str](), names
    while more:
        gone |= more
        more = {
            o.name for o in file.objects if o.parent in gone or (isinstance(o, Instance) and o.of in gone)
        } - gone
    cells = (cell for cell in file.cells if gone.isdisjoint(f"{cell.actor}/{cell.target}".split("/")))
    return replace(file, objects=tuple(o for o in file.objects if o.name not in gone), cells=tuple(cells))
