"""The MCAP file around a recording's messages: written a whole chunk at a time, and read even if torn."""

import bisect
import importlib.metadata
import os
import struct
from collections.abc import Iterator
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, McapRecord, Message
from mcap.stream_reader import breakup_chunk
from mcap.writer import MCAP0_MAGIC, CompressionType, Writer

from engine.errors import UserError
from tracking.recording import foxglove
from tracking.recording.format import ENCODINGS, SETUP, TRANSFORMS, VERSION, Header
from tracking.table import SENSORS

MAX_CHUNK_BYTES = 1 << 28  # a chunk of ten thousand flying balls takes 2 MB
RECORD_START = struct.Struct("<BQ")  # opcode, length
CHUNK_START = struct.Struct("<QQQ")  # first log time, last log time, size when decompressed


class Output:
    """Messages reach the file only at `flush`, so it never holds half of what belongs together."""

    def __init__(self, file: BinaryIO, setup: dict[str, Any] | None, compression: CompressionType) -> None:
        version = importlib.metadata.version("backwall")
        self._mcap = Writer(file, chunk_size=MAX_CHUNK_BYTES, compression=compression)
        self._mcap.start(library=f"backwall {version}")
        self._channels = {topic: self._mcap.register_channel(topic, to, 0) for topic, to in ENCODINGS.items()}
        schema = self._mcap.register_schema(foxglove.SCHEMA_NAME, "jsonschema", foxglove.schema())
        self._channels[TRANSFORMS] = self._mcap.register_channel(TRANSFORMS, "json", schema)
        started = datetime.now(UTC).isoformat(timespec="milliseconds")
        self.add(SETUP, 0, msgspec.json.encode(Header(VERSION, version, started, SENSORS, setup)))
        self.flush()

    def add(self, topic: str, time_ns: int, data: bytes) -> None:
        self._mcap.add_message(self._channels[topic], time_ns, data, time_ns)

    def flush(self) -> None:
        self._mcap.flush()  # type: ignore[no-untyped-call]

    def finish(self) -> None:
        self._mcap.finish()  # type: ignore[no-untyped-call]


class Place(NamedTuple):
    """Where a chunk is, in time and in the file."""

    time_ns: int
    start: int
    length: int


class Input:
    """Finds chunks by stepping from one to the next, since a torn file has no summary to list them."""

    def __init__(self, path: Path) -> None:
        self._path = path
        if not path.is_file():
            raise UserError(f"there is no file {path}; check the name of the recording")
        if not is_mcap(path):
            raise UserError(f"{path} is not a recording; `backwall convert` makes one from a tracker log")
        self._file = path.open("rb", buffering=0)
        try:
            self._places = self._find_chunks()
            records = self._records(self._places[0]) if self._places else []
        except UserError:
            self.close()
            raise
        self._channels = {record.topic: record.id for record in records if isinstance(record, Channel)}

    def close(self) -> None:
        self._file.close()

    def has(self, topic: str) -> bool:
        return topic in self._channels

    def messages(self, *topics: str) -> Iterator[tuple[str, bytes]]:
        wanted = {self._channels.get(topic): topic for topic in topics}
        for place in self._places:
            for record in self._records(place):
                if isinstance(record, Message) and record.channel_id in wanted:
                    yield wanted[record.channel_id], record.data

    def latest(self, topic: str, time_ns: float) -> bytes | None:
        """The last message on a topic at or before a time."""
        channel = self._channels.get(topic)
        later = bisect.bisect_right(self._places, time_ns, key=lambda place: place.time_ns)
        for index in reversed(range(later)):
            for record in reversed(self._records(self._places[index])):
                if (
                    isinstance(record, Message)
                    and record.channel_id == channel
                    and record.log_time <= time_ns
                ):
                    return record.data
        return None

    def damaged(self, detail: str) -> UserError:
        return UserError(f"{self._path} is damaged: {detail}; use another copy of it")

    def _read(self, start: int, length: int) -> bytes:
        self._file.seek(start)
        return self._file.read(length)

    def _find_chunks(self) -> list[Place]:
        places: list[Place] = []
        size, start = self._file.seek(0, os.SEEK_END), len(MCAP0_MAGIC)
        while start + RECORD_START.size <= size:
            opening = self._read(start, RECORD_START.size + CHUNK_START.size)
            opcode, length = RECORD_START.unpack_from(opening)
            start += RECORD_START.size
            if opcode == Opcode.DATA_END and length == 4:
                return places
            if not opcode or start + length > size:  # cut short, or padded with zeros by a power cut
                break
            if opcode == Opcode.CHUNK and length >= CHUNK_START.size:
                time_ns, _, full_size = CHUNK_START.unpack_from(opening, RECORD_START.size)
                if max(length, full_size) > MAX_CHUNK_BYTES:
                    raise self.damaged(f"the chunk at byte {start} is over {MAX_CHUNK_BYTES >> 20} MB")
                places.append(Place(time_ns, start, length))
            elif opcode not in (Opcode.HEADER, Opcode.MESSAGE_INDEX, Opcode.METADATA, Opcode.ATTACHMENT):
                raise UserError(f"{self._path} is damaged at byte {start}, or is not a Backwall recording")
            start += length
        if size > len(MCAP0_MAGIC) and self._read(size - len(MCAP0_MAGIC), len(MCAP0_MAGIC)) == MCAP0_MAGIC:
            raise self.damaged(f"it was finished, yet makes no sense from byte {start}")
        try:
            if places:
                self._records(places[-1])
        except UserError:  # the zeros began inside it
            places.pop()
        return places

    def _records(self, place: Place) -> list[McapRecord]:
        stream = ReadDataStream(BytesIO(self._read(place.start, place.length)))
        try:
            return breakup_chunk(Chunk.read(stream), validate_crc=True)
        except Exception:  # the parser and each decompressor have exceptions of their own
            raise self.damaged(f"the chunk at {place.time_ns / 1e9:.1f} s fails its check") from None


def is_mcap(path: Path) -> bool:
    if not path.is_file():  # looking into a pipe would use up what is in it
        return False
    with path.open("rb") as file:
        return file.read(len(MCAP0_MAGIC)) == MCAP0_MAGIC
