"""What every device's records are decoded to, and the conventions that the devices share."""

import math
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from engine.spatial.rotation import Quaternion, conjugate, from_turn, multiply, rotate
from engine.spatial.vector import Vector, clamp

INCH_M = 0.0254
CENTIMETRE_M = 0.01


class Fault(IntEnum):
    """What a device says is wrong with a measurement. Only with the first two is there a pose."""

    NONE = 0
    SELF_TEST = 1
    OUT_OF_RANGE = 2
    NO_SIGNAL = 3


class Reading(NamedTuple):
    """One record: metres, the device's own axes, the hemisphere unresolved."""

    station: int
    position: Vector
    rotation: Quaternion  # unit only to the device's resolution
    buttons: int = 0
    fault: int = Fault.NONE
    lost: int = 0  # how many records' worth of damaged bytes came just before it


new_reading = partial(tuple.__new__, Reading)  # from all the fields, without a call through Python


def from_angles(azimuth_deg: float, elevation_deg: float, roll_deg: float) -> Quaternion:
    azimuth = from_turn((0.0, 0.0, math.radians(azimuth_deg)))
    elevation = from_turn((0.0, math.radians(elevation_deg), 0.0))
    return multiply(multiply(azimuth, elevation), from_turn((math.radians(roll_deg), 0.0, 0.0)))


def matrix_rows(rotation: Quaternion) -> list[Vector]:
    return [rotate(conjugate(rotation), axis) for axis in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))]


def angles_deg(rotation: Quaternion) -> Vector:
    """Azimuth, elevation and roll."""
    first, second, third = matrix_rows(rotation)
    elevation = math.degrees(math.asin(clamp(-third[0], -1.0, 1.0)))
    if math.hypot(third[1], third[2]) < 1e-7:  # straight up or down, where azimuth and roll are one
        return (math.degrees(math.atan2(-first[1], second[1])), elevation, 0.0)
    return (
        math.degrees(math.atan2(second[0], first[0])),
        elevation,
        math.degrees(math.atan2(third[1], third[2])),
    )
