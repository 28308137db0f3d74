import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.mocap import load_clips, sensors
from engine.spatial.pose import ORIGIN, Pose, apply
from engine.spatial.rotation import NO_ROTATION, from_turn
from tests.tracking.resting import STRINGS, jitter, resting
from tracking.smoothing import MOVING_M, Smoother


def smoothed(poses, rate_hz):
    smoother = Smoother()
    return [smoother.smooth(i / rate_hz, pose) for i, pose in enumerate(poses)]


@pytest.mark.parametrize("rate_hz", [30, 120, 240])
def test_the_strings_of_a_resting_racquet_are_calmed(rate_hz):
    raw = resting()
    assert jitter(smoothed(raw, rate_hz)) < 0.55 * jitter(raw)


def test_real_swings_pass_through_untouched(data):
    for clip in load_clips(data, "tennis01_s*"):
        raw = sensors(clip, ["hand"])["hand"].poses()
        strings = np.array([apply(pose, STRINGS) for pose in raw])
        fast = np.flatnonzero(np.linalg.norm(np.diff(strings, axis=0), axis=1) * 120 > 3) + 1
        calm = smoothed(raw, 120)
        assert len(fast) > 100
        assert all(calm[i] == raw[i] for i in fast)


def test_a_turn_on_the_spot_is_a_swing_too():
    raw = [Pose((0.0, 1.0, 0.0), from_turn((0.0, i / 20, 0.0))) for i in range(200)]
    assert smoothed(raw, 120) == raw


def test_a_swing_that_turns_back_is_not_held_up():
    raw = [Pose((0.1 * math.sin(i / 20), 1.0, 0.0), NO_ROTATION) for i in range(500)]
    assert smoothed(raw, 240)[10:] == raw[10:]


def test_the_sign_of_a_quaternion_makes_no_difference():
    raw = resting()
    flipped = [Pose(p.position, tuple(c * (-1) ** i for c in p.rotation)) for i, p in enumerate(raw)]
    assert jitter(smoothed(flipped, 120)) == pytest.approx(jitter(smoothed(raw, 120)))


@pytest.mark.parametrize("time_s", [1.11, 0.5])
def test_it_starts_afresh_after_a_gap_or_when_time_goes_back(time_s):
    smoother, near = Smoother(), Pose((0.001, 0.0, 0.0), NO_ROTATION)
    smoother.smooth(1.0, ORIGIN)
    assert smoother.smooth(time_s, near) == near


@given(st.lists(st.tuples(st.floats(0, 0.12), st.floats(-0.02, 0.02)), min_size=1))
def test_the_output_stays_near_the_sample(steps):
    smoother = Smoother()
    for time_s, x in np.cumsum(steps, axis=0).tolist():
        pose = smoother.smooth(time_s, Pose((x, 0.0, 0.0), NO_ROTATION))
        assert abs(pose.position[0] - x) <= MOVING_M
        assert math.hypot(*pose.rotation) == pytest.approx(1)
