"""Reading the MCAP file around a recording's messages, even if it is torn."""

import bisect
import os
import struct
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk
from mcap.stream_reader import get_chunk_data_stream

from engine.errors import UserError
from tracking.recording.format import MAGIC

MAX_CHUNK_BYTES = 1 << 28  # a chunk of ten thousand flying balls takes 2 MB
RECORD_START = struct.Struct("<BQ")  # opcode, length
CHUNK_START = struct.Struct("<QQQ")  # first log time, last log time, size when decompressed
MESSAGE_START = struct.Struct("<H4xQ8x")  # channel, log time

Message = tuple[int, int, memoryview]  # channel, log time, data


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
        if not is_recording(path):
            raise UserError(f"{path} is not a recording; `backwall convert` makes one from a tracker log")
        self._file = path.open("rb", buffering=0)
        self._channels: dict[str, int] = {}
        try:
            self._places = self._find_chunks()
            if self._places:
                self._messages_in(self._places[0])  # which names the channels
        except UserError:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()

    def has(self, topic: str) -> bool:
        return topic in self._channels

    def messages(self, *topics: str) -> Iterator[tuple[str, memoryview]]:
        wanted = {self._channels.get(topic): topic for topic in topics}
        for place in self._places:
            for channel, _, data in self._messages_in(place):
                if channel in wanted:
                    yield wanted[channel], data

    def latest(self, topic: str, time_ns: float) -> memoryview | None:
        """The last message on a topic at or before a time."""
        wanted = self._channels.get(topic)
        later = bisect.bisect_right(self._places, time_ns, key=lambda place: place.time_ns)
        for index in reversed(range(later)):
            for channel, logged_ns, data in reversed(self._messages_in(self._places[index])):
                if channel == wanted and logged_ns <= time_ns:
                    return data
        return None

    def damaged(self, detail: str) -> UserError:
        return UserError(f"{self._path} is damaged: {detail}; use another copy of it")

    def _read(self, start: int, length: int) -> bytes:
        self._file.seek(start)
        return self._file.read(length)

    def _find_chunks(self) -> list[Place]:
        places: list[Place] = []
        size, start = self._file.seek(0, os.SEEK_END), len(MAGIC)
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
        if size > len(MAGIC) and self._read(size - len(MAGIC), len(MAGIC)) == MAGIC:
            raise self.damaged(f"it was finished, yet makes no sense from byte {start}")
        try:
            if places:
                self._messages_in(places[-1])
        except UserError:  # the zeros began inside it
            places.pop()
        return places

    def _messages_in(self, place: Place) -> list[Message]:
        try:
            chunk = Chunk.read(ReadDataStream(BytesIO(self._read(place.start, place.length))))
            stream, size = get_chunk_data_stream(chunk, validate_crc=True)
            return self._split(memoryview(stream.read(size)))
        except Exception:  # the parser and each decompressor have exceptions of their own
            raise self.damaged(f"the chunk at {place.time_ns / 1e9:.1f} s fails its check") from None

    def _split(self, content: memoryview) -> list[Message]:
        """Several times as quick as the library's parser, and copies nothing."""
        messages, end = [], 0
        while end < len(content):
            opcode, length = RECORD_START.unpack_from(content, end)
            start = end + RECORD_START.size
            end = start + length
            if opcode == Opcode.MESSAGE:
                channel, time_ns = MESSAGE_START.unpack_from(content, start)
                messages.append((channel, time_ns, content[start + MESSAGE_START.size : end]))
            elif opcode == Opcode.CHANNEL:
                named = Channel.read(ReadDataStream(BytesIO(content[start:end])))
                self._channels[named.topic] = named.id
        return messages


def is_recording(path: Path) -> bool:
    """Judged by how the file starts, not by its name. Opening it tells whether it is Backwall's."""
    if not path.is_file():  # looking into a pipe would use up what is in it
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC
