"""The broad phase: which of many spheres overlap, in a time that follows their number."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.compiled import compilable, compiled
from engine.snapshot import Floats
from engine.spatial.vector import dot, sub
from engine.world.state import vector_at

PAIRS_EACH = 32  # on average; any more are left out
COLUMN_RADII = 4.0  # the width of a column of the grid, in mean radii
COLUMNS_EACH = 8  # at most
LEAST_RUN = 3  # looking at a few too many is quicker than a loop whose length the processor cannot guess


@compiled
def neighbours(spheres: Floats) -> NDArray[np.int64]:
    """Pairs of rows, given each one's centre and radius.

    Spheres are sorted into columns along the axis on which they spread least. The columns of one row of the
    grid then lie side by side in memory, and a sphere looks for smaller ones in a few short runs.
    """
    count = len(spheres)
    low, spread = np.empty(3), np.empty(3)
    for axis in range(3):  # strays are left out of the bounds, and go in the outermost columns
        sample = np.sort(spheres[:: 1 + count // 32, axis])
        low[axis], spread[axis] = (
            sample[len(sample) // 16],
            sample[-1 - len(sample) // 16] - sample[len(sample) // 16],
        )
    u, v = (spread.argmin() + 1) % 3, (spread.argmin() + 2) % 3
    width_m = max(
        COLUMN_RADII * spheres[:, 3].mean(), max(spread[u], spread[v]) / math.sqrt(COLUMNS_EACH * count)
    )
    grid_u = (low[u] - 0.1 * spread[u], 1 / width_m, int(1.2 * spread[u] / width_m))
    grid_v = (low[v] - 0.1 * spread[v], 1 / width_m, int(1.2 * spread[v] / width_m))
    across = grid_v[2] + 1

    starts, homes = np.zeros((grid_u[2] + 2) * across + 1, np.uint32), np.empty(count, np.uint32)
    for a in range(count):
        homes[a] = _column(spheres[a, u], grid_u) * across + _column(spheres[a, v], grid_v)
        starts[homes[a]] += 1
    for column in range(1, len(starts)):
        starts[column] += starts[column - 1]
    order, placed = np.empty(count, np.uint32), np.zeros((count + LEAST_RUN, 4))
    for a in range(count):
        starts[homes[a]] -= 1
        order[starts[homes[a]]] = a
        for part in range(4):
            placed[starts[homes[a]], part] = spheres[a, part]

    pairs, found = np.empty((PAIRS_EACH * count + 1, 2), np.uint32), 0
    for a in range(count):
        centre, radius_m = vector_at(placed, a, 0), placed[a, 3]
        first, last = _columns(placed[a, v], 2 * radius_m, grid_v)
        first_line, last_line = _columns(placed[a, u], 2 * radius_m, grid_u)
        for line in range(first_line, max(last_line, first_line + 1) + 1):
            start, end = starts[np.uint32(line * across + first)], starts[np.uint32(line * across + last + 1)]
            for b in range(start, max(end, np.uint32(start + LEAST_RUN))):
                offset, other_m = sub(vector_at(placed, b, 0), centre), placed[b, 3]
                if (dot(offset, offset) < (radius_m + other_m) ** 2) & (b < end) & (b != a):
                    pairs[found, 0], pairs[found, 1] = order[a], order[b]
                    found += (other_m < radius_m or (other_m == radius_m and b < a)) and found < len(
                        pairs
                    ) - 1
    return pairs[:found].astype(np.int64)


@compilable
def _columns(along_m: float, reach_m: float, grid: tuple[float, float, int]) -> tuple[int, int]:
    return _column(along_m - reach_m, grid), _column(along_m + reach_m, grid)


@compilable
def _column(along_m: float, grid: tuple[float, float, int]) -> int:
    start_m, per_m, last = grid
    return int(min(max(0.0, (along_m - start_m) * per_m), float(last)))
