"""The editor's first page, and the lists that it leads to."""

from functools import partial
from typing import TYPE_CHECKING

from engine.events import EnterRoom, Restart
from engine.world.editing import addable, new_object
from engine.world.objects import Floor
from engine.world.world import World
from ui.editor.board import Button, Page, Row
from ui.editor.carrying import PUSH, Carried
from ui.editor.object_pages import TURN_RAD, objects_page

if TYPE_CHECKING:
    from ui.editor.editor import Editor

ABOUT = {
    "ball": "falls and bounces",
    "floor": "a level plate",
    "wall": "an upright plate",
    "paddle": "a disc",
    "solid": "a box, sphere or cylinder",
    "field": "a wind within bounds",
    "trigger": "scores when a ball enters",
    "sound": "plays a file",
    "portal": "a door to another place",
}


def home_page(editor: "Editor") -> Page:
    world, again = editor.world, partial(editor.bench.do, "restart", Restart())
    rows: list[Row | str] = [
        [Button("Add an object", partial(editor.open, partial(_types_page, editor)), "", "")],
        [Button("Objects", partial(editor.open, partial(objects_page, editor)), "", str(len(world.things)))],
        [Button("The room", partial(editor.choose, "room"), "", "gravity and air")],
        [Button("Restart the balls", again, "Put them back as the world starts them", "")],
    ]
    if len(world.file.rooms) > 1:
        rows.append([Button("Rooms", partial(editor.open, partial(_rooms_page, editor)), "", world.room)])
    rows += [[button] for button in editor.extras()]
    return Page(world.file.name, "Click an object to choose it, then a second to see their cell.", rows)


def _types_page(editor: "Editor") -> Page:
    def add(kind: str) -> None:
        editor.add(new_object(editor.world.file, kind))

    own = {table["name"]: f"this world's own {table['type']}" for table in editor.world.file.types}
    rows = [[Button(k, partial(add, k), "", (ABOUT | own).get(k, ""))] for k in addable(editor.world.file)]
    return Page("Add an object", "It comes with the interactions of its type.", rows)


def _rooms_page(editor: "Editor") -> Page:
    enter, here = partial(editor.bench.do, "enter"), editor.world.room
    names = (room.name for room in editor.world.file.rooms)
    rows = [[Button(name, partial(enter, EnterRoom(name)), "", "", lit=name == here)] for name in names]
    return Page("Rooms", "Go to one, or fly through its portal.", rows)


def carrying_page(editor: "Editor", carried: Carried) -> Page:
    rows = [
        [
            Button("Nearer", partial(carried.push, PUSH**-2)),
            Button("Further", partial(carried.push, PUSH**2)),
        ],
        [
            Button(f"Turn {way}", partial(carried.turn, rad))
            for way, rad in (("left", TURN_RAD), ("right", -TURN_RAD))
        ],
        [Button("Put it down", editor.put_down), Button("Cancel", editor.back)],
    ]
    return Page(f"Placing {carried.name}", "Point to where it goes, and click.", rows)


def fallen_balls(world: World) -> tuple[str, ...]:
    floors = [world.position(name)[1] for name, leaf in world.leaves.items() if isinstance(leaf, Floor)]
    heights_m = zip(world.balls, world.trail_now()[0, :, 1].tolist(), strict=True)
    below = (name for name, height_m in heights_m if floors and height_m < min(floors))
    return tuple(name for name in below if name in world.free)
