"""Lengths, shoulder and mounts from free movement with three sensors. docs/calibration.md has the method."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from calibration.estimate import Estimate, Prior, Values, estimate
from calibration.linkage import ARM_ROLES, Instant, Linkage, Row
from calibration.result import Calibration
from calibration.straps import check_straps
from calibration.unknowns import body_priors, calibrated
from calibration.wobble import whitened, whitener
from engine.errors import UserError
from engine.snapshot import Floats
from tracking.player import Player

STEP_S = 1 / 30  # between instants. Closer ones repeat the same wobble, and add nothing
MAX_INSTANTS = 3600  # longer movement is thinned to this
GLITCH_M = 0.1  # a sensor that is this far outside both of its neighbours in time was measured wrongly
CUT_M = 0.03  # where every sensor leaves its course by this much in one step, a log was cut
LEAST_S = 3.0
LEAST_TURN_RAD = math.radians(3.5)  # of each joint, about its mean; wobble alone gives 2.5 degrees
LEAST_SWING_RAD = math.radians(10)  # of the livelier joint

COLLARBONE_ROOT = Prior((0.0, 0.04, 0.0), 0.025)  # where in the chest a shoulder keeps its distance from
HINGE = Prior((0.0, 0.0), (0.015, 0.1))  # the plane in which the wrist moves: its offset and its slope
HINGE_M = 0.008  # an elbow whose wrist leaves that plane by more is trusted less and less as a hinge
SHOULDER_DRIFT_M = 0.01  # a shoulder's mean place in one spell of movement, about its mean over all
STILL_SHOULDER = 1.5  # a shoulder is still if it wanders by less than this many times the straps' wobble,
STILL_SHOULDER_M = 0.009  # and by less than this
NOISE_M = 0.004  # with less, a fit leans on quick, small movements, where wobble biases it
FIRST_SD_M = 0.04  # of every miss, until a first fit has shown their sizes

ON_COLLARBONE = [Row.HINGE, Row.FOREARM, Row.COLLARBONE]
ON_PIVOT = [Row.HINGE, Row.FOREARM, Row.SHOULDER, Row.SHOULDER + 1, Row.SHOULDER + 2]


def fit_movement(player: Player, timed: Sequence[tuple[float, Instant]]) -> Calibration:
    """From the hand, back and elbow sensors at times about `STEP_S` apart. `player` is the starting point."""
    if len(timed) * STEP_S < LEAST_S:
        raise UserError(
            f"too little movement: the three sensors have only {len(timed)} instants in common; "
            "swing the arm for 10 s or more, at 15 samples a second or more"
        )
    instants, breaks = _cleaned(timed)
    linkage = Linkage(player, instants)
    _check_movement(linkage)
    fit = _fit(linkage, ON_COLLARBONE, {})
    check_straps(linkage, fit.values, breaks)
    pivoted = _fit(linkage, ON_PIVOT, fit.values)
    return calibrated(
        player, Estimate(pivoted.values, fit.deviations) if _is_still(linkage, fit, pivoted) else fit
    )


def _is_still(linkage: Linkage, linked: Estimate, pivoted: Estimate) -> bool:
    """A pivot is the better fit for a still shoulder, but makes the arm of a moving one too long."""
    wobble_m = linkage.series(linked.values)[[Row.FOREARM, Row.COLLARBONE]].std(axis=1).max()
    wander_m = math.sqrt(linkage.series(pivoted.values)[Row.SHOULDER :].var(axis=1).mean())
    growth = (pivoted.values["upper_arm"] - linked.values["upper_arm"]) / linked.deviations["upper_arm"]
    return bool(wander_m < min(STILL_SHOULDER * wobble_m, STILL_SHOULDER_M) and growth.item() < 2.0)


def _cleaned(timed: Sequence[tuple[float, Instant]]) -> tuple[list[Instant], NDArray[np.bool_]]:
    """The instants worth fitting, and for each whether it follows a gap or a cut."""
    positions = np.array([[instant[role].position for role in ARM_ROLES] for _, instant in timed])
    strays_m = np.linalg.norm(positions - median_filter(positions, (3, 1, 1), mode="mirror"), axis=2)
    sound = np.flatnonzero(strays_m.max(axis=1) <= max(GLITCH_M, np.median(strays_m.max(axis=1))))
    kept = sound[:: math.ceil(len(sound) / MAX_INSTANTS)]
    steps_s = np.diff([timed[index][0] for index in kept])
    swerves_m = np.linalg.norm(np.diff(positions[kept], 2, axis=0), axis=2).min(axis=1)
    breaks = np.zeros(len(kept), bool)
    breaks[1:] = np.abs(steps_s - np.median(steps_s)) > 0.9 * np.median(steps_s)
    breaks[2:] |= swerves_m > CUT_M
    return [timed[index][1] for index in kept], breaks


def _check_movement(linkage: Linkage) -> None:
    shoulder_rad, hand_rad = linkage.turning_rad()
    if shoulder_rad < LEAST_TURN_RAD or max(shoulder_rad, hand_rad) < LEAST_SWING_RAD:
        raise UserError("too little movement of the upper arm; swing the whole arm forwards, sideways and up")
    if hand_rad < LEAST_TURN_RAD:
        raise UserError("too little movement of the forearm; bend the elbow and turn the wrist as you swing")


def _fit(linkage: Linkage, rows: Sequence[int], start: Values) -> Estimate:
    """Make these rows of the linkage's series as steady as they can be."""
    priors = body_priors(linkage.player, ARM_ROLES) | {"collarbone_root": COLLARBONE_ROOT, "hinge": HINGE}

    def residuals(values: Values) -> Floats:
        series = linkage.series(values)
        drift_m = series[Row.SHOULDER :].mean(axis=1) - values["shoulder"]
        series[Row.COLLARBONE :] -= series[Row.COLLARBONE :].mean(axis=1, keepdims=True)
        return np.concatenate(
            [*(whitened(series[row], filters[row]) for row in rows), drift_m / SHOULDER_DRIFT_M]
        )

    filters = {row: np.array([(0.1 if row == Row.HINGE else 1.0) / FIRST_SD_M]) for row in rows}
    fit = estimate(priors, residuals, start)
    for _ in range(2):
        series = linkage.series(fit.values)
        filters = {row: whitener(series[row], NOISE_M) for row in rows}
        filters[Row.HINGE] *= HINGE_M**2 / max(series[Row.HINGE].var(), HINGE_M**2)
        fit = estimate(priors, residuals, fit.values)
    return fit
