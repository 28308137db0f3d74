"""What the two sides of an online match tell each other, and the edits by which that enters a game.

Sides are 0 and 1, the same on both machines. Every range is declared, so decoding refuses NaN and nonsense.
"""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from engine.properties import Position, quantity

SideNumber = Literal[0, 1]
Count = Annotated[int, Meta(ge=0, le=1 << 31)]
Box = Literal[-1, 1]  # the sign of X on the side of the serve
Outcome = Literal["serve again", "second serve", "let", "serve", "point", "game", "match"]
Words = Annotated[str, Meta(max_length=64, pattern=r"^[^\x00-\x1f\x7f-\x9f]+\Z")]
Age = Annotated[float, quantity("s", 0, 1e10)]
Speed = Annotated[float, quantity("m/s", -150, 150)]  # about twice the hardest of hits
Spin = Annotated[float, quantity("rad/s", -1e4, 1e4)]
Unit = Annotated[float, quantity("", -1.001, 1.001)]


class Standing(msgspec.Struct, frozen=True):
    """All of a match's score, between two rallies. Pairs are by side."""

    points: tuple[Count, Count] = (0, 0)
    games: tuple[Count, Count] = (0, 0)
    totals: tuple[Count, Count] = (0, 0)
    server: SideNumber = 0
    winner: SideNumber | None = None
    box: Box = 1
    faults: Count = 0
    game_over: bool = False


class Touch(msgspec.Struct, frozen=True):
    """Where the strings met the ball."""

    point: Position
    normal: tuple[Unit, Unit, Unit]
    speed_mps: Annotated[float, quantity("m/s", 0, 1000)]


class Move(msgspec.Struct, frozen=True):
    """Only the ball's owner may make the next one, so two never cross."""

    match: int
    number: Count  # from 1
    side: SideNumber  # who made it


class Hit(Move, frozen=True, tag="hit"):
    """The ball, as it leaves the strings. With no `touch`, as it is dropped or tossed for a serve."""

    tick: Annotated[int, Meta(ge=0, le=1 << 40)]  # on the clock of its sender's poses
    flown: Count  # ticks since the state in the hit before
    position: Position
    velocity: tuple[Speed, Speed, Speed]
    spin: tuple[Spin, Spin, Spin]
    touch: Touch | None
    rally: Count  # hits so far
    box: Box
    stage: Literal["dropped", "struck", "free"]
    serve: bool
    bounces: Count
    side_walls: Count
    skew_s: Annotated[float, Meta(ge=-1e10, le=1e10)] | None = None  # see app/online/clock.py


class Call(Move, frozen=True, tag="call"):
    """The end of a rally, or of an attempt to serve."""

    reason: Words
    outcome: Outcome
    winner: SideNumber | None  # of the rally
    rally: Count
    standing: Standing


class Terms(msgspec.Struct, frozen=True):
    """What two players have agreed on."""

    match: int
    seats: tuple[Count, Count]  # by side
    names: tuple[Words, Words]
    court: int  # a hash of the world and its scoring
    pace: Annotated[float, quantity("", 0.2, 1)]
    racquet_size: Annotated[float, quantity("", 0.5, 2)]
    seed: int


class Meet(msgspec.Struct, frozen=True, tag="meet"):
    """Play somebody elsewhere, on these terms. With none, wait for somebody."""

    terms: Terms | None = None
    side: SideNumber = 0


class Hear(msgspec.Struct, frozen=True, tag="hear"):
    """The other side made this move, so long ago."""

    move: Hit | Call
    age_s: Age = 0.0


class See(msgspec.Struct, frozen=True, tag="see"):
    """The other side stood like this, so long ago."""

    avatar: bytes  # as engine.network.avatar packs it
    age_s: Age


class Hold(msgspec.Struct, frozen=True, tag="hold"):
    """Whether play is interrupted. Nobody serves meanwhile, and a rally under way ends in a let."""

    held: bool


OnlineEdit = Meet | Hear | See | Hold
