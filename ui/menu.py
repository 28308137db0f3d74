"""A list of choices over the dimmed court, for the mouse and the keyboard alike."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pygame

from engine.display.overlay import CENTRE, PAGE, Box, Label, Overlay, Size, shortened, text_width
from ui.theme import ACCENT, DARK_INK, INK, PANEL, QUIET_INK

DIMMER = Box(CENTRE, 20 * PAGE[0], 20 * PAGE[1], "#081128c0")  # covers a window of any shape
WIDTH = 600
PADDING = 20
HEADING_HEIGHT = 112
LIST_HEIGHT = 390  # ten rows share this; fewer are no taller than ROW_PITCH
ROW_PITCH = 52
STEPS = {pygame.K_UP: -1, pygame.K_LEFT: -1, pygame.K_DOWN: 1, pygame.K_RIGHT: 1, pygame.K_TAB: 1}
CHOOSING_KEYS = (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_SPACE)


class Item(NamedTuple):
    key: str
    label: str
    detail: str = ""


class Menu:
    def __init__(self, title: str, subtitle: str, items: Sequence[Item], selected: int = 0) -> None:
        self.selected = selected
        self._items = tuple(items)
        pitch = min(ROW_PITCH, LIST_HEIGHT / len(items))
        top = CENTRE.moved(0, -(HEADING_HEIGHT + pitch * len(items)) / 2)
        self._heading = (
            DIMMER,
            Label(shortened(title, 54, PAGE[0] - 2 * PADDING), top.moved(0, 28), 54, INK),
            Box(top.moved(0, 67), 56, 4, ACCENT, 2),
            Label(shortened(subtitle, 15, PAGE[0] - 2 * PADDING), top.moved(0, 88), 15, INK),
        )
        self._rows = [
            Box(top.moved(0, HEADING_HEIGHT + pitch * (row + 0.5)), WIDTH, pitch - 6, PANEL, 10)
            for row in range(len(items))
        ]
        self._overlays: dict[int, Overlay] = {}

    def overlay(self) -> Overlay:
        if self.selected not in self._overlays:
            rows = (part for row in range(len(self._items)) for part in self._row(row))
            self._overlays[self.selected] = (*self._heading, *rows)
        return self._overlays[self.selected]

    def handle(self, event: pygame.Event, size: Size) -> str | None:
        """The key of the item that this event chose, if it chose one."""
        clicked = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
        if clicked or event.type == pygame.MOUSEMOTION:
            for row, box in enumerate(self._rows):
                if box.holds(event.pos, size):
                    self.selected = row
                    return self._items[row].key if clicked else None
        elif event.type == pygame.KEYDOWN:
            if event.key in CHOOSING_KEYS:
                return self._items[self.selected].key
            self.selected = (self.selected + STEPS.get(event.key, 0)) % len(self._items)
        return None

    def _row(self, row: int) -> Iterator[Label | Box]:
        item, box = self._items[row], self._rows[row]
        fill, ink, quiet_ink = (
            (ACCENT, DARK_INK, DARK_INK) if row == self.selected else (PANEL, INK, QUIET_INK)
        )
        room = WIDTH - 2 * PADDING
        label = shortened(item.label, 19, room)
        yield box._replace(colour=fill)
        yield Label(label, box.centre.moved(-room / 2, 0), 19, ink, align=0.0)
        if item.detail:
            detail = shortened(item.detail, 13, room - text_width(label, 19) - PADDING)
            yield Label(detail, box.centre.moved(room / 2, 0), 13, quiet_ink, align=1.0)
