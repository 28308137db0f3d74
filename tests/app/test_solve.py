import numpy as np
import pytest

from benchmarks import mocap
from calibration.typed import with_hand
from engine.events import ROLES
from tracking.arm.joint_table import solve_log
from tracking.logs.pose_table import write_pose_table
from tracking.player import write_player
from tracking.table import to_table

FRAMES = 480


@pytest.fixture(scope="module")
def clip(data):
    return mocap.load_clips(data, "tennis08_backhand")[0]


@pytest.fixture(scope="module")
def player(clip):
    return mocap.true_players([clip])[clip.subject]


@pytest.fixture(scope="module")
def samples(clip):
    return mocap.samples(mocap.sensors(clip, ROLES[:3]), start_s=1000.0)[: 3 * FRAMES]


@pytest.fixture
def solve(backwall, tmp_path, player, samples):
    write_player(tmp_path / "player.toml", player, overwrite=False)
    with (tmp_path / "log.csv").open("w", newline="") as file:
        write_pose_table(file, [to_table(samples)])
    return lambda *options, **how: backwall("solve", "log.csv", "--player", "player.toml", *options, **how)


def error_m(rows, clip, joint, later_frames=0):
    found = np.column_stack([rows[f"{joint}_{axis}"] for axis in "xyz"])
    return np.linalg.norm(found - clip.fields[f"r_{joint}_pos"][later_frames:][:FRAMES], axis=1).mean()


def solved(samples, player, ahead_s=0.0):
    return [
        (time_s, body.poses.tolist()) for time_s, body in solve_log(to_table(samples), player, None, ahead_s)
    ]


def test_joints_have_the_logs_own_times_and_origin(solve, tmp_path, clip, samples):
    solve("--out", "joints.csv")
    rows = np.genfromtxt(tmp_path / "joints.csv", delimiter=",", names=True)
    assert rows.dtype.names[:10] == (
        "time",
        *(f"{j}_{a}" for j in ("shoulder", "elbow", "wrist") for a in "xyz"),
    )
    assert rows["time"].tolist() == [sample.time_s for sample in samples[::3]]
    assert max(error_m(rows, clip, joint) for joint in ("shoulder", "elbow", "wrist")) < 0.003


def test_two_sensors_predicted_ahead(solve, clip):
    output = solve("--out", "-", "--sensors", "hand,back", "--predict-ms", "25").stdout
    rows = np.genfromtxt(output.splitlines(), delimiter=",", names=True)
    assert error_m(rows, clip, "wrist", later_frames=3) < error_m(rows, clip, "wrist") / 2
    assert 0.005 < error_m(rows, clip, "elbow", later_frames=3) < 0.035


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--out", "player.toml"), "already exists"),
        (("--out", "log.csv", "--force"), "the log itself"),
        (("--out", "joints.csv", "--sensors", "hand,head"), "no sensor for head"),
        (("--out", "joints.csv", "--predict-ms", "nan"), "--predict-ms is nan"),
    ],
)
def test_a_mistake_changes_no_file(solve, tmp_path, options, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in solve(*options, fails=True).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("ahead_s", [0.0, 0.02])
def test_stations_measured_in_turn_are_solved_from_the_past_alone(samples, player, clip, ahead_s):
    in_turn = [s._replace(sensor=str(n % 3 + 1)) for n, s in enumerate(samples) if n // 3 % 3 == n % 3]
    whole = solved(in_turn, player, ahead_s)
    assert solved(in_turn[:301], player, ahead_s) == whole[:101]
    elbows = np.array([poses[3][:3] for _, poses in whole])
    assert (
        np.linalg.norm(elbows - clip.fields["r_elbow_pos"][round(ahead_s * 120) : FRAMES : 3], axis=1).mean()
        < 0.02
    )


def test_the_order_of_rows_does_not_matter(samples, player):
    assert solved(sorted(samples, key=lambda sample: sample.sensor), player) == solved(samples, player)


@pytest.mark.parametrize("first", [slice(0, 300), slice(900, None)], ids=["a gap", "a clock that restarts"])
def test_each_take_is_solved_afresh(samples, player, first):
    second = samples[450:750]
    assert solved(samples[first] + second, player, 0.02)[-100:] == solved(second, player, 0.02)


def test_a_log_that_does_not_fit_the_player_is_remarked_on(samples, player, caplog):
    solved(samples, player)
    assert not caplog.text
    solved(samples, with_hand(player, "left"))
    assert "do not fit this left-handed player" in caplog.text
    caplog.clear()
    too_large = to_table([sample for sample in samples if sample.sensor != "elbow"])
    too_large["position"] *= 2.54
    list(solve_log(too_large, player, None, 0.0))
    assert "do not fit" in caplog.text


def test_a_log_of_positions_alone_is_remarked_on(samples, player, caplog):
    table = to_table(samples[::3])
    table["rotation"] = (0, 0, 0, 1)
    assert len(list(solve_log(table, player, None, 0.0))) == FRAMES
    assert "no orientations" in caplog.text
