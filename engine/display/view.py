"""Where a picture is seen from. A desktop, one eye of a headset and a wall differ only in these numbers."""

import math
from typing import NamedTuple

from engine.spatial.pose import Pose, apply, invert
from engine.spatial.rotation import from_axes, rotate, unrotate
from engine.spatial.vector import FORWARD, RIGHT, UP, Vector, across, cross, length, sub, unit

NEAR_M = 0.05  # nothing closer to the eye is drawn
NEAREST_SCREEN_M = 0.01


class View(NamedTuple):
    """An eye that looks along its -Z, and the tangents of the picture's edges: usually left and down < 0."""

    eye: Pose
    left: float
    right: float
    down: float
    up: float


def perspective(eye: Pose, vertical_fov_rad: float, aspect: float) -> View:
    up = math.tan(vertical_fov_rad / 2)
    return View(eye, -up * aspect, up * aspect, -up, up)


def through(lower_left: Vector, lower_right: Vector, upper_left: Vector, eye: Vector) -> View:
    """A rectangle as a window on the world. An eye that has gone behind it is taken to be just before it."""
    side, upright = sub(lower_right, lower_left), sub(upper_left, lower_left)
    right = unit(side, RIGHT)
    rotation = from_axes(right, unit(across(upright, right), UP))
    x, y, z = unrotate(rotation, sub(lower_left, eye))
    depth_m = max(-z, NEAREST_SCREEN_M)
    edges_m = (x, x + length(side), y, y + length(upright))
    return View(Pose(eye, rotation), *(edge_m / depth_m for edge_m in edges_m))


def looking_at(position: Vector, target: Vector) -> Pose:
    """An eye with a level horizon."""
    ahead = unit(sub(target, position), FORWARD)
    right = unit(cross(ahead, UP), RIGHT)
    return Pose(position, from_axes(right, cross(right, ahead)))


def ray(view: View, x: float, y: float) -> Vector:
    """The unit direction through a point of the picture, x and y running from 0 to 1 from the top left."""
    through = (view.left + x * (view.right - view.left), view.up + y * (view.down - view.up), -1.0)
    return rotate(view.eye.rotation, unit(through, FORWARD))


def project(view: View, point: Vector) -> tuple[float, float]:
    """The inverse of `ray`. A point beside or behind the eye lands far outside, on its own side."""
    x, y, z = apply(invert(view.eye), point)
    depth_m = max(-z, 1e-9)
    return (
        (x / depth_m - view.left) / (view.right - view.left),
        (y / depth_m - view.up) / (view.down - view.up),
    )
