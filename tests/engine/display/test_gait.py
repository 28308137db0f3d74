import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.display.gait import RESTLESS_M, STANCE_M, Gait


def walk(place_at, frames=180, hz=60):
    gait = Gait()
    return [(place_at(n / hz), gait.feet(place_at(n / hz), 0.0, n / hz)) for n in range(frames)]


@given(st.floats(0.3, 4), st.floats(0, 2 * math.pi), st.sampled_from([30, 60, 144]))
def test_feet_take_turns_never_slide_and_stay_within_a_stride(speed_mps, way_rad, hz):
    x, z = speed_mps * math.cos(way_rad), speed_mps * math.sin(way_rad)
    frames = walk(lambda time_s: (x * time_s, 1.0, z * time_s), 3 * hz, hz)[hz:]
    for (_, before), (waist, feet) in itertools.pairwise(frames):
        assert any(old == new and new[1] == 0 for old, new in zip(before, feet, strict=True))
        assert all(math.hypot(foot[0] - waist[0], foot[2] - waist[2]) < 0.75 for foot in feet)
    assert all(max(feet[side][1] for _, feet in frames) > 0.03 for side in (0, 1))


def test_swaying_on_the_spot_moves_no_foot():
    frames = walk(lambda time_s: (0.1 * math.sin(6 * time_s), 1.0, 0.0))
    assert all(feet == [(-STANCE_M, 0, 0), (STANCE_M, 0, 0)] for _, feet in frames)


@pytest.mark.parametrize(
    "place_at", [lambda t: min(3 * t, 2.0), lambda t: 2.0 * (t > 1)], ids=["run", "leap"]
)
def test_the_feet_come_to_rest_under_the_body(place_at):
    _, feet = walk(lambda time_s: (place_at(time_s), 1.0, 0.0))[-1]
    assert [foot[0] for foot in feet] == pytest.approx([2 - STANCE_M, 2 + STANCE_M], abs=RESTLESS_M)
    assert [foot[1] for foot in feet] == [0, 0]
