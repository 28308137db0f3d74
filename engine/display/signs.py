"""Draws the marks that are lines, and those that are signs: overlays that stand in the room."""

from collections.abc import Sequence

from engine.display.gpu import Programs, Stream, rgba
from engine.display.lettering import Lettering
from engine.display.mesh import square
from engine.display.overlay import Mark, Panel
from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION, from_axes
from engine.spatial.vector import RIGHT, UP, ZERO, length, unit

PX_PER_POINT = 2


class Signs:
    def __init__(self, programs: Programs) -> None:
        self._programs, self._lines = programs, Stream(square())
        self._signs: list[Mark] = []
        self._letterings: list[Lettering] = []  # one for each sign, so that none is set again for another

    def prepare(self, marks: Sequence[Mark]) -> None:
        self._lines.fill([_line(mark) for mark in marks if mark.kind == "line"])
        self._signs = [mark for mark in marks if mark.kind == "sign"]
        self._letterings += [Lettering(self._programs) for _ in self._signs[len(self._letterings) :]]

    def draw(self, eyes: int) -> None:
        if self._lines.count:
            self._programs.use("guide", eyes)
            self._lines.draw(eyes)
        for sign, lettering in zip(self._signs, self._letterings, strict=False):
            across, up = sign.sides
            width_px, height_px = (round(PX_PER_POINT * length(side) / sign.radius_m) for side in sign.sides)
            pose = Pose(sign.position, from_axes(unit(across, RIGHT), unit(up, UP)))
            lettering.draw(sign.face, (width_px, height_px), eyes, Panel(pose, length(across)), PX_PER_POINT)


def _line(mark: Mark) -> tuple[float, ...]:
    """An instance for guide.glsl."""
    ends = (*ZERO, mark.radius_m, *mark.sides[0], mark.radius_m)
    return (*mark.position, *NO_ROTATION, *ends, *rgba(mark.colour)[:3], mark.strength)
