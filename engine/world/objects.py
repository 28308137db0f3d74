"""What a world file may say: each type of object, with its properties."""

import itertools
from typing import Annotated, Literal, NamedTuple, get_args

import msgspec

from engine.properties import Colour, Coordinate, Part, Position, Rotation, about, check_rotation, quantity
from engine.snapshot import Finish, Form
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
Strength = Annotated[float, quantity("", -1e4, 1e4)]
Amount = Annotated[float, quantity("", -1e9, 1e9)]
Values = Annotated[
    dict[str, Amount | tuple[Amount, Amount, Amount]], about("numbers for interactions to read")
]
ModelFile = Annotated[str, about("a glTF, OBJ, STL or PLY file in the world's folder")]
SoundFile = Annotated[str, about("a WAV, OGG or FLAC file in the world's folder")]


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
    room: Annotated[str | None, about("the first, unless given")] = None
    like: Annotated[str | None, about("one of the world's own types")] = None
    values: Values = {}


class Group(Object, frozen=True, kw_only=True):
    """Carries the objects that name it as their parent."""


class Instance(Object, frozen=True, kw_only=True):
    """Another appearance of an object or a group."""

    of: str
    transforms: Annotated[tuple[Transform, ...], about("applied in order, before its own")] = ()


class Frame(msgspec.Struct, frozen=True):
    model: ModelFile
    seconds: Annotated[float, quantity("s", 0.001, 1e6)] = 0.1
    sound: SoundFile | None = None


class Modelled(Object, frozen=True, kw_only=True):
    """May be drawn as a model, or as a timed sequence of them."""

    model: ModelFile | None = None
    scale: Annotated[float, quantity("", 1e-6, 1e4, "metres for each of the model's units")] = 1.0
    frames: tuple[Frame, ...] = ()
    loop: Annotated[bool, about("if not, its frames play once each time that it triggers")] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model and self.frames:
            raise ValueError("model and frames are both given; list the model among the frames")

    @property
    def models(self) -> tuple[str, ...]:
        return (self.model,) if self.model else tuple(frame.model for frame in self.frames)


class Ball(Modelled, frozen=True, kw_only=True):
    kind: Literal["racquetball", "squash"] = "racquetball"
    velocity: tuple[Speed, Speed, Speed] = ZERO
    spin: tuple[Spin, Spin, Spin] = ZERO
    colour: Colour = "#2050ff"
    radius: Size | None = None
    mass: Mass | None = None
    restitution: Restitution | None = None
    friction: Friction | None = None


class Surface(Modelled, frozen=True, kw_only=True):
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


class Solid(Surface, frozen=True, kw_only=True):
    """A box, a sphere or an upright cylinder, which may wear a model."""

    shape: Annotated[Literal["box", "sphere", "cylinder", "none"], about("what balls hit")] = "box"
    size: Annotated[tuple[Size, Size, Size], about("the model's bounds, unless given")] | None = None
    colour: Colour = "#c9ced8"


class Volume(Object, frozen=True, kw_only=True):
    """Acts only on what is inside it."""

    shape: Form = "box"
    size: tuple[Size, Size, Size] = (1.0, 1.0, 1.0)


class Field(Volume, frozen=True, kw_only=True):
    """A vector at each point inside it: the sum of `flow`, `swirl` and `outward`."""

    flow: Annotated[tuple[Strength, Strength, Strength], about("the same everywhere")] = ZERO
    swirl: Annotated[float, quantity("", -1e4, 1e4, "anticlockwise round its own Y")] = 0.0
    outward: Annotated[float, quantity("", -1e4, 1e4, "away from its middle")] = 0.0
    fade: Annotated[float, quantity("", 0, 1, "the share that is lost from its middle to its edge")] = 0.0
    colour: Colour = "#39c6f0"


class Trigger(Volume, frozen=True, kw_only=True):
    """Scores, and may sound, when a ball enters."""

    points: Annotated[int, quantity("", -1_000_000, 1_000_000)] = 1
    sound: SoundFile | None = None
    colour: Colour = "#ffb92e"


class Sound(Object, frozen=True, kw_only=True):
    """Heard from wherever it is. It can follow a path, ride in a group, or drift and be pulled about."""

    sound: SoundFile | None = None
    volume: Annotated[float, quantity("", 0, 4)] = 1.0
    pitch: Annotated[float, quantity("", 0.125, 8, "2 is an octave higher")] = 1.0
    loop: bool = True
    velocity: tuple[Speed, Speed, Speed] = ZERO
    colour: Colour = "#8ee06a"


class Portal(Object, frozen=True, kw_only=True):
    """An upright doorway that faces its own Z. Whoever walks through, either way, arrives elsewhere."""

    to: Annotated[str | None, about("the room; this one, unless given")] = None
    arrive: Annotated[Position, about("where their feet are then")] = ZERO
    heading: Annotated[float, quantity("degrees", -360, 360, "how they then face, to the left of -Z")] = 0.0
    size: Annotated[tuple[Size, Size], about("width and height")] = (1.2, 2.2)
    colour: Colour = "#a86bff"


Leaf = Ball | Floor | Wall | Paddle | Racquet | Solid | Field | Trigger | Sound | Portal
AnyObject = Leaf | Group | Instance


def type_name(declared: msgspec.Struct | type[msgspec.Struct]) -> str:
    return str(declared.__struct_config__.tag)


TYPES: dict[str, type[AnyObject]] = {type_name(kind): kind for kind in get_args(AnyObject)}
LEAF_TYPES = tuple(type_name(kind) for kind in get_args(Leaf))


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
