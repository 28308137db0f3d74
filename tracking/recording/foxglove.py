"""Poses as `foxglove.FrameTransforms` in JSON, for other people's viewers. Backwall never reads them back."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat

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


def messages(times_ns: list[int], counts: list[int], names: Iterable[str], poses: Floats) -> Iterator[bytes]:
    """One for each time, which takes its count of the names and poses. The loops over poses all run in C."""
    columns = np.round(poses.T.astype(float), DECIMALS).tolist()
    times = (Time(*divmod(time_ns, NS_PER_S)) for time_ns in times_ns)
    stamps = chain.from_iterable(map(repeat, times, counts))
    places = map(Vector3, *columns[:3]), map(Quaternion, *columns[3:])
    transforms = map(FrameTransform, stamps, repeat("room"), names, *places)
    return (msgspec.json.encode({"transforms": list(islice(transforms, count))}) for count in counts)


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
