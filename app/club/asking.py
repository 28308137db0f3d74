"""Asking for a line of text, while the picture goes on."""

from collections.abc import Callable

import pygame

from app.screen import STALL_S, Frame, Screen
from ui.club.chat import Typing

REPEAT_MS = (400, 35)  # for Backspace


def type_line(
    screen: Screen, frame: Callable[[str, float], Frame], most_letters: int, text: str = ""
) -> str | None:
    """`frame` is given the text so far and the time elapsed. None after Esc."""
    typing, repeat = Typing(most_letters, text), pygame.key.get_repeat()
    pygame.key.set_repeat(*REPEAT_MS)
    try:
        while True:
            for event in screen.events():
                if (entered := typing.handle(event)) is not None:
                    return typing.text.strip() if entered else None
            screen.show(frame(typing.text, min(screen.lap(), STALL_S)))
    finally:
        pygame.key.set_repeat(*repeat)
