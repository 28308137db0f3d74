"""What needs no runtime: aligning, the play area's grid, pointing, buttons, and having no headset."""

import itertools
import math
import os
import random

import pygame
import pytest
from pytest import approx

from app.headset.alignment import align
from app.headset.buttons import Keyboard
from app.headset.settings import HeadsetSettings, marked
from app.match import demonstration
from app.preview import Foresight
from engine.display.overlay import PAGE
from engine.display.view import looking_at
from engine.display.xr.reading import Controller, Reading
from engine.errors import UserError
from engine.events import Sample
from engine.spatial.pose import ORIGIN, Pose, apply, compose, invert
from engine.spatial.rotation import NO_ROTATION, from_heading, from_turn, turn_between
from engine.spatial.vector import length, scale
from games.file import load_game
from tracking.player import Player
from ui.fence import BEYOND, NEAR, fence
from ui.floating import WIDTH_M, FloatingPage, pointed_place

TIMES_S = [tick / 120 for tick in range(600)]


def circling(time_s):
    angle = 2 * time_s
    place = (0.4 * math.cos(angle), 1.3 + 0.3 * math.sin(angle), -0.3 + 0.1 * math.sin(2 * angle))
    return Pose(place, from_turn((0.5 * math.sin(1.3 * angle), 0.5 * math.cos(0.7 * angle), 0.0)))


def samples(motion):
    return [Sample(time_s, "hand", motion(time_s), time_s) for time_s in TIMES_S]


@pytest.mark.parametrize("seed", range(4))
def test_aligning_finds_a_transmitter_despite_offset_delay_noise_and_the_wrong_hemisphere(seed):
    chance, mirrored = random.Random(seed), seed % 2 == 1
    truth = Pose(*(make([chance.uniform(-1.5, 1.5) for _ in range(3)]) for make in (tuple, from_turn)))

    def sensed(time_s):
        offset = Pose(tuple(chance.gauss(part, 0.002) for part in (0.05, -0.03, 0.02)), NO_ROTATION)
        position, rotation = compose(invert(truth), compose(circling(time_s - 0.03), offset))
        return Pose(scale(position, -1) if mirrored else position, rotation)

    found = align(samples(sensed), samples(circling)).alignment
    assert found.mirrored == mirrored
    assert math.dist(found.stage_from_tracker.position, truth.position) < 0.015
    assert length(turn_between(found.stage_from_tracker.rotation, truth.rotation)) < math.radians(1)


def test_a_sensor_on_the_other_hand_is_not_aligned():
    with pytest.raises(UserError, match="did not move together"):
        align(samples(lambda time_s: circling(0.4 * time_s)), samples(circling))


@pytest.mark.parametrize("x, z", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_only_the_near_edge_of_a_square_shows_and_it_reddens_beyond(x, z):
    area, moved = HeadsetSettings().play_area((1.5, 1.5)), Pose((3.0, 0.0, -2.0), from_heading(1.0))
    middle, nearing, near, beyond = (fence(area, [(x * m, 1.2, z * m)], moved) for m in (0, 0.45, 0.7, 0.8))
    assert middle == [] and nearing[0].strength < near[0].strength
    assert [mark.colour for mark in near + beyond] == [NEAR, BEYOND]
    corner = apply(invert(moved), near[0].position)
    assert corner[0] * x + corner[2] * z == approx(0.75)


def test_a_low_ceiling_shows_above_a_raised_hand():
    area = HeadsetSettings(ceiling_m=2.2).play_area(None)
    assert fence(area, [(0.0, 1.7, 0.0)], ORIGIN) == []
    assert [mark.position[1] for mark in fence(area, [(0.0, 1.7, 0.0), (0.3, 2.0, 0.0)], ORIGIN)] == [2.2]


def test_corners_in_any_order_give_one_area_and_a_line_gives_none():
    corners = [(0.0, 0.0), (2.0, 0.2), (2.1, 1.8), (-0.2, 1.5)]
    (found,) = {marked(order) for order in itertools.permutations(corners)}
    assert fence(HeadsetSettings(corners=found).play_area((9, 9)), [(1.0, 1.0, 0.9)], ORIGIN) == []
    with pytest.raises(UserError, match="stays as it was"):
        marked([(0.0, 0.0), (1.0, 0.0), (2.0, 0.05), (3.0, 0.0)])


def test_the_page_stays_put_for_a_glance_and_is_pointed_at_from_anywhere():
    floating, head = FloatingPage(), Pose((1.0, 1.6, 2.0), from_heading(2.0))
    page = floating.follow(head, 0.0)
    assert floating.follow(head._replace(rotation=from_heading(2.5)), 1.0).position == approx(page.position)
    top_right = apply(page, (WIDTH_M / 4, WIDTH_M / 8, 0.0))
    place = pointed_place(page, looking_at((1.2, 1.0, 1.7), top_right))
    assert (place.x, place.y) == approx((PAGE[0] / 4, -PAGE[0] / 8))
    assert pointed_place(page, looking_at(top_right, head.position)) is None


def test_a_wandering_stick_is_one_press():
    path = [(0.0, 0.5), (0.1, 0.9), (0.8, 0.5), (0.5, 0.0), (0.1, 0.1)]
    events = Keyboard().events(Reading(0.0, left=Controller(stick=stick)) for stick in path)
    assert [(e.type, e.key) for e in events] == [(pygame.KEYDOWN, pygame.K_UP), (pygame.KEYUP, pygame.K_UP)]


def test_a_predicted_frame_keeps_the_opponent():
    match = demonstration(load_game("racquetball"), Player())
    foresight = Foresight(match.game)
    foresight.add(match.samples)
    frame = foresight.at(match.game.time_s + 0.02)
    assert frame is not match.game.snapshot and frame.bodies[1] is match.game.snapshot.bodies[1]


@pytest.mark.display
def test_with_no_runtime_the_command_says_what_to_install_and_writes_nothing(backwall, tmp_path):
    variables = os.environ | {"XR_RUNTIME_JSON": str(tmp_path / "none.json")}
    arguments = ("play", "squash", "--display", "hmd", "--headless", "--record", "a.mcap")
    assert "no OpenXR runtime is active" in backwall(*arguments, fails=True, env=variables).stderr
    assert not (tmp_path / "a.mcap").exists()
