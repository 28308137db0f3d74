"""Where a sensor will be a few milliseconds from now, for drawing.

The last few samples are extended by Gaussian process regression (kriging), which takes any spacing and any
horizon. How far to trust a sample depends on how large the movement is beside the noise. Several such ratios
are tried, and their answers weighted by how well each explains the samples. So a resting sensor is averaged
and a swing is followed round its curve, whatever the tracker's noise.
"""

import math

import numpy as np

from engine.compiled import compilable, compiled
from engine.snapshot import Floats
from engine.spatial.pose import ORIGIN, Pose
from engine.spatial.rotation import turn_between, turned
from engine.spatial.vector import ZERO, add
from tracking.smoothing import GAP_S

MAX_HORIZON_S = 0.08  # later times get this horizon's pose, so a silent sensor's racquet does not fly away
WINDOW = 16  # samples; more gain nothing
SAME_TIME_S = 0.0005  # samples closer than this are one instant, and the later one counts
NOISE = (0.001, math.radians(0.15))  # of position and rotation: assumed until the samples show otherwise
NOISE_WEIGHT = 6.0  # that assumption counts as this many measured numbers
RATIOS = (0.0, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8)  # of squared speed to squared noise, per second squared
REST_ODDS = 3.0  # logarithm of the odds for the first ratio, so that noise is seldom taken for movement

# How a hand moves: its velocity is a sum of parts, each with a share of the variance and a time over which
# it changes. Fitted by `python -m benchmarks.prediction --fit`; docs/latency.md credits the motion capture.
MOVEMENT = np.array([[1.0, 0.4], [0.3, 0.12], [0.003, 0.04]])


class Predictor:
    """Predicts one sensor. Give it the raw samples in order, at any rate."""

    def __init__(self, movement: Floats = MOVEMENT) -> None:
        self._movement = movement
        self._rows = np.zeros((WINDOW, 7))  # a ring of time, position, and the sum of all turns so far
        self._count = 0
        self._time_s = -math.inf
        self._pose = ORIGIN
        self._turns = ZERO  # unlike a rotation, this sum does not wrap round in a fast swing

    def add(self, time_s: float, pose: Pose) -> None:
        step_s = time_s - self._time_s
        if abs(step_s) < SAME_TIME_S:
            self._count -= 1
        else:
            self._time_s = time_s
            if not 0.0 < step_s <= GAP_S:
                self._count = 0
        self._turns = add(self._turns, turn_between(self._pose.rotation, pose.rotation))
        self._pose = pose
        self._rows[self._count % WINDOW] = (time_s, *pose.position, *self._turns)
        self._count += 1

    def at(self, time_s: float) -> Pose:
        """The pose expected at a time after the newest sample."""
        if self._count < 2:
            return self._pose
        horizon_s = min(max(time_s - self._time_s, 0.0), MAX_HORIZON_S)
        x, y, z, turn_x, turn_y, turn_z = _extend(self._rows, self._count, horizon_s, self._movement).tolist()
        return Pose(add(self._pose.position, (x, y, z)), turned(self._pose.rotation, (turn_x, turn_y, turn_z)))


@compiled
def _extend(ring: Floats, count: int, horizon_s: float, movement: Floats) -> Floats:
    """The shift and the turn expected from the newest sample to the horizon."""
    size = min(count, WINDOW) - 1
    rows = np.zeros((size + 1, 7))  # earlier samples as differences from the newest, and then the horizon
    for i in range(size):
        for k in range(7):
            rows[i, k] = ring[(count - 2 - i) % WINDOW, k] - ring[(count - 1) % WINDOW, k]
    rows[size, 0] = horizon_s
    shared = _covariance(rows[:, 0], movement)

    answers, fits = np.zeros((len(RATIOS), 6)), np.zeros((len(RATIOS), 2))
    work = np.empty((size + 7, size))
    for r, ratio in enumerate(RATIOS):
        log_determinant = _whiten(shared, ratio, rows, work)
        for part in range(2):
            squares = NOISE_WEIGHT * NOISE[part] ** 2
            for k in range(3 * part, 3 * part + 3):
                for i in range(size):
                    squares += work[size + 1 + k, i] ** 2
                    answers[r, k] += work[size + 1 + k, i] * work[size, i]
            fits[r, part] = -1.5 * log_determinant - (3 * size + NOISE_WEIGHT) / 2 * math.log(squares)
            fits[r, part] += REST_ODDS if r == 0 else 0.0

    result = np.zeros(6)
    for part in range(2):
        best, total = fits[:, part].max(), 0.0
        for r in range(len(RATIOS)):
            weight = math.exp(fits[r, part] - best)
            total += weight
            for k in range(3 * part, 3 * part + 3):
                result[k] += weight * answers[r, k]
        result[3 * part : 3 * part + 3] /= total
    return result


@compilable
def _covariance(times_s: Floats, movement: Floats) -> Floats:
    """The lower triangle of the covariance of true movements from time 0, at unit speed."""
    result = np.empty((len(times_s), len(times_s)))
    for i in range(len(times_s)):
        result[i, i] = _spread(times_s[i], movement)
        for j in range(i):
            result[i, j] = (result[i, i] + result[j, j] - _spread(times_s[i] - times_s[j], movement)) / 2
    return result


@compilable
def _spread(lag_s: float, movement: Floats) -> float:
    """The mean squared distance covered in this time, at unit speed."""
    total = 0.0
    for part in range(len(movement)):
        total += movement[part, 0] * lag_s**2 / (1.0 + (lag_s / movement[part, 1]) ** 2)
    return total


@compilable
def _whiten(shared: Floats, ratio: float, rows: Floats, work: Floats) -> float:
    """Factorise the samples' covariance by Cholesky's method, and return its determinant's logarithm.

    Seven more rows of `work` ride along, and come out divided by the factor: the horizon's covariance with
    the samples, and the six measured columns. The prediction is the product of the first with the others.
    """
    size = work.shape[1]
    determinant = 1.0
    for j in range(size):
        for i in range(j, size + 7):
            # Every difference holds the newest sample's noise, and its own.
            value = ratio * shared[i, j] + 1.0 + (i == j) if i <= size else rows[j, i - size]
            for k in range(j):
                value -= work[i, k] * work[j, k]
            if i == j:
                determinant *= value
                inverse = 1.0 / math.sqrt(value)
            work[i, j] = value * inverse
    return math.log(determinant)
