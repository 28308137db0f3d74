"""Smooth shapes, each made by sweeping a ring."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray

from engine.snapshot import Floats
from engine.spatial.vector import Vector

VERTEX_WIDTH = 11
TINTED = "#00000000"  # a paint that takes the colour of the thing drawn
CLOSED_M = 1e-4  # the radius that closes the end of a shape; at zero it would have no normal


class Mesh(NamedTuple):
    vertices: Floats  # position, normal, sRGB paint with alpha, bone
    triangles: NDArray[np.int64]  # anticlockwise from outside


class Ring(NamedTuple):
    """A cross-section of a lathed shape."""

    along: float
    radius: float
    other_radius: float
    paint: str
    shift: float = 0.0  # of its centre, in the direction of the other radius


def square() -> Mesh:
    """From -1 to 1 in X and Y, for shaders that place their own corners."""
    vertices = np.zeros((4, VERTEX_WIDTH))
    vertices[:, :2] = ((-1, -1), (1, -1), (-1, 1), (1, 1))
    return _skinned(vertices, np.arange(4).reshape(2, 2))


def sweep(centres: Floats, first: Floats, second: Floats, paints: Sequence[str], sides: int) -> Mesh:
    """Ellipses with these two half-axes, joined up. `first` crossed with `second` points along the way."""
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[None, :, None]
    points = centres[:, None] + first[:, None] * np.cos(angles) + second[:, None] * np.sin(angles)
    around = second[:, None] * np.cos(angles) - first[:, None] * np.sin(angles)
    steps = np.pad(_unit(np.diff(points, axis=0)), ((1, 1), (0, 0), (0, 0)))
    vertices = np.zeros((len(centres), sides, VERTEX_WIDTH))
    vertices[..., :3] = points
    vertices[..., 3:6] = _unit(np.cross(around, steps[1:] + steps[:-1]))
    vertices[..., 6:10] = np.array([pygame.Color(paint).normalize() for paint in paints])[:, None]
    grid = np.arange(len(centres) * sides).reshape(-1, sides)
    return _skinned(vertices, np.column_stack((grid, grid[:, 0])))


def lathe(axis: int, rings: Sequence[Ring], sides: int = 14, origin: Vector = (0.0, 0.0, 0.0)) -> Mesh:
    """Rings in rising order along X, with radii along Y and Z; or along Y, with radii along X and Z."""
    along, radii, other_radii, paints, shifts = zip(*rings, strict=True)
    x, y, z = np.eye(3)
    forward, first = (x, y) if axis == 0 else (y, -x)
    centres = origin + np.outer(along, forward) + np.outer(shifts, z)
    radii, other_radii = np.maximum((radii, other_radii), CLOSED_M)
    return sweep(centres, np.outer(radii, first), np.outer(other_radii, z), paints, sides)


def egg(centre: Vector, radii: Vector, paint: str, sides: int = 10) -> Mesh:
    angles = np.linspace(0, np.pi, sides // 2 + 2)
    rings = [Ring(-radii[1] * np.cos(a), radii[0] * np.sin(a), radii[2] * np.sin(a), paint) for a in angles]
    return lathe(1, rings, sides, centre)


def tube(
    path: ArrayLike, normal: Vector, radii: tuple[float, float], paints: Sequence[str], sides: int
) -> Mesh:
    """Along a path that lies in a plane. The first radius is along the plane's normal."""
    centres = np.asarray(path, float)
    outward = _unit(np.cross(np.gradient(centres, axis=0), normal))
    return sweep(centres, np.tile(normal, (len(centres), 1)) * radii[0], outward * radii[1], paints, sides)


def joined(*meshes: Mesh) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    triangles = [mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)]
    return Mesh(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(triangles))


def mirrored(mesh: Mesh) -> Mesh:
    """Left for right."""
    vertices = mesh.vertices.copy()
    vertices[:, (0, 3)] *= -1
    return Mesh(vertices, mesh.triangles[:, ::-1])


def on_bone(bone: int, mesh: Mesh) -> Mesh:
    vertices = mesh.vertices.copy()
    vertices[:, -1] = bone
    return Mesh(vertices, mesh.triangles)


def _skinned(vertices: Floats, grid: NDArray[np.int64]) -> Mesh:
    """Two triangles for each cell of a grid of vertex numbers."""
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return Mesh(vertices.reshape(-1, VERTEX_WIDTH), np.stack((a, b, c, a, c, d), axis=-1).reshape(-1, 3))


def _unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-15)
