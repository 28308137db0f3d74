import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.mocap import load_clips
from benchmarks.prediction import fed, predicted, swings
from engine.spatial.pose import ORIGIN, Pose, apply
from engine.spatial.rotation import NO_ROTATION, from_turn, rotate
from tests.tracking.resting import STRINGS, jitter, resting
from tracking.prediction import MAX_HORIZON_S, Predictor


def circling(time_s):
    """An arm of 0.6 m that swings at 10 rad/s, so its rotation wraps round every 0.6 s."""
    rotation = from_turn((0.0, 10.0 * time_s, 0.0))
    return Pose(rotate(rotation, (0.6, 0.0, 0.0)), rotation)


def following(times_s, motion=circling):
    return fed(Predictor(), [(time_s, motion(time_s)) for time_s in times_s])


@pytest.mark.parametrize(("kind", "target_cm"), [("tennis*_forehand", 1.0), ("cmu*", 1.7)])
def test_real_swings_are_predicted_within_the_target(data, kind, target_cm):
    assert predicted(swings(load_clips(data, kind), 120, 0.02, batched=False))[:, 0].mean() < target_cm


@pytest.mark.parametrize("rate_hz", [30, 60, 120, 240])
@pytest.mark.parametrize("ahead_s", [0.0, 0.02, 0.06])
def test_a_curve_is_followed_at_any_rate_with_uneven_times(rate_hz, ahead_s):
    times_s = ((np.arange(40) + np.random.default_rng(0).uniform(-0.3, 0.3, 40)) / rate_hz).tolist()
    pose, truth = following(times_s).at(times_s[-1] + ahead_s), circling(times_s[-1] + ahead_s)
    # Constant velocity would miss by half the acceleration of 100 m/s^2, times the horizon squared.
    assert math.dist(apply(pose, STRINGS), apply(truth, STRINGS)) < 0.001 + 20.0 * ahead_s**2


def test_a_straight_line_is_carried_on():
    predictor = following(np.arange(30) / 120, lambda time_s: Pose((2.0 * time_s, 1.0, 0.0), NO_ROTATION))
    assert predictor.at(29 / 120 + 0.02).position == pytest.approx((2.0 * (29 / 120 + 0.02), 1, 0), abs=0.002)


@pytest.mark.parametrize("noise", [0.1, 1.0, 5.0])
@pytest.mark.parametrize("rate_hz", [40, 120])
def test_a_resting_sensor_jitters_less_than_it_does_raw(noise, rate_hz):
    raw, predictor = resting(noise), Predictor()
    ahead = [fed(predictor, [(i / rate_hz, pose)]).at(i / rate_hz + 0.04) for i, pose in enumerate(raw)]
    assert jitter(ahead) < 0.5 * jitter(raw)


def test_repeated_samples_change_nothing():
    times_s = np.arange(30) / 120
    assert following(np.repeat(times_s, 3)).at(0.26) == following(times_s).at(0.26)


def test_the_horizon_is_bounded():
    predictor = following(np.arange(-30, 1) / 120)
    assert predictor.at(100.0) == predictor.at(MAX_HORIZON_S)
    assert predictor.at(-1.0) == predictor.at(0.0)


@pytest.mark.parametrize("time_s", [0.5, 0.1])
def test_it_starts_afresh_after_a_gap_or_when_time_goes_back(time_s):
    assert fed(following(np.arange(30) / 120), [(time_s, ORIGIN)]).at(time_s + 0.02) == ORIGIN


@given(st.lists(st.tuples(st.floats(0, 0.11), st.floats(-1, 1), st.floats(-4, 4)), max_size=40))
def test_any_samples_give_a_pose(steps):
    predictor, time_s = Predictor(), 1.8e9
    for step_s, x, angle in steps:
        time_s += step_s
        predictor.add(time_s, Pose((x, 0.0, 0.0), from_turn((angle, x, 0.0))))
    pose = predictor.at(time_s + 0.02)
    assert np.isfinite(pose.position).all()
    assert math.hypot(*pose.rotation) == pytest.approx(1)
