"""Writing the MCAP file around a recording's messages, a whole chunk at a time.

The library's own writer spends microseconds on each message, and keeps 700 bytes for each chunk.
"""

import importlib.metadata
import itertools
import struct
import zlib
from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import Any, BinaryIO, cast

import msgspec
import zstandard
from mcap import records
from mcap.data_stream import RecordBuilder
from mcap.opcode import Opcode

from tracking.recording import foxglove
from tracking.recording.format import ENCODINGS, MAGIC, SETUP, TRANSFORMS, VERSION, Header
from tracking.table import SENSORS

MESSAGE_START = struct.Struct("<BQHIQQ")  # opcode, length, channel, sequence, log time, publish time
MESSAGE_FIELDS_BYTES = 22  # of those, what the length counts
ENTRY_BYTES = 16  # in a message index: log time, place in the chunk
SCHEMA = records.Schema(id=1, name=foxglove.SCHEMA_NAME, encoding="jsonschema", data=foxglove.schema())
CHANNELS = {
    topic: records.Channel(number, topic, encoding, {}, schema_id=SCHEMA.id if topic == TRANSFORMS else 0)
    for number, (topic, encoding) in enumerate(ENCODINGS.items(), 1)
}


class Output:
    """Messages reach the file only at `flush`, so it never holds half of what belongs together."""

    def __init__(self, file: BinaryIO, setup: dict[str, Any] | None) -> None:
        self._file, self._size = file, 0
        self._chunk = bytearray(_packed(SCHEMA, *CHANNELS.values()))
        self._entries: defaultdict[int, list[int]] = defaultdict(list)  # of the chunk's index, by channel
        self._chunk_indexes = bytearray()  # for viewers, at the end. All that grows: 120 bytes a chunk
        self._chunk_count, self._message_counts, self._end_ns = 0, Counter[int](), 0
        version = importlib.metadata.version("backwall")
        self._write(MAGIC, _packed(records.Header(profile="", library=f"backwall {version}")))
        started = datetime.now(UTC).isoformat(timespec="milliseconds")
        self.add(SETUP, 0, msgspec.json.encode(Header(VERSION, version, started, SENSORS, setup)))
        self.flush()

    def add(self, topic: str, time_ns: int, data: bytes | memoryview) -> None:
        channel, length = CHANNELS[topic].id, MESSAGE_FIELDS_BYTES + len(data)
        self._entries[channel] += (time_ns, len(self._chunk))
        self._chunk += MESSAGE_START.pack(Opcode.MESSAGE, length, channel, 0, time_ns, time_ns)
        self._chunk += data

    def flush(self, zstd_level: int | None = 3) -> None:
        if not self._entries:
            return
        times_ns = list(itertools.chain.from_iterable(entries[::2] for entries in self._entries.values()))
        first_ns, last_ns, content, start, offsets = min(times_ns), max(times_ns), self._chunk, self._size, {}
        method, data = (
            ("", content) if zstd_level is None else ("zstd", zstandard.compress(content, zstd_level))
        )
        fields = (
            first_ns,
            last_ns,
            len(content),
            zlib.crc32(content),
            len(method),
            method.encode(),
            len(data),
        )
        self._write_record(Opcode.CHUNK, struct.pack(f"<3Q2I{len(method)}sQ", *fields), data)
        end = self._size
        for channel, entries in self._entries.items():
            offsets[channel], count = self._size, len(entries) // 2
            index = struct.pack(f"<HI{len(entries)}Q", channel, ENTRY_BYTES * count, *entries)
            self._write_record(Opcode.MESSAGE_INDEX, index)
            self._message_counts[channel] += count
        self._file.flush()
        self._chunk_indexes += _packed(
            records.ChunkIndex(
                message_start_time=first_ns,
                message_end_time=last_ns,
                chunk_start_offset=start,
                chunk_length=end - start,
                message_index_offsets=offsets,
                message_index_length=self._size - end,
                compression=method,
                compressed_size=len(data),
                uncompressed_size=len(content),
            )
        )
        self._chunk_count, self._end_ns = self._chunk_count + 1, max(self._end_ns, last_ns)
        self._chunk = bytearray()
        self._entries.clear()

    def finish(self) -> None:
        """Adds the summary, by which other programs find their way about."""
        self.flush()
        self._write(_packed(records.DataEnd(data_section_crc=0)))
        statistics = records.Statistics(
            attachment_count=0,
            channel_count=len(CHANNELS),
            channel_message_counts=self._message_counts,
            chunk_count=self._chunk_count,
            message_count=self._message_counts.total(),
            message_start_time=0,
            message_end_time=self._end_ns,
            metadata_count=0,
            schema_count=1,
        )
        summary = _packed(SCHEMA, *CHANNELS.values(), statistics) + self._chunk_indexes
        summary += _packed(records.Footer(self._size, summary_offset_start=0, summary_crc=0))[:-4]
        self._write(summary, struct.pack("<I", zlib.crc32(summary)), MAGIC)  # the footer ends with this sum
        self._file.flush()

    def _write_record(self, opcode: Opcode, *parts: bytes | bytearray) -> None:
        self._write(struct.pack("<BQ", opcode, sum(map(len, parts))), *parts)

    def _write(self, *parts: bytes | bytearray) -> None:
        self._size += sum(map(self._file.write, parts))


def _packed(*parts: records.McapRecord) -> bytes:
    builder = RecordBuilder()
    for part in parts:
        part.write(builder)
    return cast(bytes, builder.end())  # type: ignore[no-untyped-call]
