import pygame
import pytest

from engine.display.overlay import PAGE, Label
from ui.menu import Item, Menu
from ui.theme import ACCENT

ITEMS = [Item(f"key{number}", f"Game {number}", "and what it is") for number in range(10)]


def press(menu, key):
    return menu.handle(pygame.Event(pygame.KEYDOWN, key=key), PAGE)


def place_of(menu, text, size):
    return next(i for i in menu.overlay() if isinstance(i, Label) and i.text == text).place.within(size)


@pytest.mark.parametrize("size", [PAGE, (640, 480), (3840, 2160), (600, 900)])
def test_every_item_is_in_the_window_and_answers_where_it_is_drawn(size):
    menu = Menu("Backwall", "Choose a game", ITEMS)
    assert place_of(menu, "Backwall", size)[1] > 0
    for row, item in enumerate(ITEMS):
        position = place_of(menu, item.label, size)
        assert pygame.Rect((0, 0), size).collidepoint(position)
        assert menu.handle(pygame.Event(pygame.MOUSEMOTION, pos=position), size) is None
        assert menu.selected == row
        assert menu.handle(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=position, button=1), size) == item.key


def test_a_click_beside_the_list_or_a_turn_of_the_wheel_chooses_nothing():
    menu = Menu("Paused", "", ITEMS, selected=2)
    for position, button in (((5, 5), 1), (place_of(menu, "Game 4", PAGE), pygame.BUTTON_WHEELDOWN)):
        assert menu.handle(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=position, button=button), PAGE) is None
    assert menu.selected == 2


def test_arrows_wrap_round_and_enter_or_space_chooses():
    menu = Menu("Paused", "", ITEMS[:3])
    keys = (pygame.K_UP, pygame.K_RETURN, pygame.K_DOWN, pygame.K_x, pygame.K_SPACE)
    assert [press(menu, key) for key in keys] == [None, "key2", None, None, "key0"]


def test_the_highlight_follows_the_selection():
    menu = Menu("Paused", "", ITEMS[:3])
    press(menu, pygame.K_DOWN)
    highlight = [item for item in menu.overlay() if item.colour == ACCENT][-1]
    assert highlight.holds(place_of(menu, "Game 1", PAGE), PAGE)
