"""Where a transmitter stands in a headset's space, from a hand with both a sensor and a controller."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from app.headset.settings import Alignment
from calibration.estimate import vector
from engine.errors import UserError
from engine.events import Sample
from engine.snapshot import Floats
from engine.spatial.pose import Pose

ENOUGH_SPREAD_M = 0.07  # root mean square, in the second widest direction: a line leaves a turn about it open
WORST_MISS_M = 0.03  # root mean square
TYPICAL_MISS_M = 0.01
TYPICAL_OFFSET_M = 0.08  # from the sensor to the grip
TYPICAL_DELAY_S = 0.03  # between the two clocks
MOST_POINTS = 200


class Fit(NamedTuple):
    alignment: Alignment
    miss_m: float


def spread_m(grips: Sequence[Sample]) -> float:
    positions = np.array([grip.pose.position for grip in grips])
    return float(np.sqrt(abs(np.linalg.eigvalsh(np.cov(positions.T))[1]))) if len(grips) > 2 else 0.0


def align(sensor: Sequence[Sample], grips: Sequence[Sample]) -> Fit:
    """A magnetic tracker cannot tell a place from its mirror image, so both are tried."""
    during = [sample for sample in sensor if grips[0].time_s <= sample.time_s <= grips[-1].time_s]
    if len(during) < 10:
        raise UserError("the hand sensor sent almost nothing; check its cable and try again")
    some = during[:: len(during) // MOST_POINTS + 1]
    best = min((_fit(some, grips, mirrored) for mirrored in (False, True)), key=lambda fit: fit.miss_m)
    if best.miss_m > WORST_MISS_M:
        raise UserError(
            f"the hand sensor and the controller did not move together "
            f"(they differ by {best.miss_m * 100:.0f} cm); "
            "hold the controller in the hand that wears the sensor, keep away from metal, and try again"
        )
    return best


def _fit(sensor: Sequence[Sample], grips: Sequence[Sample], mirrored: bool) -> Fit:
    """The unknowns: the transmitter's turn and place, the grip's offset from the sensor, and the delay."""
    times_s, grip_times_s = (np.array([sample.time_s for sample in each]) for each in (sensor, grips))
    positions = np.array([sample.pose.position for sample in sensor]) * (-1 if mirrored else 1)
    rotations = Rotation.from_quat([sample.pose.rotation for sample in sensor])
    path = np.array([grip.pose.position for grip in grips]).T

    def held(delay_s: float) -> Floats:
        return np.column_stack([np.interp(times_s - delay_s, grip_times_s, axis) for axis in path])

    def misses_m(values: Floats) -> Floats:
        found = Rotation.from_rotvec(values[:3]).apply(positions + rotations.apply(values[6:9])) + values[3:6]
        return np.asarray(found - held(values[9]))

    def residuals(values: Floats) -> Floats:
        misses = misses_m(values).ravel() / TYPICAL_MISS_M
        return np.hstack([misses, values[6:9] / TYPICAL_OFFSET_M, values[9] / TYPICAL_DELAY_S])

    target = held(0.0)
    turn = Rotation.align_vectors(target - target.mean(axis=0), positions - positions.mean(axis=0))[0]
    start = np.hstack(
        [turn.as_rotvec(), target.mean(axis=0) - turn.apply(positions.mean(axis=0)), np.zeros(4)]
    )
    values = least_squares(residuals, start, max_nfev=30).x
    x, y, z, w = Rotation.from_rotvec(values[:3]).as_quat().tolist()
    miss_m = float(np.sqrt((misses_m(values) ** 2).sum(axis=1).mean()))
    return Fit(Alignment(Pose(vector(values[3:6]), (x, y, z, w)), mirrored), miss_m)
