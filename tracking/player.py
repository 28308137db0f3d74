"""The player file: a body's measurements, and where each sensor sits on it. Saved ones are profiles."""

import math
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from engine.errors import UserError
from engine.events import ROLES, Role
from engine.files import user_folder, written_whole
from engine.properties import Rotation, about, as_tables, check_rotation, checked, quantity, read_toml
from engine.snapshot import RACQUET_SHAFT_M
from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION, from_heading, normalised, rotate
from engine.spatial.vector import RIGHT, Vector, add_scaled, clamp, scale

VERSION = 1

# The standard body, right-handed. Whatever a file leaves out is this, in proportion to the player's height.
HEIGHT_M = 1.75
UPPER_ARM_M = 0.29
FOREARM_M = 0.26
SHOULDER_M: Vector = (0.18, 0.0, 0.0)
EYES_M: Vector = (0.0, 0.08, -0.10)  # from the joint at the top of the neck
FIST_M: Vector = (0.08, -0.025, 0.0)  # from the wrist to the middle of a handle that the hand is closed on
STANDARD_MOUNTS_M: dict[Role, Vector] = {
    "hand": (0.06, 0.025, 0.0),
    "back": (0.10, 0.0, 0.11),
    "elbow": (-0.05, 0.045, 0.0),
    "head": EYES_M,
    "offhand": (-0.06, 0.025, 0.0),
}

HEIGHT_RANGE_M = (0.8, 2.5)
BONE_RANGE_M = (0.1, 0.6)

PROFILE_NAME = re.compile(r"\w[\w' -]{0,39}")  # what every system accepts in the name of a file
DEVICE_NAME = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # Windows has no files called so

Reach = Annotated[float, quantity("m", -0.6, 0.6)]
Offset = tuple[Reach, Reach, Reach]


class Mount(msgspec.Struct, frozen=True):
    """Where a sensor sits on its segment."""

    position_m: Offset | None = None
    rotation: Rotation = NO_ROTATION

    def __post_init__(self) -> None:
        check_rotation(self.rotation)


class Mounts(msgspec.Struct, frozen=True):
    hand: Annotated[Mount, about("from the wrist centre, in the hand's frame")] = Mount()
    back: Annotated[Mount, about("from midway between the shoulders, in the chest's frame")] = Mount()
    elbow: Annotated[Mount, about("from the elbow centre, in the upper arm's frame")] = Mount()
    head: Annotated[Mount, about("from the joint at the top of the neck, in the head's frame")] = Mount()
    offhand: Annotated[Mount, about("from the other wrist's centre, in that hand's frame")] = Mount()


class Player(msgspec.Struct, frozen=True):
    """The fields are what the file says, None where it is silent. The properties fill those gaps."""

    version: int = VERSION
    hand: Annotated[Literal["right", "left"], about("the hand that holds the racquet")] = "right"
    height_m: Annotated[float, quantity("m", *HEIGHT_RANGE_M, "standing height")] | None = None
    upper_arm_m: Annotated[float, quantity("m", *BONE_RANGE_M, "shoulder to elbow centre")] | None = None
    forearm_m: Annotated[float, quantity("m", *BONE_RANGE_M, "elbow to wrist centre")] | None = None
    shoulder_m: Annotated[Offset, about("the mean shoulder centre, in the chest's frame")] | None = None
    grip_deg: Annotated[float, quantity("degrees", -30, 120, "from the fingers towards the thumb")] = 45.0
    mounts: Mounts = Mounts()

    def __post_init__(self) -> None:
        _check_version(self.version)

    @property
    def left_handed(self) -> bool:
        return self.hand == "left"

    @property
    def side(self) -> float:
        """The sign of X on the racquet arm's side."""
        return -1.0 if self.left_handed else 1.0

    @property
    def size(self) -> float:
        """How many times the standard body this one is, going by its height, or else by its arm."""
        if self.height_m:
            return self.height_m / HEIGHT_M
        bones = [(self.upper_arm_m, UPPER_ARM_M), (self.forearm_m, FOREARM_M)]
        ratios = [given / standard for given, standard in bones if given]
        return clamp(HEIGHT_M * sum(ratios) / len(ratios), *HEIGHT_RANGE_M) / HEIGHT_M if ratios else 1.0

    @property
    def upper_arm_length_m(self) -> float:
        return self.upper_arm_m or UPPER_ARM_M * self.size

    @property
    def forearm_length_m(self) -> float:
        return self.forearm_m or FOREARM_M * self.size

    @property
    def shoulder_centre_m(self) -> Vector:
        """In the chest's frame, on the racquet arm's side whichever sign the file gave X."""
        x, y, z = self.shoulder_m or scale(SHOULDER_M, self.size)
        return self._handed((abs(x), y, z))

    def mount(self, role: Role) -> Pose:
        """segment_from_sensor. For `elbow` the frame has the upper arm's axes and the elbow's centre."""
        mount: Mount = getattr(self.mounts, role)
        return Pose(mount.position_m or self._handed(STANDARD_MOUNTS_M[role]), normalised(mount.rotation))

    def hand_from_racquet(self) -> Pose:
        """The racquet's origin is the centre of its strings, and its +X runs from handle to tip."""
        grip_rad = math.radians(self.grip_deg)
        rotation = from_heading(math.pi - grip_rad if self.left_handed else grip_rad)
        return Pose(add_scaled(self._handed(FIST_M), rotate(rotation, RIGHT), RACQUET_SHAFT_M), rotation)

    def head_from_eyes(self) -> Pose:
        """The point between the eyes, looking along -Z."""
        return Pose(EYES_M, NO_ROTATION)

    def complete(self) -> "Player":
        """The same player, with every value stated."""
        return msgspec.structs.replace(
            self,
            height_m=self.height_m or round(HEIGHT_M * self.size, 3),
            upper_arm_m=self.upper_arm_length_m,
            forearm_m=self.forearm_length_m,
            shoulder_m=self.shoulder_centre_m,
            mounts=Mounts(**{role: Mount(*self.mount(role)) for role in ROLES}),
        )

    def _handed(self, right_handed: Vector) -> Vector:
        x, y, z = right_handed
        return (0.0 - x if self.left_handed else x, y, z)


def load_player(name_or_path: str | None) -> Player:
    """A player file, a profile, or with None the remembered profile, or else the standard body."""
    if name_or_path is None:
        name = remembered_player()
        return read_player(_profile_path(name)) if name else Player()
    if Path(name_or_path).is_file() or not PROFILE_NAME.fullmatch(name_or_path):
        return read_player(Path(name_or_path))
    return read_player(_saved_profile_path(name_or_path))


def read_player(path: Path) -> Player:
    tables = read_toml(path)
    try:  # first, since a newer file may have keys that this release would call mistakes
        _check_version(tables.get("version"))
    except ValueError as error:
        raise UserError(f"{path}: {error}") from None
    return checked(tables, Player, str(path))


def write_player(path: Path, player: Player, overwrite: bool) -> None:
    import tomlkit  # slow to import, and only needed here

    with written_whole(path, overwrite) as draft:
        draft.write_text(tomlkit.dumps(_stated(as_tables(player))), encoding="utf-8")


def save_player(name: str, player: Player) -> Path:
    """Create or replace a profile, and remember it as the one to play with."""
    path = _profile_path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_player(path, player, overwrite=True)
    remember_player(name)
    return path


def has_profile(name: str) -> bool:
    """Raises UserError if none could have this name."""
    return _profile_path(name).is_file()


def list_players() -> list[str]:
    names = (path.stem for path in _profiles_folder().glob("*.toml"))
    return sorted(filter(PROFILE_NAME.fullmatch, names), key=str.casefold)


def remember_player(name: str) -> None:
    """Make a saved profile the one that plays when none is named."""
    profile = _saved_profile_path(name)
    with written_whole(_profiles_folder() / "last.txt", overwrite=True) as draft:
        draft.write_text(profile.stem, encoding="utf-8")


def remembered_player() -> str | None:
    """The name of the remembered profile, if it still exists."""
    path = _profiles_folder() / "last.txt"
    name = path.read_text(encoding="utf-8", errors="replace").strip() if path.is_file() else None
    return name if name in list_players() else None


def _check_version(version: object) -> None:
    if isinstance(version, int) and version > VERSION:
        raise ValueError(f"version is {version}, but this Backwall reads up to {VERSION}; update Backwall")


def _stated(tables: dict[str, Any]) -> dict[str, Any]:
    """TOML has no None."""
    return {k: _stated(v) if isinstance(v, dict) else v for k, v in tables.items() if v is not None}


def _profiles_folder() -> Path:
    return user_folder() / "players"


def _profile_path(name: str) -> Path:
    """Letter case does not tell profiles apart, as on Windows and macOS it could not."""
    name = name.strip()
    if not PROFILE_NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot name a player; use up to 40 letters, digits, spaces and hyphens")
    if DEVICE_NAME.fullmatch(name):
        raise UserError(f"Windows cannot keep a player called {name!r}; add a letter or a surname")
    saved = {saved.casefold(): saved for saved in list_players()}
    return _profiles_folder() / f"{saved.get(name.casefold(), name)}.toml"


def _saved_profile_path(name: str) -> Path:
    path = _profile_path(name)
    if not path.is_file():
        choices = ", ".join(list_players())
        way_out = f"choose from {choices}, or give" if choices else "run `backwall calibrate`, or give"
        raise UserError(f"there is no player called {name!r}; {way_out} the path of a player file")
    return path
