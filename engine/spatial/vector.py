"""Vectors of three floats. The commonest functions call no others, since in Python a call is their cost."""

import math

Vector = tuple[float, float, float]

ZERO: Vector = (0.0, 0.0, 0.0)
RIGHT: Vector = (1.0, 0.0, 0.0)
UP: Vector = (0.0, 1.0, 0.0)
FORWARD: Vector = (0.0, 0.0, -1.0)


def add(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def sub(a: Vector, b: Vector) -> Vector:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scale(a: Vector, factor: float) -> Vector:
    return (a[0] * factor, a[1] * factor, a[2] * factor)


def add_scaled(a: Vector, b: Vector, factor: float) -> Vector:
    """a + b * factor."""
    return (a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor)


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def length(a: Vector) -> float:
    x, y, z = a
    return math.sqrt(x * x + y * y + z * z)


def distance(a: Vector, b: Vector) -> float:
    x, y, z = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    return math.sqrt(x * x + y * y + z * z)


def unit(a: Vector, otherwise: Vector) -> Vector:
    """The direction of `a`, or `otherwise` where it is too short to have one."""
    size = length(a)
    return scale(a, 1.0 / size) if size > 1e-12 else otherwise


def across(a: Vector, axis: Vector) -> Vector:
    """The part of `a` at right angles to a unit axis."""
    return add_scaled(a, axis, -dot(a, axis))


def lerp(a: Vector, b: Vector, fraction: float) -> Vector:
    x, y, z = a
    return (x + (b[0] - x) * fraction, y + (b[1] - y) * fraction, z + (b[2] - z) * fraction)


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def ease(fraction: float) -> float:
    """From 0 to 1, starting and stopping gently."""
    fraction = clamp(fraction, 0.0, 1.0)
    return fraction * fraction * (3 - 2 * fraction)
