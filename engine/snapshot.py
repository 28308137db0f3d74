"""What a game looks like after a tick: all that a display or a recording is given."""

from enum import IntEnum
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.spatial.pose import Pose
from engine.spatial.vector import Vector

Floats = NDArray[np.float64]
Shape = Literal["ball", "plate", "disc", "racquet", "solid", "field", "trigger", "portal", "sound"]
Form = Literal["box", "sphere", "cylinder"]
Finish = Literal["paint", "wood", "glass"]

RACQUET_SHAFT_M = 0.34  # from the middle of the grip to the centre of the strings


def as_pose(row: Floats) -> Pose:
    """One row of a snapshot's or a body's poses."""
    x, y, z, qx, qy, qz, qw = row.tolist()
    return Pose((x, y, z), (qx, qy, qz, qw))


class Line(msgspec.Struct, frozen=True):
    """A straight stripe painted on a plate, between two points in the plate's own X and Z."""

    start: tuple[float, float]
    end: tuple[float, float]
    width: float
    colour: str


class Flow(msgspec.Struct, frozen=True):
    """A field's value: the sum of these, in its own frame."""

    along: Vector
    swirl: float  # anticlockwise round its Y
    outward: float  # from its middle


class Thing(msgspec.Struct, frozen=True, omit_defaults=True):
    """The look of one object. Plates, discs and racquets face their own +Y.

    A racquet's origin is the centre of its round head, and its handle runs along -X.
    """

    name: str
    shape: Shape
    size: Vector  # whole extent along its own axes; a plate's Y is 0, and a racquet's is that of its head
    colour: str  # "#rrggbb"
    finish: Finish = "paint"
    lines: tuple[Line, ...] = ()
    form: Form = "box"  # of a solid, a field or a trigger
    models: tuple[str, ...] = ()  # files, drawn in place of its shape: the first, unless `Effects` says
    scale: float = 1.0  # of its models
    flow: Flow | None = None
    label: str = ""  # where a portal leads. A portal stands upright, facing its own +Z


class Segment(IntEnum):
    """The rows of a body. In the T-pose, facing -Z with the palms down, every rotation is the identity."""

    CHEST = 0  # its origin is midway between the shoulders
    HEAD = 1  # the joint at the top of the neck
    UPPER_ARM = 2  # the racquet arm's shoulder
    FOREARM = 3  # its elbow
    HAND = 4  # its wrist
    OFF_UPPER_ARM = 5
    OFF_FOREARM = 6
    OFF_HAND = 7


class Evidence(IntEnum):
    GUESSED = 0  # too far from any sensor to be worth drawing
    INFERRED = 1
    MEASURED = 2


class Body(msgspec.Struct, frozen=True):
    poses: Floats  # x y z qx qy qz qw for each Segment
    evidence: tuple[Evidence, ...]  # for each Segment
    left_handed: bool
    colour: str = ""  # of its shirt; otherwise its place in the snapshot decides
    solidity: float = 1.0  # less for somebody whose place is only roughly known


class Contact(msgspec.Struct, frozen=True):
    """A ball met a surface."""

    time_s: float
    surface: str
    ball: str
    point: Vector
    normal: Vector  # towards the ball
    speed_mps: float  # of approach, along the normal


class Rally(msgspec.Struct, frozen=True):
    hits: int
    winner: str | None  # "player" or "opponent"; None for a let, or with nobody to play against
    reason: str


class Score(msgspec.Struct, frozen=True):
    """Replaced, never changed, so `is` tells whether there is news."""

    in_play: bool = False
    rally: int = 0  # hits in the rally under way
    best: int = 0  # the longest rally of this game, or a drill's best score
    hits: int = 0  # by the local player's racquet, in the whole game
    rallies: int = 0  # how many have ended
    last: Rally | None = None  # the one that ended most recently
    points: tuple[int, int] = (0, 0)  # the player's and the opponent's, in this game of a match, or a drill
    games: tuple[int, int] = (0, 0)  # won in this match
    server: str | None = None  # "player" or "opponent"; None unless this is a match
    call: str = ""  # what the referee has to say, until the next serve
    winner: str | None = None  # of the match, once it is over
    balls: int | None = None  # that the machine has yet to feed; None unless this is a drill
    names: tuple[str, str] | None = None  # of the two players, in a match between people


class Signal(msgspec.Struct, frozen=True):
    """A ball set off a trigger."""

    time_s: float  # by the world's clock
    trigger: str
    ball: str
    point: Vector
    points: int


class Sounding(msgspec.Struct, frozen=True):
    """A sound file that is playing. It is listed in every snapshot, for as long as it lasts."""

    key: str  # the same throughout one playing, and no other's
    file: str
    position: Vector
    age_s: float  # since it started; for a loop, more than the file's length
    volume: float = 1.0
    loop: bool = False
    pitch: float = 1.0


class Effects(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a world shows and sounds beyond its poses."""

    clock_s: float  # the world's, which stands still while the game does
    colours: bytes = b""  # red, green and blue for each thing, if any is coloured by a value
    frames: tuple[tuple[int, int], ...] = ()  # the row of an animated thing, and which of its models shows
    sounds: tuple[Sounding, ...] = ()
    signals: tuple[Signal, ...] = ()  # those of the last second
    points: int | None = None  # from triggers, so far; None if the world has none
    stopped: tuple[str, ...] = ()  # objects whose motion blew up


class Snapshot(msgspec.Struct, frozen=True):
    time_s: float
    things: tuple[Thing, ...]  # the same tuple from tick to tick, until an edit changes a look
    poses: Floats  # x y z qx qy qz qw for each thing
    bodies: tuple[Body, ...]
    contacts: tuple[Contact, ...]  # during this tick
    score: Score
    state_hash: int  # 32 bits, of the exact state at this tick and all before it
    effects: Effects | None = None  # None in a world that has none
    board: bool = True  # whether the score hangs on a wall
