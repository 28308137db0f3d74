import csv
import io
import json

import numpy as np
import pytest
from mcap.reader import make_reader
from scipy.spatial.transform import Rotation

from tracking.recording.reader import Recording

POSE_TABLE = """time,sensor,x,y,z,qx,qy,qz,qw
-2.5,hand,0.1,0.2,0.3,0.0,0.6,0.0,0.8
-3.0,2,1.0,2.0,3.0,0.0,0.0,0.0,1.0
"""


def converted(backwall, *arguments):
    """The sensors, and the other columns as numbers."""
    rows = list(csv.reader(io.StringIO(backwall("convert", *arguments, "-").stdout)))[1:]
    return [row.pop(1) for row in rows], np.array(rows, float)


def test_a_pose_table_comes_back_from_a_recording_unchanged(backwall, tmp_path):
    (tmp_path / "in.csv").write_text(POSE_TABLE)
    backwall("convert", "in.csv", "log.mcap")
    backwall("convert", "log.mcap", "out.csv")
    assert (tmp_path / "out.csv").read_text() == POSE_TABLE
    with Recording(tmp_path / "log.mcap") as recording:
        assert (recording.setup, recording.tick_count, len(recording.samples())) == (None, 0, 2)


def test_a_converted_log_can_be_viewed_and_a_torn_row_is_told_of(backwall, tmp_path):
    rows = "".join(
        f"{1e9 + n / 100},{sensor},{n},0,0,0,0,0,1\n" for n in range(5000) for sensor in ("1", "head")
    )
    (tmp_path / "in.csv").write_text(POSE_TABLE.splitlines(keepends=True)[0] + rows + "1000000050.0,1,50")
    assert backwall("convert", "in.csv", "log.mcap").stderr.startswith(
        "in.csv line 10002: the last row is cut"
    )
    with (tmp_path / "log.mcap").open("rb") as file:
        views = [
            json.loads(message.data) for _, _, message in make_reader(file).iter_messages(topics=["/tf"])
        ]
    assert 1000 <= len(views) <= 1002
    assert [frame["child_frame_id"] for frame in views[200]["transforms"]] == ["sensor/1", "sensor/head"]
    assert views[200]["transforms"][1]["translation"] == {"x": 1000, "y": 0, "z": 0}
    assert views[200]["transforms"][1]["timestamp"] == {"sec": 10, "nsec": 0}


def test_nothing_is_overwritten_unasked_or_by_a_failure(backwall, tmp_path):
    (tmp_path / "in.csv").write_text(POSE_TABLE)
    (tmp_path / "bad.csv").write_text(POSE_TABLE.replace("0.2", "oops"))
    (tmp_path / "out.csv").write_text("precious")
    assert "--force" in backwall("convert", "in.csv", "out.csv", fails=True).stderr
    assert "bad.csv line 2" in backwall("convert", "bad.csv", "out.csv", "--force", fails=True).stderr
    assert "the log itself" in backwall("convert", "in.csv", "in.csv", "--force", fails=True).stderr
    assert "missing.csv" in backwall("convert", "missing.csv", "new.csv", fails=True).stderr
    assert ".mcap" in backwall("convert", "in.csv", "new.xlsx", fails=True).stderr
    assert (tmp_path / "out.csv").read_text() == "precious"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.csv", "in.csv", "out.csv"]
    backwall("convert", "in.csv", "out.csv", "--force")
    assert (tmp_path / "out.csv").read_text() == POSE_TABLE


def test_a_raw_capture_needs_only_its_device(backwall, tmp_path):
    record = b"01   10.00  20.00 -30.00   0.00   0.00   0.00\r\n"
    (tmp_path / "capture.bin").write_bytes(record * 10)
    sensors, rows = converted(backwall, "capture.bin", "--device", "fastrak")
    assert sensors == ["1"] * 10
    assert np.allclose(rows[:, 1:], [0.508, 0.762, -0.254, 0, 0, 0, 1])
    assert np.allclose(np.diff(rows[:, 0]), 1 / 120)
    assert "--device" in backwall("convert", "capture.bin", "-", fails=True).stderr


def test_the_real_liberty_log(backwall, data):
    log = data / "logs" / "liberty_two_sensor_quat.csv"
    assert "--units" in backwall("convert", log, "-", fails=True).stderr
    sensors, rows = converted(backwall, log, "--units", "cm", "--axes", "tracker")
    raw = np.loadtxt(log, delimiter=",", skiprows=1)
    assert sensors == ["1", "2"] * 600
    assert rows[1::2, 0].tolist() == raw[:, 0].tolist()
    assert np.allclose(rows[1::2, 1:4], raw[:, [13, 14, 12]] * [0.01, -0.01, -0.01])
    assert np.allclose(rows[::2, 4:], raw[:, [3, 4, 2, 1]] * [1, -1, -1, 1], atol=1e-6)


def test_the_real_fastrak_log(backwall, data):
    log = data / "logs" / "fastrak_wrist_cup.traj"
    _, rows = converted(backwall, log, "--columns", "matrix", "--units", "m", "--axes", "room", "--rate", 100)
    raw = np.loadtxt(log).reshape(251, 4, 4)
    assert rows[-1, 0] == 2.5
    assert np.allclose(rows[:, 1:4], raw[:, :3, 3])
    assert np.allclose(Rotation.from_quat(rows[:, 4:]).as_matrix(), raw[:, :3, :3], atol=1e-4)


def test_the_real_flock_log(backwall, data):
    options = [
        "--columns",
        "index,x,y,z,azimuth,elevation,roll",
        "--units",
        "cm",
        "--axes",
        "tracker",
        "--rate",
        1,
    ]
    _, rows = converted(backwall, data / "logs" / "flock_points_angles.raw", *options)
    assert rows[:, 0].tolist() == list(range(35))
    assert rows[0, 1:4] == pytest.approx([-1.48193, 0.641618, -0.823789])
