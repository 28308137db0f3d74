from collections import defaultdict

import pygame
import pytest

from app.camera import Camera
from app.feeds import PuppetFeed
from app.flying import Pilot, by_stick
from app.match import Match
from engine.display.xr.reading import Controller
from engine.events import TICK_S, Fly
from engine.spatial.pose import Pose, apply, invert
from engine.spatial.rotation import from_heading, heading
from games.autoplay import AutoPlayer
from games.file import parse_game
from games.game import Game
from tests.app.editor.conftest import clock  # noqa: F401 (a fixture)
from tests.app.editor.users import HandUser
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
    camera = Camera(match.game.rules)
    pilot = Pilot(match.game, match.post, camera, tracked=False)
    held[pygame.K_UP] = True
    for _ in range(120):
        if match.game.world.room == "a":
            pilot.fly(TICK_S)
            pilot.follow()
            match.tick()
    eye = camera.view(match.game.snapshot, (1, 1)).eye
    assert match.game.world.room == "b"
    assert (*eye.position, heading(eye.rotation)) == pytest.approx((5, 1.6, 2, 1.5708), abs=1e-4)


def test_a_hand_or_a_key_flies_a_tracked_player_until_it_is_let_go(held, match):
    posted = []
    pilot = Pilot(match.game, posted.append, Camera(match.game.rules), tracked=True)
    for by_hand in (True, True, False):
        pilot.fly(TICK_S, by_hand=by_hand)
    held[pygame.K_PAGEUP] = True
    pilot.fly(TICK_S)
    pilot.land()
    assert posted == [Fly((0, 0, -3), by_hand=True), Fly(), Fly((0, 3, 0)), Fly()]


def test_a_stick_flies_where_its_controller_points():
    head, left = Pose((0, 0, 0), from_heading(1.0)), Pose((0, 0, 0), from_heading(1.0 + 1.5708))
    resting = Controller(aim=head, stick=(0.0, 0.2))
    assert by_stick([resting], head) == (0, 0, 0)
    assert by_stick([resting, Controller(aim=left, stick=(0.0, 1.0))], head) == (-3, 0, 0)


def test_the_camera_follows_a_tracked_player_through_a_portal(held, clock):  # noqa: F811
    user = HandUser(parse_game(TWO_ROOMS | {"object": [DOOR | {"size": [3, 4]}]}, "test"), clock)
    court, game = user.court, user.game

    def player_as_seen():
        user.pass_time()
        court.pilot.fly(1 / 60)
        snapshot = court.advance(1 / 60).snapshot
        return apply(invert(court.camera.view(snapshot, (16, 9)).eye), game.rig.spot)

    before = [player_as_seen() for _ in range(5)][-1]
    held[pygame.K_UP] = True
    for _ in range(45):
        now = player_as_seen()
    assert game.world.room == "b" and game.rig.spot[0] < 5 and game.rig.spot[2] == pytest.approx(2, abs=0.3)
    assert now == pytest.approx(before, abs=1e-6)


def test_the_floor_of_a_room_that_is_walked_into_ends_a_rally(clock):  # noqa: F811
    dust = {"name": "dust", "type": "floor", "room": "b", "size": [50, 50]}
    user = HandUser(parse_game(TWO_ROOMS | {"object": [DOOR | {"size": [3, 4]}, dust]}, "test"), clock)
    game = user.game

    def wait(frames, forward_m=0.0):
        for _ in range(frames):
            user.sensor = user.sensor._replace(position=(0.0, 0.0, user.sensor.position[2] - forward_m))
            user.pass_time()
            user.court.advance(1 / 60)

    wait(100, forward_m=0.03)
    assert game.world.room == "b"
    game.referee.serve()
    game.world.launch(game.ball, (2.0, 0.3, -4.0))
    wait(60)
    assert game.referee.score.last.reason == "bounced twice"
