"""The test pattern: which screen and which eye this is, a grid of the site, and where the tracker has you."""

import math
from collections.abc import Iterator

from app.site.file import Screen
from engine.display.overlay import BOTTOM, CENTRE, TOP, Box, Label, Overlay, Place, point_size, shortened
from engine.display.view import project, through
from engine.spatial.pose import Pose
from engine.spatial.vector import RIGHT, Vector, dot, sub, unit
from ui.theme import ACCENT, INK, QUIET_INK

BACKGROUND, GRID, EDGE, WAND = "#0b1220", "#6f7f99", "#ffffff", "#19d3ff"
EYES = {
    "left": ("left eye", "#ff6a5c", 155),
    "right": ("right eye", "#4be37a", 100),
    "both": ("eye", ACCENT, 100),
}
STEPS_M = (0.05, 0.1, 0.5, 1.0, 10.0, 100.0, 1e6)
MOST_SQUARES = 16
EVERYWHERE = 1e5  # points


def pattern(screen: Screen, side: str, eye: Vector, wand: Pose | None) -> Overlay:
    """`side` is left, right or both. Each eye's name has its own line, so one that leaks shows beside it."""
    step_m = next(step for step in STEPS_M if max(screen.size_m) <= MOST_SQUARES * step)
    view = through(screen.lower_left, screen.lower_right, screen.upper_left, eye)
    square_on = Place((view.left / (view.left - view.right), view.up / (view.up - view.down)))
    facts = f"{screen.pixels[0]} by {screen.pixels[1]}, squares of {step_m:g} m"
    eye_name, ink, above = EYES[side]
    items = [
        Box(CENTRE, EVERYWHERE, EVERYWHERE, BACKGROUND),
        *_grid(screen, step_m),
        *_spot(square_on, ink),
        Label(shortened(screen.name, 96, 900), TOP.moved(0, 75), 96, INK),
        Label(facts, TOP.moved(0, 150), 26, QUIET_INK),
        Label(f"{eye_name} at {_spelt(eye)}", BOTTOM.moved(0, -above), 40, ink),
        Label(f"wand at {_spelt(wand.position)}" if wand else "no wand", BOTTOM.moved(0, -45), 40, WAND),
    ]
    if wand:
        items += _spot(Place(project(view, wand.position)), WAND)
    return tuple(items)


def _grid(screen: Screen, step_m: float) -> Iterator[Box]:
    """Counted from the site's origin, so that the lines run on from one screen to the next."""
    pixel = 1 / point_size(screen.pixels)
    for upright, side in ((True, screen.across), (False, sub(screen.lower_left, screen.upper_left))):
        start_m, length_m = dot(screen.upper_left, unit(side, RIGHT)), math.hypot(*side)
        counts = range(math.ceil(start_m / step_m), math.floor((start_m + length_m) / step_m) + 1)
        lines = [((count * step_m - start_m) / length_m, pixel, GRID) for count in counts]
        for share, width, colour in (*lines, (0.0, 4 * pixel, EDGE), (1.0, 4 * pixel, EDGE)):
            if upright:
                yield Box(Place((share, 0.5)), width, EVERYWHERE, colour)
            else:
                yield Box(Place((0.5, share)), EVERYWHERE, width, colour)


def _spot(place: Place, colour: str) -> Overlay:
    if not all(-1 < share < 2 for share in place.anchor):
        return ()
    return (Box(place, 70, 6, colour), Box(place, 6, 70, colour), Box(place, 24, 24, colour, 12))


def _spelt(point: Vector) -> str:
    return "  ".join(f"{round(value, 2) + 0.0:.2f}" for value in point)
