"""Raw serial captures: what a terminal program saved, typed commands and replies included."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from engine.errors import UserError
from engine.events import Sample
from engine.spatial.pose import Pose
from tracking.devices import fastrak, flock, isotrak, liberty
from tracking.devices.axes import Hemispheres, to_room
from tracking.devices.catalogue import device_name
from tracking.devices.reading import Fault, Reading
from tracking.devices.stream import Decoder

TRIAL_BYTES = 1 << 16  # a capture's format is the one that finds most records in this much of its middle
_FASTRAK_TEXT = (lambda: fastrak.text_decoder(False), lambda: fastrak.text_decoder(True))
_LIBERTY = (
    lambda: liberty.text_decoder(False),
    lambda: liberty.text_decoder(True),
    lambda: liberty.binary_decoder(False),
    liberty.binary_decoder,
)
POLHEMUS_FORMATS: dict[str, Sequence[Callable[[], Decoder]]] = {
    "fastrak": (*_FASTRAK_TEXT, lambda: fastrak.binary_decoder(False), fastrak.binary_decoder),
    "isotrak": (
        *_FASTRAK_TEXT,
        isotrak.text_decoder,
        lambda: isotrak.binary_decoder(False),
        isotrak.binary_decoder,
    ),
    "liberty": _LIBERTY,
    "patriot": _LIBERTY,
}
RATES_HZ = {
    "fastrak": fastrak.RATE_HZ,
    "isotrak": isotrak.RATE_HZ,
    "liberty": liberty.LIBERTY_HZ,
    "patriot": liberty.PATRIOT_HZ,
    "flock": flock.DEFAULT_HZ,
}
MEASURED_IN_TURN = ("fastrak", "isotrak")


def read_capture(device: str, content: bytes) -> list[Sample]:
    """Room axes, the forward hemisphere at the start, and times from zero at the power-on rate."""
    device = device_name(device)
    readings = _bird_readings(content) if device == "flock" else _polhemus_readings(device, content)
    stations = sorted({reading.station for reading in readings})
    hemispheres = Hemispheres()
    samples = []
    cycle, previous = 0, 0
    for station, position, rotation, buttons, fault, _ in readings:
        cycle += station <= previous
        previous = station
        step = cycle
        if device in MEASURED_IN_TURN:
            step = cycle * len(stations) + stations.index(station) - stations.index(readings[0].station)
        if fault <= Fault.SELF_TEST:
            time_s = step / RATES_HZ[device]
            pose = hemispheres.resolve(station, time_s, to_room(Pose(position, rotation)))
            samples.append(Sample(time_s, str(station), pose, time_s, int(buttons)))
    if not samples:
        raise UserError(
            f"it holds no {device} records in a format whose units are known; check --device, "
            "or capture again with the tracker's power-on settings"
        )
    return samples


def _polhemus_readings(device: str, content: bytes) -> list[Reading]:
    as_text = b"".join(line.rstrip() + b"\r\n" for line in content.splitlines())  # as the device ends lines
    trials = [(decoder, form) for decoder in POLHEMUS_FORMATS[device] for form in (content, as_text)]
    decoder, best = max(trials, key=lambda trial: len(trial[0]().feed(_middle(trial[1]))))
    return decoder().feed(best)


def _middle(content: bytes) -> bytes:
    start = max(len(content) - TRIAL_BYTES, 0) // 2
    return content[start : start + TRIAL_BYTES]


def _bird_readings(content: bytes) -> list[Reading]:
    """Angles or a quaternion, then perhaps an address. The commonest length of a record says which."""
    runs = flock.RUN_OF_BYTES.findall(content)
    size = next(iter(Counter(map(len, runs)).most_common(1)), (0,))[0]
    if size not in (12, 13, 14, 15):
        return []
    addresses: list[int] = []
    if size % 2:
        counts = Counter(run[-1] for run in runs if len(run) == size)
        addresses = sorted(address for address in counts if 2 * counts[address] >= max(counts.values()))
        if addresses[0] == 0:  # a button's byte: a driver had changed the settings, so perhaps the scale
            return []
    content = re.sub(
        rb"(?<=[\x80-\xff][\x00-\x7f]{%d})[?@B]+(?![\x00-\x7f])" % (size - 1), b"", content
    )  # typed
    decoder = flock.BirdRecords(flock.STANDARD_SCALE_M, addresses, quaternion=size >= 14, button=False)
    return decoder.feed(content + b"\x80")
