"""The shapes of solids, doorways, and the volumes of fields and triggers."""

import itertools
import math
import random
from collections.abc import Iterator

import numpy as np

from engine.display.mesh import TINTED, VERTEX_WIDTH, Mesh, Ring, egg, joined, lathe
from engine.snapshot import Flow, Form
from engine.spatial.vector import ZERO, Vector, add_scaled, clamp, length, scale, unit

POST_M = 0.04  # half the thickness of a doorway's frame
SIDES = 32
STREAKS, STREAKS_PER_M2 = (24, 240), 14
LONGEST_STREAK_M = 1.0
STREAK_HZ = (0.3, 2.0)


def box(centre: Vector = ZERO, half: Vector = (1.0, 1.0, 1.0)) -> Mesh:
    faces = []
    for axis, side in itertools.product(range(3), (-1, 1)):
        normal, u, v = np.roll(np.eye(3), -axis, axis=0) * ((side,), (side,), (1,))
        vertices = np.zeros((4, VERTEX_WIDTH))
        vertices[:, :3] = (normal + np.array((-u - v, u - v, u + v, v - u))) * half + centre
        vertices[:, 3:6] = normal
        faces.append(Mesh(vertices, np.array(((0, 1, 2), (0, 2, 3)))))
    return joined(*faces)


def sphere() -> Mesh:
    return egg(ZERO, (1.0, 1.0, 1.0), TINTED, SIDES)


def cylinder() -> Mesh:
    profile = ((-1, 0), (-1, 0.99), (-1, 1), (-0.99, 1), (0.99, 1), (1, 1), (1, 0.99), (1, 0))
    return lathe(1, [Ring(y, radius, radius, TINTED) for y, radius in profile], SIDES)


def doorway(x: float, y: float) -> Mesh:
    """Round an opening of this half width and half height."""
    posts = (box((side * (x + POST_M), 0.0, 0.0), (POST_M, y, POST_M)) for side in (-1, 1))
    return joined(*posts, box((0.0, y + POST_M, 0.0), (x + 2 * POST_M, POST_M, POST_M)))


def outline(form: Form, half: Vector) -> list[tuple[Vector, Vector]]:
    """Straight pieces along its edges, or round it."""
    circle = [(math.cos(a), math.sin(a)) for a in np.linspace(0, 2 * math.pi, SIDES + 1)]
    lines: list[list[Vector]]
    if form == "sphere":
        lines = [
            [(u, v, 0) for u, v in circle],
            [(u, 0, v) for u, v in circle],
            [(0, u, v) for u, v in circle],
        ]
    else:
        rim = circle if form == "cylinder" else [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
        lines = [[(u, y, v) for u, v in rim] for y in (-1, 1)]
        lines += [[(u, -1, v), (u, 1, v)] for u, v in rim[: -1 : len(rim) // 4]]
    return [(_times(a, half), _times(b, half)) for line in lines for a, b in itertools.pairwise(line)]


def streaks(flow: Flow, form: Form, half: Vector) -> Iterator[tuple[Vector, Vector, float, float]]:
    """Short runs along a field, scattered through it: both ends, a phase, and runs a second."""
    chance, (x, y, z) = random.Random(0), half
    run_m = min(sorted(half)[1] * 0.7, LONGEST_STREAK_M)
    wanted = clamp(STREAKS_PER_M2 * (x * y + y * z + z * x), *STREAKS)
    for _ in range(20 * STREAKS[1]):
        middle = _times((chance.uniform(-1, 1), chance.uniform(-1, 1), chance.uniform(-1, 1)), half)
        value = add_scaled(flow.along, unit(middle, ZERO), flow.outward)
        value = add_scaled(value, unit((middle[2], 0.0, -middle[0]), ZERO), flow.swirl)
        start, end = (add_scaled(middle, scale(unit(value, ZERO), run_m), side) for side in (-0.5, 0.5))
        if start != end and _inside(form, half, start) and _inside(form, half, end):
            yield start, end, chance.random(), clamp(length(value) / (6 * run_m), *STREAK_HZ)
            if (wanted := wanted - 1) <= 0:
                return


def _inside(form: Form, half: Vector, point: Vector) -> bool:
    x, y, z = (abs(part) / extent for part, extent in zip(point, half, strict=True))
    reaches = {"box": max(x, y, z), "sphere": math.hypot(x, y, z), "cylinder": max(math.hypot(x, z), y)}
    return reaches[form] <= 1


def _times(a: Vector, b: Vector) -> Vector:
    return (a[0] * b[0], a[1] * b[1], a[2] * b[2])
