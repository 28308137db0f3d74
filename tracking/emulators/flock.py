"""A virtual Flock of Birds: one stand-alone Bird, or several on a bus, perhaps with an ERC at address 1."""

from dataclasses import dataclass, field

from engine.spatial.rotation import conjugate
from engine.spatial.vector import Vector
from tracking.devices import flock
from tracking.devices.reading import angles_deg, matrix_rows
from tracking.emulators.device import VirtualTracker, scalar_first, seven_bit_words
from tracking.emulators.scene import Scene
from tracking.emulators.wire import Wire

FORMATS = {  # by command: the status word's code, and the contents
    0x56: (1, ("position",)),
    0x57: (2, ("angles",)),
    0x58: (3, ("matrix",)),
    0x59: (4, ("position", "angles")),
    0x5A: (5, ("position", "matrix")),
    0x5C: (7, ("quaternion",)),
    0x5D: (8, ("position", "quaternion")),
}
ARGUMENT_BYTES = {0x4C: 2, 0x4D: 1, 0x4A: 12, 0x48: 12, 0x71: 6, 0x72: 6, 0x30: 1, 0x41: 1, 0x4F: 1, 0xA0: 1}
HEMISPHERES: dict[int, Vector] = {0x00: (1.0, 0.0, 0.0), 0x06: (0.0, 1.0, 0.0), 0x0C: (0.0, 0.0, 1.0)}
REPORT_EVERY = {command[0]: every for every, command in flock.REPORT_EVERY.items()}
WITHOUT_EFFECT = (0x4A, 0x48, 0x71, 0x72, 0x30, 0x41, 0x2F)  # alignment, frame, transmitter, sync, bus reset
CRYSTAL_MHZ = 40
RATE_COUNT, EXPANDED_ERROR, HEMISPHERE = 6, 16, 22
NO_SENSOR, BAD_COMMAND, NOT_INITIALISED = 5, 6, 9
POWER_ON_VALUES = {
    1: b"\x03\x43",  # firmware
    2: bytes([CRYSTAL_MHZ, 0]),
    flock.SCALE: bytes(2),
    4: b"\x04\x00",  # filters
    5: bytes(14),  # the DC filter's three tables
    12: bytes(14),
    13: bytes(14),
    8: b"\x00",  # data-ready character
    9: b",",
    11: b"\x00",  # error mask
    14: b"\x00",  # sudden-change lock
    19: b"\x00",  # addressing mode
    HEMISPHERE: bytes(2),
}
CHANGE_BYTES = {parameter: len(value) for parameter, value in POWER_ON_VALUES.items()}
CHANGE_BYTES |= {RATE_COUNT: 2, flock.RATE: 2, flock.GROUP_MODE: 1, flock.AUTO_CONFIG: 1}


@dataclass
class Bird:
    format: int = 0x59
    button: bool = False
    values: dict[int, bytes] = field(default_factory=POWER_ON_VALUES.copy)


class VirtualFlock(VirtualTracker):
    most_stations = 13
    latency_s = flock.LATENCY_S
    reach_m = flock.STANDARD_SCALE_M

    def __init__(self, scene: Scene, wire: Wire, extended_range: bool = False) -> None:
        self._extended = extended_range
        self._alone = len(scene.stations) == 1 and not extended_range
        self._units = len(scene.stations) + extended_range
        self.reach_m = flock.EXTENDED_SCALE_M if extended_range else flock.STANDARD_SCALE_M
        super().__init__(scene, wire)

    def power_on(self) -> None:
        super().power_on()
        self._birds = {address: Bird() for address in range(1, self._units + 1)}
        self._heard = b""
        self._addressed = 1  # who takes the next command
        self._talker = 1  # who sends records outside a group
        self._running = self._alone
        self._asleep_s: float | None = None
        self._group = False
        self._error = 0
        self._set_rate(flock.DEFAULT_HZ, every=1)

    def leave_streaming(self) -> None:
        self._running, self._group = True, not self._alone
        for number in self.stations:
            self.set_hemisphere(number, HEMISPHERES[0x0C])
            self.set_boresight(number, True)
        self.stream(by_host=False)

    def hear(self, byte: int) -> None:
        self._heard += bytes([byte])
        command, arguments = self._heard[0], self._heard[1:]
        needed = ARGUMENT_BYTES.get(command, 0)
        if command == flock.CHANGE:
            needed = 1 + (CHANGE_BYTES.get(arguments[0], 0) if arguments else 0)
        if len(arguments) < needed:
            return
        self._heard = b""
        address, self._addressed = self._addressed, 1
        if command >= 0xE0 or command == 0xA0:
            self._addressed = arguments[0] if arguments else command - (0xF0 if command >= 0xF0 else 0xD0)
        elif address in self._birds:
            self._obey(address, command, arguments)

    def _obey(self, address: int, command: int, arguments: bytes) -> None:
        bird, station = self._birds[address], address - self._extended
        match command:
            case 0x42 | 0x40 if not self._running:
                self._error = NOT_INITIALISED
            case 0x42:
                self._talker = address
                self.stop()
                self.poll()
            case 0x40:
                self._talker = address
                self.stream()
            case 0x3F:
                self.stop()
            case 0x46 | 0x47:
                self._asleep_s = self.now_s if command == 0x47 else None
            case 0x13 | 0x11:
                self.paused = command == 0x13
            case 0x4C if arguments[0] in HEMISPHERES:
                bird.values[HEMISPHERE] = arguments
                if station:
                    x, y, z = HEMISPHERES[arguments[0]]
                    self.set_hemisphere(station, (-x, -y, -z) if arguments[1] else (x, y, z))
            case 0x4D:
                bird.button = bool(arguments[0])
            case 0x4E:
                self.reply(self._button(station, self.now_s))
            case 0x75 | 0x76 if station:
                self.set_boresight(station, command == 0x75)
            case flock.EXAMINE:
                self.reply(self._examine(address, arguments[0]))
            case flock.CHANGE:
                self._change(address, arguments[0], arguments[1:])
            case _ if command in FORMATS:
                bird.format = command
                self.stop()
            case _ if command in REPORT_EVERY:
                self._set_rate(self._rate_hz, REPORT_EVERY[command])
            case _ if command not in WITHOUT_EFFECT:
                self._error = BAD_COMMAND

    def _set_rate(self, rate_hz: float, every: int) -> None:
        self._rate_hz, self._every = min(max(rate_hz, 20.0), 144.0), every
        self.period_s = every / self._rate_hz

    def _change(self, address: int, parameter: int, value: bytes) -> None:
        number = int.from_bytes(value, "little")
        if parameter == HEMISPHERE:
            self._obey(address, 0x4C, value)
        elif parameter in POWER_ON_VALUES:
            self._birds[address].values[parameter] = value
        elif parameter == flock.RATE:
            self._set_rate(number / 256, self._every)
        elif parameter == RATE_COUNT:
            self._set_rate(1000 / (4 * number * 8 / CRYSTAL_MHZ / 1000 + 0.3), self._every)
        elif parameter == flock.GROUP_MODE:
            self._group = bool(number) and not self._alone
        elif parameter == flock.AUTO_CONFIG:
            self._running, self._asleep_s, self._error = True, None, 0
        else:
            self._error = BAD_COMMAND

    def _examine(self, address: int, parameter: int) -> bytes:
        bird = self._birds[address]
        if parameter in (flock.ERROR, EXPANDED_ERROR):
            unplugged = len(self.scene.plugged_in(self.now_s)) < len(self.scene.stations)
            error, self._error = NO_SENSOR if unplugged else self._error, 0
            return bytes([error] if parameter == flock.ERROR else [error, 0])
        status = (address == 1) << 15 | self._running * 0x5000 | bool(self._error) << 13 | self.paused << 6
        status |= (self._asleep_s is not None) << 5 | FORMATS[bird.format][0] << 1 | self.streaming
        on_bus = [] if self._alone else [self._unit_flags(unit) for unit in self._birds]
        values = bird.values | {
            flock.STATUS: status.to_bytes(2, "little"),
            RATE_COUNT: round((1000 / self._rate_hz - 0.3) / 4 * 1000 * CRYSTAL_MHZ / 8).to_bytes(
                2, "little"
            ),
            flock.RATE: round(self._rate_hz * 256).to_bytes(2, "little"),
            flock.MODEL: b"6DERC     " if self._extended and address == 1 else b"6DFOB     ",
            flock.ADDRESS: bytes([0 if self._alone else address]),
            flock.GROUP_MODE: bytes([self._group]),
            flock.UNITS: bytes(on_bus).ljust(14, b"\0"),
            flock.AUTO_CONFIG: bytes([not self._alone, (2 << self._units) - 2 & 0xFF, 0, 0, 0]),
        }
        if parameter not in values:
            self._error = BAD_COMMAND
        return values.get(parameter, b"")

    def _unit_flags(self, address: int) -> int:
        kind = flock.EXTENDED_RANGE if self._extended and address == 1 else flock.HAS_SENSOR
        return flock.PRESENT | 0x40 * self._running | kind | (address == 1)

    def reporting(self) -> list[int]:
        return [n for n in super().reporting() if self._group or n + self._extended == self._talker]

    def record(self, station: int, time_s: float, polled: bool) -> bytes:
        address = station + self._extended
        bird = self._birds[address]
        position, rotation = self.measure(station, time_s if self._asleep_s is None else self._asleep_s)
        wide = bird.values[flock.SCALE][0] and not self._extended
        contents = {
            "position": [value / (flock.WIDE_SCALE_M if wide else self.reach_m) for value in position],
            "angles": [angle / 180 for angle in angles_deg(rotation)],
            "matrix": [value for row in matrix_rows(rotation) for value in row],
            "quaternion": list(scalar_first(conjugate(rotation))),
        }
        words = seven_bit_words([value for part in FORMATS[bird.format][1] for value in contents[part]])
        button = self._button(station, time_s) if bird.button else b""
        return bytes([words[0] | 0x80]) + words[1:] + button + bytes([address] * self._group)

    def _button(self, station: int, time_s: float) -> bytes:
        return b"\x10" if self.scene.has("press", time_s, station) else b"\x00"
