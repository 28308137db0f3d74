"""A whole avatar in 104 bytes: to a millimetre, and a quarter of a degree."""

import math
import struct
from typing import NamedTuple

import numpy as np

from engine.snapshot import Body, Evidence, Segment
from engine.spatial.pose import Pose
from engine.spatial.vector import Vector

MAX_COORDINATE_M = 1e4
_POSES = len(Segment) + 1  # the racquet is last
_LAYOUT = struct.Struct(f"<3fII{3 * (_POSES - 1)}h{_POSES}I")  # chest, time, flags, offsets, rotations
_CHEST = struct.Struct("<3f")
_LEFT_HANDED, _HAS_RACQUET = 1 << 16, 1 << 17  # below them, two bits of evidence for each segment
_STEPS = 511 * math.sqrt(2)  # all but a unit quaternion's largest part are within 1/sqrt(2) of zero

AVATAR_BYTES = _LAYOUT.size
RECORD = struct.Struct(f"<H{AVATAR_BYTES}s")  # seat and avatar


class Avatar(NamedTuple):
    body: Body
    racquet: Pose | None
    time_s: float  # on its sender's clock, to a millisecond; it wraps after 49 days


def pack(avatar: Avatar) -> bytes:
    body, racquet, time_s = avatar
    rows = body.poses.tolist()
    rows.append([*racquet.position, *racquet.rotation] if racquet else rows[Segment.HAND])
    if not math.isfinite(sum(map(sum, rows)) + time_s) or max(map(abs, rows[0][:3])) > MAX_COORDINATE_M:
        raise ValueError(f"an avatar's poses must be finite, and within {MAX_COORDINATE_M:g} m of the origin")
    chest = rows[0][:3]
    offsets = [
        min(max(round((row[i] - chest[i]) * 1000), -32767), 32767) for row in rows[1:] for i in range(3)
    ]
    flags = sum(evidence << 2 * index for index, evidence in enumerate(body.evidence))
    flags |= _LEFT_HANDED * body.left_handed | _HAS_RACQUET * (racquet is not None)
    rotations = [_pack_rotation(row[3:]) for row in rows]
    return _LAYOUT.pack(*chest, round(time_s * 1000) % (1 << 32), flags, *offsets, *rotations)


def unpack(packed: bytes) -> Avatar:
    """Any bytes for which `chest_of` has an answer give finite positions and unit rotations."""
    x, y, z, time_ms, flags, *rest = _LAYOUT.unpack(packed)
    offsets = [0, 0, 0, *rest[:-_POSES]]
    rows = [
        (
            x + offsets[3 * i] / 1000,
            y + offsets[3 * i + 1] / 1000,
            z + offsets[3 * i + 2] / 1000,
            *_rotation(bits),
        )
        for i, bits in enumerate(rest[-_POSES:])
    ]
    evidence = tuple(Evidence(min(flags >> 2 * segment & 3, Evidence.MEASURED)) for segment in Segment)
    racquet = Pose(rows[-1][:3], rows[-1][3:]) if flags & _HAS_RACQUET else None
    return Avatar(Body(np.array(rows[:-1]), evidence, bool(flags & _LEFT_HANDED)), racquet, time_ms / 1000)


def chest_of(packed: bytes) -> Vector | None:
    """Where an avatar is; None if this is not one."""
    if len(packed) != AVATAR_BYTES:
        return None
    x, y, z = _CHEST.unpack_from(packed)
    return (x, y, z) if abs(x) + abs(y) + abs(z) <= 3 * MAX_COORDINATE_M else None


def _pack_rotation(parts: list[float]) -> int:
    largest = max(parts, key=abs)
    bits = parts.index(largest)
    scale = math.copysign(_STEPS, largest) / (math.hypot(*parts) or 1.0)
    del parts[bits]
    for part in parts:
        bits = bits << 10 | round(part * scale) + 511
    return bits


def _rotation(bits: int) -> tuple[float, float, float, float]:
    parts = [((bits >> shift & 1023) - 511) / _STEPS for shift in (20, 10, 0)]
    parts.insert(bits >> 30, math.sqrt(max(1 - math.hypot(*parts) ** 2, 0.0)))
    length = math.hypot(*parts)
    return (parts[0] / length, parts[1] / length, parts[2] / length, parts[3] / length)
