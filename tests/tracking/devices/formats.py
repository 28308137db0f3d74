"""Each format that the driver asks for: the commands that bring it, and its decoder."""

import random

from engine.spatial.pose import Pose
from engine.spatial.rotation import from_turn
from tests.tracking.bench import say, virtual
from tracking.devices import fastrak, flock, isotrak, liberty

GROUP = b"\x50\x32\x02\x50\x23\x01\xf1\x5d\xf1\x4d\x01\xf2\x5d\xf2\x4d\x01"
FORMATS = {
    "fastrak": ("fastrak", 2, b"O1,2,11,16,1\rO2,2,11,16,1\rf", fastrak.binary_decoder),
    "isotrak text": ("isotrak", 2, b"O2,0,11,1\ru", isotrak.text_decoder),
    "isotrak binary": ("isotrak", 2, b"O2,11,1\rf", isotrak.binary_decoder),
    "liberty": ("liberty", 2, b"O*,2,7,10,1\rF1\r", liberty.binary_decoder),
    "patriot": ("patriot", 2, b"O*,2,7,10,1\rF1\r", liberty.binary_decoder),
    "flock": ("flock", 2, GROUP, lambda: flock.BirdRecords(flock.STANDARD_SCALE_M, (1, 2))),
    "lone bird": ("flock", 1, b"\x5d\x4d\x01", lambda: flock.BirdRecords(flock.STANDARD_SCALE_M)),
}


def records_of(form, count):
    """Of random poses. Half are barely turned, as zeros are what a shifted byte passes for most easily."""
    name, stations, commands, _ = FORMATS[form]
    chance = random.Random(1)

    def anywhere(station, time_s):
        reach = chance.choice([0.0, 2.0])
        position = (chance.uniform(0.1, 0.9), chance.uniform(-0.9, 0.9), chance.uniform(-0.9, 0.9))
        return Pose(position, from_turn(tuple(chance.uniform(-reach, reach) for _ in range(3))))

    device = virtual(name, stations, motion=anywhere)
    say(device, commands)
    return [device.record(1 + index % stations, 0.0, False) for index in range(count)]
