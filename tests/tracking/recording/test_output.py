"""Our MCAP writer, read by the library's own reader as a viewer would read it."""

import json
import tracemalloc
import zlib
from io import BytesIO

import numpy as np
from mcap.reader import make_reader
from mcap.records import Chunk, MessageIndex
from mcap.stream_reader import StreamReader, get_chunk_data_stream

from tracking.recording.encoder import write_samples
from tracking.recording.format import FRAMES, SAMPLES, TRANSFORMS
from tracking.recording.output import Output
from tracking.table import ROW


def log():
    """Ten seconds of three sensors at 100 Hz, in no fixed order within an instant."""
    random, table = np.random.default_rng(0), np.zeros(3000, ROW)
    table["time_s"] = 50 + np.arange(3000) // 3 / 100 + 0.001 * (np.arange(3000) >= 3)
    table["sensor"] = random.permuted(np.tile([1, 2, 201], (1000, 1)), axis=1).ravel()
    table["position"], table["rotation"] = random.normal(size=(3000, 3)), random.normal(size=(3000, 4))
    write_samples(file := BytesIO(), np.split(table, [750, 1500]))
    return table, file.getvalue()


def record_at(content, offset):
    return next(StreamReader(BytesIO(content[offset:]), skip_magic=True, emit_chunks=True).records)


def test_the_summary_and_the_indexes_lead_to_every_message():
    _, content = log()
    reader = make_reader(BytesIO(content), validate_crcs=True)
    summary, messages = reader.get_summary(), [message for *_, message in reader.iter_messages()]
    indexed = []
    for place in summary.chunk_indexes:
        chunk = record_at(content, place.chunk_start_offset)
        assert isinstance(chunk, Chunk) and len(chunk.data) == place.compressed_size
        assert place.chunk_start_offset + place.chunk_length == min(place.message_index_offsets.values())
        records = get_chunk_data_stream(chunk)[0].read(place.uncompressed_size)
        for channel, offset in place.message_index_offsets.items():
            index = record_at(content, offset)
            assert isinstance(index, MessageIndex) and index.channel_id == channel
            for time_ns, at in index.records:
                assert place.message_start_time <= time_ns <= place.message_end_time
                assert int.from_bytes(records[at + 15 : at + 23], "little") == time_ns
                indexed.append((channel, time_ns))
    assert sorted(indexed) == sorted((message.channel_id, message.log_time) for message in messages)
    statistics = summary.statistics
    assert (statistics.message_count, statistics.chunk_count) == (len(messages), len(summary.chunk_indexes))
    assert statistics.message_end_time == messages[-1].log_time
    start = record_at(content, len(content) - 37).summary_start
    assert zlib.crc32(content[start:-12]) == int.from_bytes(content[-12:-8], "little")


def test_a_viewer_gets_each_sensors_first_pose_of_every_twentieth_of_a_second():
    table, content = log()
    reader = make_reader(BytesIO(content))
    assert b"".join(message.data for *_, message in reader.iter_messages([SAMPLES])) == table.tobytes()
    views = [json.loads(message.data)["transforms"] for *_, message in reader.iter_messages([TRANSFORMS])]
    for view, rows in zip(views, table.reshape(200, 15)[:, :3], strict=True):
        names = [{1: "sensor/1", 2: "sensor/2", 201: "sensor/hand"}[code] for code in rows["sensor"]]
        assert [each["child_frame_id"] for each in view] == names
        poses = [[*each["translation"].values(), *each["rotation"].values()] for each in view]
        assert np.allclose(poses, np.hstack([rows["position"], rows["rotation"]]), atol=5e-5)


def test_a_chunk_leaves_little_in_memory(tmp_path):
    with (tmp_path / "long.mcap").open("wb") as file:
        output = Output(file, {})
        tracemalloc.start()
        for time_ns in range(500):
            output.add(FRAMES, time_ns, b"")
            output.flush()
        kept, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert kept < 500 * 150
