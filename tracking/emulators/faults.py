"""Things that go wrong with a tracker, on a timetable."""

import math
import re
from typing import NamedTuple

from engine.errors import UserError

KINDS = ("unplug", "far", "press", "reboot", "cable")
OF_WHOLE_DEVICE = ("reboot", "cable")
BOOT_S = 2.0
_SPELLING = re.compile(r"([a-z]+)(?::([0-9]{1,2}))?@([0-9]+\.?[0-9]*)(?:\+([0-9]+\.?[0-9]*))?")


class Mishap(NamedTuple):
    kind: str
    station: int
    start_s: float  # from when the host first starts the stream
    end_s: float


def parse_mishap(text: str) -> Mishap:
    parts = _SPELLING.fullmatch(text.strip().lower())
    if not parts or parts[1] not in KINDS:
        raise UserError(
            f'--fault "{text}" is not KIND[:STATION]@START[+SECONDS], as in unplug:2@5+3; '
            f"KIND is one of {', '.join(KINDS)}"
        )
    kind, station, start_s = parts[1], int(parts[2] or 1), float(parts[3])
    if kind in OF_WHOLE_DEVICE and station != 1:
        raise UserError(f'--fault "{text}": {kind} befalls the whole device; leave out :{station}')
    length_s = float(parts[4] or (BOOT_S if kind == "reboot" else math.inf))
    return Mishap(kind, station, start_s, start_s + length_s)
