"""Raw serial captures: what a terminal program saved, typed commands and replies included."""

import logging
import re
from collections import Counter
from collections.abc import Iterator

from engine.errors import UserError
from engine.events import Sample
from engine.spatial.pose import Pose
from tracking.devices import fastrak, flock, isotrak, liberty
from tracking.devices.axes import Hemispheres, to_room
from tracking.devices.capture_formats import polhemus_formats
from tracking.devices.catalogue import device_name
from tracking.devices.polhemus import Records
from tracking.devices.reading import CENTIMETRE_M, INCH_M, Fault, Reading

log = logging.getLogger(__name__)

TRIAL_BYTES = 1 << 16  # a capture's binary format is the one that finds most in this much of its middle
RATES_HZ = {
    "fastrak": fastrak.RATE_HZ,
    "isotrak": isotrak.RATE_HZ,
    "liberty": liberty.LIBERTY_HZ,
    "patriot": liberty.PATRIOT_HZ,
    "flock": flock.DEFAULT_HZ,
}
MEASURED_IN_TURN = ("fastrak", "isotrak")
BIRD_ADDRESSES = range(1, 15)  # so that a button's byte is never taken for one
FASTRAK_FLAGS = re.compile(rb"2[1-4]S(3F[0-9A-F]) ")  # a status record, whatever became of its line end
TYPED_TO_A_BIRD = flock.POINT + flock.STREAM + flock.STOP


def read_capture(
    device: str, content: bytes, rate_hz: float | None = None, in_centimetres: bool = False
) -> list[Sample]:
    """Room axes, the forward hemisphere at the start, and times from zero. `rate_hz` is for each sensor."""
    device = device_name(device)
    if device != "flock":
        readings = list(_polhemus_readings(device, content, CENTIMETRE_M if in_centimetres else INCH_M))
    elif in_centimetres:
        raise UserError("a Flock cannot be set to centimetres; leave out --units")
    else:
        readings = _bird_readings(content)
    stations = sorted({reading.station for reading in readings})
    in_turn = device in MEASURED_IN_TURN
    steps_hz = rate_hz * (len(stations) if in_turn else 1) if rate_hz else RATES_HZ[device]
    hemispheres = Hemispheres()
    samples = []
    cycle, previous = 0, 0
    for station, position, rotation, buttons, fault, _ in readings:
        cycle += station <= previous
        previous = station
        step = cycle
        if in_turn:
            step = cycle * len(stations) + stations.index(station) - stations.index(readings[0].station)
        if fault <= Fault.SELF_TEST:
            time_s = step / steps_hz
            pose = hemispheres.resolve(station, time_s, to_room(Pose(position, rotation)))
            samples.append(Sample(time_s, str(station), pose, time_s, int(buttons)))
    if not samples:
        raise UserError(
            f"it holds no {device} records in a format whose units are known; check --device, "
            "or capture again with the tracker's power-on settings"
        )
    if flagged := len(readings) - len(samples):
        log.warning("left out %d records that the tracker flagged as out of range or without signal", flagged)
    statuses = FASTRAK_FLAGS.findall(content) if device == "fastrak" and not in_centimetres else ()
    if any(int(flags, 16) & fastrak.CENTIMETRE_FLAG for flags in statuses):
        log.warning("read as inches, but a status record says centimetres; if that is right, add --units cm")
    return samples


def _middle(content: bytes) -> bytes:
    start = max(len(content) - TRIAL_BYTES, 0) // 2
    return content[start : start + TRIAL_BYTES]


def _polhemus_readings(device: str, content: bytes, unit_m: float) -> Iterator[Reading]:
    """Whoever typed may have changed the format on the way. Text says what it is, so all of it is read."""
    texts, binaries = polhemus_formats(device, unit_m)
    trial = _middle(content)
    binary = max(binaries, key=lambda records: sum(1 for _ in records.find_all(trial)))
    end = 0
    for match, reading in binary.find_all(content):
        yield from _text_readings(texts, content[end : match.start()])
        yield reading
        end = match.end()
    yield from _text_readings(texts, content[end:])


def _text_readings(formats: list[Records], content: bytes) -> Iterator[Reading]:
    for line in content.splitlines():
        as_sent = line.rstrip() + b"\r\n"  # terminal programs change line ends
        yield from (reading for records in formats for _, reading in records.find_all(as_sent))


def _bird_readings(content: bytes) -> list[Reading]:
    """A position with angles, a quaternion or a matrix, then perhaps an address."""
    trial = _middle(content)
    forms = [(words, addressed) for words in (6, 7, 12) for addressed in (False, True)]
    return _read_birds(content, *max(forms, key=lambda form: len(_read_birds(trial, *form))))


def _read_birds(content: bytes, words: int, addressed: bool) -> list[Reading]:
    size = 2 * words + addressed
    runs = flock.RUN_OF_BYTES.findall(content)
    records = [run[:size] for run in runs if len(run) >= size and not run[size:].strip(TYPED_TO_A_BIRD)]
    counts = Counter(record[-1] for record in records if addressed and record[-1] in BIRD_ADDRESSES)
    addresses = sorted(address for address in counts if 2 * counts[address] >= max(counts.values()))
    if addressed and not addresses:
        return []
    extended = addressed and addresses[-1] > len(addresses)  # an ERC takes an address, and sends nothing
    scale_m = flock.EXTENDED_SCALE_M if extended else flock.STANDARD_SCALE_M
    return flock.BirdRecords(scale_m, addresses, words, button=False).feed(b"".join(records) + b"\x80")
