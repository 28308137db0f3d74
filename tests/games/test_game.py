import math

import numpy as np
import pytest

from app.feeds import LogFeed, PuppetFeed
from app.match import Match
from engine.events import Recentre, Resume, Sample, Serve, UseSensors
from engine.snapshot import Segment
from engine.spatial.pose import Pose, compose, invert
from engine.spatial.rotation import NO_ROTATION, from_heading, heading
from engine.spatial.vector import FORWARD, sub, unit
from games.autoplay import AutoPlayer
from games.file import load_game
from games.game import Game
from games.mouse import MousePlayer
from tracking.player import Player
from tracking.table import to_table

SMALL_GAMES = ("paddle", "squash", "enclosed")
CONFIGURATIONS = [("hand",), ("hand", "back"), ("hand", "back", "elbow")]


@pytest.mark.parametrize("name", SMALL_GAMES)
@pytest.mark.parametrize("roles", CONFIGURATIONS)
@pytest.mark.parametrize("hand", ["left", "right"])
def test_each_game_is_playable_with_each_set_of_sensors_and_either_hand(name, roles, hand):
    player = Player(hand=hand)
    game = Game(load_game(name), player)
    match = Match(game, PuppetFeed(AutoPlayer(game, 5, seed=1), roles), seconds=12)
    while match.tick():
        joints = game.snapshot.bodies[0].poses[Segment.UPPER_ARM : Segment.HAND + 1, :3]
        assert math.dist(*joints[:2]) == pytest.approx(player.upper_arm_length_m, abs=0.02)
        assert math.dist(*joints[1:]) == pytest.approx(player.forearm_length_m, abs=0.02)
    assert game.snapshot.score.best >= 6


def mouse_game(name, aside_m, automatic):
    """The pointer is kept this far to the right of the ring, and the button is pressed only to serve."""
    game = Game(load_game(name), Player())
    mouse = MousePlayer(game, seed=1)
    match, mouse.automatic = Match(game, PuppetFeed(mouse, None), seconds=10), automatic
    mouse.click()
    while match.tick():
        if meeting := mouse.coming():
            place = sub(meeting.ball.pose.position, (-aside_m, 0, 0))
            mouse.point(game.rules.camera, unit(sub(place, game.rules.camera), FORWARD))
    return game.snapshot.score


@pytest.mark.parametrize("name", SMALL_GAMES)
def test_automatic_swings_need_the_pointer_near_the_ball(name):
    assert mouse_game(name, 0.1, automatic=True).best >= 5
    assert mouse_game(name, 1.5, automatic=True).best == 0


@pytest.mark.parametrize(
    ("name", "position", "velocity", "reason"),
    [
        ("paddle", (1, 1, -1), (0, 0, 0), "touched the floor"),
        ("squash", (1, 1, -3), (0, 0, 0), "bounced twice"),
        ("squash", (1, 1, 0), (0, 2, 9), "out of court"),
        ("enclosed", (1, 1, 0), (0, 2, 9), "bounced twice"),
        ("squash", (0.55, 0.5, -0.35), (0, 0, 0), "missed the wall"),
    ],
)
def test_why_a_rally_ends(name, position, velocity, reason):
    game = Game(load_game(name), Player())
    hold(game, (0.55, 0.4, -0.35), [UseSensors({"hand": "hand"}, in_room=True), Serve()])
    game.world.launch(game.ball, position, velocity)
    for tick in range(400):
        hold(game, (0.55, 0.4, -0.35 + (tick > 30) * (tick - 30) / 100))
    assert (game.snapshot.score.last.reason, game.snapshot.score.rallies) == (reason, 1)


def hand_at(centre):
    """The sensor's pose that puts a level racquet here."""
    return compose(
        compose(Pose(centre, NO_ROTATION), invert(Player().hand_from_racquet())), Player().mount("hand")
    )


def hold(game, centre, edits=()):
    time_s = game.time_s + 1 / 120
    return game.tick([Sample(time_s, "hand", hand_at(centre), time_s)], edits)


def test_a_ball_scooped_off_the_floor_starts_a_rally():
    game = Game(load_game("paddle"), Player())
    x, _, z = game.world.state(game.ball).pose.position
    hold(game, (x, -0.5, z), [UseSensors({"hand": "hand"}, in_room=True)])
    for tick in range(60):
        score = hold(game, (x, -0.5 + tick / 60, z)).score
    assert (score.in_play, score.rally) == (True, 1)


def floating_ball_over_a_tracked_racquet():
    game = Game(load_game("paddle"), Player())
    game.world.set_property("room", "gravity", 0)
    hold(game, (0, 0, 0), [UseSensors({"hand": "hand"}), Serve()])
    x, y, z = game.world.state(game.racquet).pose.position
    game.world.launch(game.ball, (x, y + 0.15, z))
    return game


@pytest.mark.parametrize(
    ("silent_ticks", "height_m", "edits", "hit"),
    [
        (1, 0.3, [], True),
        (14, 0.3, [], False),
        (0, 0.6, [], False),
        (0, 0.3, [Resume()], False),
        (0, -0.3, [Recentre()], False),
    ],
    ids=["a dropped sample", "a gap", "a glitch", "a pause", "recentring"],
)
def test_only_a_real_movement_hits_the_ball(silent_ticks, height_m, edits, hit):
    game = floating_ball_over_a_tracked_racquet()
    hold(game, (0, 0, 0))
    time_s = game.time_s + (silent_ticks + 1) / 120
    game.tick([Sample(time_s, "hand", hand_at((0, height_m, 0)), time_s)], edits)
    while game.time_s < time_s:
        game.tick([], [])
    hold(game, (0, height_m, 0))
    assert (game.world.state(game.ball).velocity != (0, 0, 0)) == hit


def test_late_samples_do_not_make_the_racquet_lurch():
    game, heights = floating_ball_over_a_tracked_racquet(), []
    for tick in range(40):
        snapshot = game.tick([], []) if 10 <= tick < 15 else hold(game, (0, -max(tick - 9, 0) / 120, 0))
        heights.append(snapshot.poses[1, 1])
    assert np.abs(np.diff(heights)).max() * 120 < 2  # the hand moves at 1 m/s; catching up at once would be 6


def test_the_ball_is_held_while_the_hand_is_lost():
    game = Game(load_game("paddle"), Player())
    hold(game, (0, 0, 0), [UseSensors({"hand": "hand"})])
    hold(game, (0, 0, 0), [Serve()])
    heights = [game.tick([], []).poses[2, 1] for _ in range(200)]
    assert heights[20] == heights[-1] > 0.5 and game.snapshot.score.in_play


def test_the_court_is_centred_on_a_player_wherever_they_stand():
    chest = Pose((7.0, -3.0, 2.0), from_heading(2.5))
    sensors = {"1": compose(chest, hand_at((0.6, -0.1, -0.5))), "2": compose(chest, Player().mount("back"))}
    samples = [Sample(100 + n / 60, name, pose, 0.0) for n in range(30) for name, pose in sensors.items()]
    game = Game(load_game("squash"), Player())
    Match(game, LogFeed(game, to_table(samples), None)).run_headless()
    x, y, z, *rotation = game.snapshot.bodies[0].poses[Segment.CHEST]
    assert (x, y, z, heading(rotation)) == pytest.approx((0, 0.42, 0, 0), abs=0.02)
    assert game.world.state(game.racquet).pose.position == pytest.approx((0.6, 0.32, -0.5), abs=1e-6)
    assert game.time_s == pytest.approx(29 / 60, abs=0.01)
