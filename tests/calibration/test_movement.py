import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks.calibration import WINDOW, fit_tracks, joint_errors_m, moved, randomly_wobbling, slipped
from benchmarks.mocap import NOISY, STRAPPED, Clip, Track, load_clips, samples, sensors, true_players
from calibration.linkage import ARM_ROLES
from calibration.logged import fit_log
from engine.errors import UserError
from engine.spatial.pose import Pose
from tracking.arm.rows import mirrored
from tracking.player import Player
from tracking.table import to_table


@pytest.fixture(scope="module")
def stroke(data):
    return load_clips(data, "tennis05_forehand")[0]


@pytest.fixture(scope="module")
def worn(stroke):
    return sensors(stroke, ARM_ROLES, STRAPPED)


def worst_length_error_m(player, clip):
    truth = true_players([clip])[clip.subject]
    return max(abs(player.upper_arm_m - truth.upper_arm_m), abs(player.forearm_m - truth.forearm_m))


@pytest.mark.parametrize("name", ["tennis02_backhand", "tennis13_serve", "cmu14_02_boxing", "cmu29_02_mime"])
def test_lengths_and_elbows_are_found_whether_or_not_the_shoulder_moves(data, name):
    (clip,) = load_clips(data, name)
    truth = true_players([clip])[clip.subject]
    for tracks in (sensors(clip, ARM_ROLES, STRAPPED), randomly_wobbling(clip, seed=1)):
        found = fit_tracks(tracks)
        for bone in ("upper_arm", "forearm"):
            (value,), (deviation,), _ = found.measures[bone]
            assert abs(value - getattr(truth, f"{bone}_m")) < 3 * deviation < 0.04
        assert joint_errors_m(clip, tracks, found.player)[0] < 0.02


@pytest.mark.parametrize("name", ["tennis01_fhvolley", "tennis10_forehand", "cmu14_07_reach"])
def test_firm_straps_give_lengths_to_a_few_millimetres(data, name):
    (clip,) = load_clips(data, name)
    assert worst_length_error_m(fit_tracks(sensors(clip, ARM_ROLES, NOISY)).player, clip) < 0.008


def test_a_left_hander_is_the_mirror_image(worn):
    right = samples(worn)[: 3 * WINDOW]
    left = to_table(sample._replace(pose=mirrored(sample.pose)) for sample in right)
    found, expected = fit_log(left, Player(hand="left"), None).player, fit_tracks(worn).player
    assert found.upper_arm_m == pytest.approx(expected.upper_arm_m, abs=1e-3)
    assert found.mount("elbow").position == pytest.approx(
        mirrored(expected.mount("elbow")).position, abs=1e-3
    )
    with pytest.raises(UserError, match="check --hand"):
        fit_log(left, Player(), None)


def test_stations_measured_in_turn_and_listed_one_after_another(stroke, worn):
    """As from a Fastrak: 40 Hz each, numbered, and never at the same instant."""
    rows = [
        sample._replace(sensor=str(station + 1))
        for station, role in enumerate(ARM_ROLES)
        for sample in samples({role: worn[role]})[station::3]
    ]
    assert worst_length_error_m(fit_log(to_table(rows), Player(), None).player, stroke) < 0.015


def test_gaps_cuts_and_wild_samples_are_not_taken_for_slips(data, stroke, worn):
    other = sensors(load_clips(data, "tennis05_backhand")[0], ARM_ROLES, STRAPPED)
    rows = samples(worn)[:1200] + samples(worn)[1500:2400] + samples(other, start_s=800 / 120)[:1500]
    rows += samples(other)[2400:3600]  # the clock starts again
    for index in range(120, len(rows), 481):
        position, rotation = rows[index].pose
        rows[index] = rows[index]._replace(pose=Pose(tuple(-x for x in position), rotation))
    assert worst_length_error_m(fit_log(to_table(rows), Player(), None).player, stroke) < 0.015


@pytest.mark.parametrize("role", ARM_ROLES)
def test_a_strap_that_slips_is_named(stroke, worn, role):
    along_the_limb = np.outer(stroke.time_s > 4.4, [0.04, 0, 0, 0, 0, 0])
    with pytest.raises(UserError, match=f"the {role} sensor's strap slipped"):
        fit_tracks(worn | {role: moved(worn[role], along_the_limb)})


@pytest.mark.parametrize("role", ARM_ROLES)
@pytest.mark.parametrize("over_s", [2, 10])
def test_a_strap_that_creeps_is_named(stroke, worn, role, over_s):
    course = np.clip((stroke.time_s - 5) / over_s + 0.5, 0, 1)
    with pytest.raises(UserError, match=f"the {role} sensor's strap slipped"):
        fit_tracks(worn | {role: moved(worn[role], np.outer(course, [0.04, 0.01, 0, 0, 0, 0]))})


def test_a_dangling_sensor_is_refused(stroke, worn):
    swinging = np.sin(np.outer(stroke.time_s, [7, 9, 11, 8, 10, 12])) * np.repeat([0.05, 10], 3)
    with pytest.raises(UserError, match="hand"):
        fit_tracks(worn | {"hand": moved(worn["hand"], swinging)})


@pytest.mark.parametrize(
    "order", [("elbow", "back", "hand"), ("back", "hand", "elbow"), ("hand", "elbow", "back")]
)
def test_sensors_in_the_wrong_roles_are_refused(worn, order):
    with pytest.raises(UserError):
        fit_tracks(dict(zip(order, worn.values(), strict=True)))


def test_standing_still_is_too_little_movement(stroke):
    frozen = {key: value[[0] * WINDOW] for key, value in stroke.fields.items() if value.ndim}
    with pytest.raises(UserError, match="too little movement of the upper arm"):
        fit_tracks(sensors(Clip(stroke.name, frozen), ARM_ROLES, STRAPPED))


def test_a_stiff_arm_is_too_little_movement(worn):
    position, rotation = worn["elbow"].position, worn["elbow"].rotation
    stiff = Track(
        position + rotation.apply([0.35, 0, 0]), rotation * Rotation.from_rotvec([math.pi / 2, 0, 0])
    )
    with pytest.raises(UserError, match="too little movement of the forearm"):
        fit_tracks(worn | {"hand": stiff})


@pytest.mark.parametrize("frames", [1, 2, 240])
def test_a_moment_is_too_little_movement(worn, frames):
    with pytest.raises(UserError, match="too little movement"):
        fit_tracks(worn, slice(frames))


def test_a_hand_sensor_that_slips_mostly_across_the_forearm_is_named(data):
    (clip,) = load_clips(data, "cmu29_03_mime")
    with pytest.raises(UserError, match="the hand sensor's strap slipped"):
        fit_tracks(slipped(sensors(clip, ARM_ROLES, STRAPPED, 2), "hand", frames=1, seed=2))
