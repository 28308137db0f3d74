"""The [game] table of a world file: the rules, the court's bounds, and how much help the player gets."""

from typing import Annotated, Literal, NamedTuple

import msgspec

from engine.properties import Position, about, quantity
from engine.spatial.vector import Vector, clamp

Difficulty = Literal["easy", "medium", "real"]
FootworkKind = Literal["none", "glide", "blink"]
Points = Annotated[int, quantity("", 1, 1000)]


class Assistance(NamedTuple):
    pace: float
    racquet_size: float
    strict: bool


DIFFICULTIES: dict[Difficulty, Assistance] = {
    "easy": Assistance(0.7, 1.5, False),
    "medium": Assistance(0.85, 1.25, False),
    "real": Assistance(1.0, 1.0, True),
}


class MatchRules(msgspec.Struct, frozen=True):
    sport: Annotated[Literal["racquetball", "squash"], about("whose lines and faults apply")]
    scoring: Annotated[Literal["rally", "side-out"], about("in side-out, only the server scores")] = "rally"
    points: Annotated[tuple[Points, ...], about("that win each game; most games win the match")] = (11,) * 5
    win_by: Annotated[int, quantity("", 1, 10, "the lead that ends a game")] = 2
    serves: Annotated[int, quantity("", 1, 2, "attempts at each serve")] = 1

    def __post_init__(self) -> None:
        if len(self.points) % 2 == 0:
            raise ValueError(
                f"points lists {len(self.points)} games; list an odd number, such as [15, 15, 11]"
            )


class Feed(msgspec.Struct, frozen=True):
    to: Annotated[Position, about("the ball passes here after one bounce")]
    flight_s: Annotated[float, quantity("s", 0.2, 2, "from the machine to the bounce")] = 0.8
    spread_m: Annotated[float, quantity("m", 0, 5, "at random, to either side")] = 0.0


class Target(msgspec.Struct, frozen=True):
    tag: Annotated[str, about("of the walls or floors that score")]
    points: Points = 1


class Machine(msgspec.Struct, frozen=True):
    position: Annotated[Position, about("where the balls come from")]
    feeds: Annotated[tuple[Feed, ...], about("taken in turn")]
    balls: Annotated[int, quantity("", 1, 1000, "in a round")] = 10
    pause_s: Annotated[float, quantity("s", 0, 60, "from the end of one ball to the next")] = 1.0
    targets: tuple[Target, ...] = (Target("target"),)

    def __post_init__(self) -> None:
        for key, items in (("feeds", self.feeds), ("targets", self.targets)):
            if not items:
                raise ValueError(f"{key} is empty; list at least one")


class Heights(NamedTuple):
    """At which a ball can be met."""

    lowest_m: float
    easiest_m: float
    highest_m: float


class Rules(msgspec.Struct, frozen=True):
    summary: str = ""
    court: (
        Annotated[Literal["racquetball", "squash-match"], about("a built-in court to start from")] | None
    ) = None
    shot: Annotated[Literal["upward", "forward"], about("the way that the ball is played")] = "upward"
    bounces: Annotated[int, quantity("", 0, 100, "allowed on the floor between hits")] = 1
    wall: Annotated[str | None, about("what each shot must reach before the floor")] = None
    banked: Annotated[float, quantity("", 0, 1, "the share of shots played by way of a side wall")] = 0.0
    waist: Annotated[Position, about("where the player stands")] = (0.0, 1.0, 1.5)
    low: Annotated[Position, about("one corner of the court; beyond it the ball is out")] = (-3.0, 0.0, -6.0)
    high: Annotated[Position, about("the opposite corner")] = (3.0, 6.0, 6.0)
    camera: Position = (0.4, 2.6, 4.8)
    look_at: Position = (0.0, 1.3, 0.0)
    match: MatchRules | None = None
    machine: Machine | None = None
    opponent: Annotated[int, quantity("", 1, 5, "the computer's level")] | None = None
    seed: Annotated[int, about("fixes the luck of the opponent and the ball machine")] = 0
    difficulty: Annotated[Difficulty, about("sets pace, racquet_size and strict, unless given")] = "easy"
    pace: Annotated[float, quantity("", 0.2, 1, "of the ball and the opponent; 1 is real time")] | None = None
    racquet_size: Annotated[float, quantity("", 0.5, 2, "times the player's racquet's own")] | None = None
    strict: Annotated[bool, about("call foot faults, hinders and double hits")] | None = None
    footwork: Annotated[FootworkKind, about("how the player is carried to the ball")] | None = None

    def __post_init__(self) -> None:
        if not all(low + 1 <= high for low, high in zip(self.low, self.high, strict=True)):
            raise ValueError(f"high {list(self.high)} must exceed low {list(self.low)} by 1 m on each axis")
        if self.opponent and not self.match:
            raise ValueError("there is no opponent in this game; for one, play racquetball or squash-match")
        if self.match and self.machine:
            raise ValueError("match and machine are both given; a game is a match or a drill, so remove one")
        if self.full_court and not self.court and (self.shot != "forward" or self.wall is None):
            raise ValueError('a match or a drill needs shot = "forward" and a wall, or else a court')

    @property
    def full_court(self) -> bool:
        """Whether players have to run for the ball, at a limited speed."""
        return bool(self.match or self.machine)

    @property
    def assistance(self) -> Assistance:
        """The presets are made for a full court. Any other world is played as it is written."""
        preset = DIFFICULTIES[self.difficulty if self.full_court else "real"]
        strict = preset.strict if self.strict is None else self.strict
        return Assistance(self.pace or preset.pace, self.racquet_size or preset.racquet_size, strict)

    @property
    def heights(self) -> Heights:
        waist_m = self.waist[1]
        base_m = waist_m if self.shot == "upward" else self.low[1]
        return Heights(base_m + 0.17, max(base_m + 0.5, waist_m), waist_m + 1.25)

    @property
    def middle_m(self) -> float:
        """The X of the court's centre line."""
        return (self.low[0] + self.high[0]) / 2

    def inside(self, point: Vector, margin_m: float) -> Vector:
        """The nearest point that is this far inside the court."""
        low, high = self.low, self.high
        return (
            clamp(point[0], low[0] + margin_m, high[0] - margin_m),
            clamp(point[1], low[1] + margin_m, high[1] - margin_m),
            clamp(point[2], low[2] + margin_m, high[2] - margin_m),
        )
