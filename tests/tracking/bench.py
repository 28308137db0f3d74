"""A virtual tracker in a thread, whose sensors move so that any pose can be checked without its time."""

import math
import random
import threading
import time
from contextlib import closing, contextmanager

import pytest

from engine.spatial.pose import Pose
from engine.spatial.rotation import from_turn, turn_between
from engine.spatial.vector import distance, length
from tracking.emulators.catalogue import EMULATORS
from tracking.emulators.faults import parse_mishap
from tracking.emulators.scene import Scene
from tracking.emulators.wire import Wire, damaged

RADIUS_M = 0.5
RADPS = 4.0


def circling(station, time_s):
    """Round the transmitter, so through both hemispheres."""
    angle = RADPS * time_s
    position = (RADIUS_M * math.cos(angle), RADIUS_M * math.sin(angle), -0.1 * station)
    return Pose(position, from_turn((math.sin(angle), 0.4 * station, 2 * math.cos(angle))))


def errors(station, pose):
    """How far a pose in the transmitter's frame is from the circle's nearest, in metres and radians."""
    truth = circling(station, math.atan2(pose.position[1], pose.position[0]) / RADPS)
    return distance(truth.position, pose.position), length(turn_between(truth.rotation, pose.rotation))


def virtual(name, stations=1, faults=(), motion=circling, wire=None, **options):
    scene = Scene(motion, stations, [parse_mishap(fault) for fault in faults])
    return EMULATORS[name](scene, wire or Wire(), **options)


def say(device, commands, seconds=0.1):
    """What a device sends in answer, with no terminal and no waiting."""
    start_s = device.now_s
    device.receive(commands, start_s)
    for step in range(1, round(seconds * 100) + 1):
        device.advance(start_s + step / 100)
    return device.wire.delivered(device.now_s)


@contextmanager
def plugged_in(device, baud=None):
    pytest.importorskip("termios", reason="needs a pseudo-terminal")
    from tracking.emulators.terminal import Terminal

    stop = threading.Event()
    with closing(Terminal(device, baud)) as terminal:
        thread = threading.Thread(target=terminal.serve, args=(stop.is_set,))
        thread.start()
        try:
            yield terminal.path
        finally:
            stop.set()
            thread.join()


def read_until(tracker, done, timeout_s=20):
    samples = []
    deadline_s = time.monotonic() + timeout_s
    while not done(samples):
        assert time.monotonic() < deadline_s, tracker.health()
        time.sleep(0.01)
        samples += tracker.read()
    return samples


def wait_until(done, timeout_s=20):
    deadline_s = time.monotonic() + timeout_s
    while not done():
        assert time.monotonic() < deadline_s
        time.sleep(0.01)


def at_least(count):
    return lambda samples: len(samples) >= count


def damage_trial(records, new_decoder, largest_chunk, seed=0):
    """Damage one record in twenty. Returns wrong poses, the rest's share delivered, records damaged."""
    chance = random.Random(seed)
    truth = [reading[:4] for reading in new_decoder().feed(b"".join([*records, *records[:4]]))][
        : len(records)
    ]
    assert len(set(truth)) == len(records)
    sent = [damaged(record, chance) if chance.random() < 0.05 else record for record in records]
    stream, decoder, got, at = b"".join([*sent, *records[:4]]), new_decoder(), set(), 0
    sizes = map(len, [*sent, *records[:4]])  # with no largest chunk, records come one by one
    while at < len(stream):
        size = chance.randint(1, largest_chunk) if largest_chunk else next(sizes)
        got.update(reading[:4] for reading in decoder.feed(stream[at : at + size]))
        at += size
    whole = {pose for pose, record, copy in zip(truth, records, sent, strict=True) if record == copy}
    return len(got - set(truth)), len(got & whole) / len(whole), len(records) - len(whole)
