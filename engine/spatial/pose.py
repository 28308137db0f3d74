"""Poses. Name one for its frames, destination first: `compose(room_from_hand, hand_from_racquet)`."""

from typing import NamedTuple

from engine.spatial.rotation import NO_ROTATION, Quaternion, conjugate, multiply, rotate, slerp
from engine.spatial.vector import ZERO, Vector, add, lerp, scale


class Pose(NamedTuple):
    position: Vector
    rotation: Quaternion


ORIGIN = Pose(ZERO, NO_ROTATION)


def apply(pose: Pose, point: Vector) -> Vector:
    return add(pose.position, rotate(pose.rotation, point))


def compose(outer: Pose, inner: Pose) -> Pose:
    position, rotation = outer
    return Pose(add(position, rotate(rotation, inner[0])), multiply(rotation, inner[1]))


def invert(pose: Pose) -> Pose:
    back = conjugate(pose.rotation)
    return Pose(scale(rotate(back, pose.position), -1.0), back)


def blend(start: Pose, end: Pose, fraction: float) -> Pose:
    """Even movement and even turning between two poses."""
    return Pose(lerp(start.position, end.position, fraction), slerp(start.rotation, end.rotation, fraction))
