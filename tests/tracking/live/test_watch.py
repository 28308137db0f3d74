import random

import pytest

from engine.events import Sample
from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION
from tests.tracking.bench import circling
from tracking.live.watch import Watch


def test_noise_is_measured_on_a_moving_sensor():
    watch, chance = Watch(), random.Random(0)
    for step in range(200):
        position = tuple(value + chance.gauss(0, 0.002) for value in circling(1, step / 120).position)
        watch.add(Sample(step / 120, "1", Pose(position, NO_ROTATION), 0.0))
    assert watch.sensors["1"].rate_hz() == pytest.approx(120)
    assert watch.sensors["1"].noise_m() == pytest.approx(0.002, rel=0.2)


def test_taped_sensors_show_where_the_field_is_bent():
    watch = Watch(taped=True)
    for step in range(1500):
        x = 0.05 * step / 60
        for sensor, y in [("1", 0.0), ("2", 0.03 + 0.008 * (0.625 < x < 0.875))]:
            watch.add(Sample(step / 60, sensor, Pose((x, y, -0.5), NO_ROTATION), 0.0))
    worst, next_worst, *_ = watch.distortion.places()
    assert worst == ((0.75, 0.0, -0.5), pytest.approx(0.008, rel=0.01), 0.0)
    assert next_worst[1] < 1e-4
