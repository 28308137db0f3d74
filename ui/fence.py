"""The edge of the play area, which shows as a hand or the head nears it."""

from collections.abc import Sequence

from engine.display.overlay import Mark
from engine.events import SetPlayArea
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import rotate
from engine.spatial.vector import UP, ZERO, Vector, clamp, cross, dot, scale, sub, unit

SHOWS_M, FULL_M = 0.4, 0.1  # from the edge, where it starts to show and where it is at its strongest
HEIGHT_M = 2.5  # where the ceiling is not known
BARS_M = 0.25
NEAR, BEYOND = "#19d3ff", "#ff3b30"


def fence(area: SetPlayArea, points: Sequence[Vector], room_from_tracker: Pose) -> list[Mark]:
    """`area` and `points` are in the tracker's frame. The area is convex, and clockwise seen from above."""
    if not points:
        return []
    corners = [(x, 0.0, z) for x, z in area.corners]
    grids = []
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        along = sub(end, start)
        inwards = unit(cross(along, UP), ZERO)
        gap_m = min(dot(sub(point, start), inwards) for point in points)
        grids.append((gap_m, start, along, scale(UP, area.ceiling_m or HEIGHT_M)))
    if area.ceiling_m:
        x, y, z = max(points, key=lambda point: point[1])
        corner = (round(x) - 2.0, area.ceiling_m, round(z) - 2.0)  # whole metres, so that its bars stay put
        grids.append((area.ceiling_m - y, corner, (4.0, 0.0, 0.0), (0.0, 0.0, 4.0)))
    return [
        Mark(
            "fence",
            apply(room_from_tracker, corner),
            BARS_M,
            NEAR if gap_m > 0 else BEYOND,
            0.9 * clamp((SHOWS_M - gap_m) / (SHOWS_M - FULL_M), 0.0, 1.0),
            (rotate(room_from_tracker.rotation, one), rotate(room_from_tracker.rotation, other)),
        )
        for gap_m, corner, one, other in grids
        if gap_m < SHOWS_M
    ]
