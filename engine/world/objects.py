"""What a world file may say: each type of object, with its properties."""

import itertools
from typing import Annotated, Literal, NamedTuple

import msgspec

from engine.properties import Colour, Coordinate, Part, Position, Rotation, about, check_rotation, quantity
from engine.snapshot import Finish
from engine.spatial.rotation import NO_ROTATION
from engine.spatial.vector import ZERO

Time = Annotated[float, quantity("s", 0, 1e6)]
Key = tuple[Time, Coordinate, Coordinate, Coordinate, Part, Part, Part, Part]
Size = Annotated[float, quantity("m", 0.001, 1e4)]
Speed = Annotated[float, quantity("m/s", -1e3, 1e3)]
Spin = Annotated[float, quantity("rad/s", -1e4, 1e4)]
Mass = Annotated[float, quantity("kg", 1e-4, 1e9)]
Restitution = Annotated[float, quantity("", 0, 1, "speed of leaving over speed of arriving")]
Friction = Annotated[float, quantity("", 0, 10, "coefficient of sliding friction")]
RollingResistance = Annotated[float, quantity("", 0, 1, "the slope on which a ball just stays")]


class Transform(msgspec.Struct, frozen=True, kw_only=True):
    """A fixed placement, or one that follows a path."""

    position: Position = ZERO
    rotation: Rotation = NO_ROTATION
    path: Annotated[tuple[Key, ...], about("time, position, rotation; even speed between keys")] = ()

    def __post_init__(self) -> None:
        for rotation in (self.rotation, *(key[4:] for key in self.path)):
            check_rotation(rotation)
        for before, after in itertools.pairwise(self.path):
            if after[0] <= before[0]:
                raise ValueError(f"path has time {after[0]} after {before[0]}; times must increase")


class Object(Transform, frozen=True, kw_only=True, tag_field="type", tag=str.lower):
    name: str
    parent: Annotated[str | None, about("the group that carries it")] = None
    shared: Annotated[bool, about("appears only where an instance places it")] = False
    tags: tuple[str, ...] = ()


class Group(Object, frozen=True, kw_only=True):
    """Carries the objects that name it as their parent."""


class Instance(Object, frozen=True, kw_only=True):
    """Another appearance of an object or a group."""

    of: str
    transforms: Annotated[tuple[Transform, ...], about("applied in order, before its own")] = ()


class Ball(Object, frozen=True, kw_only=True):
    kind: Literal["racquetball", "squash"] = "racquetball"
    velocity: tuple[Speed, Speed, Speed] = ZERO
    spin: tuple[Spin, Spin, Spin] = ZERO
    colour: Colour = "#2050ff"
    radius: Size | None = None
    mass: Mass | None = None
    restitution: Restitution | None = None
    friction: Friction | None = None


class Surface(Object, frozen=True, kw_only=True):
    """Faces its own +Y and collides on both sides. What it does not state, the ball decides."""

    restitution: Restitution | None = None
    friction: Friction | None = None
    rolling_resistance: RollingResistance = 0.02


class Stripe(msgspec.Struct, frozen=True):
    start: tuple[Coordinate, Coordinate]
    end: tuple[Coordinate, Coordinate]
    width: Size = 0.0381
    colour: Colour = "#d8352a"


class Wall(Surface, frozen=True, kw_only=True):
    size: Annotated[tuple[Size, Size], about("along its own X and Z")]
    colour: Colour = "#e9e7e0"
    finish: Finish = "paint"
    lines: tuple[Stripe, ...] = ()


class Floor(Wall, frozen=True, kw_only=True):
    colour: Colour = "#d9a862"
    finish: Finish = "wood"


class Paddle(Surface, frozen=True, kw_only=True):
    """A disc. It is unmoved by a ball unless it has a mass."""

    radius: Size = 0.14
    thickness: Annotated[float, quantity("m", 0, 10)] = 0.01
    mass: Mass | None = None
    colour: Colour = "#e8552d"


class Racquet(Paddle, frozen=True, kw_only=True):
    """A paddle that a player holds. Its strings cradle a ball that is carried."""

    rolling_resistance: RollingResistance = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.path or self.parent:
            raise ValueError("a racquet goes where the player takes it; for a path or a parent, use a paddle")


Leaf = Ball | Floor | Wall | Paddle | Racquet
AnyObject = Leaf | Group | Instance


def type_name(declared: msgspec.Struct) -> str:
    return str(declared.__struct_config__.tag)


class BallKind(NamedTuple):
    """Restitution falls with the speed of impact, from `slow` towards `fast`."""

    radius_m: float
    mass_kg: float
    inertia: float  # over mass times radius squared: 2/3 for a thin shell, 2/5 for a solid
    restitution_slow: float
    restitution_fast: float
    softening_mps: float  # at this speed, restitution has fallen 63% of the way
    friction: float


# Fitted, with drag, to the regulation drop tests (the squash ball's when hot). No curve is published for
# hard hits, so `restitution_fast` is an estimate.
BALL_KINDS = {
    "racquetball": BallKind(0.028575, 0.0397, 0.58, 0.937, 0.45, 48.0, 0.6),
    "squash": BallKind(0.02, 0.024, 0.52, 0.62, 0.25, 27.0, 0.6),
}
