"""Real motion capture as ground truth, and the sensors that a player moving that way would wear."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from engine.events import ROLES, Sample
from engine.spatial.pose import Pose
from tracking.player import Player

RATE_HZ = 120
KINDS = ("tennis", "cmu")
# Every subject is in one fold. A fold is scored by a model fitted to the others.
FOLDS = (
    ("tennis01", "tennis07", "tennis13", "cmu02"),
    ("tennis02", "tennis08", "tennis14", "cmu14"),
    ("tennis04", "tennis10", "tennis16", "cmu29"),
    ("tennis05", "tennis11", "cmu05", "cmu49"),
)
WOBBLE_HZ = 2.0  # about the rate at which flesh shakes


@dataclass(frozen=True)
class Track:
    """A pose for each frame."""

    position: np.ndarray
    rotation: Rotation

    def poses(self) -> list[Pose]:
        rows = zip(self.position.tolist(), self.rotation.as_quat().tolist(), strict=True)
        return [Pose(tuple(position), tuple(rotation)) for position, rotation in rows]


@dataclass(frozen=True)
class Clip:
    """One recording, with the racquet in the right hand."""

    name: str
    fields: dict[str, np.ndarray]

    @property
    def subject(self) -> str:
        return self.name.split("_")[0]

    @property
    def kind(self) -> str:
        return self.subject.rstrip("0123456789")

    @property
    def time_s(self) -> np.ndarray:
        return np.arange(len(self.fields["chest_pos"])) / RATE_HZ

    def track(self, joint: str, segment: str) -> Track:
        return Track(self.fields[f"{joint}_pos"], Rotation.from_quat(self.fields[f"{segment}_quat"]))

    def segment(self, role: str) -> Track:
        """The frame that a role's mount is measured from."""
        frames = {
            "hand": ("r_wrist", "r_hand"),
            "back": ("chest", "chest"),
            "elbow": ("r_elbow", "r_upperarm"),
            "head": ("head", "head"),
            "offhand": ("l_wrist", "l_hand"),
        }
        return self.track(*frames[role])

    def shoulder_in_chest(self) -> np.ndarray:
        chest = self.segment("back")
        return chest.rotation.apply(self.fields["r_shoulder_pos"] - chest.position, inverse=True)

    def mirrored(self) -> "Clip":
        """The clip in a mirror, so that what the left arm did is done by the right."""
        other_side = {"r_": "l_", "l_": "r_"}
        signs = {"_pos": (-1, 1, 1), "quat": (1, -1, -1, 1)}
        fields = {
            other_side.get(key[:2], key[:2]) + key[2:]: value * signs.get(key[-4:], 1)
            for key, value in self.fields.items()
        }
        return Clip(self.name, fields)


@dataclass(frozen=True)
class Errors:
    """How sensors differ from the truth. Each is a standard deviation for each axis."""

    noise_m: float = 0.001
    noise_deg: float = 0.15
    mount_m: float = 0.0  # drawn once for each sensor, and unknown to the solver
    mount_deg: float = 0.0
    wobble_m: float = 0.0  # a strap on soft tissue
    wobble_deg: float = 0.0


EXACT = Errors(noise_m=0.0, noise_deg=0.0)
NOISY = Errors()
STRAPPED = Errors(mount_m=0.01, mount_deg=5.0, wobble_m=0.005, wobble_deg=1.0)


def data_folder() -> Path:
    """For scripts."""
    return Path(os.environ.get("BACKWALL_DATA") or sys.exit("set BACKWALL_DATA to the folder of real data"))


def load_clips(data: Path, pattern: str = "*") -> list[Clip]:
    clips = []
    for path in sorted((data / "mocap").glob(f"{pattern}.npz")):
        with np.load(path) as file:
            keys = [key for key in file if key.endswith(("_pos", "_quat", "_len"))]
            clips.append(Clip(path.stem, {key: np.array(file[key], float, order="C") for key in keys}))
    return clips


def true_players(clips: list[Clip]) -> dict[str, Player]:
    """Each subject's lengths and mean shoulder centre, with the standard mounts."""
    players = {}
    for subject in dict.fromkeys(clip.subject for clip in clips):
        own = [clip for clip in clips if clip.subject == subject]
        players[subject] = Player(
            upper_arm_m=float(own[0].fields["r_upperarm_len"]),
            forearm_m=float(own[0].fields["r_forearm_len"]),
            shoulder_m=tuple(np.concatenate([c.shoulder_in_chest() for c in own]).mean(axis=0).tolist()),
        )
    return players


def sensors(clip: Clip, roles, errors: Errors = NOISY, seed: int = 0) -> dict[str, Track]:
    """room_from_sensor for each role. One seed gives the same mount errors whatever the clip."""
    tracks = {}
    for role in roles:
        random = np.random.default_rng([seed, ROLES.index(role)])
        mount_error = random.normal(size=6) * np.repeat([errors.mount_m, errors.mount_deg], 3)
        phases = 2 * np.pi * (WOBBLE_HZ * clip.time_s[:, None] + random.random(6))
        wobble = np.sqrt(2) * np.sin(phases) * np.repeat([errors.wobble_m, errors.wobble_deg], 3)
        noise = random.normal(size=wobble.shape) * np.repeat([errors.noise_m, errors.noise_deg], 3)
        error = mount_error + wobble + noise
        segment = clip.segment(role)
        tracks[role] = Track(
            segment.position + segment.rotation.apply(Player().mount(role).position + error[:, :3]),
            segment.rotation * Rotation.from_rotvec(error[:, 3:], degrees=True),
        )
    return tracks


def instants(tracks: dict[str, Track]) -> list[dict[str, Pose]]:
    """What `ArmModel.solve` takes, for each frame."""
    rows = zip(*(track.poses() for track in tracks.values()), strict=True)
    return [dict(zip(tracks, row, strict=True)) for row in rows]


def samples(tracks: dict[str, Track], start_s: float = 0.0) -> list[Sample]:
    """What a log of these sensors holds."""
    return [
        Sample(start_s + frame / RATE_HZ, role, pose, start_s + frame / RATE_HZ)
        for frame, instant in enumerate(instants(tracks))
        for role, pose in instant.items()
    ]
