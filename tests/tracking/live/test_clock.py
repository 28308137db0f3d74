import math
import random
from itertools import groupby

import numpy as np
import pytest

from tracking.live.clock import Clock


def clock_errors_s(rate_hz, pace=1.0, seconds=20, pause_s=0.0, batch_s=0.016):
    """Of each estimate after the first three seconds. A pause, uncounted by the device, comes at 10 s."""
    chance = random.Random(0)
    counted = np.arange(0, seconds, 1 / rate_hz)
    true = 500.003 + counted * pace + pause_s * (counted > 10)
    clock, estimates = Clock(), []
    for batch, rows in groupby(range(len(true)), lambda row: math.ceil(true[row] / batch_s)):
        times = counted[list(rows)]
        arrival_s = batch * batch_s + chance.expovariate(1 / 0.0003)
        estimates += clock.stamps(times.tolist(), arrival_s)
    return (estimates - true)[counted > 3]


@pytest.mark.parametrize("rate_hz", [60, 103.3, 120, 240])
@pytest.mark.parametrize("pace", [1.0, 0.999, 1.02])
def test_batches_of_16_ms_leave_under_two(rate_hz, pace):
    errors_s = clock_errors_s(rate_hz, pace)
    assert np.abs(errors_s).mean() < 0.002
    assert np.diff(errors_s).std() < 0.0003


@pytest.mark.parametrize("pace", [0.5, 2.0])
def test_a_device_at_another_rate_than_supposed_is_followed(pace):
    assert np.abs(clock_errors_s(60, pace)[-300:]).max() < 0.005


@pytest.mark.parametrize("pause_s", [1 / 120, 0.03, 0.3])
def test_a_pause_is_caught_up_with(pause_s):
    errors_s = clock_errors_s(120, pause_s=pause_s)
    assert np.abs(errors_s).max() < 0.04
    assert np.abs(errors_s[-800:]).max() < 0.003
