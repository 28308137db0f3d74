import csv
import json
import os
import subprocess
from contextlib import contextmanager

import psutil
import pytest

from app.checkup import check_latency_timer
from tests.systems import unix_only
from tests.tracking.bench import plugged_in, virtual, wait_until

LOG = "time,sensor,x,y,z,qx,qy,qz,qw\n" + "".join(
    f"{time_s},{station},0.{station},0.25,-0.5,0,0.6,0,0.8\n" for time_s in (0, 1, 2) for station in (1, 2)
)


@contextmanager
def started(arguments, **options):
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@unix_only
def test_a_log_goes_through_emulate_and_track(backwall, command, tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    with started([*command, "emulate", "fastrak", "--log", tmp_path / "log.csv"]) as emulator:
        port = emulator.stdout.readline().strip()
        result = backwall("track", f"fastrak:{port}", "--seconds", 0.5, "--out", "-", "--json")
    assert emulator.returncode == 0
    *table, last = result.stdout.splitlines()
    rows = list(csv.DictReader(table))
    assert 20 < len(rows) == json.loads(last)["samples"] < 100
    for row in rows:
        pose = [float(row[key]) for key in ("x", "y", "z", "qx", "qy", "qz", "qw")]
        assert pose == pytest.approx([int(row["sensor"]) / 10, 0.25, -0.5, 0, 0.6, 0, 0.8], abs=1e-6)
    assert json.loads(last)["sensors"]["back"][0] == pytest.approx(0.2)
    assert "noise" in result.stderr


def test_track_copies_a_log_and_overwrites_nothing_unasked(backwall, tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    backwall("track", "log:log.csv", "--out", "out.csv", "--sensors", "hand", "--seconds", 1)
    kept = (tmp_path / "out.csv").read_text()
    assert [line[:9] for line in kept.splitlines()[1:]] == ["0.0,1,0.1", "1.0,1,0.1"]
    assert "--force" in backwall("track", "log:log.csv", "--out", "out.csv", fails=True).stderr
    assert "no port" in backwall("track", "flock:none", "--out", "out.csv", "--force", fails=True).stderr
    assert (tmp_path / "out.csv").read_text() == kept


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["log:log.csv", "--out", "log.csv", "--force"], "the log itself"),
        (["log:log.csv", "--out", "out.mcap"], "writes CSV"),
        (["log:log.csv", "--taped", "--sensors", "hand"], "only one"),
        (["flock:none", "--units", "mm"], "leave out --units"),
    ],
)
def test_track_refuses_mistakes(backwall, tmp_path, arguments, words):
    (tmp_path / "log.csv").write_text(LOG)
    assert words in backwall("track", *arguments, fails=True).stderr
    assert (tmp_path / "log.csv").read_text() == LOG


def test_the_driver_stops_the_device_and_ends_when_its_parent_is_killed(command):
    device = virtual("fastrak")
    with plugged_in(device) as port, started([*command, "track", f"fastrak:{port}", "--out", "-"]) as track:
        assert track.stdout.readline().startswith("time,sensor")
        (driver,) = psutil.Process(track.pid).children()
        if psutil.LINUX:
            (shared,) = [region.path for region in driver.memory_maps() if "/dev/shm" in region.path]
            assert not os.path.lexists(shared)
        track.kill()
        wait_until(lambda: not driver.is_running() or driver.status() == psutil.STATUS_ZOMBIE)
        wait_until(lambda: not device.streaming)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["wiimote"], "fastrak, flock"),
        (["patriot", "--stations", 3], "at most 2"),
        (["fastrak", "--fault", "fire"], "unplug:2@5+3"),
        (["fastrak", "--stations", 2, "--fault", "unplug:3@1"], "no station of the 2"),
        (["fastrak", "--stations", 2, "--fault", "cable:2@1"], "whole device"),
        (["fastrak", "--baud", 100], "9600"),
        (["fastrak", "--log", "none.csv"], "none.csv"),
    ],
)
@unix_only
def test_emulate_refuses_mistakes(backwall, arguments, words):
    assert words in backwall("emulate", *arguments, fails=True).stderr


def test_doctor_says_what_to_do(backwall, monkeypatch, tmp_path):
    monkeypatch.setenv("BACKWALL_PORTS", str(tmp_path / "none"))
    checks = json.loads(backwall("doctor", "--json").stdout.splitlines()[-1])["checks"]
    assert [check["subject"].split()[0] for check in checks] == ["OpenGL", "serial", "OpenXR", "sound"]
    assert checks[1]["state"] == "problem"
    assert all(check["advice"] for check in checks if check["state"] != "ok")


def test_doctor_reads_the_latency_timer(tmp_path):
    (tmp_path / "ttyUSB0").mkdir()
    for milliseconds, state in [(16, "problem"), (1, "ok")]:
        (tmp_path / "ttyUSB0" / "latency_timer").write_text(f"{milliseconds}\n")
        assert check_latency_timer(str(tmp_path / "dev" / "ttyUSB0"), tmp_path).state == state
