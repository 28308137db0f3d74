"""A room's floor as square cells, and how far a voice carries over them."""

from typing import Annotated

import msgspec

from engine.spatial.vector import Vector

Cell = tuple[int, int]  # along X and Z, from 0
Metres = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Cells = Annotated[int, msgspec.Meta(ge=1, le=255)]

MARGIN = 0.1  # of a cell: how far past its border one must go to have left it
SMALL_ROOM_M = 20.0  # a room shorter than this, such as a court, is one cell and all in it hear each other


class Grid(msgspec.Struct, frozen=True):
    low: tuple[Metres, Metres]  # x and z of the first cell's corner
    cell_m: Annotated[float, msgspec.Meta(ge=0.01, le=1e9)]
    cells: tuple[Cells, Cells]
    broadcast: bool = False  # culling is off: everybody gets everything

    @classmethod
    def over(cls, low: tuple[float, float], high: tuple[float, float], cells: int, broadcast: bool) -> "Grid":
        """`cells` fit along the floor's longer side."""
        width_m, depth_m = high[0] - low[0], high[1] - low[1]
        if max(width_m, depth_m) < SMALL_ROOM_M:
            side_m = 3 * SMALL_ROOM_M
            return cls(
                (low[0] + (width_m - side_m) / 2, low[1] + (depth_m - side_m) / 2), side_m, (1, 1), broadcast
            )
        cell_m = max(width_m, depth_m) / cells
        across, deep = (max(1, -int(-(side_m - 1e-6) // cell_m)) for side_m in (width_m, depth_m))
        return cls(low, cell_m, (across, deep), broadcast)

    def cell(self, x: float, z: float, before: Cell | None = None) -> Cell:
        """Where a point is, for somebody who was in the cell `before`. Outside the grid, the nearest."""
        u, v = (x - self.low[0]) / self.cell_m, (z - self.low[1]) / self.cell_m
        if before and -MARGIN < u - before[0] < 1 + MARGIN and -MARGIN < v - before[1] < 1 + MARGIN:
            return before
        return min(max(int(u), 0), self.cells[0] - 1), min(max(int(v), 0), self.cells[1] - 1)

    def centre(self, cell: Cell) -> Vector:
        return (self.low[0] + (cell[0] + 0.5) * self.cell_m, 0.0, self.low[1] + (cell[1] + 0.5) * self.cell_m)

    def adjacent(self, one: Cell, other: Cell) -> bool:
        return self.broadcast or max(abs(one[0] - other[0]), abs(one[1] - other[1])) <= 1

    def loudness(self, distance_m: float) -> float:
        """1 up to half a cell, falling to 0 at a whole one."""
        return 1.0 if self.broadcast else min(max(2 - 2 * distance_m / self.cell_m, 0.0), 1.0)
