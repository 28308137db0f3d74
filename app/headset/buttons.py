"""The controllers as keys, so that whatever a keyboard can work can be worked in a headset."""

from collections.abc import Iterable, Iterator

import pygame

from engine.display.xr.reading import SIDES, Button, Controller, Reading, Side

KEYS = {Button.TRIGGER: pygame.K_SPACE, Button.MENU: pygame.K_ESCAPE, Button.CENTRE: pygame.K_c}
ARROWS = (pygame.K_RIGHT, pygame.K_UP, pygame.K_LEFT, pygame.K_DOWN)
PUSHED, RELEASED = 0.7, 0.3  # of a stick's travel. Between the two, it stays as it was


class Keyboard:
    def __init__(self) -> None:
        self._down: dict[Side, set[int]] = {side: set() for side in SIDES}

    def events(self, readings: Iterable[Reading]) -> Iterator[pygame.Event]:
        """Each has a `side`, which a real key's has not."""
        for reading in readings:
            for side, before in self._down.items():
                now = self._down[side] = _keys(reading.controller(side), before)
                yield from (pygame.Event(pygame.KEYUP, key=key, side=side) for key in before - now)
                yield from (pygame.Event(pygame.KEYDOWN, key=key, mod=0, side=side) for key in now - before)


def _keys(controller: Controller, before: set[int]) -> set[int]:
    """A stick is one arrow from when it is pushed until it is let go, however it wanders meanwhile."""
    keys = {key for button, key in KEYS.items() if controller.buttons & button}
    x, y = controller.stick
    push, arrow = max(zip((x, y, -x, -y), ARROWS, strict=True))
    if held := before.intersection(ARROWS):
        return keys | held if push > RELEASED else keys
    return keys | {arrow} if push > PUSHED else keys
