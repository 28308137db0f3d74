"""Whatever changes a game arrives as a sample or an edit, and is recorded with the tick that used it."""

from typing import Any, Literal, NamedTuple, get_args

import msgspec

from engine.online import OnlineEdit
from engine.spatial.pose import Pose
from engine.spatial.rotation import Quaternion
from engine.spatial.vector import Vector

TICK_HZ = 120
TICK_S = 1 / TICK_HZ

Role = Literal["hand", "back", "elbow", "head", "offhand"]
ROLES: tuple[Role, ...] = get_args(Role)


class Sample(NamedTuple):
    """One sensor's pose at one instant: metres, room axes, the tracker's own origin, nothing filtered."""

    time_s: float  # when it was measured
    sensor: str  # a role, or a station number from "1"
    pose: Pose
    arrival_s: float  # when it reached this computer, on the same clock
    buttons: int = 0  # a bit for each button that is down


class Serve(msgspec.Struct, frozen=True, tag="serve"):
    """Put a ball in play, giving up the rally if there is one."""


class Recentre(msgspec.Struct, frozen=True, tag="recentre"):
    """Centre the court on the player."""


class Resume(msgspec.Struct, frozen=True, tag="resume"):
    """Carry on after a pause. Whatever the player did meanwhile was not a swing."""


class UseSensors(msgspec.Struct, frozen=True, tag="use-sensors"):
    """Say which sensor plays which role. The others are ignored."""

    roles: dict[str, Role]
    in_room: bool = False  # its poses are already the court's, as a mouse's are, so need no centring
    new_source: bool = False  # the samples from now on are another device's


class PlaceTracker(msgspec.Struct, frozen=True, tag="place-tracker"):
    """Say how the transmitter stands in the room, as calibration found it."""

    room_from_tracker: Pose
    fixed: bool = False  # exactly there, as among screens: the court is not centred on the player


class UsePlayer(msgspec.Struct, frozen=True, tag="use-player"):
    """Change the body, to what a player file holds."""

    player: dict[str, Any]


class SetProperty(msgspec.Struct, frozen=True, tag="set-property"):
    """Give a declared property a value, spelt as in a file. `name` is an object, room, game or tracking."""

    name: str
    key: str
    value: Any


class Turn(msgspec.Struct, frozen=True, tag="turn"):
    """Snap the player round to the left, about the head."""

    angle_rad: float


class Teleport(msgspec.Struct, frozen=True, tag="teleport"):
    """Put the player's head over this point of the court, at the height that it has."""

    position: Vector


class SetPlayArea(msgspec.Struct, frozen=True, tag="set-play-area"):
    """Say what is free of real walls, in the tracker's frame, whose floor is at y = 0."""

    corners: tuple[tuple[float, float], ...] = ()  # x and z, in order round the edge; none: stand in place
    ceiling_m: float | None = None
    seated: bool = False
    room_from_area: Pose | None = None  # another frame for these: where it is until the player travels


class AddObject(msgspec.Struct, frozen=True, tag="add-object"):
    """Put an object in the world. It takes its type's default interactions."""

    table: dict[str, Any]  # as an [[object]] in a file


class RemoveObject(msgspec.Struct, frozen=True, tag="remove-object"):
    """Take an object away, with all that it carries, its instances and the cells that name them."""

    name: str


class MoveObject(msgspec.Struct, frozen=True, tag="move-object"):
    """Put an object here, in the room's frame. A free one starts afresh, and a path goes along with it."""

    name: str
    position: Vector
    rotation: Quaternion | None = None  # None leaves it as it is


class Restart(msgspec.Struct, frozen=True, tag="restart"):
    """Put free objects back as the world file starts them: these, or else all."""

    names: tuple[str, ...] = ()


class SetCell(msgspec.Struct, frozen=True, tag="set-cell"):
    """Say what one object, group or type does to another."""

    actor: str
    target: str
    do: tuple[Any, ...] | None  # as in a file; None goes back to the default


class Revert(msgspec.Struct, frozen=True, tag="revert"):
    """Put back parts of the world file. `engine.world.editing.undoing` makes it."""

    dropped: tuple[str, ...] = ()  # objects
    objects: tuple[tuple[int, dict[str, Any]], ...] = ()  # each with its place in the list
    keys: dict[str, Any] = {}  # any other keys of the file


class EnterRoom(msgspec.Struct, frozen=True, tag="enter-room"):
    """Run another room of the world. Its free objects start afresh."""

    room: str


class Fly(msgspec.Struct, frozen=True, tag="fly"):
    """Carry the player at this velocity until told otherwise: to their right, up and backwards, in m/s."""

    velocity: Vector = (0.0, 0.0, 0.0)
    by_hand: bool = False  # -Z is then where the hand points


WorldEdit = SetProperty | AddObject | RemoveObject | MoveObject | Restart | SetCell | Revert | EnterRoom
Edit = (
    Serve
    | Recentre
    | Resume
    | UseSensors
    | PlaceTracker
    | UsePlayer
    | WorldEdit
    | Fly
    | Turn
    | Teleport
    | SetPlayArea
    | OnlineEdit
)
