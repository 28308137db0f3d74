"""The lines of chat, and the one being typed."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import pygame

from engine.display.overlay import CENTRE, Box, Label, Overlay, Place, text_width, wrapped
from ui.menu import DIMMER
from ui.theme import ACCENT, INK, PANEL, QUIET_INK

TOO_FAR = "too far away to hear"
CORNER = Place((0.0, 1.0), 14, -62)
WIDTH, SIZE, PITCH = 400, 13, 20
MOST_ROWS = 9


class Line(NamedTuple):
    time_s: float
    text: str | None  # None if it was said too far away
    seat: int = 0  # 0 for the clubhouse's own
    name: str = ""
    colour: str = QUIET_INK

    @property
    def shown_s(self) -> float:
        return 20.0 if self.seat else max(8.0, len(str(self)) / 5)

    def __str__(self) -> str:
        if self.text is None:
            return f"{self.name} is saying something, but is {TOO_FAR}"
        return f"{self.name}: {self.text}" if self.seat else self.text


class Typing:
    def __init__(self, most_letters: int, text: str = "") -> None:
        self.text, self._most_letters = text, most_letters

    def handle(self, event: pygame.Event) -> bool | None:
        """True at Enter, and False at Esc."""
        if event.type == pygame.TEXTINPUT:
            self.text = (self.text + "".join(filter(str.isprintable, event.text)))[: self._most_letters]
        elif event.type == pygame.DROPFILE:
            self.text = event.file[: self._most_letters]
        elif event.type == pygame.KEYDOWN:
            if event.key == pygame.K_BACKSPACE:
                self.text = (
                    self.text.rstrip().rpartition(" ")[0] if event.mod & pygame.KMOD_CTRL else self.text[:-1]
                )
            elif event.key in (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_ESCAPE):
                return bool(event.key != pygame.K_ESCAPE)
        return None


def field(text: str, left: Place, width: float, size: float) -> Overlay:
    """The end of what has been typed, and a caret."""
    text = text[-int(4 * width / size) :]
    while text_width(text + "|", size) > width - 20:
        text = text[1:]
    middle = left.moved(width / 2, 0)
    return (
        Box(middle, width + 4, 2 * size + 4, ACCENT, 9),
        Box(middle, width, 2 * size, PANEL, 7),
        Label(text + "|", left.moved(10, 0), size, INK, align=0.0),
    )


def question(title: str, advice: str, typed: str) -> Overlay:
    return (
        DIMMER,
        Label(title, CENTRE.moved(0, -90), 54, INK),
        *field(typed, CENTRE.moved(-300, 0), 600, 19),
        Label(advice, CENTRE.moved(0, 50), 15, QUIET_INK),
    )


@functools.lru_cache(maxsize=2)
def log(lines: tuple[Line, ...], typed: str | None) -> Overlay:
    rows = [
        (line, text, row == 0)
        for line in lines
        for row, text in enumerate(wrapped(str(line), SIZE, WIDTH - 34, most_lines=7))
    ][-MOST_ROWS:]
    bottom = CORNER.moved(0, 0 if typed is None else -30)
    items = [
        item
        for index, row in enumerate(reversed(rows))
        for item in _row(*row, bottom.moved(0, -PITCH * index))
    ]
    return (*items, *(() if typed is None else field(typed, CORNER, WIDTH, SIZE)))


def _row(line: Line, text: str, first: bool, left: Place) -> Iterator[Label | Box]:
    width = text_width(text, SIZE) + 32
    yield Box(left.moved(width / 2, 0), width, PITCH - 1, PANEL, 6)
    if first and line.seat:
        yield Box(left.moved(12, 0), 9, 9, line.colour, 4.5)
    yield Label(text, left.moved(23, 0), SIZE, INK if line.seat and line.text else QUIET_INK, align=0.0)
