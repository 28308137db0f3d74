"""What Polhemus devices share: records with a header and a trailer but no checksum, and polling."""

import math
import re
import struct
from collections.abc import Callable, Iterator, Sequence

from tracking.devices.line import Line
from tracking.devices.reading import Fault, Reading, from_angles, new_reading
from tracking.devices.stream import Decoder, some_stations

REBOOT = b"\x19"
FLOATS = struct.Struct("<7f")
FARTHEST_M2 = 10.0**2  # beyond any transmitter's reach
UNIT_TOLERANCE = 0.01  # of a quaternion's squared length: forty times what the coarsest format rounds by


class Records:
    """Finds records by header and trailer at their exact distance, which a lost or added byte upsets."""

    def __init__(self, pattern: bytes, size: int, read: Callable[[re.Match[bytes], int], Reading | None]):
        self.size = size
        self._search = re.compile(pattern, re.DOTALL).search
        self._read = read
        self._rest = b""
        self._skipped = 0

    def feed(self, chunk: bytes) -> list[Reading]:
        if not (self._rest or self._skipped) and len(chunk) == self.size:  # the usual case, made quick
            match = self._search(chunk)
            if match and len(match[0]) == self.size and (reading := self._read(match, 0)):
                return [reading]
        data = self._rest + chunk
        readings = []
        used = at = 0
        while at < len(data) and (match := self._search(data, at)):
            start, end = match.span()
            if reading := self._read(match, (self._skipped + start - used + self.size // 2) // self.size):
                readings.append(reading)
                used = at = end
                self._skipped = 0
            else:
                at = start + 1
        unfinished = max(used, len(data) - self.size)
        self._skipped += unfinished - used
        self._rest = data[unfinished:]
        return readings

    def find_all(self, content: bytes) -> Iterator[tuple[re.Match[bytes], Reading]]:
        """For bytes that are all there already. Says where each record is, and leaves the stream alone."""
        at = 0
        while match := self._search(content, at):
            reading = self._read(match, 0)
            at = match.end() if reading else match.start() + 1
            if reading:
                yield match, reading

    def forget(self) -> None:
        self._rest = b""


def to_reading(
    station: int, values: Sequence[float], unit_m: float, buttons: int, fault: int, lost: int
) -> Reading | None:
    """From a position, then angles or a quaternion. None if the numbers cannot be a pose."""
    if len(values) == 7:
        x, y, z, qw, qx, qy, qz = values
    else:
        x, y, z = values[:3]
        qx, qy, qz, qw = from_angles(*values[3:])
    x, y, z = x * unit_m, y * unit_m, z * unit_m
    squared_length = qx * qx + qy * qy + qz * qz + qw * qw
    squared_range = x * x + y * y + z * z
    plausible = -UNIT_TOLERANCE < squared_length - 1.0 < UNIT_TOLERANCE and 0.0 < squared_range < FARTHEST_M2
    if not plausible and fault <= Fault.SELF_TEST:
        if squared_length and squared_range:
            return None
        fault = Fault.NO_SIGNAL
    return new_reading((station, (x, y, z), (qx, qy, qz, qw), buttons, fault, lost))


def number(width: int, decimals: int) -> bytes:
    """The pattern of a number printed at a fixed width. Neighbouring ones may touch."""
    return rb"([-+ \d]{%d}\.\d{%d})" % (width - decimals - 1, decimals)


def numbers_in(fields: Sequence[bytes]) -> list[float]:
    """If one is no number after all, they are not a pose."""
    try:
        return list(map(float, fields))
    except ValueError:
        return [math.nan] * 7


def polled_stations(line: Line, decoder: Decoder) -> tuple[int, ...]:
    """The stations that answer a poll, which is more dependable than the devices' own station maps."""
    stations: set[int] = set()
    for _ in range(5):
        reply = line.ask(b"P")
        answered = {reading.station for reading in decoder.feed(reply)}
        if answered and answered == stations and len(reply) <= len(answered) * decoder.size:
            break
        stations |= answered
    return some_stations(line, sorted(stations))
