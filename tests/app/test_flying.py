from collections import defaultdict

import pygame
import pytest

from app.camera import Camera
from app.feeds import PuppetFeed
from app.flying import Pilot
from app.match import Match
from engine.events import TICK_S, Fly, UseSensors
from engine.spatial.rotation import heading
from games.autoplay import AutoPlayer
from games.file import parse_game
from games.game import Game
from tracking.player import Player

DOOR = {
    "name": "door",
    "type": "portal",
    "position": [0, 1, 0],
    "to": "b",
    "arrive": [5, 0, 2],
    "heading": 90,
}
TWO_ROOMS = {
    "room": [{"name": "a"}, {"name": "b"}],
    "object": [DOOR],
    "game": {"camera": [0, 1.5, 1], "look_at": [0, 1, -2]},
}


@pytest.fixture
def held(monkeypatch):
    keys = defaultdict(bool)
    monkeypatch.setattr(pygame.key, "get_pressed", lambda: keys)
    return keys


@pytest.fixture
def match():
    game = Game(parse_game(TWO_ROOMS, "test"), Player())
    return Match(game, PuppetFeed(AutoPlayer(game, 3, seed=1), None))


def test_the_free_camera_goes_through_a_portal(held, match):
    pilot, camera = Pilot(match), Camera(match.game.rules)
    while camera.next_mode() != "free":
        pass
    held[pygame.K_w] = True
    for _ in range(120):
        if match.game.world.room == "a":
            pilot.steer(camera, TICK_S)
            match.tick()
    eye = camera.view(match.game.snapshot, (1, 1)).eye
    assert match.game.world.room == "b"
    assert (*eye.position, heading(eye.rotation)) == pytest.approx((5, 1.6, 2, 1.5708), abs=1e-4)


def test_a_stick_or_a_key_flies_a_tracked_player_until_it_is_let_go(held, match, monkeypatch):
    posted, pilot, camera = [], Pilot(match), Camera(match.game.rules)
    match.game.tick((), [UseSensors({"hand": "hand"})])
    monkeypatch.setattr(match, "post", posted.append)
    for kind in (pygame.KEYDOWN, pygame.KEYDOWN, pygame.KEYUP):
        pilot.handle(pygame.Event(kind, key=pygame.K_DOWN, side="left"))
        pilot.steer(camera, TICK_S)
    camera.mode, held[pygame.K_e] = "first-person", True
    pilot.steer(camera, TICK_S)
    assert posted == [Fly((0, 0, -3), by_hand=True), Fly(), Fly((0, 3, 0))]
