"""The Polhemus records that a capture may hold: also those that other programs ask for, and ours never."""

import math
import re
import struct
from collections.abc import Sequence
from functools import partial

from tracking.devices import fastrak, isotrak, liberty
from tracking.devices.polhemus import Records, to_reading
from tracking.devices.reading import INCH_M, Reading

ANGLES, QUATERNION = 6, 7  # how many values a pose has
NEAREST_IN = 0.05  # text that is taken for floats gives less
NEXT_FASTRAK_RECORD = rb"(?=[Pc]?(?:0[1-4]|\Z))"  # all that shows a record with no trailer to be whole
FASTRAK_ENDINGS = (rb"\r\n", rb" [01]\r\n", NEXT_FASTRAK_RECORD, b" " + NEXT_FASTRAK_RECORD)
LIBERTY_COUNTERS = range(4)  # time stamp, frame count and the like: four bytes each, after the pose
LIBERTY_ENDINGS = (b"", b" ", b"\r\n")


def polhemus_formats(device: str, unit_m: float) -> tuple[list[Records], list[Records]]:
    """Those in text, and those in binary. Formats of whole numbers have their own scale, in any unit."""
    if device in ("liberty", "patriot"):
        frames = [
            _liberty_frames(QUATERNION, counters, ending, unit_m)
            for counters in LIBERTY_COUNTERS
            for ending in LIBERTY_ENDINGS
        ]
        frames += [_liberty_frames(ANGLES, 0, ending, unit_m) for ending in LIBERTY_ENDINGS]
        texts = [liberty.text_decoder(False, unit_m), liberty.text_decoder(True, unit_m)]
        return texts, [liberty.binary_decoder(unit_m), *frames]
    texts = [fastrak.text_decoder(False, unit_m), fastrak.text_decoder(True, unit_m)]
    if device == "isotrak":
        return [*texts, isotrak.text_decoder()], [isotrak.binary_decoder(False), isotrak.binary_decoder()]
    others = [
        form(values, ending)
        for form in (partial(_fastrak_floats, unit_m=unit_m), _fastrak_16_bit)
        for values in (QUATERNION, ANGLES)
        for ending in FASTRAK_ENDINGS
    ]
    return texts, [fastrak.binary_decoder(unit_m), *others]


def _fastrak_floats(values: int, ending: bytes, unit_m: float) -> Records:
    def read(match: re.Match[bytes], lost: int) -> Reading | None:
        floats = struct.unpack(f"<{values}f", match[3])
        return _checked(int(match[1]), floats, unit_m, fastrak.FAULTS.get(match[2][0], 0))

    return Records(fastrak.HEADER + rb"(.{%d})" % (4 * values) + ending, 3 + 4 * values, read)


def _fastrak_16_bit(values: int, ending: bytes) -> Records:
    """Items 18,19 or 18,20: fourteen bits in two bytes, of which only the very first has its top bit set."""
    scales = [fastrak.SHORT_FULL_SCALE_M / INCH_M] * 3 + ([180.0] * 3 if values == ANGLES else [1.0] * 4)

    def read(match: re.Match[bytes], lost: int) -> Reading | None:
        words = [low & 0x7F | high << 7 for low, high in struct.iter_unpack("2B", match[3])]
        signed = [((word ^ 8192) - 8192) / 8192 * scale for word, scale in zip(words, scales, strict=True)]
        return _checked(int(match[1]), signed, INCH_M, fastrak.FAULTS.get(match[2][0], 0))

    body = rb"([\x80-\xff][\x00-\x7f]{%d})" % (2 * values - 1)
    return Records(fastrak.HEADER + body + ending, 3 + 2 * values, read)


def _liberty_frames(values: int, counters: int, ending: bytes, unit_m: float) -> Records:
    def read(match: re.Match[bytes], lost: int) -> Reading | None:
        floats = struct.unpack_from(f"<{values}f", match[3])
        return _checked(match[1][0], floats, unit_m, liberty.fault_of(match[2]))

    size = 4 * (values + counters)
    length = re.escape(struct.pack("<h", size + len(ending)))
    pattern = liberty.HEADER + length + rb"(.{%d})" % size + (ending or rb"(?=[LP]|\Z)")
    return Records(pattern, 8 + size, read)


def _checked(station: int, values: Sequence[float], unit_m: float, fault: int) -> Reading | None:
    """Angles have no length to check, so their range must do."""
    if not (math.hypot(*values[:3]) > NEAREST_IN and all(abs(value) <= 180.01 for value in values[3:])):
        return None
    return to_reading(station, values, unit_m, 0, fault, 0)
