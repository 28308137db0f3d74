"""What a site file may say. Places are in the site's frame: metres, +Y up, the floor at y = 0."""

import math
import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from engine.events import Role
from engine.properties import Position, Rotation, about, check_rotation, quantity
from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION, normalised
from engine.spatial.vector import Vector, add, cross, dot, sub, unit

LOOPBACK = "127.0.0.1"
SMALLEST_SIDE_M = 0.01
MOST_SKEW_DEG = 1.0  # corners taken with a tape are never quite square

# A name becomes part of file names and of network keys.
Name = Annotated[
    str,
    msgspec.Meta(
        pattern=r'^\w[^\x00-\x1f/\\:*?"<>|$#]{0,59}(?<![ .])\Z',
        description="a name that would do for a file, of up to 60 characters and without $ or #",
    ),
]
Host = Annotated[
    str,
    msgspec.Meta(pattern=r"^[\w.:-]{1,253}\Z", description='a host name or an address such as "10.0.0.2"'),
]
Port = Annotated[int, quantity("", 1, 65535)]
Pixels = Annotated[int, quantity("pixels", 16, 16384)]
Offset = Annotated[int, quantity("pixels", -65536, 65536)]
Share = Annotated[float, quantity("", 0, 1)]
Index = Annotated[int, quantity("", 0, 63)]
Stereo = Literal[
    "mono", "quad-buffered", "side-by-side", "top-bottom", "interlaced", "anaglyph", "left-eye", "right-eye"
]
Axis = Literal["sideways", "forward", "up", "turn"]


def folded(name: str | None) -> str:
    """Names are the same in any letter case, and however their accents were typed."""
    return unicodedata.normalize("NFKC", name or "").casefold()


class Viewer(msgspec.Struct, frozen=True):
    position: Annotated[Position, about("the eye, when no head is tracked")] = (0.0, 1.6, 0.0)
    eye_spacing: Annotated[float, quantity("m", 0, 1)] = 0.063


class Computer(msgspec.Struct, frozen=True):
    name: Name
    address: Host = LOOPBACK
    port: Annotated[int, quantity("", 1, 65534, "`site node` listens here; a primary uses the next too")] = (
        7460
    )
    switch: Name | None = None

    @property
    def on_loopback(self) -> bool:
        return self.address.lower() in ("localhost", "::1") or bool(re.fullmatch(r"127[\d.]+", self.address))

    @property
    def frame_port(self) -> int:
        """Where, as a primary, it serves the other computers their frames."""
        return self.port + 1


class Screen(msgspec.Struct, frozen=True):
    """A rectangle, whose corners are named as the viewer sees them."""

    name: Name
    lower_left: Position
    lower_right: Position
    upper_left: Position
    pixels: Annotated[tuple[Pixels, Pixels], about("of its window")] = (1280, 720)
    computer: Annotated[Name | None, about("that draws it; otherwise the primary")] = None
    monitor: Index = 0
    window: Annotated[tuple[Offset, Offset] | None, about("its top left corner on that monitor")] = None
    full_screen: bool = False
    stereo: Stereo = "mono"
    eye_order: Literal["left-right", "right-left"] = "left-right"
    mirror: Literal["none", "horizontal", "vertical", "both"] = "none"
    blend_mask: Annotated[str | None, about("a picture that the screen's is multiplied by")] = None

    def __post_init__(self) -> None:
        for key, side_m in zip(("lower_right", "upper_left"), self.size_m, strict=True):
            if side_m < SMALLEST_SIDE_M:
                raise ValueError(
                    f"{key} is {list(getattr(self, key))}, the same place as lower_left, so the screen is "
                    "degenerate; give three different corners"
                )
        angle_deg = math.degrees(
            math.atan2(math.hypot(*cross(self.across, self.up)), dot(self.across, self.up))
        )
        if abs(angle_deg - 90) > MOST_SKEW_DEG:
            raise ValueError(
                f"lower_right and upper_left make an angle of {angle_deg:.1f} degrees at lower_left; "
                "give three corners of a rectangle"
            )

    @property
    def across(self) -> Vector:
        return sub(self.lower_right, self.lower_left)

    @property
    def up(self) -> Vector:
        return sub(self.upper_left, self.lower_left)

    @property
    def size_m(self) -> tuple[float, float]:
        return math.hypot(*self.across), math.hypot(*self.up)

    @property
    def corners(self) -> tuple[Vector, Vector, Vector, Vector]:
        """Anticlockwise from the lower left."""
        return self.lower_left, self.lower_right, add(self.lower_right, self.up), self.upper_left

    def distance_m(self, point: Vector) -> float:
        """From its plane; negative behind it."""
        return dot(sub(point, self.lower_left), unit(cross(self.across, self.up), (0.0, 0.0, 1.0)))


class Overlay(msgspec.Struct, frozen=True):
    """Where the score and the menus go."""

    screen: Annotated[Name | None, about("otherwise the first")] = None
    area: Annotated[tuple[Share, Share, Share, Share], about("left, bottom, right, top")] = (0, 0, 1, 1)

    def __post_init__(self) -> None:
        left, bottom, right, top = self.area
        if min(right - left, top - bottom) < 0.05:
            raise ValueError(
                f"area is {list(self.area)}, which leaves no room; give left, bottom, right and top as "
                "shares of the screen, such as [0, 0.5, 1, 1]"
            )


class Tracker(msgspec.Struct, frozen=True):
    name: Name
    device: Annotated[str, about("as --tracker takes it")]
    emulated: Annotated[bool, about("a virtual one stands in, so `device` needs no port")] = False
    sensors: Annotated[tuple[Role, ...] | None, about("in station order")] = None
    position: Annotated[Position | None, about("of its origin; otherwise it is centred on the player")] = None
    rotation: Rotation = NO_ROTATION
    baud: Annotated[int, quantity("", 300, 4_000_000)] | None = None
    hemisphere: Literal["forward", "rear", "left", "right", "upper", "lower"] = "forward"
    axes: Literal["room", "tracker"] | None = None
    switch: Name | None = None

    def __post_init__(self) -> None:
        check_rotation(self.rotation)
        if self.position is None and self.rotation != NO_ROTATION:
            raise ValueError(
                "rotation is given but position is not; add the position of the tracker's origin"
            )
        sensors = self.sensors
        if sensors is not None and ("hand" not in sensors or len(set(sensors)) < len(sensors)):
            raise ValueError(f"sensors lists {', '.join(sensors) or 'none'}; list hand, and each role once")

    @property
    def site_from_tracker(self) -> Pose | None:
        return Pose(self.position, normalised(self.rotation)) if self.position else None


def _check_distinct(table: msgspec.Struct, keys: tuple[str, ...], what: str) -> None:
    used: dict[int, str] = {}
    for key in keys:
        if (number := getattr(table, key)) is not None and used.setdefault(number, key) != key:
            raise ValueError(f"{used[number]} and {key} are both {what} {number}; give each its own")


class Buttons(msgspec.Struct, frozen=True, kw_only=True):
    """The number of the button for each job, from 0."""

    serve: Index | None = None
    menu: Index | None = None
    grab: Index | None = None
    fly: Index | None = None

    def __post_init__(self) -> None:
        _check_distinct(self, ("serve", "menu", "grab", "fly"), "button")


class Wand(Buttons, frozen=True, kw_only=True):
    """The tracker's sensor that has buttons, and points."""

    sensor: Role = "hand"


class Axes(msgspec.Struct, frozen=True):
    """The number of the axis that flies each way, from 0."""

    sideways: Index | None = None
    forward: Index | None = None
    up: Index | None = None
    turn: Index | None = None
    inverted: tuple[Axis, ...] = ()

    def __post_init__(self) -> None:
        _check_distinct(self, ("sideways", "forward", "up", "turn"), "axis")


class Joystick(Buttons, frozen=True, kw_only=True):
    number: Annotated[Index, about("among those plugged into the primary")] = 0
    axes: Axes = Axes()


class Speaker(msgspec.Struct, frozen=True):
    """Those of one computer are on its channels in order."""

    name: Name
    position: Position
    computer: Annotated[Name | None, about("that plays it; otherwise the primary")] = None
    switch: Name | None = None


class Projector(msgspec.Struct, frozen=True):
    name: Name
    address: Host = LOOPBACK
    port: Annotated[Port, about("for PJLink")] = 4352
    password: str = ""
    screen: Name | None = None
    switch: Name | None = None
    emulated: Annotated[bool, about("`site node` stands in for it, on this machine")] = False


class Switch(msgspec.Struct, frozen=True):
    """Its commands are a program and its arguments. Only `site control` runs them, and only when told to."""

    name: Name
    on: tuple[str, ...] = ()
    off: tuple[str, ...] = ()
    emulated: Annotated[bool, about("run nothing")] = False

    def __post_init__(self) -> None:
        for key, command in (("on", self.on), ("off", self.off)):
            if not self.emulated and not (command and command[0]):
                raise ValueError(f'{key} names no command; give one such as ["pdu", "3", "{key}"]')


class Configuration(msgspec.Struct, frozen=True):
    name: Name
    primary: Annotated[Name | None, about("the computer that simulates; otherwise the first")] = None
    nodes: Annotated[tuple[Name, ...], about("with none, the primary draws and plays everything")] = ()
    screens: Annotated[tuple[Name, ...] | None, about("those in use; otherwise all")] = None
    tracker: Annotated[Name | None, about("otherwise the first")] = None
    settings: Annotated[Any, about("on top of the site's")] = None


class Application(msgspec.Struct, frozen=True):
    name: Name
    world: Annotated[str, about("a built-in game, or a world file")]
    configuration: Annotated[Name | None, about("otherwise the first")] = None
    arguments: Annotated[tuple[str, ...], about("more options of `play`")] = ()
    summary: str = ""


class SiteFile(msgspec.Struct, frozen=True, kw_only=True):
    version: Annotated[Literal[1], about("of the format")] = 1
    name: str = "Site"
    key: Annotated[str | None, about("the file that holds the site's key")] = None
    viewer: Viewer = Viewer()
    computers: tuple[Computer, ...] = msgspec.field(name="computer", default=())
    screens: tuple[Screen, ...] = msgspec.field(name="screen", default=())
    overlay: Overlay = Overlay()
    trackers: tuple[Tracker, ...] = msgspec.field(name="tracker", default=())
    wand: Wand = Wand(serve=0)
    joysticks: tuple[Joystick, ...] = msgspec.field(name="joystick", default=())
    speakers: tuple[Speaker, ...] = msgspec.field(name="speaker", default=())
    projectors: tuple[Projector, ...] = msgspec.field(name="projector", default=())
    switches: tuple[Switch, ...] = msgspec.field(name="switch", default=())
    configurations: tuple[Configuration, ...] = msgspec.field(name="configuration", default=())
    applications: tuple[Application, ...] = msgspec.field(name="application", default=())
    settings: Annotated[Any, about("values by path, such as picture.quality")] = None
    overrides: Any = msgspec.field(name="override", default=None)  # properties by key, by tag


class Site(SiteFile, frozen=True, kw_only=True):
    """As loaded: it has a computer and a configuration, and its settings and overrides are dictionaries."""

    path: Path

    def beside(self, name: str) -> Path:
        """A file that the site names."""
        return self.path.parent / (Path(name).expanduser() if name.startswith("~/") else name)
