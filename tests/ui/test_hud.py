import itertools

import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.court import Court
from app.match import demonstration
from app.memory import Memory
from engine.display import scoreboard
from engine.display.overlay import PAGE, Box, Label, point_size, text_width
from engine.display.view import project
from engine.snapshot import Rally, Score, as_pose
from engine.spatial.pose import apply
from games.file import load_game
from tracking.player import Player
from ui.hud import banners, hud

CONTROLS = (("Space", "serve"), ("Esc", "pause"))
ENDED = Score(False, 3, 9, 20, 2, Rally(3, None, "second bounce"))
sentences = st.lists(st.text(max_size=30), max_size=20).map(" ".join)


def texts(overlay):
    return [item.text for item in overlay if isinstance(item, Label)]


def area(item, size):
    point = point_size(size)
    if isinstance(item, Box):
        rect = pygame.FRect(0, 0, item.width * point, item.height * point)
        return rect.move_to(center=item.centre.within(size))
    rect = pygame.FRect(0, 0, text_width(item.text, item.size) * point, item.size * point)
    return rect.move_to(midleft=item.place.within(size)).move(-item.align * rect.width, 0)


def test_it_shows_the_score_the_controls_and_the_advice():
    shown = texts(hud("Squash", ENDED, 14, CONTROLS, "Click to serve", "Tracker lost"))
    assert {"SQUASH", "3", "9", "14", "Space", "serve", "Click to serve", "Tracker lost"} <= set(shown)
    assert "Second bounce · 3 hits" in shown


def test_the_last_rally_is_not_mentioned_during_the_next():
    playing = Score(True, 1, 9, 21, 2, ENDED.last)
    assert not any("bounce" in text for text in texts(hud("Squash", playing, 14, CONTROLS)))


def test_a_best_above_the_record_is_the_record():
    assert texts(hud("Squash", ENDED, 5, ())).count("9") == 2


def test_a_long_name_is_set_on_two_lines():
    score = Score(server="player", names=("Zoë", "Computer, level 2"))
    assert {"Zoë", "Computer,", "level 2"} <= set(texts(hud("Squash", score, 0, ())))


def test_nothing_new_costs_nothing():
    assert hud("Squash", ENDED, 14, CONTROLS) is hud("Squash", ENDED, 14, CONTROLS)


@pytest.mark.parametrize("size", [PAGE, (640, 480), (3440, 1440), (600, 900)])
@given(title=sentences, hint=sentences, notice=sentences, keys=st.integers(0, 8))
def test_any_text_stays_on_its_panel_and_clear_of_the_middle(size, title, hint, notice, keys):
    overlay = hud(title, ENDED, 1234, CONTROLS * keys, hint, notice)
    window = pygame.FRect((0, 0), size)
    panels = [area(item, size) for item in overlay if isinstance(item, Box) and item.radius > 4]
    assert all(window.contains(panel) and not panel.colliderect(window.scale_by(0.38)) for panel in panels)
    assert not any(a.colliderect(b) for a, b in itertools.combinations(panels, 2))
    for label in (area(item, size) for item in overlay if isinstance(item, Label)):
        assert any(panel.contains(label) for panel in panels)


def test_a_hint_and_a_call_leave_the_walls_scoreboard_in_sight():
    for name in ("squash", "enclosed", "racquetball", "squash-match"):
        court = Court(demonstration(load_game(name), Player()), Memory(), "")
        snapshot = court.frame().snapshot
        placed = zip(snapshot.things, map(as_pose, snapshot.poses), strict=True)
        board = scoreboard.hang([(thing, pose) for thing, pose in placed if thing.shape == "plate"])
        top = apply(board.pose, (0.0, board.width_m * scoreboard.HEIGHT / PAGE[0] / 2, 0.0))
        covered = max(area(item, PAGE).bottom for item in banners("", "Click to serve", "Bounced twice"))
        assert covered < project(court.camera.view(snapshot, PAGE), top)[1] * PAGE[1], name
