"""A player seen from behind, with a mark where each sensor goes."""

from typing import Any

import ttkbootstrap as ttk
from PIL import Image, ImageDraw, ImageOps, ImageTk

from engine.events import Role
from ui.panel.look import BAD, GOOD, IDLE, SHADE, pixels
from ui.panel.messages import Sensor
from ui.theme import ACCENT, DARK_INK, QUIET_INK

Point = tuple[float, float]

WIDTH, HEIGHT = 240, 290
FINER = 3  # Tk's canvas has no smooth edges, so the body is drawn larger and shrunk
SKIN, SHIRT, SHORTS = "#8391ab", "#3d6aa8", "#2b3850"
# A right-hander, as strokes with round ends: colour, width, points.
STROKES: tuple[tuple[str, float, tuple[Point, ...]], ...] = (
    (SKIN, 17, ((88, 190), (82, 228), (80, 262))),
    (SKIN, 17, ((112, 190), (119, 228), (122, 262))),
    (SHORTS, 24, ((86, 200), (89, 170), (111, 170), (114, 200))),
    (SKIN, 13, ((72, 84), (54, 122), (44, 160))),
    (SKIN, 13, ((128, 84), (162, 120), (190, 100))),
    (SKIN, 14, ((100, 56), (100, 76))),
    (SKIN, 36, ((100, 42), (100, 47))),
    (SHIRT, 19, ((65, 99), (74, 82), (126, 82), (139, 95))),
    (SHIRT, 30, ((87, 90), (91, 150), (109, 150), (113, 90), (100, 90), (100, 150))),
    (ACCENT, 4, ((191, 102), (203, 66))),
)
STRINGS = (190, 22, 226, 68)
# Each sensor's place, and where its name stands.
PLACES: dict[Role, tuple[Point, Point]] = {
    "hand": ((190, 100), (207, 121)),
    "elbow": ((155, 113), (160, 140)),
    "back": ((113, 98), (100, 119)),
    "head": ((100, 33), (100, 13)),
    "offhand": ((44, 160), (38, 181)),
}
MARK = 9


def colour_of(sensor: Sensor) -> str:
    return BAD if not sensor.well else GOOD if sensor.used else QUIET_INK


class Figure:
    def __init__(self, parent: Any) -> None:
        self._scale = pixels(parent, WIDTH) / WIDTH
        self._size = (pixels(parent, WIDTH), pixels(parent, HEIGHT))
        self.canvas = ttk.Canvas(parent, width=self._size[0], height=self._size[1], highlightthickness=0)
        self._drawn: object = None

    def show(self, sensors: tuple[Sensor, ...], left_handed: bool) -> None:
        marks = {sensor.role: (sensor.name, colour_of(sensor)) for sensor in sensors}
        if self._drawn == (marks, left_handed):
            return
        self._drawn = (marks, left_handed)
        picture = _picture({role: colour for role, (_, colour) in marks.items()})
        picture = picture.resize(self._size, Image.Resampling.LANCZOS)
        self._photo = ImageTk.PhotoImage(ImageOps.mirror(picture) if left_handed else picture)
        self.canvas.delete("all")
        self.canvas.create_image(0, 0, image=self._photo, anchor="nw")

        def write(point: Point, text: str, colour: str) -> None:
            x, y = WIDTH - point[0] if left_handed else point[0], point[1]
            self.canvas.create_text(x * self._scale, y * self._scale, text=text, fill=colour, font="small")

        for role, (place, label) in PLACES.items():
            write(label, role, "#ffffff" if role in marks else QUIET_INK)
            if role in marks and marks[role][0].isdigit():
                write(place, marks[role][0], DARK_INK)
        write((185, 276), "from behind", IDLE)


def _picture(colours: dict[Role, str]) -> Image.Image:
    picture = Image.new("RGB", (WIDTH * FINER, HEIGHT * FINER), SHADE)
    draw = ImageDraw.Draw(picture)
    for colour, width, points in STROKES:
        fine = [(x * FINER, y * FINER) for x, y in points]
        draw.line(fine, colour, round(width * FINER))
        for point in fine:
            draw.circle(point, width * FINER / 2 - 1, colour)
    draw.ellipse([side * FINER for side in STRINGS], "#1d2940", ACCENT, 3 * FINER)
    for role, ((x, y), _) in PLACES.items():
        fill, edge = (colours[role], SHADE) if role in colours else (SHADE, QUIET_INK)
        draw.circle((x * FINER, y * FINER), (MARK + (role in colours)) * FINER, fill, edge, FINER)
    return picture
