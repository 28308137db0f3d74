import json
import random
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap.writer import Writer
from msgspec.structs import replace

from engine.errors import UserError
from tests.tracking.recording.ticks import SETUP, assert_same, game, record
from tracking.recording.input import is_recording
from tracking.recording.reader import Recording
from tracking.table import to_samples

TICKS = list(game(300))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return record(tmp_path_factory.mktemp("recorded") / "game.mcap", TICKS)


def assert_holds(recording, ticks):
    assert recording.setup == SETUP
    assert recording.tick_count == len(ticks)
    assert repr(list(recording.inputs())) == repr([(samples, edits) for samples, edits, _ in ticks])
    for (*inputs, shown), (*given, played) in zip(recording.ticks(), ticks, strict=True):
        assert (inputs, shown.state_hash, shown.score) == (given, played.state_hash, played.score)
    assert list(to_samples(recording.samples())) == [sample for samples, _, _ in ticks for sample in samples]
    for tick in random.Random(0).sample(range(len(ticks)), min(len(ticks), 60)):
        assert_same(recording.snapshot(tick), ticks[tick][2])


def rewritten(source, path, change=lambda topic, data: data, **options):
    """The same messages, as another MCAP tool would copy them."""
    with source.open("rb") as old, path.open("wb") as new:
        reader, writer = make_reader(old), Writer(new, **options)
        writer.start()
        topics = [channel.topic for channel in reader.get_summary().channels.values()]
        channels = {topic: writer.register_channel(topic, "", 0) for topic in reversed(topics)}
        for _, channel, message in reader.iter_messages():
            data = change(channel.topic, message.data)
            writer.add_message(channels[channel.topic], message.log_time, data, message.log_time)
        writer.finish()
    return path


def test_everything_comes_back(recorded):
    assert is_recording(recorded)
    with Recording(recorded) as recording:
        assert_holds(recording, TICKS)
        for tick, (_, _, snapshot) in enumerate(TICKS):
            assert_same(recording.snapshot(tick), snapshot)
        assert datetime.fromisoformat(recording.header.started_utc).tzinfo == UTC
        with pytest.raises(IndexError):
            recording.snapshot(300)


def test_a_recording_of_the_first_version_still_opens():
    """Never make this file again: it stands for the recordings that people have kept."""
    with Recording(Path(__file__).with_name("version_1.mcap")) as recording:
        assert_holds(recording, TICKS[:210])


def test_things_and_score_stay_the_same_objects_until_they_change(recorded):
    with Recording(recorded) as recording:
        shown = [recording.snapshot(tick) for tick in range(300)]
    assert [n for n in range(1, 300) if shown[n].things is not shown[n - 1].things] == [130, 200]
    assert [n for n in range(1, 300) if shown[n].score is not shown[n - 1].score] == list(range(49, 300, 50))


def test_shirts_faint_bodies_and_a_missing_scoreboard_come_back(tmp_path):
    seen = TICKS[0][2]
    seen = replace(seen, board=False, bodies=(replace(seen.bodies[0], colour="#123456", solidity=0.4),))
    with Recording(record(tmp_path / "hall.mcap", [([], [], seen)])) as recording:
        assert_same(recording.snapshot(0), seen)


def test_a_game_of_no_ticks_opens(tmp_path):
    with Recording(record(tmp_path / "empty.mcap", [])) as recording:
        assert_holds(recording, [])


@pytest.mark.parametrize("padding", [b"", bytes(5000)], ids=["cut", "zeros"])
def test_a_file_torn_anywhere_gives_whole_ticks_and_is_not_changed(recorded, tmp_path, padding):
    whole, torn, counts = recorded.read_bytes(), tmp_path / "torn.mcap", []
    for length in [*range(2000, len(whole), len(whole) // 25), len(whole) - 1]:
        torn.write_bytes(whole[:length] + padding)
        with Recording(torn) as recording:
            assert_holds(recording, TICKS[: recording.tick_count])
            counts.append(recording.tick_count)
        assert torn.read_bytes() == whole[:length] + padding
    assert counts == sorted(counts) and counts[-1] == 300 and len(set(counts)) > 3


def test_a_changed_byte_is_reported_or_does_no_harm(recorded, tmp_path):
    whole, path, refused = recorded.read_bytes(), tmp_path / "damaged.mcap", 0
    for at in [*range(0, 120, 3), *random.Random(1).sample(range(len(whole)), 60)]:
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            with Recording(path) as recording:
                assert_holds(recording, TICKS)
        except UserError as error:
            assert "damaged.mcap" in str(error)
            refused += 1
    assert refused > 30


@pytest.mark.parametrize("chunk_size", [1, 5000, 10**7])
def test_a_copy_with_other_chunks_and_channel_numbers_reads_the_same(recorded, tmp_path, chunk_size):
    with Recording(rewritten(recorded, tmp_path / "copy.mcap", chunk_size=chunk_size)) as recording:
        assert_holds(recording, TICKS)


def test_a_newer_version_is_refused(recorded, tmp_path):
    def newer(topic, data):
        return json.dumps({"format_version": 2}).encode() if topic == "/backwall/setup" else data

    with pytest.raises(UserError, match=r"version 2.*update Backwall"):
        Recording(rewritten(recorded, tmp_path / "newer.mcap", newer))


def test_foreign_files_are_refused(tmp_path):
    with (tmp_path / "robot.mcap").open("wb") as file:
        writer = Writer(file)
        writer.start()
        writer.add_message(writer.register_channel("/scan", "json", 0), 0, b"{}", 0)
        writer.finish()
    (tmp_path / "text.mcap").write_text("time,sensor\n")
    with pytest.raises(UserError, match="holds no Backwall recording"):
        Recording(tmp_path / "robot.mcap")
    with pytest.raises(UserError, match="is not a recording"):
        Recording(tmp_path / "text.mcap")
    with pytest.raises(UserError, match="no file"):
        Recording(tmp_path / "missing.mcap")
    assert not is_recording(tmp_path / "text.mcap")


def test_the_history_holds_what_the_snapshots_do(recorded):
    with Recording(recorded) as recording:
        history = recording.history(["ball", "second"])
        assert np.array_equal(history.samples, recording.samples())
    for tick, (samples, _, snapshot) in enumerate(TICKS):
        assert (history.time_s[tick], history.sample_counts[tick]) == (snapshot.time_s, len(samples))
        assert np.array_equal(history.poses["ball"][tick], snapshot.poses[1].astype(np.float32))
        assert np.array_equal(history.body[tick], snapshot.bodies[0].poses.astype(np.float32))
    assert np.isnan(history.poses["second"][:, 0]).tolist() == [tick < 200 for tick in range(300)]
    assert [tick for tick, _ in history.contacts] == list(range(49, 300, 50))
    assert history.scores[1:] == [(tick, TICKS[tick][2].score) for tick in range(49, 300, 50)]
    assert history.edits == [(tick, edit) for tick, (_, edits, _) in enumerate(TICKS) for edit in edits]
