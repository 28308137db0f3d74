"""The shapes of racquets and discs."""

import numpy as np

from engine.display.mesh import TINTED, Mesh, Ring, joined, lathe, tube
from engine.snapshot import RACQUET_SHAFT_M
from engine.spatial.vector import UP, Vector

FRAME_M = 0.0085  # half the width of the frame, seen face on
GRIP, TRIM, BUMPER = "#20242e", "#f4f4f0", "#191c24"


def racquet(size: Vector) -> Mesh:
    """Frame, throat, shaft and grip, at their true size. The strings are a shader."""
    radius = size[0] / 2 - FRAME_M
    half_depth = max(size[1] / 2, FRAME_M)
    angles = np.linspace(-np.pi, np.pi, 41)
    paints = [BUMPER if abs(a) < 0.55 else TRIM if 1.35 < abs(a) < 1.8 else TINTED for a in angles]
    circle = np.column_stack((np.cos(angles), np.zeros_like(angles), np.sin(angles)))
    head = tube(radius * circle, UP, (half_depth, FRAME_M), paints, sides=6)

    grip = -RACQUET_SHAFT_M
    fork = grip + 0.1
    along = np.linspace(0, 1, 7)[:, None]
    throat = []
    for side in (-1, 1):  # a curve from the shaft that meets the head at a tangent
        start, end = np.array((fork, 0, side * 0.004)), radius * np.array((-0.64, 0, side * 0.77))
        bend = np.array((-1.35 * radius, 0, side * 0.17 * radius))
        path = (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end
        throat.append(tube(path, UP, (0.95 * half_depth, 0.9 * FRAME_M), [TINTED] * len(path), sides=6))

    handle = (
        (grip - 0.078, 0.0, TRIM),
        (grip - 0.077, 0.018, TRIM),
        (grip - 0.068, 0.018, TRIM),
        (grip - 0.064, 0.015, GRIP),
        (grip + 0.078, 0.014, GRIP),
        (grip + 0.080, 0.015, TRIM),
        (grip + 0.088, 0.014, TRIM),
        (grip + 0.090, 0.012, TINTED),
        (fork + 0.012, 0.011, TINTED),
        (fork + 0.020, 0.0, TINTED),
    )
    return joined(head, *throat, lathe(0, [Ring(x, r, r, paint) for x, r, paint in handle], sides=8))


def disc() -> Mesh:
    """From -1 to 1 along each axis."""
    profile = ((-1, 0), (-1, 0.97), (-1, 0.99), (-0.7, 1), (0.7, 1), (1, 0.99), (1, 0.97), (1, 0))
    return lathe(1, [Ring(y, radius, radius, TINTED) for y, radius in profile], sides=40)
