"""Round the edges of the picture in the clubhouse: the room, the keys, the microphone and the link."""

import functools

from engine.display.overlay import CENTRE, TOP_LEFT, Box, Label, Overlay, Place, shortened, text_width
from ui.club.tags import TALKING
from ui.hud import Controls, banners, key_strips
from ui.theme import ACCENT, DARK_INK, INK, PANEL, WARNING

TALKING_KEYS = (("T", "talk"), ("Enter", "chat"))
COURT_KEYS = (*TALKING_KEYS, ("V", "view"), ("Esc", "menu"))
KEYS = (
    ("WASD or click", "walk"),
    ("Drag or arrows", "look"),
    *TALKING_KEYS,
    ("Tab", "map"),
    ("V", "view"),
    ("B", "build"),
    ("Esc", "menu"),
)
HEADSET_KEYS = (
    ("Free hand's stick", "walk"),
    ("Its trigger", "talk"),
    ("Racquet hand's stick", "turn"),
    ("Its trigger", "map"),
    ("B, Y or Menu", "menu"),
)
CARD = TOP_LEFT.moved(88, 42)
MICROPHONE = Place((1.0, 1.0), -14, -64)


@functools.lru_cache(maxsize=4)
def hall_hud(room: str, people: int, controls: Controls, hint: str) -> Overlay:
    return (
        Box(CARD, 148, 56, PANEL, 12),
        Label(shortened(room.upper(), 12, 132), CARD.moved(0, -12), 12, ACCENT),
        Label("Just you" if people <= 1 else f"{people} people", CARD.moved(0, 10), 17, INK),
        *banners("", hint, ""),
        *key_strips(controls),
    )


@functools.lru_cache(maxsize=4)
def link_hud(notice: str, microphone: str) -> Overlay:
    items: list[Label | Box] = []
    if notice:
        middle = CENTRE.moved(0, -120)
        items += (Box(middle, text_width(notice, 17) + 36, 40, WARNING, 12), Label(notice, middle, 17, INK))
    if microphone:
        width = text_width(microphone, 14) + 28
        middle = MICROPHONE.moved(-width / 2, 0)
        items += (Box(middle, width, 28, TALKING, 14), Label(microphone, middle, 14, DARK_INK))
    return tuple(items)
