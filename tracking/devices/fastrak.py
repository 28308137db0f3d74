"""Polhemus Fastrak: up to four stations, measured in turn at 120 Hz in all."""

import re

from tracking.devices.line import QUIET_S, Line
from tracking.devices.polhemus import FLOATS, REBOOT, Records, number, numbers_in, to_reading
from tracking.devices.reading import INCH_M, Fault, Reading
from tracking.devices.stream import Device, NoAnswer, Stream, fitted, some_stations

RATE_HZ = 120
LATENCY_S = 0.004
FASTEST_BAUD = 115200
SHORT_FULL_SCALE_M = 3.0  # of the 16BIT items

STATUS = re.compile(rb"2.S([0-9A-Fa-f]{3}).{47}\r\n", re.DOTALL)
BINARY_FLAG, CENTIMETRE_FLAG = 1, 2
STATION_MAP = re.compile(rb"2.l([01]{4})")

FAULTS = {  # by the record's error letter. The others concern settings, not the measurement
    **dict.fromkeys(b"ABCDEFGHIJKLTUVWXYabcdefg", Fault.SELF_TEST),
    **dict.fromkeys(b"jkx", Fault.OUT_OF_RANGE),
    **dict.fromkeys(b"ls", Fault.NO_SIGNAL),
}
HEADER = rb"0([1-4])([ *@A-Za-z])"
STYLUS_DOWN = b"@"  # in an Isotrak's header


def binary_decoder(unit_m: float = INCH_M) -> Records:
    """Items 2,11,16,1: position, quaternion, stylus, CR LF."""

    def read(match: re.Match[bytes], lost: int) -> Reading | None:
        station, error, floats, button = match.groups()
        fault = FAULTS.get(error[0], 0)
        return to_reading(station[0] & 7, FLOATS.unpack(floats), unit_m, button == b" 1", fault, lost)

    return Records(HEADER + rb"(.{28})( [01])\r\n", 35, read)


def text_decoder(quaternion: bool, unit_m: float = INCH_M, between: bytes = b"") -> Records:
    """Items 2,4,1 as at power-on, or 2,11,1."""

    def read(match: re.Match[bytes], lost: int) -> Reading | None:
        station, error, *numbers = match.groups()
        values = numbers_in(numbers)
        return to_reading(int(station), values, unit_m, error == STYLUS_DOWN, FAULTS.get(error[0], 0), lost)

    turn = number(7, 4) * 4 if quaternion else number(7, 2) * 3
    size = (54 if quaternion else 47) + len(between)
    return Records(HEADER + number(7, 2) * 3 + between + turn + rb"\r\n", size, read)


def ask_status(line: Line, status: re.Pattern[bytes]) -> bytes:
    line.send(b"\r\x11c")  # end any half-sent command, lift a pause, stop the stream
    return line.ask(b"S", status) if line.drain() else b""


def tell(line: Line, commands: list[bytes], status: re.Pattern[bytes]) -> None:
    """Settings get no reply. Asking for the status after each waits just as long as the device needs."""
    for command in commands:
        if not line.ask(command + b"S", status):
            raise NoAnswer
    line.drain()


def station_settings(station: int) -> list[bytes]:
    """No alignment frame, no boresight, and a fixed hemisphere."""
    return [command % station for command in (b"R%d\r", b"b%d\r", b"H%d,1,0,0\r")]


def identify(line: Line) -> bool:
    return STATUS.search(ask_status(line, STATUS)) is not None


def speed_up(line: Line) -> bytes:
    slow = line.baud
    if slow >= FASTEST_BAUD:
        return b""
    line.send(_baud_command(FASTEST_BAUD), pause_s=QUIET_S)
    line.baud = FASTEST_BAUD
    if identify(line):
        return _baud_command(slow)
    line.baud = slow
    if not identify(line):
        raise NoAnswer
    return b""


def set_up(line: Line) -> Stream:
    active = STATION_MAP.search(line.ask(b"l1\r", STATION_MAP))
    if not active:
        raise NoAnswer
    stations = some_stations(line, [n for n, flag in enumerate(active[1].decode(), 1) if flag == "1"])
    commands = [b"x,1\r", b"v,1\r", b"e1,0\r"]  # no filters; the stylus must not pause the stream
    for station in stations:
        commands += [*station_settings(station), b"I%d,0\r" % station]
    commands += [b"O%d,2,11,16,1\r" % station for station in (1, 2, 3, 4)]  # a sensor may come back later
    tell(line, [*commands, b"U", b"f"], STATUS)
    status = STATUS.search(line.ask(b"S", STATUS))
    if not status or int(status[1], 16) & (BINARY_FLAG | CENTIMETRE_FLAG) != BINARY_FLAG:
        raise NoAnswer
    cycle_s = len(stations) / RATE_HZ
    return fitted(Stream("Fastrak", binary_decoder(), stations, cycle_s, True, LATENCY_S, b"C", b"c"), line)


def reboot(line: Line) -> None:
    line.send(REBOOT, pause_s=QUIET_S)


def _baud_command(baud: int) -> bytes:
    return b"o%d,N,8,0\r" % (baud // 100)


FASTRAK = Device(identify, set_up, reboot, speed_up)
