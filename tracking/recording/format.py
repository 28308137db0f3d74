"""What a recording's messages hold. docs/logs.md describes the same for other programs.

Recordings must open in every later release. Fields are stored by name, here and in the structs of `engine`
that these contain: add one with a default, and never rename one. Anything more needs a new VERSION.
"""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.events import TICK_HZ, Edit
from engine.snapshot import Contact, Effects, Evidence, Floats, Score, Segment, Thing

VERSION = 1
MAGIC = b"\x89MCAP0\r\n"  # at both ends of a finished file

SETUP = "/backwall/setup"
SAMPLES = "/backwall/samples"
SCENE = "/backwall/scene"
TICKS = "/backwall/ticks"
FRAMES = "/backwall/frames"
FACTS = "/backwall/facts"
TRANSFORMS = "/tf"
ENCODINGS = {
    SETUP: "json",
    SAMPLES: "backwall.samples",
    SCENE: "msgpack",
    TICKS: "msgpack",
    FRAMES: "backwall.frames",
    FACTS: "json",
    TRANSFORMS: "json",
}

THING_FLOAT = np.dtype("<f4")  # a micrometre across a court
BODY_FLOAT = np.dtype("<f8")
THING_INDEX = np.dtype("<u4")
FRAME = np.dtype([("time_s", "<f8"), ("duration_s", "<f8")])  # game time, and how long since the one before
NS_PER_S = 10**9


class Versioned(msgspec.Struct, frozen=True):
    """All that a release can count on in the header of a later one."""

    format_version: int


class Header(Versioned, frozen=True):
    program_version: str
    started_utc: str
    sensors: tuple[str, ...]  # what the codes in the samples stand for
    setup: dict[str, Any] | None


class Scene(msgspec.Struct, frozen=True):
    """Written at the first tick, and again whenever a look changes."""

    things: tuple[Thing, ...]
    poses: bytes


class Movement(msgspec.Struct, frozen=True):
    """Things that are not where the scene has them."""

    things: bytes  # their places in the scene
    poses: bytes  # for each tick of the batch, or just once if they lie still throughout it


class StoredBody(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    poses: bytes
    evidence: tuple[Evidence, ...]
    left_handed: bool
    colour: str = ""
    solidity: float = 1.0


class Tick(msgspec.Struct, frozen=True, omit_defaults=True):
    time_s: float
    state_hash: int
    samples: int = 0  # how many of the batch's samples it used
    edits: tuple[Edit, ...] = ()
    bodies: tuple[StoredBody, ...] = ()
    contacts: tuple[Contact, ...] = ()
    score: Score | None = None  # at the start of a batch, and when it changes
    effects: Effects | None = None
    board: bool = True


class Batch(msgspec.Struct, frozen=True):
    """Consecutive ticks of one scene. With that scene, it is all that is needed to show them."""

    first_tick: int
    scene_tick: int
    movements: list[Movement]
    ticks: list[Tick]


def _unpacked(data: bytes, count: int) -> NDArray[Any]:
    """Poses, indexed by tick, by thing and by coordinate."""
    return np.frombuffer(data, THING_FLOAT).reshape(-1 if count else 1, count, 7)


def batch_poses(batch: Batch, scene: Scene) -> Floats:
    """Of every thing in the scene, at every tick of the batch."""
    poses = np.empty((len(batch.ticks), len(scene.things), 7))
    poses[:] = _unpacked(scene.poses, len(scene.things))
    for movement in batch.movements:
        things = np.frombuffer(movement.things, THING_INDEX)
        poses[:, things] = _unpacked(movement.poses, len(things))
    return poses


def body_poses(bodies: list[StoredBody]) -> Floats:
    """By body, segment and coordinate."""
    stored = bytearray().join([body.poses for body in bodies])
    return np.frombuffer(stored, BODY_FLOAT).reshape(len(bodies), len(Segment), 7)


def log_time_ns(tick: int) -> int:
    """Messages are stamped with their tick, so that MCAP's index of times is an index of ticks."""
    return tick * NS_PER_S // TICK_HZ
