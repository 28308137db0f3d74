"""Calming a sensor at rest, while passing a swing through untouched.

A trail follows the sensor slowly. While the sensor stays within its noise of the trail it is resting, and is
averaged. Once it has left the trail behind it is moving, and the raw sample is the answer.
"""

import math

from engine.spatial.pose import Pose
from engine.spatial.rotation import normalised
from tracking.align import GAP_S

AVERAGE_S = 0.06  # longer is calmer, but takes longer to settle
RESTING_M = 0.005  # twice the noise of a magnetic tracker: 1 mm and 0.15 degrees on each axis
MOVING_M = 0.012  # reached at a steady 0.2 m/s or 0.5 rad/s; the output is never further from the sample
FADE_MPS = 0.08  # at this rate a swing still counts as moving for 0.15 s after it has stopped
LEVER_M = 0.4  # a turn counts as the distance that it moves the strings


def is_fresh_start(step_s: float) -> bool:
    """Whether a sample follows a gap, or time has gone back."""
    return not 0.0 <= step_s <= GAP_S


class Smoother:
    """Smooths one sensor. Give it the raw samples in order, at any rate."""

    def __init__(self) -> None:
        self._time_s = -math.inf
        self._trail = self._calm = [0.0] * 7
        self._lead_m = 0.0

    def smooth(self, time_s: float, pose: Pose) -> Pose:
        trail, (x, y, z, w) = self._trail, pose.rotation
        # Near quaternions are half their angle apart. Of q and -q, take the one beside the trail.
        lever = math.copysign(2 * LEVER_M, x * trail[3] + y * trail[4] + z * trail[5] + w * trail[6])
        point = [*pose.position, x * lever, y * lever, z * lever, w * lever]
        step_s, self._time_s = time_s - self._time_s, time_s
        if is_fresh_start(step_s):
            self._trail, self._calm, self._lead_m = point, point, 0.0
            return pose

        share = step_s / (step_s + AVERAGE_S)
        self._trail = _towards(trail, point, share)
        # The lead fades slowly, because a swing that turns back passes over its own trail.
        self._lead_m = max(math.dist(point, trail), min(self._lead_m, 2 * MOVING_M) - FADE_MPS * step_s)
        moving = (self._lead_m - RESTING_M) / (MOVING_M - RESTING_M)
        if moving >= 1.0:
            self._calm = point
            return pose
        calm = self._calm = _towards(self._calm, point, max(share, moving))
        return Pose((calm[0], calm[1], calm[2]), normalised((calm[3], calm[4], calm[5], calm[6])))


def _towards(start: list[float], end: list[float], share: float) -> list[float]:
    """Spelt out, since a loop takes three times as long."""
    x, y, z, a, b, c, d = start
    return [
        x + (end[0] - x) * share,
        y + (end[1] - y) * share,
        z + (end[2] - z) * share,
        a + (end[3] - a) * share,
        b + (end[4] - b) * share,
        c + (end[5] - c) * share,
        d + (end[6] - d) * share,
    ]
