"""The page that hangs before a player in a headset, and pointing at it. Poses are in the real room."""

import math

from engine.display.overlay import CENTRE, PAGE, Box, Overlay, Place
from engine.spatial.pose import Pose, apply, blend, compose, invert
from engine.spatial.rotation import from_heading, heading, rotate
from engine.spatial.vector import FORWARD, add_scaled, distance
from ui.theme import DARK_INK, INK

WIDTH_M = 2.5
AHEAD_M = (0.0, -0.1, -2.0)  # from the eyes: about where a headset's lenses focus
STRAY_RAD = math.radians(50)  # it stays put until the player has turned this far away,
STRAY_M = 0.8  # or walked this far
FOLLOW_S = 0.15


class FloatingPage:
    def __init__(self) -> None:
        self._hung_from: Pose | None = None

    def take_down(self) -> None:
        """The next `follow` hangs it straight ahead."""
        self._hung_from = None

    def follow(self, head: Pose, elapsed_s: float) -> Pose:
        """Where the page is now. It is read from its +Z."""
        level = Pose(head.position, from_heading(heading(head.rotation)))
        if self._hung_from is None:
            self._hung_from = self._seen_from = level
        turn_rad = math.remainder(heading(level.rotation) - heading(self._hung_from.rotation), math.tau)
        if abs(turn_rad) > STRAY_RAD or distance(level.position, self._hung_from.position) > STRAY_M:
            self._hung_from = level
        self._seen_from = blend(self._seen_from, self._hung_from, -math.expm1(-elapsed_s / FOLLOW_S))
        return Pose(apply(self._seen_from, AHEAD_M), self._seen_from.rotation)


def pointed_place(page: Pose, aim: Pose) -> Place | None:
    """Where on the page a controller points, if it does."""
    start, rotation = compose(invert(page), aim)
    direction = rotate(rotation, FORWARD)
    if start[2] <= 0 or direction[2] > -1e-6:
        return None
    x, y, _ = (part * PAGE[0] / WIDTH_M for part in add_scaled(start, direction, -start[2] / direction[2]))
    return CENTRE.moved(x, -y) if abs(x) <= PAGE[0] / 2 and abs(y) <= PAGE[1] / 2 else None


def cursor(place: Place) -> Overlay:
    return (Box(place, 18, 18, DARK_INK, 9), Box(place, 12, 12, INK, 6))
