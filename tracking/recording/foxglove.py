"""Poses as `foxglove.FrameTransforms` in JSON, for other people's viewers. Backwall never reads them back."""

from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np

from engine.snapshot import Floats
from tracking.recording.format import NS_PER_S

SCHEMA_NAME = "foxglove.FrameTransforms"
DECIMALS = 4  # a tenth of a millimetre is enough to look at, and halves the text


class Time(msgspec.Struct, gc=False):
    sec: int
    nsec: int


class Vector3(msgspec.Struct, gc=False):
    x: float
    y: float
    z: float


class Quaternion(Vector3, gc=False):
    w: float


class FrameTransform(msgspec.Struct, gc=False):
    timestamp: Time
    parent_frame_id: str
    child_frame_id: str
    translation: Vector3
    rotation: Quaternion


def rounded(poses: Floats) -> Any:
    """Poses as the nested lists that `message` takes."""
    return np.round(poses.astype(float), DECIMALS).tolist()


def message(time_ns: int, frames: Iterable[tuple[str, list[float]]]) -> bytes:
    time = Time(*divmod(time_ns, NS_PER_S))
    transforms = [
        FrameTransform(time, "room", name, Vector3(x, y, z), Quaternion(qx, qy, qz, qw))
        for name, (x, y, z, qx, qy, qz, qw) in frames
    ]
    return msgspec.json.encode({"transforms": transforms})


def schema() -> bytes:
    """Spelt out in full, since viewers do not follow the references of a generated one."""

    def table(**properties: object) -> dict[str, object]:
        return {"type": "object", "properties": properties}

    integer, number, text = ({"type": kind} for kind in ("integer", "number", "string"))
    transform = table(
        timestamp={"title": "time", **table(sec=integer, nsec=integer)},
        parent_frame_id=text,
        child_frame_id=text,
        translation=table(x=number, y=number, z=number),
        rotation=table(x=number, y=number, z=number, w=number),
    )
    return msgspec.json.encode(
        {"title": SCHEMA_NAME, **table(transforms={"type": "array", "items": transform})}
    )
