"""The overhead map: a room's cells, those that are followed, the aura, and who is where."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from engine.display.overlay import CENTRE, TOP_RIGHT, Box, Label, Overlay, Place, shortened
from engine.network.grid import Cell, Grid
from ui.theme import ACCENT, INK, PANEL, QUIET_INK

SMALL, LARGE = (200, 110), (840, 330)  # the most that the floor takes, in points
UNHEARD, FOLLOWED, OWN = "#222c42", "#44557c", "#5d73a6"
CLEAR, FADING = "#35d07f60", "#35d07f38"
MOST_RULED = 20  # cells along a side; more are drawn as one
MOST_NAMED = 24
LEGEND = (
    (FOLLOWED, "cells whose people you see exactly"),
    ("#35d07f", "heard clearly, then fading"),
    (QUIET_INK, "a ring: somewhere in that cell"),
)


class Dot(NamedTuple):
    at: complex  # x + iz
    colour: str
    name: str
    far: bool = False


def plan(
    grid: Grid,
    cell: Cell,
    me: Dot,
    facing: complex,
    others: Iterable[Dot],
    doors: Mapping[str, complex],
    large: bool,
) -> Overlay:
    """-Z is up."""
    most, (across, deep) = LARGE if large else SMALL, grid.cells
    side = min(most[0] / across, most[1] / deep)
    width, height = side * across, side * deep
    centre = CENTRE.moved(0, -10) if large else TOP_RIGHT.moved(-22 - width / 2, 22 + height / 2)
    corner = centre.moved(-width / 2, -height / 2)

    def place(at: complex) -> Place:
        x, y = ((at.real - grid.low[0]) / grid.cell_m, (at.imag - grid.low[1]) / grid.cell_m)
        return corner.moved(round(min(max(x * side, 0), width)), round(min(max(y * side, 0), height)))

    items: list[Label | Box] = [
        Box(
            centre.moved(0, 5 * large),
            width + (60 if large else 16),
            height + (110 if large else 16),
            PANEL,
            12,
        ),
        *_cells(grid, cell, corner, side),
    ]
    if not grid.broadcast and grid.cells != (1, 1):
        items += (Box(place(me.at), d, d, ink, d / 2) for d, ink in ((2 * side, FADING), (side, CLEAR)))
    for name, at in doors.items():
        items.append(Box(place(at), 14 if large else 5, 5 if large else 3, ACCENT, 1))
        if large:
            items.append(Label(shortened(name, 11, 105), place(at).moved(0, -13), 11, ACCENT))
    size, dots = 12 if large else 6, sorted(others, key=lambda dot: abs(dot.at - me.at))
    for dot in dots:
        items.append(Box(place(dot.at), size, size, dot.colour, size / 2))
        if dot.far:
            items.append(Box(place(dot.at), size * 0.6, size * 0.6, UNHEARD, size * 0.3))
    nose = place(me.at).moved(round(facing.real * size), round(facing.imag * size))
    items += (
        Box(nose, size / 2, size / 2, INK, size / 4),
        Box(place(me.at), size + 4, size + 4, INK, size / 2 + 2),
    )
    items.append(Box(place(me.at), size, size, me.colour, size / 2))
    if large:
        for dot in (me, *dots[:MOST_NAMED]):
            items.append(Label(shortened(dot.name, 11, 90), place(dot.at).moved(0, 17), 11, INK))
        items += _legend(centre.moved(0, height / 2 + 36), grid.broadcast)
    return tuple(items)


def _cells(grid: Grid, own: Cell, corner: Place, side: float) -> Iterator[Box]:
    across, deep = grid.cells
    ruled = max(across, deep) <= MOST_RULED
    if not ruled:
        ground = FOLLOWED if grid.broadcast else UNHEARD
        yield Box(corner.moved(side * across / 2, side * deep / 2), side * across, side * deep, ground)
    reach = MOST_RULED if ruled else 1
    for x in range(max(own[0] - reach, 0), min(own[0] + reach + 1, across)):
        for z in range(max(own[1] - reach, 0), min(own[1] + reach + 1, deep)):
            colour = OWN if (x, z) == own else FOLLOWED if grid.adjacent(own, (x, z)) else UNHEARD
            yield Box(corner.moved(side * (x + 0.5), side * (z + 0.5)), side - ruled, side - ruled, colour)


def _legend(middle: Place, broadcast: bool) -> Iterator[Label | Box]:
    if broadcast:
        yield Label("Broadcast: everybody sees and hears everybody", middle, 12, QUIET_INK)
        return
    for x, (colour, meaning) in zip((-340, -70, 150), LEGEND, strict=True):
        yield Box(middle.moved(x, 0), 12, 12, colour, 2 if colour == FOLLOWED else 6)
        yield Label(meaning, middle.moved(x + 14, 0), 12, QUIET_INK, align=0.0)
    yield Box(middle.moved(150, 0), 7, 7, UNHEARD, 3.5)
