"""Telling a sensor that slipped, is loose or is worn wrongly from the ordinary wobble of flesh."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orth
from scipy.ndimage import uniform_filter1d

from calibration.estimate import Values
from calibration.linkage import ARM_ROLES, Linkage, Row
from calibration.unknowns import mount
from calibration.wobble import MEMORY, whitened, whitener
from engine.errors import UserError
from engine.events import Role
from engine.snapshot import Floats
from engine.spatial.rotation import turn_between
from engine.spatial.vector import length

# Wobble and real shoulders can give a slip this much evidence, or this much effect, but hardly ever both.
CLEAR_EVIDENCE, LEAST_EFFECT_M = 60.0, 0.004
SOME_EVIDENCE = 30.0
LARGE_EFFECT_M = {"hand": 0.012, "back": 0.026, "elbow": 0.026}  # a forearm is stiffer than a shoulder
SLIP_SD = np.repeat([0.04, math.radians(20)], 3)  # of the slips that are looked for
LOOSE_M = 0.022  # bones that seem to change length by this much are beyond any strap that holds
ASTRAY_M, ASTRAY_RAD = 0.08, math.radians(60)  # a sensor this far out is turned round, or on another limb
NOISE_M = 0.002  # of a tracker, in the distance between two joints
NUDGE = 1e-4  # for derivatives, as a share of SLIP_SD
BONES = [Row.FOREARM, Row.COLLARBONE]

JOINTS = [Row.FOREARM, Row.SHOULDER, Row.SHOULDER + 1, Row.SHOULDER + 2]  # the wrist, then the shoulder
SMOOTHED = 15  # instants in a mean that leaves out most wobble: half a second
LEAST_SMOOTHED = 16  # with fewer such means, any wandering can be explained as a creep
STEADY_M = 0.003  # no joint is taken to be steadier than this
INDEPENDENT = 10  # about how many of a joint's misses say something new
STEADIER = 1.55  # times, that a creep must make a joint; firm straps in real movement gave up to 1.45
BODY_SD_M = 0.04  # of a joint's mean place, and of how far a shoulder follows its arm

Slopes = dict[Role, Floats]


class Slip(NamedTuple):
    evidence: float  # by how much it lowers the sum of squares
    role: Role
    effect_m: float  # how much it seems to change the bones' lengths


def check_straps(linkage: Linkage, values: Values, breaks: NDArray[np.bool_]) -> None:
    """Raise a UserError that names the sensor at fault, if there is one. `values` are the best fit's."""
    player, series = linkage.player, linkage.series(values)
    by_role = {role: _slopes(linkage, values, role) for role in ARM_ROLES}
    slip = max(_slips(series, by_role, breaks))
    forearm, collarbone = series[BONES].std(axis=1) > LOOSE_M
    clear = slip.evidence > CLEAR_EVIDENCE and slip.effect_m > LEAST_EFFECT_M
    large = slip.evidence > SOME_EVIDENCE and slip.effect_m > LARGE_EFFECT_M[slip.role]
    jumped = clear or (large and not forearm and not collarbone)
    if moved := slip.role if jumped else _crept(series, by_role, linkage.upper_arm_directions()):
        raise UserError(f"the {moved} sensor's strap slipped during the movement; tighten it and try again")
    if forearm or collarbone:
        raise UserError(
            f"the {'hand' if forearm else 'back'} or elbow sensor does not move with the arm; tighten any "
            "loose or slipping strap, and check that --sensors gives the roles in station order"
        )
    for role in ARM_ROLES:
        found, expected = mount(player, values, role), player.mount(role)
        turn_rad = length(turn_between(expected.rotation, found.rotation))
        if math.dist(found.position, expected.position) > ASTRAY_M or turn_rad > ASTRAY_RAD:
            raise UserError(
                f"this {player.hand}-handed player's mounts do not fit, or the {role} sensor's strap is "
                "slipping; check --hand, or follow the guide, which takes a sensor any way round"
            )


def _slopes(linkage: Linkage, values: Values, role: Role) -> Floats:
    """How the series change with each of a mount's six numbers, as it slips by SLIP_SD."""
    place, turn = f"{role}_sensor_position", f"{role}_sensor_rotation"
    nudges = np.diag(NUDGE * SLIP_SD)
    nudged = [values | {place: values[place] + n[:3], turn: values[turn] + n[3:]} for n in nudges]
    return (np.array([linkage.series(each) for each in nudged]) - linkage.series(values)) / NUDGE


def _slips(series: Floats, by_role: Slopes, breaks: NDArray[np.bool_]) -> Iterator[Slip]:
    """Let each sensor in turn move on its segment, at once or steadily, and see what that would explain."""
    filters = [whitener(row, NOISE_M) for row in series]
    unbroken = np.convolve(breaks, np.ones(MEMORY + 1), "valid") == 0

    def white(rows: Floats) -> Floats:
        return np.concatenate(
            [whitened(row, taps) * unbroken for row, taps in zip(rows, filters, strict=True)]
        )

    count = series.shape[1]
    levels = BODY_SD_M * np.repeat(np.eye(len(series))[:, :, None], count, axis=2)
    fixed = orth(np.column_stack([white(each) for each in np.concatenate([*by_role.values(), levels])]), 1e-4)

    def unexplained(columns: Floats) -> Floats:
        """The part that no choice of fixed mounts accounts for."""
        return columns - fixed @ (fixed.T @ columns)

    misses = unexplained(white(series))
    jolts = np.argsort((misses.reshape(len(series), -1) ** 2).sum(axis=0))[-3:] + MEMORY
    index = np.arange(count)
    courses = [index / count, *(index >= at for at in (*jolts, *(count * np.arange(1, 8) // 8)))]
    courses += [np.clip((index - at + early) / 2, 0, 1) for at in jolts for early in (1, 2)]  # in two steps
    for role, slope in by_role.items():
        for course in courses:
            columns = unexplained(np.column_stack([white(each) for each in slope * course]))
            pull = columns.T @ misses
            slip = np.linalg.solve(columns.T @ columns + np.eye(6), pull)
            effect_m = np.linalg.norm(np.tensordot(slip, slope, 1)[BONES]) / math.sqrt(count)
            effect_m *= min(3.5 * course.std(), 1.0)  # a slip in the first or last moments spoils little
            yield Slip(float(pull @ slip), role, float(effect_m))


def _crept(series: Floats, by_role: Slopes, directions: Floats) -> Role | None:
    """The sensor, if any, that slid too slowly for `_slips`, which sees only what a miss's past does not
    foresee. A shoulder moves too, but it follows its arm, and so comes back when the arm does."""
    count = series.shape[1]
    if count < LEAST_SMOOTHED * SMOOTHED:
        return None

    def columns(each: Floats) -> Floats:
        """From a stack of series."""
        means = uniform_filter1d(each[:, JOINTS], SMOOTHED)[..., :: SMOOTHED // 3]
        return means.reshape(len(each), -1).T

    def unsteadiness_m(*causes: Floats) -> Floats:
        """Of the wrist and of the shoulder, once these have explained what they can."""
        known = np.hstack(causes)
        doubt = STEADY_M**2 * len(known) / len(JOINTS) / INDEPENDENT
        amounts = np.linalg.solve(known.T @ known + doubt * np.eye(known.shape[1]), known.T @ misses)
        wrist, *shoulder = ((misses - known @ amounts).reshape(len(JOINTS), -1) ** 2).mean(axis=1)
        return np.hypot(np.sqrt([wrist, sum(shoulder)], dtype=float), STEADY_M)

    rows, index = BODY_SD_M * np.eye(len(series))[:, :, None], np.arange(count) / count
    body = [rows * np.ones(count), *(rows[Row.SHOULDER :] * direction for direction in directions)]
    misses, fixed = columns(series[None])[:, 0], columns(np.concatenate([*by_role.values(), *body]))
    courses = [index, *(np.clip((index - at) / 0.2, 0, 1) for at in np.arange(1, 8) / 10)]
    before_m = unsteadiness_m(fixed)
    tried = [
        (before_m / unsteadiness_m(fixed, columns(slope * course)), role)
        for role, slope in by_role.items()
        for course in courses
    ]
    steadier, role = max(tried, key=lambda each: each[0].prod())
    return role if steadier.max() > STEADIER else None
