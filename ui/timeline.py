"""The bar along which a replay is scrubbed."""

from engine.display.overlay import BOTTOM, Box, Overlay, Size, point_size
from engine.spatial.vector import clamp
from ui.theme import ACCENT, INK, PANEL

WIDTH = 760
BAR = Box(BOTTOM.moved(0, -72), WIDTH + 24, 22, PANEL, 11)


def timeline(share: float) -> Overlay:
    done = round(WIDTH * share)
    return (
        BAR,
        Box(BAR.centre.moved((done - WIDTH) / 2, 0), max(done, 4), 4, ACCENT, 2),
        Box(BAR.centre.moved(done - WIDTH / 2, 0), 14, 14, INK, 7),
    )


def place_on_timeline(position: tuple[float, float], size: Size) -> tuple[float, bool]:
    """How far along the bar the pointer is, from 0 to 1, and whether it is on the bar at all."""
    along = (position[0] - BAR.centre.within(size)[0]) / point_size(size)
    return clamp(along / WIDTH + 0.5, 0.0, 1.0), BAR.holds(position, size)
