"""Shared memory from the driver to the game: a ring of measurements, and the driver's status.

There are no locks, and nothing relies on the order in which stores become visible, which Arm does not
keep. Every block carries a checksum instead. The reader copies a block and checks the copy, so a block
caught half-written counts as not there yet. The memory has no name, so the system frees it when its
last user ends, however that happens.
"""

import json
import mmap
import os
import struct
import tempfile
from typing import IO, Literal, NamedTuple
from zlib import crc32

from tracking.devices.reading import Reading

SLOTS = 8192  # 17 s of the fastest serial stream, which is how long the reader may look away
STATUS_BYTES = 4096
LONGEST_MESSAGE = 300  # characters, of which JSON may make 12 bytes each
_IN_MEMORY = "/dev/shm"  # Linux's folder that no disk can hold up
_ENTRY = struct.Struct("<Q9d3BxQ")  # its number from 1, two times, the pose, station, buttons, fault, lost
_SLOT = _ENTRY.size + 4
_SIZE = STATUS_BYTES + SLOTS * _SLOT
_INTACT = crc32(bytes(4))  # the checksum of any block that ends in its own


class Measurement(NamedTuple):
    time_s: float
    arrival_s: float
    reading: Reading


class Status(NamedTuple):
    state: Literal["starting", "streaming", "lost", "failed"]
    message: str
    stations: tuple[int, ...] = ()


def new_memory() -> IO[bytes]:
    """Not `os.memfd_create`, which the Pythons that are built for any Linux lack."""
    memory = tempfile.TemporaryFile(dir=_IN_MEMORY if os.access(_IN_MEMORY, os.W_OK) else None)  # noqa: SIM115
    memory.write(bytes(_SIZE))
    memory.flush()
    return memory


class Ring:
    """One end of the ring. A process only writes to it, or only reads."""

    def __init__(self, descriptor: int) -> None:
        self._memory = mmap.mmap(descriptor, _SIZE)
        self._count = 0  # written, or read
        self._status = Status("starting", "Starting the tracker")
        self._status_block = b""

    def write(self, time_s: float, arrival_s: float, reading: Reading) -> None:
        station, (x, y, z), (qx, qy, qz, qw), buttons, fault, lost = reading
        start = self.next_start()
        self._count = count = self._count + 1
        entry = _ENTRY.pack(count, time_s, arrival_s, x, y, z, qx, qy, qz, qw, station, buttons, fault, lost)
        self._memory[start : start + _SLOT] = _sealed(entry)

    def read(self) -> list[Measurement]:
        """Everything new, in order. If the writer has come round again, the oldest are gone."""
        measurements = []
        for _ in range(SLOTS):
            start = self.next_start()
            block = self._memory[start : start + _SLOT]
            if crc32(block) != _INTACT:
                break
            count, time_s, arrival_s, x, y, z, qx, qy, qz, qw, station, *rest = _ENTRY.unpack_from(block)
            if count <= self._count:
                break
            self._count = count
            reading = Reading(station, (x, y, z), (qx, qy, qz, qw), *rest)
            measurements.append(Measurement(time_s, arrival_s, reading))
        return measurements

    def next_start(self) -> int:
        return STATUS_BYTES + (self._count + 1) % SLOTS * _SLOT

    def announce(self, status: Status) -> None:
        text = json.dumps([status.state, status.message[:LONGEST_MESSAGE], status.stations[:64]])
        self._memory[:STATUS_BYTES] = _sealed(text.encode().ljust(STATUS_BYTES - 4))

    def status(self) -> Status:
        block = self._memory[:STATUS_BYTES]
        if block != self._status_block and crc32(block) == _INTACT:
            state, message, stations = json.loads(block[:-4])
            self._status, self._status_block = Status(state, message, tuple(stations)), block
        return self._status

    def close(self) -> None:
        self._memory.close()


def _sealed(block: bytes) -> bytes:
    return block + crc32(block).to_bytes(4, "little")
