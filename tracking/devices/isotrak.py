"""Polhemus Isotrak II: the Fastrak's commands, two stations, and a binary format of its own."""

import re
import struct

from tracking.devices import fastrak
from tracking.devices.line import Line
from tracking.devices.polhemus import Records, polled_stations, to_reading
from tracking.devices.reading import CENTIMETRE_M, Fault, Reading
from tracking.devices.stream import Device, Stream, fits, fitted

RATE_HZ = 60
LATENCY_S = 0.02
FULL_SCALE_M = 1.6632
FULL_SCALE = 32767
GROUP = 7  # bytes whose top bits travel together, in one more byte

TEXT = [b"O2,0,11,1\r", b"F"]
STATUS_SIZE = 21
STATUS = re.compile(rb"2.{20}", re.DOTALL)
_PLAIN = struct.Struct("<3s7h")


def text_decoder() -> Records:
    """Items 2,0,11,1 in centimetres. The space tells a capture of this from one in inches."""
    return fastrak.text_decoder(quaternion=True, unit_m=CENTIMETRE_M, between=b" ")


def binary_decoder(line_end: bool = True) -> Records:
    """Items 2,11,1. Top bits follow the CR LF, so only the next record's start proves this one whole."""

    def read(match: re.Match[bytes], lost: int) -> Reading | None:
        header, *counts = _PLAIN.unpack_from(_unpacked(match[0]))
        clipped = max(map(abs, counts[:3])) >= FULL_SCALE
        fault = Fault.OUT_OF_RANGE if clipped else fastrak.FAULTS.get(header[2], Fault.NONE)
        values = [count / FULL_SCALE for count in counts]
        return to_reading(header[1] & 7, values, FULL_SCALE_M, header[2:] == fastrak.STYLUS_DOWN, fault, lost)

    ending = rb"\r\n[\x00-\x07](?=[\xb0]|[12][ *@])" if line_end else rb"[\x00-\x07](?![\x00-\x07])"
    return Records(rb"\xb0[12][\x00-\x7f]{17}" + ending, 20 + 2 * line_end, read)


def _unpacked(record: bytes) -> bytes:
    plain = bytearray()
    for start in range(0, len(record), GROUP + 1):
        *group, top_bits = record[start : start + GROUP + 1]
        plain += bytes(byte | (top_bits >> place & 1) << 7 for place, byte in enumerate(group))
    return bytes(plain)


def identify(line: Line) -> bool:
    reply = fastrak.ask_status(line, fastrak.STATUS)  # waiting for the longer status tells them apart
    return len(reply) == STATUS_SIZE and reply.startswith(b"2")


def set_up(line: Line) -> Stream:
    unfiltered = [b"m", b"x,1\r", b"v,1\r"]
    fastrak.tell(line, [*unfiltered, *TEXT, b"u"], STATUS)
    stations = polled_stations(line, text_decoder())
    for station in stations:
        fastrak.tell(line, fastrak.station_settings(station), STATUS)
    decoder = text_decoder()
    if not fits(line, decoder.size, 1 / RATE_HZ):
        fastrak.tell(line, [b"O2,11,1\r", b"f"], STATUS)
        streams = fits(line, binary_decoder().size, 1 / RATE_HZ)
        if streams or binary_decoder().feed(line.ask(b"P") + line.ask(b"P")):  # a poll may not be packed
            decoder = binary_decoder()
        else:
            fastrak.tell(line, TEXT, STATUS)
    cycle_s = len(stations) / RATE_HZ
    return fitted(Stream("Isotrak II", decoder, stations, cycle_s, True, LATENCY_S, b"C", b"c"), line)


ISOTRAK = Device(identify, set_up, fastrak.reboot)
