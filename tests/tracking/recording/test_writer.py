import json
import subprocess
import sys
import time
import weakref

import numpy as np
import pytest
from mcap.reader import make_reader

from engine.errors import UserError
from tests.conftest import ROOT
from tests.tracking.recording.ticks import assert_same, game, record
from tracking.recording.reader import Recording
from tracking.recording.writer import MAX_WAITING_TICKS, Recorder

PAUSED_GAME = """
import pathlib, sys
from tests.tracking.recording.ticks import Recorder, game
recorder = Recorder(pathlib.Path(sys.argv[1]), {}, overwrite=False)
for tick in game(150):
    recorder.add(*tick)
print("paused", flush=True)
sys.stdin.read()
"""
SMALL_DISK = """
import pathlib, resource, sys
from tests.tracking.recording.ticks import game, record
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
record(pathlib.Path(sys.argv[1]), game(20_000))
"""


def tick_count(path):
    with Recording(path) as recording:
        return recording.tick_count


def test_a_game_killed_while_paused_has_lost_nothing(tmp_path):
    path = tmp_path / "killed.mcap"
    arguments = [sys.executable, "-c", PAUSED_GAME, path]
    with subprocess.Popen(arguments, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        for _ in range(200):
            if tick_count(path) == 150:
                break
            time.sleep(0.1)
        child.kill()
    assert tick_count(path) == 150


def test_a_full_disk_is_reported_and_keeps_what_was_written(tmp_path):
    pytest.importorskip("resource")
    path = tmp_path / "full.mcap"
    result = subprocess.run(
        [sys.executable, "-c", SMALL_DISK, path], cwd=ROOT, capture_output=True, text=True
    )
    assert f"UserError: cannot go on recording to {path}" in result.stderr.splitlines()[-1]
    with Recording(path) as recording:
        assert recording.tick_count > 100
        assert_same(recording.snapshot(recording.tick_count - 1), list(game(recording.tick_count))[-1][2])


def test_a_game_that_outruns_the_writer_waits_for_it(tmp_path):
    held, most = [], 0
    with Recorder(tmp_path / "fast.mcap", {}, overwrite=False) as recorder:
        for samples, edits, snapshot in game(1500):
            recorder.add(samples, edits, snapshot)
            held = [*(poses for poses in held if poses() is not None), weakref.ref(snapshot.poses)]
            most = max(most, len(held))
    assert most <= 3 * MAX_WAITING_TICKS
    assert tick_count(tmp_path / "fast.mcap") == 1500


def test_the_game_may_reuse_its_lists(tmp_path):
    samples, edits, snapshot = list(game(6))[5]
    with Recorder(tmp_path / "a.mcap", {}, overwrite=False) as recorder:
        inbox = (list(samples), list(edits))
        recorder.add(*inbox, snapshot)
        for used in inbox:
            used.clear()
    with Recording(tmp_path / "a.mcap") as recording:
        assert list(recording.inputs()) == [(samples, edits)]


def test_things_that_stand_still_cost_nothing_after_their_scene(tmp_path):
    def growth(walls):
        short, long = (record(tmp_path / f"{walls}-{n}.mcap", game(n, walls)) for n in (240, 1200))
        return long.stat().st_size - short.stat().st_size

    assert growth(1000) < 1.1 * growth(1)


def test_an_existing_file_is_kept(tmp_path):
    path = record(tmp_path / "game.mcap", game(3))
    with pytest.raises(UserError, match="--force"):
        Recorder(path, {}, overwrite=False)
    assert tick_count(path) == 3


def test_a_plain_mcap_reader_finds_transforms_for_viewers(tmp_path):
    ticks = list(game(130))
    with record(tmp_path / "game.mcap", ticks).open("rb") as file:
        found = list(make_reader(file, validate_crcs=True).iter_messages(topics=["/tf"]))
    schema, channel, message = found[10]
    assert (schema.name, schema.encoding) == ("foxglove.FrameTransforms", "jsonschema")
    assert (channel.message_encoding, len(found), message.log_time) == ("json", 22, 500_000_000)
    frames = {frame["child_frame_id"]: frame for frame in json.loads(message.data)["transforms"]}
    assert frames.keys() >= {"racquet", "ball", "body1/hand"}
    assert frames["ball"]["timestamp"] == {"sec": 0, "nsec": 500_000_000}
    assert (
        frames["ball"].keys()
        == json.loads(schema.data)["properties"]["transforms"]["items"]["properties"].keys()
    )
    pose = [*frames["ball"]["translation"].values(), *frames["ball"]["rotation"].values()]
    assert np.allclose(pose, ticks[60][2].poses[1], atol=1e-4)


def test_frames_and_facts_are_read_back_even_with_no_ticks(tmp_path):
    with Recorder(tmp_path / "a.mcap", {}, False) as recorder:
        recorder.add_facts({"refresh_hz": 60, "player_name": "Ann"})
        recorder.add_frame(0.0, 0.016)
        recorder.add_frame(0.0, 0.034)
        recorder.add_facts({"refresh_hz": 90})
    with Recording(tmp_path / "a.mcap") as recording:
        assert recording.history().facts == {"refresh_hz": 90, "player_name": "Ann"}
        assert recording.frames().tolist() == [(0.0, 0.016), (0.0, 0.034)]
        assert recording.tick_count == 0
