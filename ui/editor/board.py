"""The board on which the editor's menus stand in the room: a page of buttons, laid out and pointed at."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from engine.display.overlay import TOP_LEFT, Box, Label, Mark, Overlay, Panel, shortened, text_width, wrapped
from engine.spatial.pose import Pose, apply, invert
from engine.spatial.rotation import rotate, unrotate
from engine.spatial.vector import Vector
from ui.editor.picking import Ray
from ui.theme import ACCENT, DARK_INK, INK, PANEL, QUIET_INK, WARNING

WIDTH, HEIGHT = 300, 516  # in points
EDGE, GAP, PADDING = 10, 4, 8
PITCH, TOOLS_Y, TITLE_Y, NOTE_Y, ROWS_Y, FOOT_Y = 29, 23, 57, 81, 122, 468
ROWS = 12
TEXT, SMALL = 14, 12
KEY, LIT, FADED_KEY, FADED_INK, BAD_INK = "#26324a", "#31507f", "#161f31", "#66748c", "#ff8f84"


class Button(NamedTuple):
    label: str
    action: Callable[[], object] | None = None  # without one it is greyed
    hint: str = ""  # shown while it is pointed at
    detail: str | None = None  # at its right, which puts the label at its left
    swatch: str = ""  # a colour, which fills it if it has no label
    lit: bool = False
    share: float = 1.0  # of its row's width
    about: str = ""  # an object, which is outlined while this is pointed at


Row = Sequence[Button]


class Page(NamedTuple):
    title: str
    note: str
    rows: Sequence[Row | str]  # text is a heading
    typed: Callable[[str], None] | None = None  # takes the keyboard's characters


def in_rows(buttons: Sequence[Button], across: int) -> list[Row | str]:
    return [buttons[first : first + across] for first in range(0, len(buttons), across)]


class Layout:
    def __init__(
        self, page: Page, tools: Row, back: Button | None, leaf: int, turn_to: Callable[[int], None]
    ) -> None:
        """A page of too many rows has several leaves."""
        self.page, self.buttons = page, list[tuple[Button, Box]]()
        self._place(tools, TOOLS_Y)
        if back:
            self.buttons.append((back, Box(TOP_LEFT.moved(EDGE + 24, TITLE_Y), 48, PITCH - GAP, KEY, 6)))
        left = EDGE + (56 if back else 2)
        title = shortened(page.title, 18, WIDTH - EDGE - left)
        self._fixed: list[Label | Box] = [
            Box(TOP_LEFT.moved(WIDTH / 2, HEIGHT / 2), WIDTH, HEIGHT, PANEL, 12),
            Label(title, TOP_LEFT.moved(left, TITLE_Y), 18, ACCENT, 0.0),
            *_paragraph(page.note, NOTE_Y, QUIET_INK, 2),
        ]
        rows = page.rows
        if len(rows) > ROWS:
            leaves = math.ceil(len(rows) / (ROWS - 1))
            leaf %= leaves
            rows = rows[leaf * (ROWS - 1) :][: ROWS - 1]
            earlier = Button("Earlier", (lambda: turn_to(leaf - 1)) if leaf else None)
            more = Button("More", (lambda: turn_to(leaf + 1)) if leaf < leaves - 1 else None)
            self._place([earlier, Button(f"{leaf + 1} of {leaves}"), more], ROWS_Y + PITCH * (ROWS - 1))
        for number, row in enumerate(rows):
            y = ROWS_Y + PITCH * number
            if isinstance(row, str):
                self._fixed += _paragraph(row, y + 4, QUIET_INK, 1)
            else:
                self._place(row, y)
        self._faces: dict[tuple[int | None, str], Overlay] = {}

    def button_at(self, x: float, y: float) -> int | None:
        for index, (_, box) in enumerate(self.buttons):
            if abs(x - box.centre.x) <= (box.width + GAP) / 2 and abs(y - box.centre.y) <= PITCH / 2:
                return index
        return None

    def face(self, pointed: int | None, foot: str, bad: bool) -> Overlay:
        if (pointed, foot) not in self._faces:
            parts = (
                p for n, (button, box) in enumerate(self.buttons) for p in _face(button, box, n == pointed)
            )
            words = _paragraph(foot, FOOT_Y, BAD_INK if bad else INK, 3)
            self._faces[pointed, foot] = (*self._fixed, *parts, *words)
        return self._faces[pointed, foot]

    def _place(self, row: Row, y: float) -> None:
        left, unit = float(EDGE), (WIDTH - 2 * EDGE + GAP) / sum(button.share for button in row)
        for button in row:
            width = unit * button.share - GAP
            self.buttons.append(
                (button, Box(TOP_LEFT.moved(left + width / 2, y), width, PITCH - GAP, KEY, 6))
            )
            left += width + GAP


def place_on(board: Panel, ray: Ray) -> tuple[float, float, float] | None:
    """In points from its top left, and then how far along the ray."""
    local = Ray(apply(invert(board.pose), ray.start), unrotate(board.pose.rotation, ray.direction))
    if local.start[2] <= 0 or local.direction[2] > -1e-6:
        return None
    distance_m = -local.start[2] / local.direction[2]
    x, y, _ = (part * WIDTH / board.width_m for part in local.at(distance_m))
    return (
        (WIDTH / 2 + x, HEIGHT / 2 - y, distance_m) if abs(x) <= WIDTH / 2 and abs(y) <= HEIGHT / 2 else None
    )


def sign(face: Overlay, size: tuple[float, float], panel: Panel) -> Mark:
    """`size` is in points."""
    point_m, (position, rotation) = panel.width_m / size[0], panel.pose
    sides = rotate(rotation, (panel.width_m, 0.0, 0.0)), rotate(rotation, (0.0, size[1] * point_m, 0.0))
    return Mark("sign", position, point_m, INK, sides=sides, face=face)


def tag(text: str, position: Vector, facing: Pose, point_m: float, colour: str = INK) -> Mark:
    """A few words that float in the room."""
    text = shortened(text, TEXT, WIDTH)
    size = (math.ceil(text_width(text, TEXT)) + 2 * PADDING, 24)
    middle = TOP_LEFT.moved(size[0] / 2, size[1] / 2)
    face = (Box(middle, *size, PANEL, 8), Label(text, middle, TEXT, colour))
    return sign(face, size, Panel(Pose(position, facing.rotation), size[0] * point_m))


def warning(text: str) -> Overlay:
    """Over the picture, left of the board."""
    lines = wrapped(text, TEXT, 560, 2)
    box = Box(TOP_LEFT.moved(312, 24 + 9 * len(lines)), 600, 18 + 18 * len(lines), WARNING, 12)
    words = (Label(line, TOP_LEFT.moved(312, 33 + 18 * row), TEXT, INK) for row, line in enumerate(lines))
    return (box, *words) if lines else ()


def _paragraph(text: str, y: float, colour: str, most_lines: int) -> Iterator[Label]:
    for number, line in enumerate(wrapped(text, SMALL, WIDTH - 2 * EDGE - 4, most_lines)):
        yield Label(line, TOP_LEFT.moved(EDGE + 2, y + 15 * number), SMALL, colour, 0.0)


def _face(button: Button, box: Box, pointed: bool) -> Iterator[Label | Box]:
    if button.action is None:
        fill, ink, quiet_ink = FADED_KEY, FADED_INK, FADED_INK
    elif pointed:
        fill, ink, quiet_ink = ACCENT, DARK_INK, DARK_INK
    else:
        fill, ink, quiet_ink = LIT if button.lit else KEY, INK, QUIET_INK
    if not button.label:
        yield box._replace(colour=INK if button.lit and not pointed else fill)
        yield Box(box.centre, box.width - 5, box.height - 5, button.swatch, 4)
        return
    yield box._replace(colour=fill)
    room = box.width - 2 * PADDING
    if button.detail is None:
        yield Label(shortened(button.label, TEXT, box.width - GAP), box.centre, TEXT, ink)
        return
    left = box.centre.moved(-room / 2, 0)
    if button.swatch:
        yield Box(left.moved(6, 0), 12, 12, button.swatch, 6)
        left, room = left.moved(18, 0), room - 18
    label = shortened(button.label, TEXT, room - min(text_width(button.detail, SMALL) + GAP, room / 3))
    yield Label(label, left, TEXT, ink, 0.0)
    if button.detail:
        detail = shortened(button.detail, SMALL, room - text_width(label, TEXT) - GAP + 1)
        yield Label(detail, left.moved(room, 0), SMALL, quiet_ink, 1.0)
