"""What the driver loop needs to know about a kind of device, and about one that has been set up."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from engine.errors import UserError
from tracking.devices.line import Line
from tracking.devices.reading import Reading

LINE_LOAD = 0.95  # a stream may fill this much of its line, so that it can catch up after a delay


class Decoder(Protocol):
    size: int  # of a record, in bytes

    def feed(self, chunk: bytes) -> list[Reading]:
        """The whole, undamaged records that this chunk completes. Chunks may be cut anywhere."""

    def forget(self) -> None:
        """Drop an unfinished record, which must not be joined to what comes after a break."""


class Stream(NamedTuple):
    model: str
    decoder: Decoder
    stations: tuple[int, ...]
    cycle_s: float  # between two records of one station
    in_turn: bool  # the stations are measured one after another, rather than all at once
    latency_s: float  # from a measurement to the first byte of its record
    begin: bytes
    end: bytes
    polled: bool = False  # `begin` brings only one cycle, so is sent again for each
    complaint: str = ""  # the device's own reason, should no poses come


class Device(NamedTuple):
    identify: Callable[[Line], bool]  # also stops its stream. Harmless to the other devices
    set_up: Callable[[Line], Stream]
    reset: Callable[[Line], None]  # the last resort, when it does not answer
    speed_up: Callable[[Line], bytes] | None = None  # raises the baud rate; returns the command to undo it


class NoAnswer(Exception):
    """A device that had answered did not take its settings."""


def fits(line: Line, cycle_bytes: int, cycle_s: float) -> bool:
    return line.wire_s(cycle_bytes) <= cycle_s * LINE_LOAD


def fitted(stream: Stream, line: Line) -> Stream:
    """A Polhemus stream as it is if the line can carry it, or else polled as often as the line allows."""
    cycle_bytes = stream.decoder.size * len(stream.stations)
    if fits(line, cycle_bytes, stream.cycle_s):
        return stream
    step_s = stream.cycle_s / len(stream.stations) if stream.in_turn else stream.cycle_s
    steps = math.ceil(line.wire_s(cycle_bytes) / LINE_LOAD / step_s)  # in step with the measurements
    return stream._replace(cycle_s=steps * step_s, begin=b"P", polled=True)


def some_stations(line: Line, stations: Sequence[int]) -> tuple[int, ...]:
    if not stations:
        raise UserError(f"the tracker on {line.path} has no sensor; plug one in, then switch it off and on")
    return tuple(stations)
