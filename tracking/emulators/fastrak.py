"""A virtual Fastrak, and the Isotrak II that shares most of its commands."""

import struct
from collections.abc import Collection, Sequence

from engine.spatial.pose import Pose
from engine.spatial.vector import clamp, scale
from tracking.devices import fastrak, isotrak
from tracking.devices.line import BAUDS
from tracking.devices.reading import CENTIMETRE_M, INCH_M, angles_deg, matrix_rows
from tracking.emulators.device import counts, scalar_first, seven_bit_words
from tracking.emulators.polhemus import BadCommand, VirtualPolhemus, numbers

ERROR_CODES = {"missing": -1, "not a number": -2, "station": -3, "range": -3, "too long": -5, "unknown": -99}
SHORT_ITEMS = {18: 2, 19: 4, 20: 11}  # to the plain items that hold the same values
EXTENDED = 50  # added to an item for more digits


class VirtualFastrak(VirtualPolhemus):
    most_stations = 4
    in_turn = True
    latency_s = fastrak.LATENCY_S
    period_s = 1 / fastrak.RATE_HZ
    reach_m = 2.0
    items: Collection[int] = (0, 1, 2, 4, 5, 6, 7, 11, 16, 18, 19, 20, 50, 51, 52, 54, 55, 56, 57, 61)
    with_parameters = "OHleBbRAxvIo"

    def power_on(self) -> None:
        super().power_on()
        self.compensating = False
        self.stylus_pauses = True
        self._pressed = False

    def advance(self, now_s: float) -> None:
        pressed = self.scene.has("press", now_s)
        if pressed and not self._pressed and self.stylus_pauses and self.streaming:
            self.paused = not self.paused
        self._pressed = pressed
        super().advance(now_s)

    def needs_no_return(self, heard: str) -> bool:
        return heard[0] not in self.with_parameters

    def obey(self, letter: str, fields: list[str]) -> None:
        match letter:
            case "P":
                self.poll()
            case "C":
                self.stream()
            case "c":
                self.stop()
            case "F" | "f":
                self.binary = letter == "f"
            case "U" | "u":
                self.unit_m = INCH_M if letter == "U" else CENTIMETRE_M
            case "D" | "d":
                self.compensating = letter == "D"
            case "\x13" | "\x11":
                self.paused = letter == "\x13"
            case "S":
                self.reply(self.status())
            case "\x19":
                self.reboot()
            case "W":
                self.power_on()
            case "\x0b":
                pass  # it has no memory to save settings in
            case "x" | "v":
                numbers(fields)  # its poses need no filter
            case "o":
                baud = round(100 * sum(numbers(fields[:1])))
                if baud not in BAUDS:
                    raise BadCommand("range")
                self.baud = baud
            case _ if letter and letter in self.with_parameters:
                self._obey_for_station(letter, self.station_in(fields), fields[1:])
            case _:
                raise BadCommand("unknown")

    def _obey_for_station(self, letter: str, number: int, fields: list[str]) -> None:
        station = self.stations[number]
        match letter, bool(fields):
            case "O", True:
                self.set_items(number, fields)
            case "O", False:
                self._answer(number, "O", "".join(f"{item:2}" for item in station.items))
            case "H", True:
                self.set_hemisphere_from(number, fields)
            case "H", False:
                vector = (0.0, 0.0, 0.0) if station.tracking else station.hemisphere
                self._answer(number, "H", "".join(f"{part:7.3f}" for part in vector))
            case "l", True:
                station.active = any(numbers(fields))
            case "l", False:
                self._answer(number, "l", self.station_map())
            case "e", True:
                self.stylus_pauses = any(numbers(fields))
            case "B" | "b", _:
                self.set_boresight(number, letter == "B")
            case _:
                numbers(fields)  # alignment frames and increments are accepted, and have no effect

    def _answer(self, number: int, letter: str, text: str) -> None:
        self.reply(f"2{number}{letter}{text}\r\n".encode())

    def station_map(self) -> str:
        return "".join(str(int(number in self.reporting())) for number in self.stations)

    def flags(self) -> int:
        return 0x3F0 + self.binary + 2 * (self.unit_m != INCH_M) + 4 * self.compensating + 8 * self.streaming

    def status(self) -> bytes:
        return f"21S{self.flags():3X}  0      102.06{'Backwall virtual Fastrak':32}\r\n".encode()

    def complain(self, command: str, problem: str) -> None:
        text = f"2 E*ERROR*{command}*ERROR* EC{ERROR_CODES[problem]:4}*PS  1*FL  0*ST 1*\r\n"
        self.reply(text.encode("latin-1"))

    def record(self, station: int, time_s: float, polled: bool) -> bytes:
        pose = self.measure(station, time_s)
        record = b"0%d%s" % (station, b"x" if max(map(abs, pose.position)) > self.reach_m else b" ")
        synchronised = False
        for item in self.stations[station].items:
            if item in SHORT_ITEMS:
                fractions = _fractions(SHORT_ITEMS[item], pose, fastrak.SHORT_FULL_SCALE_M)
                words = bytearray(seven_bit_words(fractions))
                words[0] |= 0 if synchronised else 0x80
                record, synchronised = record + words, True
            elif item == 16:
                record += b" %d" % self.scene.has("press", time_s, station)
            else:
                record += self.field(item, pose)
        return record

    def field(self, item: int, pose: Pose) -> bytes:
        plain = item % EXTENDED
        if plain in (0, 1):
            return b"\r\n" if plain else b" "
        values = _values(plain, pose, self.unit_m)
        if self.binary:
            return struct.pack(f"<{len(values)}f", *values)
        form = b"% .5E " if item > EXTENDED else b"%7.2f" if plain in (2, 4) else b"%7.4f"
        return b"".join(form % clamp(value, -999.99, 999.99) for value in values)


class VirtualIsotrak(VirtualFastrak):
    most_stations = 2
    latency_s = isotrak.LATENCY_S
    period_s = 1 / isotrak.RATE_HZ
    reach_m = isotrak.FULL_SCALE_M
    items = (0, 1, 2, 4, 5, 6, 7, 11)
    with_parameters = "OHlBbRAxvIo"

    def power_on(self) -> None:
        super().power_on()
        self.stylus_pauses = False

    def obey(self, letter: str, fields: list[str]) -> None:
        if letter == "O" and fields:
            for number in self.stations:
                self.set_items(number, fields)
        elif letter == "l" and not fields:
            self._answer(1, "l", self.station_map())
        elif letter not in ("K", "m"):  # quiet mode, on and off
            super().obey(letter, fields)

    def status(self) -> bytes:
        return f"21S{self.flags():3X}  0{'4.0':>10}\r\n".encode()

    def record(self, station: int, time_s: float, polled: bool) -> bytes:
        pose = self.measure(station, time_s)
        stylus = b"@" if self.scene.has("press", time_s, station) else b"*" if station == 1 else b" "
        record = b"0%d%s" % (station, b"x" if max(map(abs, pose.position)) > self.reach_m else stylus)
        for item in self.stations[station].items:
            if self.binary and item > 1:
                words = [counts(value, isotrak.FULL_SCALE) for value in _fractions(item, pose, self.reach_m)]
                record += struct.pack(f"<{len(words)}h", *words)
            else:
                record += self.field(item, pose)
        return _packed(record) if self.binary else record


def _values(item: int, pose: Pose, unit_m: float) -> Sequence[float]:
    match item:
        case 2:
            return scale(pose.position, 1 / unit_m)
        case 4:
            return angles_deg(pose.rotation)
        case 11:
            return scalar_first(pose.rotation)
    return matrix_rows(pose.rotation)[item - 5]


def _fractions(item: int, pose: Pose, full_scale_m: float) -> list[float]:
    return [value / (180 if item == 4 else 1) for value in _values(item, pose, full_scale_m)]


def _packed(plain: bytes) -> bytes:
    packed = bytearray()
    for start in range(0, len(plain), isotrak.GROUP):
        group = plain[start : start + isotrak.GROUP]
        packed += bytes(byte & 0x7F for byte in group)
        packed.append(sum(byte >> 7 << place for place, byte in enumerate(group)))
    packed[0] |= 0x80
    return bytes(packed)
