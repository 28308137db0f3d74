"""A game is a world file with a [game] table, which holds its rules and says where the player stands."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from engine.errors import UserError
from engine.properties import Position, about, checked, quantity, read_toml
from engine.spatial.vector import Vector, clamp
from engine.world.file import WorldFile
from engine.world.graph import unfold
from engine.world.objects import AnyObject, Ball, Racquet
from engine.world.world import World

GAMES = ("paddle", "squash", "enclosed", "racquetball", "squash-match")
DRILLS: tuple[str, ...] = ()
MATCH_BALL = "match-ball"


class Rules(msgspec.Struct, frozen=True):
    summary: str = ""
    shot: Annotated[Literal["upward", "forward"], about("the way that the ball is played")] = "upward"
    bounces: Annotated[int, quantity("", 0, 100, "allowed on the floor between hits")] = 1
    wall: Annotated[str | None, about("what each shot must reach before the floor")] = None
    banked: Annotated[float, quantity("", 0, 1, "the share of shots played by way of a side wall")] = 0.0
    waist: Annotated[Position, about("where the player stands")] = (0.0, 1.0, 1.5)
    low: Annotated[Position, about("one corner of the court; beyond it the ball is out")] = (-3.0, 0.0, -6.0)
    high: Annotated[Position, about("the opposite corner")] = (3.0, 6.0, 6.0)
    camera: Position = (0.4, 2.6, 4.8)
    look_at: Position = (0.0, 1.3, 0.0)
    opponent: Annotated[int, quantity("", 1, 5, "the computer's level")] | None = None
    seed: Annotated[int, about("fixes the luck of the opponent and the ball machine")] = 0
    difficulty: Annotated[Literal["easy", "medium", "real"], about("presets the assistance")] = "easy"
    footwork: Annotated[Literal["none", "glide", "blink"], about("carries the player to the ball")] | None = (
        None
    )

    def __post_init__(self) -> None:
        if not all(low + 1 <= high for low, high in zip(self.low, self.high, strict=True)):
            raise ValueError(f"high {list(self.high)} must exceed low {list(self.low)} by 1 m on each axis")

    def inside(self, point: Vector, margin_m: float) -> Vector:
        """The nearest point that is this far inside the court."""
        x, y, z = (
            clamp(point[axis], self.low[axis] + margin_m, self.high[axis] - margin_m) for axis in range(3)
        )
        return (x, y, z)


class GameFile(WorldFile, frozen=True, kw_only=True):
    game: Rules = Rules()


def load_game(name_or_path: str) -> GameFile:
    if name_or_path.lower() in GAMES:
        path = Path(__file__).parent / "worlds" / f"{name_or_path.lower()}.toml"
    elif not (path := Path(name_or_path)).exists():
        raise UserError(
            f'there is no game or file "{name_or_path}"; give a world file, or {", ".join(GAMES)}'
        )
    return parse_game(read_toml(path), str(path))


def parse_game(tables: Any, source: str) -> GameFile:
    file = checked(tables, GameFile, source)
    try:
        leaves = World(file).leaves  # finds what no one key shows: unknown names, loops, too many objects
    except UserError as error:
        raise UserError(f"{source}: {error}") from None
    if file.game.wall is not None and file.game.wall not in leaves:
        raise UserError(f'{source}: game: wall is "{file.game.wall}", but no object has that name')
    return file


def playable(file: GameFile) -> GameFile:
    """With a racquet and a ball, if the file has none."""
    present = {type(node.leaf) for node in unfold(file.objects)}
    x, _, z = file.game.waist
    spares: tuple[AnyObject, ...] = (
        Racquet(name="the racquet", position=file.game.waist),
        Ball(name="the ball", position=file.game.inside((x + 0.8, 0.0, z - 0.8), 0.03)),
    )
    return msgspec.structs.replace(
        file, objects=(*file.objects, *(s for s in spares if type(s) not in present))
    )
