import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.follower import Follower
from calibration import postures
from calibration.stations import WAVE, StationFinder
from engine.events import ROLES, Sample
from engine.spatial.pose import ORIGIN, Pose, compose
from engine.spatial.rotation import from_turn

SPARE = Pose((0.5, 0.8, -0.6), ORIGIN.rotation)  # on a table, within reach


def found(worn, waves=True, both_arms=False, shakes=True, rests=True, tracker_from_room=ORIGIN):
    """`worn` has each station's role in order, or None for one that lies spare."""
    finder, resting, waving = StationFinder(), Follower(), Follower()
    for frame in range(35 * 20):
        time_s, first = frame / 20, finder.instruction == WAVE
        poses = resting.sensors(time_s, postures.HANGING, ROLES)
        moving = ["hand", "elbow", *["offhand"] * both_arms] * waves if first or not rests else ["offhand"]
        poses |= waving.sensors(time_s, postures.swinging(2 * time_s), moving)
        shake = from_turn((0.0, 0.5 * math.sin(8 * time_s) * (shakes and not first), 0.0))
        poses["head"] = compose(poses["head"], Pose((0.0, 0.0, 0.0), shake))
        for station, role in enumerate(worn, start=1):
            finder.feed(
                Sample(time_s, str(station), compose(tracker_from_room, poses.get(role, SPARE)), time_s)
            )
        if finder.done:
            break
    return finder


@settings(max_examples=15)
@given(st.lists(st.sampled_from(ROLES[1:]), unique=True).flatmap(lambda r: st.permutations(["hand", *r])))
def test_any_sensors_in_any_order_are_told_apart_with_the_transmitter_upside_down(worn):
    finder = found(worn, tracker_from_room=Pose((1.0, 2.0, 0.0), from_turn((math.pi, 0.0, 0.0))))
    assert finder.result == {str(station): role for station, role in enumerate(worn, start=1)}
    assert finder.progress == 1


@pytest.mark.parametrize("worn", [[None, "back", "hand"], [None, "hand"]])
def test_a_spare_station_gets_no_role(worn):
    assert list(found(worn).result.values()) == worn[:0:-1]


@pytest.mark.parametrize("mistake", [{"waves": False}, {"both_arms": True}])
def test_without_one_waving_hand_nothing_is_guessed(mistake):
    assert "no single hand" in found(["hand", "back", "offhand"], **mistake).failure


def test_an_arm_that_goes_on_swinging_gives_nobody_a_role():
    finder = found(["hand", "back", "elbow"], rests=False)
    assert finder.result is None and "did not come to rest" in finder.failure


def test_a_head_that_does_not_shake_is_not_guessed():
    assert "cannot tell where station" in found(["hand", "back", "head"], shakes=False).failure
