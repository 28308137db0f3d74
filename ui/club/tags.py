"""Signs in the room: a name over each head, and a board over each door."""

import functools

from engine.display.overlay import CENTRE, Box, Label, Mark, Overlay, shortened, text_width, wrapped
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import rotate
from engine.spatial.vector import RIGHT, UP, Vector, add_scaled, cross, distance, scale, sub, unit
from ui.theme import ACCENT, DARK_INK, INK, PANEL

TAG = (280, 240)  # in points, with the head at its middle so that only the upper half is used
ABOVE_HEAD_M = 0.27
POINT_M, POINT_RAD = 0.004, 0.0014  # a tag grows with distance, so that it can always be read
TALKING = "#35d07f"
BOARD, BOARD_POINT_M = (400, 110), 0.0125


def tag(head: Vector, eye: Vector, face: Overlay) -> Mark:
    point_m = max(POINT_M, POINT_RAD * distance(head, eye))
    across = unit(cross(UP, sub(eye, head)), RIGHT)
    sides = scale(across, TAG[0] * point_m), scale(UP, TAG[1] * point_m)
    return Mark("sign", add_scaled(head, UP, ABOVE_HEAD_M), point_m, INK, sides=sides, face=face)


@functools.lru_cache(maxsize=256)
def name_face(name: str, colour: str, far: bool, state: str, said: str) -> Overlay:
    """`state` is "talking", or else what stands in the way of hearing them."""
    name = shortened(f"~ {name} ~" if far else name, 15, TAG[0] - 50)
    width, centre = text_width(name, 15) + 36, CENTRE.moved(0, -14)
    items: list[Label | Box] = [Box(centre, width + 6, 28, TALKING, 14)] if state == "talking" else []
    items += (
        Box(centre, width, 22, "#0b122070" if far else PANEL, 11),
        Box(centre.moved(13 - width / 2, 0), 10, 10, colour, 5),
        Label(name, centre.moved(7, 0), 15, "#e2e8f2" if far else INK),
    )
    aside = "" if state == "talking" else state
    if rows := wrapped(said or aside, 13, TAG[0] - 40, most_lines=4):
        height = 17 * len(rows) + 8
        centre = centre.moved(0, -17 - height / 2)
        fill, ink = ("#fffdf6f2", DARK_INK) if said else (PANEL, ACCENT)
        items.append(Box(centre, max(text_width(row, 13) for row in rows) + 20, height, fill, 10))
        items += (
            Label(row, centre.moved(0, 17 * (index - (len(rows) - 1) / 2)), 13, ink)
            for index, row in enumerate(rows)
        )
    return tuple(items)


def board(pose: Pose, title: str, news: str) -> Mark:
    """Read from the pose's +Z."""
    point_m = BOARD_POINT_M
    sides = (
        rotate(pose.rotation, (BOARD[0] * point_m, 0, 0)),
        rotate(pose.rotation, (0, BOARD[1] * point_m, 0)),
    )
    return Mark(
        "sign", apply(pose, (0.0, 0.0, 0.03)), point_m, INK, sides=sides, face=_board_face(title, news)
    )


@functools.lru_cache(maxsize=64)
def board_name(name: str) -> str:
    """Two fit beside a score."""
    return shortened(name.partition(", ")[0], 28, 132)


@functools.lru_cache(maxsize=64)
def _board_face(title: str, news: str) -> Overlay:
    return (
        Box(CENTRE, BOARD[0] - 4, BOARD[1] - 4, PANEL, 14),
        Label(shortened(title.upper(), 34, BOARD[0] - 30), CENTRE.moved(0, -22), 34, ACCENT),
        Label(shortened(news, 28, BOARD[0] - 30), CENTRE.moved(0, 24), 28, INK),
    )
