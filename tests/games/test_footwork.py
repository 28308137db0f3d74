"""A person who never takes a step can play a whole court, and never hits a real wall."""

import math

import numpy as np
import pytest

from benchmarks.matches import new_game
from engine.errors import UserError
from engine.events import TICK_HZ, TICK_S, Sample, SetPlayArea, UseSensors
from engine.spatial.pose import apply, invert
from engine.spatial.vector import add
from tests.games.person import Person
from tests.games.test_game import hold
from tracking.devices.axes import to_room
from tracking.emulators.swing import PERIOD_S, swing
from tracking.player import Player

SWINGS = {"squash": (4, 0.3), "racquetball": (7, 0.3), "squash-match": (10, 0.3), "kill-shots": (7, 0.1)}
HEADSET = ("hand", "head")
SQUARE = ((-0.75, -0.75), (0.75, -0.75), (0.75, 0.75), (-0.75, 0.75))
AREAS = {  # and the height of the waist
    "1.5 m square": (SetPlayArea(SQUARE), 1.0),
    "low ceiling": (SetPlayArea(SQUARE, ceiling_m=1.6), 1.0),
    "seated": (SetPlayArea(SQUARE, seated=True), 0.6),
}


def person(name, roles, area=None, waist_m=1.0, player=None, **rules):
    someone = Person(new_game(name, player, **rules), *SWINGS[name], roles, (0.0, waist_m, 0.0))
    someone.edits += [area] if area else []
    return someone


@pytest.mark.parametrize(
    ("name", "roles", "hand"),
    [("racquetball", ("hand", "back"), "right"), ("squash-match", ("hand",), "left")],
)
def test_footwork_brings_a_whole_court_within_a_metre(name, roles, hand):
    someone = person(name, roles, player=Player(hand=hand), opponent=2)
    spots = np.array([(someone.tick(), someone.game.rig.spot)[1] for _ in range(35 * TICK_HZ)])
    assert len(someone.hits) >= 4 and np.ptp(spots[:, 0]) > 1.5 and np.ptp(spots[:, 2]) > 1.5
    assert max(math.dist(hit, someone.waist) for hit in someone.hits) < 1.0
    assert np.linalg.norm(np.diff(spots, axis=0), axis=1).max() * TICK_HZ < 9  # a glide, and no jump


@pytest.mark.parametrize("setting", AREAS)
@pytest.mark.parametrize(
    ("name", "footwork"), [("racquetball", None), ("squash-match", "blink"), ("kill-shots", None)]
)
def test_every_hit_is_30_cm_inside_the_play_area(name, footwork, setting):
    area, waist_m = AREAS[setting]
    someone = person(name, HEADSET, area, waist_m, footwork=footwork)
    game, offered, seen = someone.game, 0, None
    while len(someone.hits) < 4 and game.time_s < 60:
        someone.tick()
        if seen is not (seen := game.forecast) and seen and seen.seat == 0 and seen.best:
            offered += 1
    hits = np.array(someone.hits)
    assert len(hits) == 4 >= offered - 2
    assert np.abs(hits[:, ::2]).max() <= 0.45 and hits[:, 1].max() <= (area.ceiling_m or 3) - 0.3
    assert hits[:, 1].min() > waist_m - (0.2 if area.seated else 0.6)


@pytest.mark.parametrize("footwork", [None, "glide", "blink"])
def test_a_headsets_view_moves_only_if_asked_and_only_in_the_dark(footwork):
    someone = person("racquetball", HEADSET, footwork=footwork)
    someone.tick()
    game, moves = someone.game, 0
    for _ in range(10 * TICK_HZ):
        before = game.rig.room_from_tracker
        someone.tick()
        if game.rig.room_from_tracker != before:
            moves += 1
            assert game.blink == 1
    assert bool(moves) == bool(footwork) and someone.hits


@pytest.mark.parametrize(("x", "y", "hit"), [(0.4, 1.2, True), (0.5, 1.2, False), (0.4, 1.35, False)])
def test_a_ball_near_a_real_wall_or_ceiling_cannot_be_hit(x, y, hit):
    game = new_game("paddle")
    game.world.set_property("room", "gravity", 0)
    hold(game, (x, y - 0.2, 0), [UseSensors({"hand": "hand"}), SetPlayArea(SQUARE, ceiling_m=1.6)])
    game.world.launch(game.ball, apply(game.rig.room_from_tracker, (x, y, 0)))
    contacts = [c for tick in range(40) for c in hold(game, (x, y - 0.2 + tick / 100, 0)).contacts]
    assert bool(contacts) == hit


def test_in_a_room_that_is_not_square_the_ball_comes_to_where_there_is_space():
    corridor = ((-1.5, -0.4), (0.35, -0.4), (0.35, 2.0), (-0.5, 2.0), (-0.5, 0.6), (-1.5, 0.6))
    someone = person("racquetball", HEADSET, SetPlayArea(corridor))
    someone.tick()
    spot = someone.game.sweet_spot(0)
    x, _, z = apply(invert(someone.game.rig.room_from_tracker), spot)
    assert x <= 0.05 and -0.1 <= z <= 0.3
    assert someone.game.area.holds(spot) and someone.game.area.forbids(add(spot, (0.5, 0, 0)))


@pytest.mark.parametrize(
    "area", [SetPlayArea(SQUARE[:2]), SetPlayArea((*SQUARE, (math.nan, 0))), SetPlayArea(ceiling_m=0)]
)
def test_an_impossible_play_area_is_refused(area):
    with pytest.raises(UserError, match="play area"):
        new_game("paddle").tick([], [area])


@pytest.mark.parametrize("rate_hz", [120, 40])
@pytest.mark.parametrize("name", ["squash", "enclosed", "racquetball", "squash-match"])
def test_the_emulators_swing_serves_to_the_front_wall(name, rate_hz):
    game, touched, sent = new_game(name), [], 0
    game.tick([], [UseSensors({"1": "hand", "2": "back"})])
    while game.time_s < 2 * PERIOD_S and len(touched) < 2:
        samples = []
        while sent / rate_hz < game.time_s + TICK_S + 1 / rate_hz:
            time_s, sent = sent / rate_hz, sent + 1
            samples += [Sample(time_s, str(n), to_room(swing(n, time_s)), time_s) for n in (1, 2)]
        snapshot = game.tick(samples, [])
        touched += [contact.surface for contact in snapshot.contacts if snapshot.score.rally]
    assert touched == ["racquet", "front"]
