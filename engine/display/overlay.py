"""What is drawn besides the world: text and boxes over the picture, and marks that guide the player in it.

Lengths on the overlay are in points. A window of any size is at least PAGE points wide and high.
"""

import functools
from typing import Literal, NamedTuple

import pygame
import pygame.freetype

from engine.spatial.pose import Pose
from engine.spatial.vector import RIGHT, UP, Vector

Size = tuple[int, int]

PAGE = (960, 540)
MEASURING_SIZE = 64  # text is measured once at this size, and scaled


class Place(NamedTuple):
    """Points to the right of and below an anchor, which runs from (0, 0) at the top left to (1, 1)."""

    anchor: tuple[float, float]
    x: float = 0.0
    y: float = 0.0

    def moved(self, x: float, y: float) -> "Place":
        return Place(self.anchor, self.x + x, self.y + y)

    def within(self, size: Size, point: float | None = None) -> tuple[float, float]:
        """Where this is in a window, in the units of its size."""
        point = point or point_size(size)
        return (self.anchor[0] * size[0] + self.x * point, self.anchor[1] * size[1] + self.y * point)


TOP_LEFT, TOP, TOP_RIGHT = Place((0.0, 0.0)), Place((0.5, 0.0)), Place((1.0, 0.0))
CENTRE, BOTTOM = Place((0.5, 0.5)), Place((0.5, 1.0))


class Label(NamedTuple):
    """One line of text. Its capitals are centred on the height of its place."""

    text: str
    place: Place
    size: float
    colour: str  # "#rrggbb" or "#rrggbbaa"
    align: float = 0.5  # how much of the text lies to the left of its place


class Box(NamedTuple):
    centre: Place
    width: float
    height: float
    colour: str
    radius: float = 0.0  # of its corners

    def holds(self, position: tuple[float, float], size: Size) -> bool:
        x, y = self.centre.within(size)
        half = point_size(size) / 2
        return abs(position[0] - x) <= self.width * half and abs(position[1] - y) <= self.height * half


Overlay = tuple[Label | Box, ...]  # later items cover earlier ones


class Panel(NamedTuple):
    """Where in the room an overlay hangs: a page with its middle at the pose, read from the pose's +Z."""

    pose: Pose
    width_m: float


class Mark(NamedTuple):
    """A landing is a ring on the floor, a target a ring that faces the eye, a pointer a dot on top of all.

    A fence is a grid at the edge of the play area, also on top of all, with bars about `radius_m` apart.
    `position` is one corner and `sides` lead to the two next, so it can be a ceiling as well as a wall.

    Lines and signs are on top of all too. A line leads along the first of `sides`, and `radius_m` is half its
    width at a metre away. A sign is centred on `position`; `sides` are its width and height, and `radius_m`
    is the size of one point of its `face`.
    """

    kind: Literal["landing", "target", "pointer", "fence", "line", "sign"]
    position: Vector
    radius_m: float
    colour: str
    strength: float = 1.0  # its opacity
    sides: tuple[Vector, Vector] = (RIGHT, UP)
    face: Overlay = ()  # what a sign shows


def point_size(size: Size) -> float:
    return min(size[0] / PAGE[0], size[1] / PAGE[1])


@functools.cache
def font() -> pygame.freetype.Font:
    """The one that comes with pygame. Its kerning table is poor, and `pygame.font` cannot leave it out."""
    pygame.freetype.init()
    pygame.register_quit(font.cache_clear)  # a font does not outlive pygame
    return pygame.freetype.Font(None)


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


@functools.lru_cache(maxsize=256)
def text_width(text: str, size: float) -> float:
    return font().get_rect(printable(text), size=MEASURING_SIZE).width * size / MEASURING_SIZE


def shortened(text: str, size: float, width: float) -> str:
    """The text, or as much of it as fits before an ellipsis."""
    if len(text) <= width and text_width(text, size) <= width:
        return text
    text = text[: int(4 * width / size)]  # no letter is narrower than a quarter of its size
    while text and text_width(text + "…", size) > width:
        text = text[:-1]
    return text.rstrip() + "…"


def wrapped(text: str, size: float, width: float, most_lines: int) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and (len(lines) == most_lines or text_width(f"{lines[-1]} {word}", size) <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [shortened(line, size, width) for line in lines]
