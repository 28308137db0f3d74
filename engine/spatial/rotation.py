"""Rotations as unit quaternions, x y z w."""

import math

from engine.spatial.vector import FORWARD, Vector, cross, length, scale

Quaternion = tuple[float, float, float, float]

NO_ROTATION: Quaternion = (0.0, 0.0, 0.0, 1.0)


def multiply(a: Quaternion, b: Quaternion) -> Quaternion:
    """The rotation b, then a."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def conjugate(q: Quaternion) -> Quaternion:
    return (-q[0], -q[1], -q[2], q[3])


def normalised(q: Quaternion) -> Quaternion:
    factor = 1.0 / math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
    return (q[0] * factor, q[1] * factor, q[2] * factor, q[3] * factor)


def rotate(q: Quaternion, v: Vector) -> Vector:
    """v + w t + axis x t, where t is twice axis x v."""
    qx, qy, qz, w = q
    x, y, z = v
    tx, ty, tz = (qy * z - qz * y) * 2.0, (qz * x - qx * z) * 2.0, (qx * y - qy * x) * 2.0
    return (
        x + tx * w + (qy * tz - qz * ty),
        y + ty * w + (qz * tx - qx * tz),
        z + tz * w + (qx * ty - qy * tx),
    )


def unrotate(q: Quaternion, v: Vector) -> Vector:
    return rotate(conjugate(q), v)


def from_turn(turn: Vector) -> Quaternion:
    """From a turn: the axis, scaled by the angle in radians."""
    angle = length(turn)
    if angle == 0.0:
        return NO_ROTATION
    factor = math.sin(angle / 2) / angle
    return (turn[0] * factor, turn[1] * factor, turn[2] * factor, math.cos(angle / 2))


def to_turn(q: Quaternion) -> Vector:
    """The shortest turn that gives this rotation."""
    axis = (q[0], q[1], q[2])
    sine = length(axis)
    if sine == 0.0:
        return axis
    return scale(axis, math.copysign(2.0 * math.atan2(sine, abs(q[3])), q[3]) / sine)


def turn_between(start: Quaternion, end: Quaternion) -> Vector:
    """The shortest turn, about the outer frame's axes, that takes `start` to `end`."""
    return to_turn(multiply(end, conjugate(start)))


def angle_between(a: Quaternion, b: Quaternion) -> float:
    """In radians, to within 1e-7."""
    return 2.0 * math.acos(min(abs(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]), 1.0))


def turned(q: Quaternion, turn: Vector) -> Quaternion:
    return multiply(from_turn(turn), q)


def slerp(start: Quaternion, end: Quaternion, fraction: float) -> Quaternion:
    """Even turning from `start` to `end`, carried on beyond them for fractions outside 0 to 1."""
    return turned(start, scale(turn_between(start, end), fraction))


def from_axes(x: Vector, y: Vector) -> Quaternion:
    """The rotation that takes +X and +Y to two perpendicular unit vectors."""
    z = cross(x, y)
    if x[0] + y[1] + z[2] > 0.0:  # each branch keeps one component well away from zero
        return normalised((y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2]))
    if x[0] > y[1] and x[0] > z[2]:
        return normalised((1.0 + x[0] - y[1] - z[2], y[0] + x[1], z[0] + x[2], y[2] - z[1]))
    if y[1] > z[2]:
        return normalised((y[0] + x[1], 1.0 - x[0] + y[1] - z[2], z[1] + y[2], z[0] - x[2]))
    return normalised((z[0] + x[2], z[1] + y[2], 1.0 - x[0] - y[1] + z[2], x[1] - y[0]))


def from_heading(heading_rad: float) -> Quaternion:
    """Upright, and turned to the left of the front wall by this angle."""
    return from_turn((0.0, heading_rad, 0.0))


def heading(q: Quaternion) -> float:
    """How far to the left of the front wall a rotation faces, in radians."""
    facing = rotate(q, FORWARD)
    return math.atan2(-facing[0], -facing[2])
