"""Many rotations at once. The first index is the component (x y z, or x y z w) and the last the sample."""

import functools
from typing import Any

import numpy as np

from engine.snapshot import Floats
from engine.spatial import rotation


def multiply(a: Any, b: Any) -> Floats:
    """The scalar formulas work as they are on arrays. Either side may also be a single rotation."""
    return np.array(rotation.multiply(a, b))


def rotate(q: Any, v: Any) -> Floats:
    return np.array(rotation.rotate(q, v))


def unrotate(q: Any, v: Any) -> Floats:
    return np.array(rotation.unrotate(q, v))


def from_euler(axes: str, angles_rad: Floats) -> Floats:
    """With axes "zyx", Rz Ry Rx: each turn is about an axis as the turns before it left it."""
    turns = np.zeros((len(axes), 4, angles_rad.shape[1]))
    for turn, axis, angle_rad in zip(turns, axes, angles_rad, strict=True):
        turn["xyz".index(axis)], turn[3] = np.sin(angle_rad / 2), np.cos(angle_rad / 2)
    unturned = np.outer(rotation.NO_ROTATION, np.ones(angles_rad.shape[1]))
    return functools.reduce(multiply, turns, unturned)


def from_matrices(m: Floats) -> Floats:
    """From m[row, column, sample]. Each row below is the quaternion, scaled by one of its own parts."""
    xy, xz, yz = m[0, 1] + m[1, 0], m[0, 2] + m[2, 0], m[1, 2] + m[2, 1]
    wx, wy, wz = m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1]
    trace = m[0, 0] + m[1, 1] + m[2, 2]
    scaled = np.array(
        [
            [1 + 2 * m[0, 0] - trace, xy, xz, wx],
            [xy, 1 + 2 * m[1, 1] - trace, yz, wy],
            [xz, yz, 1 + 2 * m[2, 2] - trace, wz],
            [wx, wy, wz, 1 + trace],
        ]
    )
    largest = scaled[np.einsum("iin->in", scaled).argmax(axis=0), :, np.arange(len(trace))].T
    return np.asarray(largest / np.linalg.norm(largest, axis=0))


def matrix_errors(m: Floats) -> Floats:
    """How far each matrix is from being a rotation: 0 for a true one, and 2 for a reflection."""
    stretch = np.abs(np.einsum("ijn,kjn->nik", m, m) - np.eye(3)).max(axis=(1, 2))
    return np.asarray(np.maximum(stretch, np.abs(np.linalg.det(m.transpose(2, 0, 1)) - 1)))
