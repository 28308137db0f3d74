"""A study's protocol file, checked to the last property before anyone plays."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from app.camera import Mode
from engine.display.pacing import QUALITIES
from engine.errors import UserError
from engine.events import Role, SetProperty
from engine.files import is_file
from engine.properties import about, as_tables, checked, quantity, read_toml
from games.file import SHIPPED, GameFile, load_game, parse_game
from games.game import Game
from tracking.player import Player

EXAMPLES = Path(__file__).parent / "protocols"
GROUPS = ("tracking", "game", "room")  # whatever else is set is an object, whose name keeps its case
MOST_CONDITIONS = 64
MOST_TRIALS = 2000
PRACTICE = "practice"


class Condition(msgspec.Struct, frozen=True):
    name: str
    instructions: Annotated[str, about("shown before each of its trials")] = ""
    sensors: Annotated[tuple[Role, ...], about("in use")] | None = None
    set: Annotated[Any, about("values, by object and then by property")] = {}

    def __post_init__(self) -> None:
        _check_sensors(self.sensors)
        if not self.name.strip() or self.name.lower() == PRACTICE:
            raise ValueError(f'name is "{self.name}", but must be neither empty nor "{PRACTICE}"')


class Protocol(msgspec.Struct, frozen=True, kw_only=True):
    version: Annotated[Literal[1], about("of the format")] = 1
    name: str = "Study"
    instructions: Annotated[str, about("shown before the first trial")] = ""
    game: Annotated[str, about("a game's name, or a world file beside the protocol")]
    seed: int = 0
    seconds: Annotated[float, quantity("s", 0.1, 3600, "of each trial")]
    practice: Annotated[int, quantity("", 0, 100, "trials before the first block")] = 0
    blocks: Annotated[int, quantity("", 1, 1000, "each has every condition")] = 1
    trials: Annotated[int, quantity("", 1, 1000, "of each condition, in a row, in each block")] = 1
    rest_s: Annotated[float, quantity("s", 1, 3600, "the least between trials")] = 3.0
    show_condition: Annotated[bool, about("tell the participant its name")] = False
    quality: Annotated[int, quantity("", 0, len(QUALITIES) - 1, "of the picture; 0 is the finest")] = 1
    camera: Mode = "court"
    automatic_swings: Annotated[bool, about("with a mouse")] = False
    sensors: Annotated[tuple[Role, ...], about("in use, where a condition does not say")] | None = None
    set: Annotated[Any, about("as in a condition, for all of them")] = {}
    conditions: tuple[Condition, ...] = msgspec.field(name="condition")

    def __post_init__(self) -> None:
        _check_sensors(self.sensors)
        if not 1 <= len(self.conditions) <= MOST_CONDITIONS:
            raise ValueError(f"condition is given {len(self.conditions)} times; give 1 to {MOST_CONDITIONS}")
        if twice := _repeated([condition.name.lower() for condition in self.conditions]):
            raise ValueError(f'condition: name "{twice}" is given twice; give each its own')
        if (count := self.blocks * self.trials * len(self.conditions)) > MOST_TRIALS:
            raise ValueError(f"blocks and trials make {count} trials in all; the limit is {MOST_TRIALS}")


class Setting(NamedTuple):
    """A condition, ready to play."""

    name: str
    instructions: str
    sensors: tuple[Role, ...] | None
    file: GameFile
    edits: list[SetProperty]  # for the first tick


class Study(NamedTuple):
    protocol: Protocol
    practice: Setting
    settings: list[Setting]  # for each condition
    world: str  # a digest of what the world file says; empty for a game of Backwall's own


def load_study(name_or_path: str) -> Study:
    examples = {path.stem: path for path in sorted(EXAMPLES.glob("*.toml"))}
    path = Path(name_or_path)
    if not path.is_file():
        if name_or_path.lower() not in examples:
            raise UserError(f'there is no protocol "{name_or_path}"; give a file, or {", ".join(examples)}')
        path = examples[name_or_path.lower()]
    protocol = checked(read_toml(path), Protocol, str(path))
    beside = path.parent / protocol.game
    try:
        file = load_game(str(beside) if is_file(beside) else protocol.game)
        world = _digest(Path(file.folder, file.filename))
    except UserError as error:
        raise UserError(f"{path}: game: {error}") from None
    practice = _changed(Setting(PRACTICE, "", protocol.sensors, file, []), protocol.set, f"{path}: set")
    settings = [
        _changed(
            practice._replace(
                name=each.name, instructions=each.instructions, sensors=each.sensors or protocol.sensors
            ),
            each.set,
            f'{path}: condition "{each.name}": set',
        )
        for each in protocol.conditions
    ]
    return Study(protocol, practice, settings, world)


def _digest(world: Path) -> str:
    if world.is_relative_to(SHIPPED):
        return ""
    return hashlib.sha256(msgspec.json.encode(read_toml(world), order="sorted")).hexdigest()


def _changed(setting: Setting, tables: Any, where: str) -> Setting:
    """Rules go into the file too, since a game is built from them. Then all is tried on such a game."""
    world, edits = as_tables(setting.file), {(edit.name, edit.key): edit for edit in setting.edits}
    for edit in _edits(tables, where):
        if edit.name == "game":
            old, new = world["game"].get(edit.key), edit.value
            world["game"][edit.key] = old | new if isinstance(old, dict) and isinstance(new, dict) else new
            edit = SetProperty(edit.name, edit.key, world["game"][edit.key])
        edits[edit.name, edit.key] = edit
    setting = setting._replace(file=parse_game(world, where), edits=list(edits.values()))
    try:
        Game(setting.file, Player()).tick([], setting.edits)
    except UserError as error:
        raise UserError(f"{where}: {error}") from None
    return setting


def _edits(tables: Any, where: str) -> list[SetProperty]:
    example = 'as in set.tracking.visible = "hand"'
    if not isinstance(tables, dict):
        raise UserError(f"{where} must name an object and a property, {example}")
    edits = []
    for typed, table in tables.items():
        if not isinstance(table, dict):
            raise UserError(f"{where}: {typed} must be an object followed by a property, {example}")
        name = typed.lower() if typed.lower() in GROUPS else typed
        edits += [SetProperty(name, key.lower(), value) for key, value in table.items()]
    keys = [f"{edit.name}.{edit.key}" for edit in edits]
    if twice := _repeated(keys):
        raise UserError(f"{where}: {twice} is given twice; remove one")
    if "game.seed" in keys:
        raise UserError(f"{where}: game.seed is drawn for each trial; give the protocol's own seed instead")
    return edits


def _check_sensors(sensors: tuple[Role, ...] | None) -> None:
    if sensors is not None and ("hand" not in sensors or _repeated(list(sensors))):
        raise ValueError(f"sensors is [{', '.join(sensors)}], but must have hand, and no role twice")


def _repeated(words: list[str]) -> str | None:
    return next((word for word, count in Counter(words).items() if count > 1), None)
