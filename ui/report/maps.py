"""Where things happened: on the court as the recording shows it, and on the strings."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from engine.snapshot import Snapshot, Thing, as_pose
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import rotate
from engine.spatial.vector import UP, Vector
from ui.report.charts import dot_radius, picture, thinned
from ui.report.markup import Markup, tag
from ui.report.shots import LEVEL, Shot

Point = tuple[float, float]
Plate = tuple[Thing, Pose]

MAP_PX, MOST_HEIGHT_PX, MARGIN_PX = 340, 440, 8
MOST_PLATES = 50
MOST_PATHS = 40  # shots are joined to their bounces only while the lines can be told apart
HEAD_PX = 100  # the radius of the racquet's head
STRINGS = 13


def floor_map(opening: Snapshot, shots: Sequence[Shot]) -> Markup:
    """From above, with the front wall at the top."""
    floors = [plate for plate in _plates(opening) if rotate(plate[1].rotation, UP)[1] > LEVEL]
    shown = thinned(shots)
    ends = [((shot.x, shot.z), (shot.bounce_x, shot.bounce_z)) for shot in shown]
    sheet = _Sheet(floors, lambda point: (point[0], point[2]), [end for pair in ends for end in pair])
    radius, marks = dot_radius(len(shown)), []
    for shot, (hit, bounce) in zip(shown, ends, strict=True):
        marks.append(sheet.dot(hit, radius, f"{shot.by} hollow", shot))
        if math.isfinite(bounce[0]):
            marks.append(sheet.dot(bounce, radius, shot.by, shot))
            if len(shown) <= MOST_PATHS:
                way = [hit, *([(shot.wall_x, shot.wall_z)] * math.isfinite(shot.wall_x)), bounce]
                marks.insert(0, tag("polyline", points=sheet.points(way), class_=f"{shot.by} path"))
    return sheet.drawn("Shots on the court, from above", marks)


def wall_map(opening: Snapshot, wall: str | None, shots: Sequence[Shot]) -> Markup:
    """As the player faces it."""
    plates = [plate for plate in _plates(opening) if plate[0].name == wall]
    shown = thinned([shot for shot in shots if math.isfinite(shot.wall_x)])
    sheet = _Sheet(plates, lambda point: (point[0], -point[1]), [(s.wall_x, -s.wall_y) for s in shown])
    radius = dot_radius(len(shown))
    return sheet.drawn(
        "Shots on the front wall", [sheet.dot((s.wall_x, -s.wall_y), radius, s.by, s) for s in shown]
    )


def strings_map(radius_m: float, shots: Sequence[Shot]) -> Markup:
    """Tip up, and thumb to the right."""
    middle, top, shown = MAP_PX / 2, HEAD_PX + 22.0, thinned(shots)
    marks = [tag("rect", x=middle - 8, y=top + HEAD_PX, width=16, height=50, rx=5, class_="handle")]
    for offset in np.linspace(-HEAD_PX, HEAD_PX, STRINGS + 2)[1:-1].tolist():
        half = math.sqrt(HEAD_PX**2 - offset**2)
        marks += [
            tag("line", x1=middle + offset, x2=middle + offset, y1=top - half, y2=top + half, class_="grid"),
            tag("line", x1=middle - half, x2=middle + half, y1=top + offset, y2=top + offset, class_="grid"),
        ]
    marks += [
        tag("circle", cx=middle, cy=top, r=HEAD_PX, class_="frame"),
        tag("text", f"tip, {radius_m * 100:.0f} cm from the centre", x=middle, y=11, text_anchor="middle"),
        tag("text", "thumb", x=middle + HEAD_PX + 10, y=top + 4),
    ]
    per_m, radius = HEAD_PX / radius_m, dot_radius(len(shown))
    for shot in shown:
        x, y = middle + shot.strings_thumb_m * per_m, top - shot.strings_tip_m * per_m
        marks.append(tag("circle", _caption(shot), cx=x, cy=y, r=radius, class_=shot.face))
    return picture(MAP_PX, top + HEAD_PX + 52, "Impacts on the strings", marks)


class _Sheet:
    """Plates and marks, flattened and scaled to fit."""

    def __init__(self, plates: list[Plate], flat: Callable[[Vector], Point], marks: list[Point]) -> None:
        self._plates, self._flat = plates[:MOST_PLATES], flat
        corners = [corner for plate in self._plates for corner in self._corners(*plate)]
        points = np.array([(0.0, 0.0)] * (not corners) + corners + marks)
        self._low = np.nanmin(points, axis=0)
        width_m, height_m = np.maximum(np.nanmax(points, axis=0) - self._low, 1.0).tolist()
        self._per_m = min((MAP_PX - 2 * MARGIN_PX) / width_m, MOST_HEIGHT_PX / height_m)
        self._left, self._height = (MAP_PX - width_m * self._per_m) / 2, height_m * self._per_m

    def dot(self, point: Point, radius: float, kind: str, shot: Shot) -> Markup:
        x, y = self._pixel(point)
        return tag("circle", _caption(shot), cx=x, cy=y, r=radius, class_=kind)

    def points(self, points: Sequence[Point]) -> str:
        return " ".join("{:.1f},{:.1f}".format(*self._pixel(point)) for point in points)

    def drawn(self, label: str, marks: list[Markup]) -> Markup:
        return picture(MAP_PX, self._height + 2 * MARGIN_PX, label, self._court(), marks)

    def _court(self) -> Iterator[Markup]:
        for thing, pose in self._plates:
            yield tag(
                "polygon", points=self.points(self._corners(thing, pose)), class_=f"plate {thing.finish}"
            )
            for line in thing.lines:
                ends = [self._flat(apply(pose, (x, 0.0, z))) for x, z in (line.start, line.end)]
                width = max(1.0, line.width * self._per_m)
                yield tag("polyline", points=self.points(ends), stroke_width=width, class_="stripe")

    def _corners(self, thing: Thing, pose: Pose) -> list[Point]:
        x, z = thing.size[0] / 2, thing.size[2] / 2
        return [self._flat(apply(pose, (a, 0.0, b))) for a, b in ((-x, -z), (x, -z), (x, z), (-x, z))]

    def _pixel(self, point: Point) -> Point:
        x, y = ((point - self._low) * self._per_m).tolist()
        return (self._left + x, MARGIN_PX + y)


def _plates(opening: Snapshot) -> list[Plate]:
    pairs = zip(opening.things, opening.poses, strict=True)
    return [(thing, as_pose(pose)) for thing, pose in pairs if thing.shape == "plate"]


def _caption(shot: Shot) -> Markup:
    """Shown while the pointer rests on a mark."""
    speed = f", {shot.ball_speed_mps:.1f} m/s" * math.isfinite(shot.ball_speed_mps)
    return tag("title", f"Shot {shot.shot} at {shot.time_s:.1f} s: {shot.face}{speed}")
