import json
import tomllib

import numpy as np
import pytest

from benchmarks.mocap import STRAPPED, load_clips, samples, sensors
from calibration.linkage import ARM_ROLES
from calibration.typed import with_hand, with_lengths
from engine.errors import UserError
from engine.events import ROLES
from tracking.logs.pose_table import PoseTableWriter
from tracking.player import Mount, Mounts, Player, load_player, save_player


@pytest.fixture
def clip(data, tmp_path):
    """Its sensors are in moves.csv."""
    (clip,) = load_clips(data, "tennis08_forehand")
    with (tmp_path / "moves.csv").open("w", newline="") as file:
        PoseTableWriter(file).add(samples(sensors(clip, ARM_ROLES, STRAPPED)))
    return clip


def test_a_log_gives_a_whole_player_file_with_which_solve_finds_the_elbow(backwall, clip, tmp_path):
    *report, last = backwall(
        "calibrate", "--log", "moves.csv", "--out", "me.toml", "--name", "Me", "--json"
    ).stdout.splitlines()
    written = tomllib.loads((tmp_path / "me.toml").read_text())
    assert written == json.loads(last)["player"]
    assert all(written["mounts"][role].keys() == {"position_m", "rotation"} for role in ROLES)
    assert written["upper_arm_m"] == pytest.approx(clip.fields["r_upperarm_len"], abs=0.013)
    assert load_player("Me").upper_arm_m == written["upper_arm_m"]
    assert load_player("Me").height_m is None  # the guide would believe it as if typed
    assert report[0].startswith(f"Upper arm: {100 * written['upper_arm_m']:.1f} +/- 0.")

    backwall("solve", "moves.csv", "--player", "me.toml", "--out", "joints.csv")
    elbows = np.loadtxt(tmp_path / "joints.csv", delimiter=",", skiprows=1)[:, 4:7]
    assert np.linalg.norm(elbows - clip.fields["r_elbow_pos"], axis=1).mean() < 0.015


def test_a_refused_log_leaves_the_old_file_and_profile(backwall, clip, tmp_path):
    save_player("Ann", Player(height_m=1.6))
    (tmp_path / "me.toml").write_text("forearm_m = 0.2")
    options = ("--log", "moves.csv", "--name", "Ann", "--out", "me.toml")
    assert "--force" in backwall("calibrate", *options, fails=True).stderr
    assert (
        "no elbow" in backwall("calibrate", *options, "--force", "--sensors", "hand,back", fails=True).stderr
    )
    assert load_player(None) == Player(height_m=1.6)
    assert (tmp_path / "me.toml").read_text() == "forearm_m = 0.2"


def test_typed_measurements_update_a_profile_and_it_is_remembered(backwall):
    backwall("calibrate", "--name", "Ann", "--height", "160cm", "--hand", "Left")
    report = backwall("calibrate", "--name", "ann", "--forearm", "0.25").stdout
    assert load_player(None) == Player(hand="left", height_m=1.6, forearm_m=0.25)
    assert report == "Upper arm: 26.5 +/- 2.0 cm\nForearm: 25.0 +/- 1.0 cm\n"


def test_measurements_need_somewhere_to_go(backwall):
    assert "--name" in backwall("calibrate", "--height", "1.8", fails=True).stderr


def test_a_name_that_cannot_be_saved_is_refused_before_the_guide_begins(backwall):
    assert (
        "cannot name" in backwall("calibrate", "--name", "a/b", "--tracker", "flock:none", fails=True).stderr
    )


@pytest.mark.parametrize("text", ["0.254", "0,254", ".254 m", "25.4cm", " 254 MM ", "10in"])
def test_lengths_as_people_type_them(text):
    assert with_lengths(Player(), {"forearm": text}).player.forearm_m == 0.254


@pytest.mark.parametrize("text", ["26", "nan", "-0.2", "", "1ft", "0", "9" * 400])
def test_a_wrong_length_names_its_option(text):
    with pytest.raises(UserError, match="--upper-arm"):
        with_lengths(Player(), {"upper_arm": text})


@pytest.mark.parametrize("name", ["height", "upper_arm", "forearm"])
def test_the_examples_in_a_refusal_are_accepted(name):
    with pytest.raises(UserError) as refusal:
        with_lengths(Player(), {name: "tall"})
    examples = str(refusal.value).split("such as ")[1].replace(" or", ",").split(", ")
    metres = [getattr(with_lengths(Player(), {name: text}).player, f"{name}_m") for text in examples]
    assert metres == pytest.approx([metres[0]] * 3, rel=0.03)


def test_changing_hands_mirrors_the_mounts():
    right = Player(
        shoulder_m=(0.2, 0.0, 0.0), mounts=Mounts(hand=Mount((0.05, 0.02, 0.01), (0, 0.6, 0, 0.8)))
    )
    left = with_hand(right, "left")
    assert left.mount("hand") == ((-0.05, 0.02, 0.01), (0, -0.6, 0, 0.8))
    assert with_hand(left, "right") == right
