"""Ascension Flock of Birds and miniBIRD: stand-alone, or a flock in group mode, with or without an ERC."""

import math
import re
import struct
import time
from collections.abc import Sequence

from engine.errors import UserError
from engine.spatial.rotation import from_axes
from tracking.devices.line import Line
from tracking.devices.reading import INCH_M, Fault, Reading, from_angles, new_reading
from tracking.devices.stream import Device, NoAnswer, Stream, fits, some_stations

DEFAULT_HZ = 103.3
LATENCY_S = 0.0075
STANDARD_SCALE_M, WIDE_SCALE_M, EXTENDED_SCALE_M = 36 * INCH_M, 72 * INCH_M, 144 * INCH_M
COMMAND_GAP_S = 0.01
AUTO_CONFIG_S = 0.65  # the bus must be left alone for 600 ms, before and after
AUTO_CONFIG_TRIES = 5  # at asking whether it is done, which can take two seconds

POINT, STREAM, STOP, RUN, RESUME = b"\x42", b"\x40", b"\x3f", b"\x46", b"\x11"
EXAMINE, CHANGE = 0x4F, 0x50
STATUS, SCALE, RATE, ERROR, MODEL, ADDRESS, GROUP_MODE, UNITS, AUTO_CONFIG = 0, 3, 7, 10, 15, 21, 35, 36, 50
PRESENT, HAS_SENSOR, EXTENDED_RANGE = 0x80, 0x20, 0x10
REPORT_EVERY = {1: b"\x51", 2: b"\x52", 8: b"\x53", 32: b"\x54"}
SETTINGS = (
    b"\x5d",  # position and quaternion
    b"\x4c\x00\x00",  # forward hemisphere
    b"\x76",  # no boresight
    b"\x71" + bytes(6),  # no angle alignment
    b"\x72" + bytes(6),  # no reference frame
    b"\x4d\x01",  # the button byte
    b"\x50\x04\x02\x00",  # of the filters, the narrow notch in place of the wide one, which lags
    b"\x50\x08\x00",  # no data-ready character
    b"\x50\x0e\x00",  # no freezing of the output on a fast move
)
ERRORS = {  # by code. The others follow a command that some model does not know, and stop nothing
    **dict.fromkeys((1, 2, 3, *range(20, 28), 34), "a unit has failed its self-test; restart it"),
    **dict.fromkeys((4, 29, 30), "its transmitter is missing; plug that in, then restart it"),
    5: "a sensor is missing; plug it in, then restart it",
    **dict.fromkeys((8, 13, 15, 19, 33), "a Bird does not answer; check its power, address and bus cable"),
    32: "a sensor is saturated; move it away from the transmitter",
    35: "it has overheated; let it cool",
}

BUTTONS = {0x00: 0, 0x10: 1, 0x30: 2, 0x70: 4}
FULL_SCALE = 32768
CLIPPED = FULL_SCALE - 4
UNIT_TOLERANCE = 0.004  # of a quaternion's squared length: the only check that a lone Bird's record has
WARY_RECORDS = 300  # after damage, this many records are each held until the next one starts
RUN_OF_BYTES = re.compile(rb"[\x80-\xff][\x00-\x7f]*")
_LOW_BYTES = int.from_bytes(b"\x7f\x00" * 12, "little")
_HIGH_BYTES = _LOW_BYTES << 8


class BirdRecords:
    """Only a record's first byte has its top bit set, so a run of the wrong length is a damaged record.

    The length is certain only once the next record starts. That wait is spared where a record ends in
    the address that was due, and on a line that has shown no damage lately.
    """

    def __init__(
        self, scale_m: float, addresses: Sequence[int] = (), words: int = 7, button: bool = True
    ) -> None:
        """A position with angles has 6 words, with a quaternion 7, and with a matrix 12."""
        self._words = struct.Struct(f"<{words}h")
        self.size = self._words.size + button + bool(addresses)
        self._step_m = scale_m / FULL_SCALE
        self._stations = {address: station for station, address in enumerate(addresses, 1)}
        self._button = button
        self._rest = b""  # the run that may still grow
        self._taken = False  # it has already given its record
        self._after_stray = False  # a lone first byte came before it, and either may be the true one
        self._skipped = 0
        self._station = 0
        self._wary = 1

    def feed(self, chunk: bytes) -> list[Reading]:
        usual = self._taken and len(self._rest) == len(chunk) == self.size and RUN_OF_BYTES.fullmatch(chunk)
        if usual and (reading := self._read(chunk, False)):  # one whole record after another, made quick
            self._station = reading.station
            self._rest, self._wary = chunk, self._wary - 1
            return [reading]
        data = self._rest + chunk
        readings = []
        for match in RUN_OF_BYTES.finditer(data):
            run, ended = match[0], match.end() < len(data)
            if not self._taken and not self._after_stray and (reading := self._read(run, ended)):
                readings.append(reading)
                self._taken, self._skipped, self._station = True, 0, reading.station
            if ended:
                self._skipped += len(run) - self.size * self._taken
                self._wary = WARY_RECORDS if self._skipped else self._wary - 1
                self._taken, self._after_stray = False, len(run) == 1
            else:
                self._rest = run[: 4 * self.size]
        return readings

    def forget(self) -> None:
        self._rest, self._taken = b"", False

    def _read(self, run: bytes, ended: bool) -> Reading | None:
        if len(run) < self.size:
            return None
        buttons = BUTTONS.get(run[self._words.size]) if self._button else 0
        station = self._stations.get(run[self.size - 1]) if self._stations else 1
        if buttons is None or station is None:
            return None
        if self._stations:
            trusted = (
                self._button and not self._skipped and station == self._station % len(self._stations) + 1
            )
        else:
            trusted = self._wary <= 0 and len(run) == self.size
        whole = (ended and len(run) == self.size) or len(run) >= 2 * self.size - 1  # the next lost its start
        if not (trusted or whole):
            return None

        bits = int.from_bytes(run[: self._words.size], "little")
        bits = (bits & _LOW_BYTES) << 2 | (bits & _HIGH_BYTES) << 1  # each pair of seven bits to an int16
        x, y, z, *turn = self._words.unpack(bits.to_bytes(self._words.size, "little"))
        fault = 0
        if not (-CLIPPED < x < CLIPPED and -CLIPPED < y < CLIPPED and -CLIPPED < z < CLIPPED):
            fault = Fault.OUT_OF_RANGE
        if len(turn) == 3:
            rotation = from_angles(*(180 * count / FULL_SCALE for count in turn))
        elif len(turn) == 9:
            matrix = [count / FULL_SCALE for count in turn]
            if not 0.99 < math.hypot(*matrix) / math.sqrt(3) < 1.01:
                return None
            rotation = from_axes((matrix[0], matrix[3], matrix[6]), (matrix[1], matrix[4], matrix[7]))
        else:
            qw, qx, qy, qz = turn  # of the inverse rotation
            rotation = (-qx / FULL_SCALE, -qy / FULL_SCALE, -qz / FULL_SCALE, qw / FULL_SCALE)
            squared_length = (qx * qx + qy * qy + qz * qz + qw * qw) / (FULL_SCALE * FULL_SCALE)
            if not squared_length:
                fault = Fault.NO_SIGNAL
            elif not -UNIT_TOLERANCE < squared_length - 1.0 < UNIT_TOLERANCE:
                return None
        position = (x * self._step_m, y * self._step_m, z * self._step_m)
        lost = (self._skipped + self.size // 2) // self.size
        return new_reading(
            (station, position, rotation, buttons, fault if x or y or z else Fault.NO_SIGNAL, lost)
        )


def identify(line: Line) -> bool:
    line.send(RESUME + STOP)
    if not line.drain():
        line.send(POINT)  # the only way to stop older firmware
        if not line.drain():
            return False
    if len(_examine(line, STATUS, 2)) != 2:
        return False
    return re.fullmatch(rb"[ -~\0]{10}", _examine(line, MODEL, 10)) is not None


def set_up(line: Line) -> Stream:
    units = line.ask(bytes([EXAMINE, UNITS]))
    super_expanded = len(units) > 30
    present = {address: flags for address, flags in enumerate(units, 1) if flags & PRESENT}
    addresses: tuple[int, ...] = ()
    own_address = _examine(line, ADDRESS, 1)
    if len(own_address) == 1 and own_address[0] > 1:
        raise UserError(
            f"{line.path} leads to Bird {own_address[0]} of a flock; use the port of Bird 1, the master"
        )
    if not present or own_address == b"\x00":
        prefixes, extended = [b""], False
        line.send(RUN, pause_s=COMMAND_GAP_S)
    else:
        addresses = some_stations(line, [address for address in present if present[address] & HAS_SENSOR])
        prefixes = [_prefix(address, super_expanded) for address in addresses]
        extended = any(flags & EXTENDED_RANGE for flags in present.values())
        time.sleep(AUTO_CONFIG_S)
        line.send(bytes([CHANGE, AUTO_CONFIG, max(present)]), pause_s=AUTO_CONFIG_S)
        if not any(_examine(line, STATUS, 2) for _ in range(AUTO_CONFIG_TRIES)):
            raise NoAnswer
        line.drain()
        line.send(RUN, bytes([CHANGE, GROUP_MODE, 1]), pause_s=COMMAND_GAP_S)

    for prefix in prefixes:
        wide = [] if extended else [bytes([CHANGE, SCALE, 1, 0])]  # a swing soon leaves 36 inches
        line.send(*(prefix + command for command in (*SETTINGS, *wide)), pause_s=COMMAND_GAP_S)
    line.drain()
    decoder = BirdRecords(EXTENDED_SCALE_M if extended else _scale_m(line, prefixes[0]), addresses)

    rate_hz = int.from_bytes(_examine(line, RATE, 2), "little") / 256
    period_s = 1 / (rate_hz if 20 <= rate_hz <= 145 else DEFAULT_HZ)
    every = next((n for n in REPORT_EVERY if fits(line, decoder.size * len(prefixes), n * period_s)), 32)
    line.send(REPORT_EVERY[every], pause_s=COMMAND_GAP_S)
    stations = tuple(range(1, len(prefixes) + 1))
    stream = Stream("Flock of Birds", decoder, stations, every * period_s, False, LATENCY_S, STREAM, STOP)
    code = int.from_bytes(_examine(line, ERROR, 1))
    return stream._replace(complaint=f"it reports error {code}: {ERRORS[code]}") if code in ERRORS else stream


def reset(line: Line) -> None:
    line.pulse_rts(1.0)


def _scale_m(line: Line, prefix: bytes) -> float:
    """Records do not say their scale, and a miniBIRD may keep its own."""
    line.send(prefix)
    scale = _examine(line, SCALE, 2)
    if len(scale) != 2:
        raise NoAnswer
    return WIDE_SCALE_M if scale[0] else STANDARD_SCALE_M


def _prefix(address: int, super_expanded: bool) -> bytes:
    """Sends the next command to one Bird of a flock."""
    if super_expanded:
        return bytes([0xA0, address])
    return bytes([0xF0 + address if address < 16 else 0xE0 + address - 16])


def _examine(line: Line, parameter: int, size: int) -> bytes:
    return line.ask(bytes([EXAMINE, parameter]), re.compile(rb".{%d}" % size, re.DOTALL))


FLOCK = Device(identify, set_up, reset)
