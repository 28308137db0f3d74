"""A game is a world file with a [game] table, which holds its rules and says where the player stands."""

import difflib
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from engine.errors import UserError
from engine.files import user_folder
from engine.properties import as_tables, checked, lowered, read_toml
from engine.world.file import WorldFile
from engine.world.graph import unfold
from engine.world.objects import AnyObject, Ball, Racquet, Surface
from engine.world.world import World
from games.actions import Action, check_actions
from games.rules import Rules as Rules

GAMES = ("paddle", "squash", "enclosed", "racquetball", "squash-match")
DRILLS = ("bullseye", "kill-shots", "squash-length")
WORLDS = ("orbits", "wind-tunnel", "gallery")
SHIPPED = Path(__file__).resolve().parent / "worlds"
MATCH_BALL = "match-ball"
OPPONENTS_RACQUET = "opponent's racquet"
COURT_KEYS = ("shot", "bounces", "wall", "waist", "low", "high", "camera", "look_at")


class GameFile(WorldFile, frozen=True, kw_only=True):
    game: Rules = Rules()
    actions: tuple[Action, ...] = msgspec.field(name="action", default=())
    filename: str = ""  # in its folder, if it was loaded from one


def worlds_folder() -> Path:
    """Where a world is saved if it cannot be saved in its own place."""
    return user_folder() / "worlds"


def own_worlds() -> list[Path]:
    return sorted(path for depth in ("*/", "") for path in worlds_folder().glob(f"{depth}[!.]*.toml"))


def _find(name_or_path: str) -> Path:
    """A shipped world, else a file, else one of the user's own."""
    name = name_or_path.lower()
    if name in GAMES + DRILLS + WORLDS:
        return SHIPPED / f"{name}.toml"
    with suppress(OSError):  # the name is too long
        if Path(name_or_path).exists():
            return Path(name_or_path)
    own = {path.stem.lower(): path for path in own_worlds()}
    if name in own:
        return own[name]
    names = [*GAMES, *DRILLS, *WORLDS, *own]
    near = difflib.get_close_matches(name, names, 1, 0.75)
    advice = f'did you mean "{near[0]}"?' if near else f"give a world file, or {', '.join(names)}"
    raise UserError(f'there is no game or file "{name_or_path}"; {advice}')


def load_game(name_or_path: str) -> GameFile:
    path = _find(name_or_path)
    tables = lowered(read_toml(path), str(path))
    place = {"folder": str(path.resolve().parent), "filename": path.resolve().name}
    if keys := sorted(place.keys() & tables.keys()):
        raise UserError(f"{path}: {keys[0]} cannot be set; keep a world's models and sounds beside it")
    file = parse_game(tables | place, str(path))
    if not file.objects:
        raise UserError(f"{path} has no objects; add an [[object]] with a name and a type")
    return file


def parse_game(tables: Any, source: str) -> GameFile:
    file = checked(tables, GameFile, source)
    if file.game.court:
        given = next(table for key, table in tables.items() if key.lower() == "game")
        file = _on_court(file, load_game(file.game.court), given, source)
    try:
        world = World(file)  # finds what no one key shows: unknown names, loops, too many objects
        check_rules(file.game, world)
        check_actions(file.actions, file.game, world)
        for room in file.rooms[1:]:
            World(file, room.name)
    except UserError as error:
        raise UserError(f"{source}: {error}") from None
    return file


def check_rules(rules: Rules, world: World) -> None:
    """Whether the objects and places that the rules name are there."""
    if rules.wall is not None and rules.wall not in world.leaves:
        raise UserError(f'game: wall is "{rules.wall}", but no object has that name')
    if machine := rules.machine:
        tags = {tag for leaf in world.leaves.values() if isinstance(leaf, Surface) for tag in leaf.tags}
        for target in machine.targets:
            if target.tag not in tags:
                raise UserError(
                    f'game: machine: targets: no wall or floor has the tag "{target.tag}"; tag one'
                )
        for key, point in (("position", machine.position), *(("feeds: to", f.to) for f in machine.feeds)):
            if rules.inside(point, 0.05) != point:
                raise UserError(
                    f"game: machine: {key} is {list(point)}, but must be inside the court, "
                    f"between {list(rules.low)} and {list(rules.high)}"
                )


def playable(file: GameFile) -> GameFile:
    """With a ball and a racquet for each player, if the file lacks them."""
    leaves = [
        node.leaf for node in unfold(file.objects, lambda item: item.room in (None, file.room(None).name))
    ]
    racquets = [leaf for leaf in leaves if isinstance(leaf, Racquet)]
    x, _, z = file.game.waist
    spares: list[AnyObject] = []
    if not racquets:
        racquets.append(Racquet(name="the racquet", position=file.game.waist))
        spares += racquets
    if file.game.match and len(racquets) < 2:
        spares.append(replace(racquets[0], name=OPPONENTS_RACQUET, colour="#7a4de0", shared=False))
    if not any(isinstance(leaf, Ball) for leaf in leaves):
        spares.append(Ball(name="the ball", position=file.game.inside((x + 0.8, 0.0, z - 0.8), 0.03)))
    return replace(file, objects=(*file.objects, *spares))


def _on_court(file: GameFile, court: GameFile, given: dict[str, Any], source: str) -> GameFile:
    """The court's objects and bounds, wherever the file has none of its own by that name."""
    bounds = {key: value for key, value in as_tables(court.game).items() if key in COURT_KEYS}
    own = {key.lower(): value for key, value in given.items() if key.lower() != "court"}
    names = {item.name for item in file.objects}
    borrowed = (item for item in court.objects if item.name not in names)
    rules = checked(bounds | own, Rules, f"{source}: game")
    return replace(file, game=rules, objects=(*borrowed, *file.objects))
