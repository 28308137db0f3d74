"""Polhemus Liberty and Patriot, which differ only in rate and in the number of stations."""

import re
from functools import partial

from tracking.devices.line import QUIET_S, Line
from tracking.devices.polhemus import FLOATS, REBOOT, Records, number, numbers_in, polled_stations, to_reading
from tracking.devices.reading import INCH_M, Fault, Reading
from tracking.devices.stream import Device, Stream, fits, fitted

LIBERTY_HZ, PATRIOT_HZ = 240, 60
LIBERTY_LATENCY_S, PATRIOT_LATENCY_S = 0.0035, 0.0175
COMMAND_GAP_S = 0.05
WHO_ARE_YOU = b"\x16\r"
HEADER = rb"(?:LY|PA)([\x01-\x10])[CPcp](.)."  # of a binary frame, as far as its length

FAULTS = {0: Fault.NONE, ord(" "): Fault.NONE, ord("I"): Fault.SELF_TEST, ord("u"): Fault.OUT_OF_RANGE}
SETTINGS = (
    b"U0\r",  # inches
    b"\x12*\r",  # no alignment frame
    b"\x02*\r",  # no boresight
    b"H*,1,0,0\r",
    b"X0,1,0,0\r",  # no filters
    b"Y0,1,0,0\r",
    b"O*,2,7,10,1\r",
    b"F1\r",
)


def fault_of(error: bytes) -> Fault:
    return FAULTS.get(error[0], Fault.NO_SIGNAL)


def binary_decoder(unit_m: float = INCH_M) -> Records:
    """Items 2,7,10,1: position, quaternion, stylus, CR LF."""

    def read(match: re.Match[bytes], lost: int) -> Reading | None:
        station, error, floats, button = match.groups()
        return to_reading(station[0], FLOATS.unpack(floats), unit_m, button == b"\x01", fault_of(error), lost)

    return Records(HEADER + rb"\x22\x00(.{28})(.)...\r\n", 42, read)


def text_decoder(quaternion: bool, unit_m: float = INCH_M) -> Records:
    """Items 2,4,1 as at power-on, or 2,7,1. Some units put the command's letter after the station."""

    def read(match: re.Match[bytes], lost: int) -> Reading | None:
        station, error, *numbers = match.groups()
        values = numbers_in(numbers)
        return to_reading(int(station), values, unit_m, 0, fault_of(error), lost)

    fields = [number(8, 3)] * 3 + ([number(8, 5)] * 4 if quaternion else [number(8, 3)] * 3)
    pattern = rb"(0[1-9]|1[0-6])[CP]?(.) " + b" ".join(fields) + rb" ?\r\n"
    return Records(pattern, 7 + 9 * len(fields), read)


def identify(line: Line) -> bool:
    line.send(b"\r", b"P", pause_s=COMMAND_GAP_S)  # end any half-sent command, stop the stream
    if not line.drain():
        return False
    line.send(b"\x050\r", b"F0\r", pause_s=COMMAND_GAP_S)  # no echo; replies in text
    line.drain()
    return re.search(rb"0\d[vV]", line.ask(WHO_ARE_YOU)) is not None


def set_up(line: Line, model: str) -> Stream:
    """`model` is believed only if the device does not name itself."""
    if named := re.search(rb"Liberty|Patriot", line.ask(WHO_ARE_YOU).title()):
        model = named[0].decode()
    line.send(*SETTINGS, pause_s=COMMAND_GAP_S)
    line.drain()
    stations = polled_stations(line, binary_decoder())
    for station in stations:
        line.send(b"L%d,0\r" % station, pause_s=COMMAND_GAP_S)  # a stylus must not pause the stream
    line.drain()
    if model == "Patriot":
        rate_hz, latency_s = PATRIOT_HZ, PATRIOT_LATENCY_S
    else:
        cycle_bytes = binary_decoder().size * len(stations)
        halved = not fits(line, cycle_bytes, 1 / LIBERTY_HZ) and fits(line, cycle_bytes, 2 / LIBERTY_HZ)
        line.send(b"R3\r" if halved else b"R4\r", pause_s=COMMAND_GAP_S)
        rate_hz, latency_s = LIBERTY_HZ // 2 if halved else LIBERTY_HZ, LIBERTY_LATENCY_S
    return fitted(
        Stream(model, binary_decoder(), stations, 1 / rate_hz, False, latency_s, b"C\r", b"P"), line
    )


def reboot(line: Line) -> None:
    line.send(b"\r" + REBOOT + b"\r", pause_s=QUIET_S)


LIBERTY = Device(identify, partial(set_up, model="Liberty"), reboot)
PATRIOT = Device(identify, partial(set_up, model="Patriot"), reboot)
