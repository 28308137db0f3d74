"""The hub's child process. It loads the world and tries each edit on it, which takes the simulator.

Apart from the hub, a slow edit delays nobody's poses or events.
"""

import functools
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import NODEFAULT, Struct
from msgspec.structs import fields, replace

from app.club.courts import courts_of
from engine.children import parents_pipes
from engine.errors import UserError
from engine.events import EnterRoom, MoveObject, Restart, WorldEdit
from engine.meshes import SUFFIXES
from engine.network.grid import Grid
from engine.network.protocol import Changed, Tables, digest_of, encode
from engine.network.sequencer import new_mark
from engine.network.state import RoomState, difference
from engine.network.transfer import file_digest
from engine.properties import MAX_FILE_BYTES, as_tables, checked
from engine.spatial.pose import apply
from engine.world.assets import Assets
from engine.world.belongings import belongings, parts_of
from engine.world.editing import edited, one_room
from engine.world.objects import Floor
from engine.world.world import World
from games.file import GameFile, check_rules, load_game


def load(world: str, cells: int, broadcast: bool) -> tuple[dict[str, RoomState], str]:
    """Each room as a world of its own, and the folder of their files."""
    file = load_game(world)
    files = {name: file_digest(Path(file.folder, name)) for name in sorted(set(_served(file)))}
    rooms, courts = {}, courts_of(file)
    for name in [room.name for room in file.rooms] or [""]:
        grid = _grid(World(file, name), cells, broadcast)
        room = one_room(file, name)
        origin = digest_of(encode(_stated(replace(room, folder="", filename=""))))
        rooms[name or file.name or "World"] = RoomState(
            _shared(room), files, grid, new_mark(), origin=origin, game=courts.get(name, "")
        )
    return rooms, file.folder


def edit(tables: Tables, change: WorldEdit, folder: str, files: set[str]) -> Changed:
    before = replace(checked(tables, GameFile, "room"), folder=folder)
    world = World(before)
    if isinstance(change, EnterRoom):
        raise UserError("going to another room is not an edit; enter it instead")
    if not isinstance(change, MoveObject | Restart):
        draft = edited(before, change, world.room)
        if unknown := [name for name in belongings(draft) if name not in files]:
            raise UserError(
                f'the hub does not serve "{unknown[0]}"; ask the host to name it in the world file'
            )
        if draft.game.court or draft.room(None).name != world.room:
            raise UserError("the court and the order of rooms can be changed only in the world file")
    ruled = _follows_rules(before, world)
    world.apply(change)
    after = world.file
    assert isinstance(after, GameFile)
    if ruled:
        check_rules(after.game, world)
    if len(encode(shared := _shared(after))) > MAX_FILE_BYTES:
        raise UserError(f"the room would be over {MAX_FILE_BYTES >> 20} MB; remove something first")
    return Changed(change, *difference(tables, shared))


def _served(file: GameFile) -> Iterator[str]:
    """Each is opened first, which refuses one that is damaged or outside the folder."""
    assets = Assets(file.folder)
    for name in belongings(file):
        (assets.model if name.lower().endswith(SUFFIXES) else assets.clip)(name, file.name)
        yield from parts_of(name, Path(file.folder))


def _follows_rules(file: GameFile, world: World) -> bool:
    """A file has one [game] table, which need not fit its other rooms."""
    with suppress(UserError):
        check_rules(file.game, world)
        return True
    return False


def _shared(file: GameFile) -> Tables:
    return as_tables(replace(file, folder=""))


@functools.cache
def _defaults(kind: type[Struct]) -> list[tuple[str, object]]:
    return sorted(
        (each.name, each.default if each.default_factory is NODEFAULT else each.default_factory())
        for each in fields(kind)
    )


def _stated(value: object) -> object:
    """Without defaults, so that a room keeps its edits when a later release adds a property."""
    if isinstance(value, Struct):
        given = ((key, getattr(value, key), default) for key, default in _defaults(type(value)))
        stated = {key: _stated(item) for key, item, default in given if item != default}
        return value.__struct_config__.tag, stated
    return [*map(_stated, value)] if isinstance(value, tuple) else value


def _grid(world: World, cells: int, broadcast: bool) -> Grid:
    """Over the floors, where they are when the hub starts."""
    corners = [
        apply(world.state(name).pose, (x * floor.size[0], 0.0, z * floor.size[1]))
        for name, floor in world.leaves.items()
        if isinstance(floor, Floor)
        for x in (-0.5, 0.5)
        for z in (-0.5, 0.5)
    ]
    xs, _, zs = zip(*corners or [(0.0, 0.0, 0.0)], strict=True)
    return Grid.over((min(xs), min(zs)), (max(xs), max(zs)), cells, broadcast)


def main() -> None:
    """Answers its parent's calls until the pipe closes, as it does however the parent ends."""
    calls, answers = parents_pipes()
    sys.stdout = sys.stderr  # a plug-in may print
    with suppress(EOFError, BrokenPipeError):
        while True:
            job, arguments = pickle.load(calls)
            answer: object
            try:
                answer = load(*arguments) if job == "load" else edit(*arguments)
            except UserError as error:
                answer = error
            except Exception as error:  # an edit's values are whatever another machine sent
                answer = UserError(f"cannot {job} this world: {error!r:.200}")
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    main()
