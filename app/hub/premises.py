"""From a world file to the rooms that hubs serve, and the checking of edits to them."""

from pathlib import Path

from engine.errors import UserError
from engine.events import Edit, SetProperty
from engine.network.grid import Grid
from engine.network.hub import Premises
from engine.network.protocol import Tables
from engine.network.sequencer import new_mark
from engine.network.state import RoomState
from engine.properties import as_tables, checked, with_value
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import normalised
from engine.world.graph import unfold
from engine.world.objects import Floor
from games.file import GameFile, load_game


def load_premises(world: Path | None, cells: int, broadcast: bool) -> Premises:
    files = [load_game(str(world))] if world else [load_game("racquetball"), load_game("squash-match")]
    rooms = {
        file.name: RoomState(as_tables(file), {}, _grid(file, cells, broadcast), new_mark()) for file in files
    }
    return Premises(rooms, {}, _edited)


def _edited(tables: Tables, edit: Edit) -> Tables:
    if not isinstance(edit, SetProperty):
        raise UserError("only a change to the world can be shared")
    file = checked(tables, GameFile, "room")
    if edit.name == "room":
        return as_tables(with_value(file, edit.key, edit.value, "room"))
    objects = {item.name: item for item in file.objects}
    if edit.name not in objects:
        raise UserError(f'no object is named "{edit.name}"')
    objects[edit.name] = with_value(objects[edit.name], edit.key, edit.value, edit.name)
    unfold(list(objects.values()))
    return tables | {"object": [as_tables(item) for item in objects.values()]}


def _grid(file: GameFile, cells: int, broadcast: bool) -> Grid:
    """Over the floors, where they are when the hub starts."""
    corners = [
        apply(Pose(floor.position, normalised(floor.rotation)), (x * floor.size[0], 0.0, z * floor.size[1]))
        for floor in file.objects
        if isinstance(floor, Floor)
        for x in (-0.5, 0.5)
        for z in (-0.5, 0.5)
    ]
    xs, _, zs = zip(*corners or [(0.0, 0.0, 0.0)], strict=True)
    return Grid.over((min(xs), min(zs)), (max(xs), max(zs)), cells, broadcast)
