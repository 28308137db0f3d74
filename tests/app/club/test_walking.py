"""Walking in the shipped hall, and how other people are drawn."""

import math
import random

import numpy as np
import pytest
from pytest import approx

from app.agent import standing
from app.club.courts import court_game, courts_of
from app.club.crowd import Track, moved
from app.club.seeking import free_court
from app.club.walker import BODY_M, RUN_MPS, Obstacles, Walker
from app.hub.premises import CLUBHOUSE
from engine.errors import UserError
from engine.network.invitation import colour_of
from engine.spatial.pose import Pose, compose
from engine.spatial.rotation import from_turn
from engine.world.world import World
from games.file import load_game

FRAME_S = 1 / 60


@pytest.fixture(scope="module")
def hall():
    return World(load_game(CLUBHOUSE))


@pytest.fixture(scope="module")
def obstacles(hall):
    return Obstacles(hall.things, hall.poses())


def test_each_court_has_a_door_in_the_hall(hall):
    courts = [room.name for room in hall.file.rooms[1:]]
    assert sorted(portal.to for portal in hall.portals.values()) == courts
    assert courts_of(hall.file) == dict(zip(courts, ["racquetball"] * 3 + ["squash-match"] * 3, strict=True))


def test_no_run_leaves_the_hall_or_enters_a_bench_however_slow_the_frames(obstacles):
    chance, walker = random.Random(1), Walker(2j, 0.0)
    for _ in range(60):
        velocity = RUN_MPS * np.exp(1j * chance.uniform(0, math.tau))
        for _ in range(8):
            walker.walk(complex(velocity), chance.choice([FRAME_S, 0.5]), obstacles)
            x, z = walker.at.real, walker.at.imag
            assert abs(x) < 30 - BODY_M + 0.01 and -6 + BODY_M - 0.01 < z < 12 - BODY_M + 0.01
            assert not (abs(x - 3) < 1.1 and abs(z + 2.6) < 0.25)
    assert walker.walked_m > 200


@pytest.mark.parametrize(
    ("start", "goal"), [(3 + 2j, 3 - 4.5j), (-5.2 - 4.5j, -5 + 1j), (2j, -14.5 + 10j), (2j, 22.3 - 5.1j)]
)
def test_a_click_is_walked_to_round_the_furniture(obstacles, start, goal):
    walker = Walker(start, 0.0)
    walker.route = [goal]
    for _ in range(900):
        walker.walk(walker.wish(FRAME_S, obstacles), FRAME_S, obstacles)
    assert abs(walker.at - goal) < 0.06 and not walker.route
    assert walker.walked_m < 1.3 * abs(goal - start)


@pytest.mark.parametrize("goal", [-10j, 3 - 2.6j, 40 + 3j, -14.5 + 7.5j])
def test_a_walk_to_where_nobody_can_stand_ends(obstacles, goal):
    walker = Walker(2j, 0.0)
    walker.route = [goal]
    for _ in range(1200):
        walker.walk(walker.wish(FRAME_S, obstacles), FRAME_S, obstacles)
    assert not walker.route


def test_a_snap_turn_leaves_the_head_where_it_was():
    walker, lean = Walker(1 + 2j, 0.3), Pose((0.4, 1.6, -0.7), from_turn((0.0, 0.0, 0.0)))
    x, _, z = compose(walker.pose, lean).position
    walker.snap(0.5, complex(x, z))
    assert compose(walker.pose, lean).position == approx((x, 1.6, z)) and walker.heading_rad == approx(0.8)


def test_moving_many_poses_is_composing_each():
    chance = np.random.default_rng(2)
    outer, *inner = (
        Pose(tuple(chance.normal(size=3)), from_turn(tuple(chance.normal(size=3)))) for _ in range(6)
    )
    rows = moved(outer, np.array([[*pose.position, *pose.rotation] for pose in inner]))
    assert rows == approx(np.array([np.hstack(compose(outer, pose)) for pose in inner]))


@pytest.mark.parametrize("rate_hz", [30, 8])
def test_somebody_whose_poses_come_unevenly_is_drawn_at_an_even_speed(rate_hz):
    """Their clock is an hour ahead, and each pose takes from 10 to 35 ms."""
    chance, track, xs = random.Random(3), Track(), []
    sent = [(n / rate_hz + chance.uniform(0.01, 0.035), n / rate_hz) for n in range(8 * rate_hz)]
    avatars = [(arrives_s, standing(time_s, 0.0, 0.0, 3600 + time_s)) for arrives_s, time_s in sent]
    for frame in range(3, 7 * 60):
        newest = [avatar for arrives_s, avatar in avatars if arrives_s <= frame * FRAME_S][-1]
        xs.append(track.at(newest, frame * FRAME_S)[0, 0])
    assert np.diff(xs[-120:]) / FRAME_S == approx(1.0, abs=0.3)
    assert 0 < 7 - xs[-1] < 0.06 + 2 / rate_hz


def test_somebody_whose_clock_starts_again_is_drawn_where_they_are():
    track = Track()
    track.at(standing(1.0, 0.0, 0.0, 500.0), 10.0)
    assert track.at(standing(5.0, 0.0, 0.0, 0.0), 10.1)[0, 0] == 5.0


def test_a_game_is_sought_where_somebody_waits(hall):
    courts = courts_of(hall.file)
    people = {"Hall": 1, "Racquetball 1": 2, "Racquetball 2": 0, "Racquetball 3": 1, "Squash 1": 0}
    assert free_court(people, courts, "racquetball") == "Racquetball 3"
    assert free_court(people | {"Racquetball 3": 2}, courts, "racquetball") == "Racquetball 2"
    assert free_court(people, courts, court_game(" Squash ")) == "Squash 1"
    with pytest.raises(UserError, match="no court for racquetball; its rooms are Hall"):
        free_court({"Hall": 0}, {}, "racquetball")


def test_every_seat_has_its_own_colour():
    assert len({colour_of(seat) for seat in range(1, 301)}) == 300
