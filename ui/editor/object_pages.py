"""The pages about one object: what acts on it, its look and its other properties."""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from engine.errors import UserError
from engine.events import AddObject, MoveObject, RemoveObject, Restart, SetCell, SetProperty
from engine.meshes import SUFFIXES as MODEL_SUFFIXES
from engine.properties import as_tables
from engine.spatial.rotation import from_turn, multiply
from engine.spatial.vector import Vector, scale
from engine.world.assets import SOUND_SUFFIXES
from engine.world.editing import find, new_object, written
from engine.world.file import Table
from engine.world.objects import BALL_KINDS, AnyObject, Ball, type_name
from engine.world.world import World
from ui.editor.board import Button, Page, Row
from ui.editor.lines import ink_of
from ui.editor.values import Setting, choices, setting_row, swatches
from ui.panel.fields import Field, describe

if TYPE_CHECKING:
    from ui.editor.editor import Editor

MOST_TARGETS = 60  # listed under an object
MOST_FILES = 2000  # looked at in a world's folder, which may be someone's whole home
STYLES, SIZES = ("kind", "finish", "shape"), ("radius", "size", "thickness", "model", "scale")
ESSENTIALS = ("sound", "to")  # offered with the look too, as a new sound or portal is of no use without
ELSEWHERE = ("name", "colour", "rotation", "parent", "shared", "room", "like", "of", *STYLES, *SIZES)
USUAL = {"mass": 1.0, "restitution": 0.8, "friction": 0.6}
TURN_RAD = math.radians(15)
TURNS: dict[str, Vector] = {"turn": (0.0, 1.0, 0.0), "tip": (1.0, 0.0, 0.0), "roll": (0.0, 0.0, 1.0)}


def kind_of(item: AnyObject) -> str:
    return item.like or type_name(item)


def files_beside(world: World, suffixes: Sequence[str]) -> list[str]:
    """In a world's folder, and in the folders in that."""
    if not world.file.folder:
        return []
    folder = Path(world.file.folder)
    paths = itertools.islice(itertools.chain(folder.glob("*"), folder.glob("*/*")), MOST_FILES)
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.suffix.lower() in suffixes)


def object_page(editor: "Editor", name: str) -> Page:
    world, item = editor.world, _declared(editor.world, name)
    held = type_name(item) == "racquet"
    again = partial(editor.bench.do, "restart", Restart((name,))) if name in world.free else None
    delete = None if name in world.needed else partial(delete_object, editor, name)
    rows: list[Row | str] = [
        [
            Button("Move", None if held else partial(editor.carry, name), "Or click it again"),
            Button("Copy", None if held else partial(_copy, editor, name), "With its own cells"),
            Button("Delete", delete, "" if delete else "The game needs it"),
        ],
        [
            Button("Look", partial(editor.open, partial(look_page, editor, name)), "Colour, shape and size"),
            Button("Properties", partial(editor.open, partial(_properties_page, editor, name))),
            Button("Restart", again, "Put it back as the world starts it"),
        ],
    ]
    if whole := name.rpartition("/")[0] or item.parent:
        rows.append([Button("Part of", partial(editor.choose, whole), "To move or delete all of it", whole)])
    column: dict[str, Sequence[Table]] = {name: (), "room": ()} if name in world.free else {}
    column |= world.matrix.acting_on(name)
    listing = partial(editor.open, partial(objects_page, editor))
    rows.append([Button("Choose a second from a list", listing, "Or click the other object", "")])
    acting = [
        _cell_row(editor, actor, name, do, actor) for actor, do in sorted(column.items(), key=_only_bounces)
    ]
    others = itertools.islice(
        (other for other in world.leaves if other in world.free and other != name), MOST_TARGETS
    )
    cells = ((other, world.matrix.cell(name, other)) for other in others if name in world.leaves)
    acted = [
        _cell_row(editor, name, other, do, other) for other, do in sorted(cells, key=_only_bounces) if do
    ]
    rows += [*["What acts on it"] * bool(acting), *acting, *["What it acts on"] * bool(acted), *acted]
    kind = f"{'An' if kind_of(item)[0].lower() in 'aeiou' else 'A'} {kind_of(item)}"
    return Page(name, f"{kind}. Click another object to see what this one does to it.", rows)


def objects_page(editor: "Editor") -> Page:
    """For what is hard to point at. A row does what a click on the object would."""
    touch, hint = editor.touch, editor.on_touching
    rows = [
        [Button(name, partial(touch, name), hint(name), kind_of(leaf), leaf.colour, about=name)]
        for name, leaf in editor.world.leaves.items()
    ]
    return Page("Objects", "Choosing one here is the same as clicking it.", rows)


def look_page(editor: "Editor", name: str) -> Page:
    item = _declared(editor.world, name)
    keys, setting = item.__struct_fields__, partial(_property, editor, name)
    rows = swatches(setting("colour")) if "colour" in keys else []
    rows += [choices(setting(key)) for key in STYLES if key in keys]
    sizes = (
        key for key in ESSENTIALS + SIZES if key in keys and (key != "scale" or getattr(item, "model", None))
    )
    rows += [setting_row(editor, partial(setting, key)) for key in sizes]
    for word, axis in TURNS.items():
        less, more = (partial(_turn, editor, name, scale(axis, way * TURN_RAD)) for way in (-1, 1))
        rows.append(
            [Button(f"{word} 15°", more, "", "", share=6), Button("\N{MINUS SIGN}", less), Button("+", more)]
        )
    return Page(f"Look of {name}", "Each choice shows at once.", rows)


def room_page(editor: "Editor") -> Page:
    def setting(key: str) -> Setting:
        file = editor.world.file
        own = getattr(file.room(editor.world.room), key)
        return _setting(editor, "room", file, key)._replace(value=getattr(file, key) if own is None else own)

    rows: list[Row | str] = [setting_row(editor, partial(setting, key)) for key in ("gravity", "air_density")]
    rows += _own_values(editor, "room")
    rows.append([Button("What it does to any ball", partial(editor.pair, "room", "ball"))])
    return Page(editor.world.room or "The room", "Click an object to see what the room does to it.", rows)


def delete_object(editor: "Editor", name: str) -> None:
    editor.bench.do(f"delete {name}", RemoveObject(name))
    editor.say(f"Deleted {name}. Undo brings it back.")


def _cell_row(editor: "Editor", actor: str, target: str, do: Sequence[Table], other: str) -> Row:
    names, label = ", ".join(each["name"] for each in do) or "nothing", "itself" if actor == target else other
    return [
        Button(label, partial(editor.pair, actor, target), f"Open: {names}", names, ink_of(do), about=other)
    ]


def _only_bounces(cell: tuple[str, Sequence[Table]]) -> bool:
    return [item["name"] for item in cell[1]] == ["bounce"]


def _declared(world: World, name: str) -> AnyObject:
    """Under an instance, "instance/object" is one appearance of a shared object."""
    if name not in world.scene.rows:
        raise UserError(f'"{name}" is no longer in this room')
    return find(world.file, name.rpartition("/")[2])


def _properties_page(editor: "Editor", name: str) -> Page:
    item = _declared(editor.world, name)
    keys = (f.key for f in describe(type(item)) if f.control != "data" and f.key not in ELSEWHERE)
    rows = [setting_row(editor, partial(_property, editor, name, key)) for key in keys]
    return Page(f"Properties of {name}", "As the world starts it.", [*rows, *_own_values(editor, item.name)])


def _property(editor: "Editor", name: str, key: str) -> Setting:
    world, item = editor.world, _declared(editor.world, name)
    setting = _setting(editor, item.name, item, key)
    usual: dict[str, Any] = {**USUAL, "size": next((t.size for t in world.things if t.name == name), 1.0)}
    if isinstance(item, Ball):
        usual |= {"radius": BALL_KINDS[item.kind].radius_m, "mass": BALL_KINDS[item.kind].mass_kg}
    if key in ("model", "sound", "to"):
        suffixes = MODEL_SUFFIXES if key == "model" else SOUND_SUFFIXES
        offered = [room.name for room in world.file.rooms] if key == "to" else files_beside(world, suffixes)
        setting = setting._replace(field=replace(setting.field, control="choice", choices=tuple(offered)))
    return setting._replace(usual=usual.get(key, 0.0), colour=key == "colour")


def _setting(editor: "Editor", name: str, declared: msgspec.Struct, key: str) -> Setting:
    def put(value: Any) -> None:
        if value is None and not field.optional:
            like, types = getattr(declared, "like", None), editor.world.file.types
            usual = next(f.default for f in msgspec.structs.fields(declared) if f.name == key)
            value = next((own for own in types if own["name"] == like), {}).get(key, usual)
        if value is msgspec.NODEFAULT:
            raise UserError(f"{key} has no default")
        editor.bench.do(f"change {key} of {name}", SetProperty(name, key, value))

    field = next(field for field in describe(type(declared)) if field.key == key)
    return Setting(field, getattr(declared, key), put)


def _own_values(editor: "Editor", name: str) -> list[Row]:
    """Numbers that belong to one object or to the room, for interactions to be bound to."""

    def values() -> dict[str, Any]:
        file = editor.world.file
        return dict(file.values if name == "room" else find(file, name).values)

    def put(key: str, value: Any) -> None:
        changed = {k: v for k, v in (values() | {key: value}).items() if v is not None}
        editor.bench.do(f"change {key} of {name}", SetProperty(name, "values", changed))

    def setting(key: str) -> Setting:
        if (value := values().get(key)) is None:
            raise UserError(f"{name} no longer has {key}")
        return Setting(
            Field(key, "number", parts=3 if isinstance(value, tuple) else 1), value, partial(put, key)
        )

    free = next(key for number in itertools.count(1) if (key := f"own_{number}") not in values())
    add = Button("Add a value of its own", partial(put, free, 1.0), "An interaction can be bound to it")
    return [*(setting_row(editor, partial(setting, key)) for key in values()), [add]]


def _turn(editor: "Editor", name: str, turn: Vector) -> None:
    position, rotation = editor.world.state(name).pose
    editor.bench.do(f"turn {name}", MoveObject(name, position, multiply(from_turn(turn), rotation)))


def _copy(editor: "Editor", name: str) -> None:
    file = editor.world.file
    item = find(file, name.partition("/")[0])
    copy = new_object(file, kind_of(item)).table["name"]
    table = written(item, file) | {"name": copy}
    if type_name(item) == "group":
        table = {key: as_tables(item)[key] for key in ("parent", "room")}
        table |= {"name": copy, "type": "instance", "of": item.name}
    renamed = {item.name: copy}
    cells = [
        SetCell(renamed.get(cell.actor, cell.actor), renamed.get(cell.target, cell.target), cell.do)
        for cell in file.cells
        if item.name in (cell.actor, cell.target)
    ]
    editor.add(AddObject(table), *cells)
