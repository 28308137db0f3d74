"""All that a site's screens and speakers are given for one frame, and how it is sent as changes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from engine.display.overlay import Box, Label, Mark, Overlay
from engine.snapshot import Snapshot
from engine.spatial.pose import Pose, apply
from engine.spatial.vector import Vector

VERSION = 1
POSE_FLOAT, ROW = np.dtype("<f4"), np.dtype("<u4")  # a graphics card takes no finer poses

SentOverlay = tuple[tuple[Label | None, Box | None], ...]  # as lists, the two could not be told apart
SentMark = tuple[Any, Vector, float, str, float, tuple[Vector, Vector], SentOverlay]


class Watching(NamedTuple):
    room_from_site: Pose
    eyes: Pose  # between them, in the site
    wand: Pose | None = None  # in the site
    fade: float = 0.0
    pattern: bool = False  # the test pattern is shown
    volume: float | None = None  # None: the frame is a still, and is not to be heard
    record: int = 0

    @property
    def ears(self) -> Pose:
        """Speakers do not turn with the head."""
        return Pose(apply(self.room_from_site, self.eyes.position), self.room_from_site.rotation)


class Scene(NamedTuple):
    snapshot: Snapshot
    marks: Sequence[Mark]
    overlay: Overlay
    watching: Watching


class Changes(msgspec.Struct, array_like=True, gc=False):
    """None stands for what the frame before had."""

    version: int
    snapshot: Snapshot
    moved: bytes | None  # the rows that the snapshot's poses are for. Then it has no things; else it has all
    marks: tuple[SentMark, ...] | None
    overlay: SentOverlay | None
    watching: Watching


_encode = msgspec.msgpack.Encoder(enc_hook=lambda poses: poses.astype(POSE_FLOAT).tobytes()).encode
_decode = msgspec.msgpack.Decoder(
    Changes, dec_hook=lambda _, data: np.frombuffer(data, POSE_FLOAT).reshape(-1, 7).astype(float)
).decode


def changes(before: Scene | None, scene: Scene) -> bytes:
    snapshot, moved = scene.snapshot, None
    if before and (before.snapshot.things is snapshot.things or before.snapshot.things == snapshot.things):
        rows = np.flatnonzero((before.snapshot.poses != snapshot.poses).any(axis=1))
        snapshot, moved = replace(snapshot, things=(), poses=snapshot.poses[rows]), rows.astype(ROW).tobytes()
    marks = overlay = None
    if not before or before.marks != scene.marks:
        marks = tuple((*mark[:6], _sent(mark.face)) for mark in scene.marks)
    if not before or before.overlay != scene.overlay:
        overlay = _sent(scene.overlay)
    return _encode(Changes(VERSION, snapshot, moved, marks, overlay, scene.watching))


def changed(before: Scene | None, message: bytes) -> Scene:
    news = _decode(message)
    if news.version != VERSION:
        raise ValueError(f"it is version {news.version} of the format, and this is {VERSION}")
    if news.moved is not None and before is None:
        raise ValueError("it builds on a frame that never came")
    snapshot = news.snapshot
    marks: Sequence[Mark] = [Mark(*mark[:6], _received(mark[6])) for mark in news.marks or ()]
    overlay = _received(news.overlay or ())
    if before:
        old = before.snapshot
        if news.moved is not None:
            poses = old.poses.copy()
            poses[np.frombuffer(news.moved, ROW)] = snapshot.poses
            snapshot = replace(snapshot, things=old.things, poses=poses)
        if snapshot.score == old.score:
            snapshot = replace(snapshot, score=old.score)  # another object would be taken for news
        marks = before.marks if news.marks is None else marks
        overlay = before.overlay if news.overlay is None else overlay
    return Scene(snapshot, tuple(marks), overlay, news.watching)


def _sent(overlay: Overlay) -> SentOverlay:
    return tuple((item, None) if isinstance(item, Label) else (None, item) for item in overlay)


def _received(overlay: SentOverlay) -> Overlay:
    return tuple(item for pair in overlay for item in pair if item)
