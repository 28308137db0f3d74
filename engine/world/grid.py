"""The broad phase: which of many spheres overlap, in a time that follows their number."""

import math

import numpy as np

from engine.compiled import compilable
from engine.snapshot import Floats
from engine.spatial.vector import dot, sub
from engine.world.state import Rows, vector_at

PAIRS_EACH, LEAST_PAIRS = 32, 50_000  # there is room for the greater; any more are left out
COLUMN_RADII = 4.0  # the width of a column of the grid, in mean radii
COLUMNS_EACH = 8  # at most
LEAST_RUN = 3  # looking at a few too many is quicker than a loop whose length the processor cannot guess
SAMPLE = 32  # spheres, from which the grid's bounds are found


@compilable
def neighbours(spheres: Floats) -> Rows:
    """Pairs of rows, given each one's centre and radius.

    Spheres are sorted into columns along the axis on which they spread least. The columns of one row of the
    grid then lie side by side in memory, and a sphere looks for smaller ones in a few short runs.
    """
    count, radii_m, flattest = len(spheres), 0.0, 0
    for a in range(count):
        radii_m += spheres[a, 3]
    bounds = np.empty((3, 2))  # the lowest, and the spread
    for axis in range(3):
        bounds[axis, 0], bounds[axis, 1] = _bounds(spheres, axis)
        flattest = axis if bounds[axis, 1] < bounds[flattest, 1] else flattest
    u, v = (flattest + 1) % 3, (flattest + 2) % 3
    widest_m = max(bounds[u, 1], bounds[v, 1])
    width_m = max(COLUMN_RADII * radii_m / count, widest_m / math.sqrt(COLUMNS_EACH * count))
    grid_u = (bounds[u, 0], 1 / width_m, int(bounds[u, 1] / width_m))
    grid_v = (bounds[v, 0], 1 / width_m, int(bounds[v, 1] / width_m))
    across = grid_v[2] + 1

    starts, homes = np.empty((grid_u[2] + 2) * across + 1, np.uint32), np.empty(count, np.uint32)
    for column in range(len(starts)):
        starts[column] = 0
    for a in range(count):
        homes[a] = _column(spheres[a, u], grid_u) * across + _column(spheres[a, v], grid_v)
        starts[homes[a]] += 1
    total = 0
    for column in range(len(starts)):
        starts[column] = total = total + starts[column]
    order, placed = np.empty(count, np.uint32), np.empty((count + LEAST_RUN, 4))
    for a in range(count, len(placed)):
        placed[a, 0] = placed[a, 1] = placed[a, 2] = placed[a, 3] = 0.0
    for a in range(count):
        starts[homes[a]] -= 1
        order[starts[homes[a]]] = a
        for part in range(4):
            placed[starts[homes[a]], part] = spheres[a, part]

    pairs, found = np.empty((max(PAIRS_EACH * count, LEAST_PAIRS), 2), np.uint32), 0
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
                    smaller = other_m < radius_m or (other_m == radius_m and b < a)
                    found += smaller and found < len(pairs) - 1
    return pairs[:found]


@compilable
def sort(rows: Floats, count: int) -> None:
    """The first rows of two columns, by the first. Shell's method: numba's own takes seconds to compile."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for index in range(gap, count):
            key, other, place = rows[index, 0], rows[index, 1], index
            while place >= gap and rows[place - gap, 0] > key:
                rows[place, 0], rows[place, 1] = rows[place - gap, 0], rows[place - gap, 1]
                place -= gap
            rows[place, 0], rows[place, 1] = key, other


@compilable
def _bounds(spheres: Floats, axis: int) -> tuple[float, float]:
    """Where they start, and how far they spread. Strays are left out, and go in the outermost columns."""
    count = min(len(spheres), SAMPLE)
    sample = np.empty((count, 2))
    for index in range(count):
        sample[index, 0] = spheres[index * len(spheres) // count, axis]
    sort(sample, count)
    low_m, high_m = sample[count // 16, 0], sample[count - 1 - count // 16, 0]
    return low_m - 0.1 * (high_m - low_m), 1.2 * (high_m - low_m)


@compilable
def _columns(along_m: float, reach_m: float, grid: tuple[float, float, int]) -> tuple[int, int]:
    return _column(along_m - reach_m, grid), _column(along_m + reach_m, grid)


@compilable
def _column(along_m: float, grid: tuple[float, float, int]) -> int:
    start_m, per_m, last = grid
    return int(min(max(0.0, (along_m - start_m) * per_m), float(last)))
