import math

import msgspec
import numpy as np
import pytest

from app.camera import Camera
from engine.display.skeleton import INSIDE_HEAD_M
from engine.display.view import project, ray
from engine.snapshot import Evidence, Segment
from games.file import Rules
from tests.engine.display.scenes import player, snapshot
from tracking.player import Player

SIZE = (960, 540)
RULES = Rules()
HEAD_SENSOR = tuple(Evidence.MEASURED if part == Segment.HEAD else Evidence.INFERRED for part in Segment)


def camera_in(mode):
    camera = Camera(RULES, Player())
    while camera.next_mode() != mode:
        pass
    return camera


def views(camera, x_at, seconds=3, **body):
    times_s = np.arange(0, seconds, 1 / 60)
    return [camera.view(snapshot([], [player((x_at(t), 1.4, 0.0), **body)[0]], t), SIZE) for t in times_s]


def test_the_modes_go_round_from_the_games_own_camera():
    camera = Camera(RULES)
    assert project(views(camera, math.sin)[-1], RULES.look_at) == pytest.approx((0.5, 0.5))
    assert [camera.next_mode() for _ in range(4)] == ["over-the-shoulder", "first-person", "free", "court"]


@pytest.mark.parametrize("mode", ["over-the-shoulder", "first-person"])
def test_a_following_camera_ignores_a_swing_and_keeps_up_with_a_run_smoothly(mode):
    assert len(set(views(camera_in(mode), lambda t: 0.1 * math.sin(8 * t)))) == 1
    xs = np.array([view.eye.position[0] for view in views(camera_in(mode), lambda t: min(3 * t, 2.0))])
    assert xs[-1] - xs[0] == pytest.approx(2.0, abs=0.13)
    assert np.abs(np.diff(xs, 2)).max() < 0.3 * 3 / 60  # the runner's own speed changes all at once


def test_the_shoulder_camera_shows_a_runner_and_changes_side_with_the_hand():
    for frame, view in enumerate(views(camera_in("over-the-shoulder"), lambda t: -3 * t)):
        assert all(0.05 < part < 0.95 for part in project(view, (-3 * frame / 60, 1.4, 0.0)))
    left = msgspec.structs.replace(player((0.0, 1.4, 0.0))[0], left_handed=True)
    assert camera_in("over-the-shoulder").view(snapshot([], [left]), SIZE).eye.position[0] < -0.3


def test_a_sprinter_does_not_run_out_from_behind_their_own_eyes():
    camera = camera_in("first-person")
    for frame in range(120):
        body, _ = player((0.0, 1.4, -5 * frame / 60))
        eye = camera.view(snapshot([], [body], frame / 60), SIZE).eye
        assert math.dist(eye.position, body.poses[Segment.HEAD, :3]) < INSIDE_HEAD_M


def test_a_head_sensor_is_looked_through_until_another_mode_is_chosen():
    camera = Camera(RULES, Player())
    eye = views(camera, lambda t: 0.05 * t, evidence=HEAD_SENSOR)[-1].eye
    assert camera.mode == "first-person"
    assert eye.position == pytest.approx(
        np.add((0.149, 1.57, 0), Player().head_from_eyes().position), abs=1e-3
    )
    assert [camera.next_mode(), camera.next_mode()] == ["free", "court"]
    assert views(camera, math.sin, evidence=HEAD_SENSOR)[-1].eye.position == RULES.camera


def test_the_free_camera_moves_the_way_it_faces_and_is_reset():
    camera, empty = camera_in("free"), snapshot([])
    start = camera.view(empty, SIZE)
    assert project(start, RULES.look_at) == pytest.approx((0.5, 0.5))
    camera.turn(1.0, 0.3)
    camera.move(0.0, 0.5, 2.0)
    view = camera.view(empty, SIZE)
    x, _, z = ray(view, 0.5, 0.5)
    expected = (2 * x / math.hypot(x, z), 0.5, 2 * z / math.hypot(x, z))
    assert np.subtract(view.eye.position, RULES.camera) == pytest.approx(expected)
    camera.reset()
    assert camera.view(empty, SIZE) == start


@pytest.mark.parametrize("mode", ["over-the-shoulder", "first-person"])
def test_with_no_body_to_follow_the_games_camera_is_used(mode):
    assert camera_in(mode).view(snapshot([]), SIZE).eye.position == RULES.camera
