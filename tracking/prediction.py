"""Where a sensor will be a few milliseconds from now, for drawing.

The last few samples are extended by Gaussian process regression (kriging), which takes any spacing and any
horizon. How far to trust a sample depends on how large the movement is beside the noise. Several such ratios
are tried, and their answers weighted by how well each explains the samples. So a resting sensor is averaged
and a swing is followed round its curve, whatever the tracker's noise.

An arm's path bends the way that the hand turns. So the path is first straightened by a share of that turn,
and the prediction is bent back.
"""

import math

import numpy as np

from engine.compiled import compilable, compiled
from engine.snapshot import Floats
from engine.spatial.pose import ORIGIN, Pose
from engine.spatial.rotation import from_turn, rotate, turn_between, turned
from engine.spatial.vector import ZERO, Vector, add, add_scaled, dot, lerp, scale, sub
from tracking.smoothing import is_fresh_start

MAX_HORIZON_S = 0.08  # later times get this horizon's pose, so a silent sensor's racquet does not fly away
WINDOW = 16  # samples: enough to average a resting sensor to a quarter of its noise
SAME_TIME_S = 0.0005  # samples closer than this are one instant, and the later one counts
NOISE_M, NOISE_RAD = 0.001, math.radians(0.15)  # assumed until the samples show otherwise
NOISE_WEIGHT = 6.0  # that assumption counts as this many measured numbers
RATIOS = (0.0, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8)  # of squared speed to squared noise, per second squared
REST_ODDS = 3.0  # logarithm of the odds for the first ratio, so that noise is seldom taken for movement

# How a hand moves. Its velocity has a steady part and a quick part: the numbers are the variance of each and
# the seconds over which it changes. Fitted by `python -m benchmarks.prediction --fit`; docs/latency.md
# credits the motion capture.
Spectrum = tuple[float, float, float, float]
SHIFTING: Spectrum = (0.869, 0.445, 0.00646, 0.11)
TURNING: Spectrum = (1.39, 0.354, 0.0368, 0.0901)
BEND = 0.46  # the share of the hand's turn by which its path bends


class Predictor:
    """Predicts one sensor. Give it the raw samples in order, at any rate."""

    def __init__(
        self, shifting: Spectrum = SHIFTING, turning: Spectrum = TURNING, bend: float = BEND
    ) -> None:
        self._constants = np.array([*shifting, *turning, bend])
        self._ring = np.zeros((WINDOW, 7))  # time, position, and the sum of all turns so far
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
            if is_fresh_start(step_s):
                self._count = 0
        self._turns = add(self._turns, turn_between(self._pose.rotation, pose.rotation))
        self._pose = pose
        self._ring[self._count % WINDOW] = (time_s, *pose.position, *self._turns)
        self._count += 1

    def at(self, time_s: float) -> Pose:
        """The pose expected at a time after the newest sample."""
        if self._count < 2:
            return self._pose
        horizon_s = min(max(time_s - self._time_s, 0.0), MAX_HORIZON_S)
        shift, turn = _predict(self._ring, self._count, horizon_s, self._constants)
        return Pose(add(self._pose.position, shift), turned(self._pose.rotation, turn))


@compiled
def _predict(ring: Floats, count: int, horizon_s: float, constants: Floats) -> tuple[Vector, Vector]:
    """The shift and the turn expected from the newest sample to the horizon."""
    size, bend = min(count, WINDOW) - 1, constants[8]
    times_s = np.full(
        size + 1, horizon_s
    )  # of the earlier samples, counted from the newest; then the horizon
    shifts, turns = np.empty((size, 3)), np.empty((size, 3))
    newest, path = ring[(count - 1) % WINDOW], ZERO
    for i in range(size):
        earlier, later = ring[(count - 2 - i) % WINDOW], ring[(count - 1 - i) % WINDOW]
        since = sub(_three(newest, 4), lerp(_three(earlier, 4), _three(later, 4), 0.5))
        path = add(path, rotate(from_turn(scale(since, bend)), sub(_three(earlier, 1), _three(later, 1))))
        times_s[i] = earlier[0] - newest[0]
        shifts[i, 0], shifts[i, 1], shifts[i, 2] = path
        turns[i, 0], turns[i, 1], turns[i, 2] = sub(_three(earlier, 4), _three(newest, 4))
    shift = _extend(shifts, _covariance(times_s, constants[0:4]), NOISE_M)
    turn = _extend(turns, _covariance(times_s, constants[4:8]), NOISE_RAD)
    return rotate(from_turn(scale(turn, bend / 2)), shift), turn


@compilable
def _extend(values: Floats, shared: Floats, noise: float) -> Vector:
    """The value expected at the horizon, averaged over the ratios by their evidence."""
    size = len(values)
    work = np.empty((size, size + 4))
    mean, total = ZERO, -math.inf
    for ratio in RATIOS:
        determinant = _whiten(values, shared, ratio, work)
        answer, squares = ZERO, NOISE_WEIGHT * noise**2
        for row in work:
            white = _three(row, size + 1)
            answer, squares = add_scaled(answer, white, row[size]), squares + dot(white, white)
        evidence = -1.5 * math.log(determinant) - (3 * size + NOISE_WEIGHT) / 2 * math.log(squares)
        evidence += REST_ODDS if ratio == 0.0 else 0.0
        total = np.logaddexp(total, evidence)
        mean = lerp(mean, answer, math.exp(evidence - total))
    return mean


@compilable
def _whiten(values: Floats, shared: Floats, ratio: float, work: Floats) -> float:
    """Factorise the samples' covariance by Cholesky's method, and return its determinant.

    Four more columns of `work` ride along, and come out divided by the factor: the horizon's covariance
    with the samples, and the values. The prediction is the product of the first with the other three.
    """
    size = len(values)
    determinant = 1.0
    for i in range(size):
        for j in range(i, size + 4):
            # Every difference holds the newest sample's noise, and its own.
            value = ratio * shared[j, i] + 1.0 + (i == j) if j <= size else values[i, j - size - 1]
            for k in range(i):
                value -= work[k, i] * work[k, j]
            if i == j:
                determinant *= value
                inverse = 1.0 / math.sqrt(value)
            work[i, j] = value * inverse
    return determinant


@compilable
def _covariance(times_s: Floats, spectrum: Floats) -> Floats:
    """The lower triangle of the covariance of true movements since time 0."""
    result = np.empty((len(times_s), len(times_s)))
    for i in range(len(times_s)):
        result[i, i] = _spread(times_s[i], spectrum)
        for j in range(i):
            result[i, j] = (result[i, i] + result[j, j] - _spread(times_s[i] - times_s[j], spectrum)) / 2
    return result


@compilable
def _spread(lag_s: float, spectrum: Floats) -> float:
    """The mean squared distance covered in this time."""
    steady: float = spectrum[0] / (1.0 + (lag_s / spectrum[1]) ** 2)
    quick: float = spectrum[2] / (1.0 + (lag_s / spectrum[3]) ** 2)
    return (steady + quick) * lag_s**2


@compilable
def _three(row: Floats, start: int) -> Vector:
    return (row[start], row[start + 1], row[start + 2])
