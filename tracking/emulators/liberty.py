"""A virtual Liberty, and the Patriot that speaks the same protocol."""

import struct
from collections.abc import Sequence

from engine.spatial.pose import Pose
from engine.spatial.vector import scale
from tracking.devices import liberty
from tracking.devices.reading import CENTIMETRE_M, INCH_M, angles_deg, matrix_rows
from tracking.emulators.device import scalar_first
from tracking.emulators.polhemus import BadCommand, VirtualPolhemus, numbers

ERRORS = {
    "unknown": (1, b"Invalid Command"),
    "station": (2, b"Invalid Station"),
    "not a number": (3, b"Invalid Parameter"),
    "range": (3, b"Invalid Parameter"),
    "missing": (4, b"Too Few Parameters"),
    "too long": (0x10, b"Excessive Command Characters Entered"),
}
FORMS = {2: b"%8.3f ", 3: b"% .6E ", 4: b"%8.3f ", 5: b"% .6E ", 6: b"%8.5f ", 7: b"%8.5f "}


class VirtualLiberty(VirtualPolhemus):
    most_stations = 16
    latency_s = liberty.LIBERTY_LATENCY_S
    reach_m = 3.0
    items = range(13)
    name, tag, kind = "Liberty", b"LY", 0
    rates_hz: Sequence[int] = (liberty.LIBERTY_HZ // 2, liberty.LIBERTY_HZ)  # for R3 and R4

    def power_on(self) -> None:
        super().power_on()
        self.period_s = 1 / self.rates_hz[1]
        self._frames_from_s = self._time_from_s = self.now_s

    def greeting(self) -> bytes:
        return f"{'LIBERTY' if self.kind == 0 else self.name} Ready!\r\n".encode()

    def needs_no_return(self, heard: str) -> bool:
        return heard in ("P", "p")

    def obey(self, letter: str, fields: list[str]) -> None:
        match letter.upper():
            case "P":
                self.stop()
                self.poll()
            case "C" if not fields:
                self.stream()
            case "F":
                self.binary = self._choice(fields, (0, 1)) == 1
            case "U":
                self.unit_m = CENTIMETRE_M if self._choice(fields, (0, 1)) else INCH_M
            case "R":
                self.period_s = 1 / self.rates_hz[self._choice(fields, (3, 4)) - 3]
            case "Q":
                counter = self._choice(fields, (0, 1, 2))
                self._frames_from_s = self.now_s if counter != 2 else self._frames_from_s
                self._time_from_s = self.now_s if counter != 1 else self._time_from_s
            case "X" | "Y" | "\x05" | "\x0b" | "\x0f":
                numbers(fields)  # filters, echo, saving and the baud rate are accepted, and have no effect
            case "\x16":
                text = f"Polhemus {self.name}\r\nBackwall virtual tracker\r\n".encode()
                counts = bytes([len(self.scene.stations), self.kind, 0])
                self._answer(0, 0x16, counts + text if self.binary else b"\r\n" + text)
            case "\x15" if fields in ([], ["0"]):
                maps = [self.scene.plugged_in(self.now_s), self.reporting()]
                detected, active = (sum(1 << station - 1 for station in stations) for stations in maps)
                body = (
                    struct.pack("<2H", active, detected)
                    if self.binary
                    else b"%04X%04X\r\n" % (detected, active)
                )
                self._answer(0, 0x15, body)
            case "\x19" | "\x17":
                self.reboot()
            case "O" | "H" | "L" | "B" | "A" | "\x02" | "\x12" | "\x15":
                for number in self.stations if fields[:1] == ["*"] else [self.station_in(fields)]:
                    self._obey_for_station(letter.upper(), number, fields[1:])
            case _:
                raise BadCommand("unknown")

    def _obey_for_station(self, letter: str, number: int, fields: list[str]) -> None:
        station = self.stations[number]
        match letter, bool(fields):
            case "O", True:
                self.set_items(number, fields)
            case "O", False:
                text = b" ".join(b"%d" % item for item in station.items) + b"\r\n"
                self._answer(
                    number,
                    ord("O"),
                    struct.pack(f"<{len(station.items)}i", *station.items) if self.binary else text,
                )
            case "H", True:
                self.set_hemisphere_from(number, fields)
            case "H", False:
                self._answer(
                    number, ord("H"), self._reals(2, station.hemisphere) + b"\r\n" * (not self.binary)
                )
            case "\x15", True:
                station.active = self._choice(fields, (0, 1)) == 1
            case "B" | "\x02", _:
                self.set_boresight(number, letter == "B")
            case _:
                numbers(fields)  # alignment frames and the stylus's mode are accepted, and have no effect

    def _choice(self, fields: list[str], choices: Sequence[int]) -> int:
        if not fields:
            raise BadCommand("missing")
        if numbers(fields)[0] not in choices:
            raise BadCommand("range")
        return int(numbers(fields)[0])

    def _answer(self, station: int, command: int, body: bytes) -> None:
        letter = chr(command | 0x60).encode() if command < 0x20 else bytes([command])
        self.reply(
            self._frame(station, command, 0, body) if self.binary else b"%02d%s  %s" % (station, letter, body)
        )

    def _frame(self, station: int, command: int, error: int, body: bytes) -> bytes:
        return self.tag + struct.pack("<3Bxh", station, command, error, len(body)) + body

    def complain(self, command: str, problem: str) -> None:
        code, text = ERRORS[problem]
        self.reply(self._frame(0, ord(command[:1] or "\r"), code, text) if self.binary else text + b"\r\n")

    def record(self, station: int, time_s: float, polled: bool) -> bytes:
        pose = self.measure(station, time_s)
        error = ord("u") if max(map(abs, pose.position)) > self.reach_m else 0
        body = b"".join(self._field(item, station, time_s, pose) for item in self.stations[station].items)
        if self.binary:
            return self._frame(station, ord("P" if polled else "C"), error, body)
        return b"%02d%c %s" % (station, error or ord(" "), body)

    def _field(self, item: int, station: int, time_s: float, pose: Pose) -> bytes:
        match item:
            case 0 | 1:
                return b"\r\n" if item else b" "
            case 2 | 3:
                return self._reals(item, scale(pose.position, 1 / self.unit_m))
            case 4 | 5:
                return self._reals(item, angles_deg(pose.rotation))
            case 6:
                return self._reals(item, [value for row in matrix_rows(pose.rotation) for value in row])
            case 7:
                return self._reals(item, scalar_first(pose.rotation))
            case 8:
                count = round((time_s - self._time_from_s) * 1000)
            case 9:
                count = round((time_s - self._frames_from_s) / self.period_s)
            case _:
                count = item == 10 and self.scene.has("press", time_s, station)
        count = max(count, 0) % 2**32
        return struct.pack("<I", count) if self.binary else b"%d " % count

    def _reals(self, item: int, values: Sequence[float]) -> bytes:
        if self.binary:
            return struct.pack(f"<{len(values)}f", *values)
        return b"".join(FORMS[item] % value for value in values)


class VirtualPatriot(VirtualLiberty):
    most_stations = 2
    latency_s = liberty.PATRIOT_LATENCY_S
    name, tag, kind = "Patriot", b"PA", 1
    rates_hz = (liberty.PATRIOT_HZ, liberty.PATRIOT_HZ)
