import numpy as np
import pytest

from engine.errors import UserError
from engine.events import ROLES, Sample
from engine.spatial.pose import Pose, apply, compose, invert
from engine.spatial.rotation import NO_ROTATION, from_heading, heading, rotate
from engine.spatial.vector import distance, sub, unit
from tracking.devices.axes import to_room
from tracking.devices.flock import STANDARD_SCALE_M
from tracking.emulators.log_motion import LogMotion
from tracking.emulators.swing import PERIOD_S, swing
from tracking.logs.read import read_log
from tracking.player import Player
from tracking.table import to_table


def segment(role, time_s):
    return compose(to_room(swing(ROLES.index(role) + 1, time_s)), invert(Player().mount(role)))


def test_the_swing_keeps_its_bones_and_stays_in_every_trackers_range():
    for time_s in np.linspace(0, PERIOD_S, 50):
        elbow = segment("elbow", time_s).position
        assert distance(segment("hand", time_s).position, elbow) == pytest.approx(0.26)
        assert distance(apply(segment("back", time_s), (0.18, 0, 0)), elbow) == pytest.approx(0.29)
        positions = np.array([swing(station, time_s).position for station in range(1, 17)])
        assert positions[:, 0].min() > 0
        assert np.abs(positions).max() < STANDARD_SCALE_M


def test_the_swing_meets_the_ball_with_the_palm_to_the_front_wall():
    before, after = (segment("hand", PERIOD_S / 2 + offset_s) for offset_s in (-0.03, -0.02))
    assert unit(sub(after.position, before.position), (0, 0, 0))[2] < -0.9
    assert rotate(after.rotation, (0, -1, 0))[2] < -0.9
    assert distance(after.position, before.position) / 0.01 > 3


def log_of(sensors, rotation=NO_ROTATION, z=-0.5):
    poses = [(t, s, Pose((0.2 * t, 0.1 * n, z), rotation)) for t in (1.0, 2.0) for n, s in enumerate(sensors)]
    return to_table(Sample(time_s, sensor, pose, time_s) for time_s, sensor, pose in poses)


def test_a_trackers_own_log_is_played_unmoved_and_then_backwards():
    motion = LogMotion(log_of(["1", "2"]), None, 4, 2.0)
    assert motion.stations == 2
    for time_s, x in [(0, 0.2), (0.25, 0.25), (1, 0.4), (1.75, 0.25), (2.5, 0.3)]:
        assert to_room(motion(2, time_s)).position == pytest.approx((x, 0.1, -0.5))


def test_the_transmitter_goes_behind_the_player_and_faces_their_way():
    motion = LogMotion(log_of(["back", "hand"], from_heading(2.0), z=7.0), 2, 4, 2.0)
    hand, back = to_room(motion(1, 0.0)), to_room(motion(2, 0.0))
    assert hand.position[1] - back.position[1] == pytest.approx(0.1)
    assert heading(back.rotation) == pytest.approx(0, abs=1e-9)
    assert -0.5 < back.position[2] < 0


def test_too_few_sensors_are_refused():
    with pytest.raises(UserError, match="only 1: hand"):
        LogMotion(log_of(["hand"]), 3, 4, 2.0)


@pytest.mark.parametrize("reach_m", [2.0, STANDARD_SCALE_M])
def test_real_strokes_start_in_front_and_stay_in_range(data, reach_m):
    for path in (data / "mocap" / "bvh").glob("*.bvh"):
        motion = LogMotion(read_log(path), 3, 4, reach_m)
        assert all(motion(station, 0.0).position[0] > 0.05 for station in (1, 2, 3))
        assert max(max(map(abs, motion(1, time_s).position)) for time_s in np.arange(0, 12, 0.05)) < reach_m
