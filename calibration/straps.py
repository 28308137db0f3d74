"""Telling a sensor that slipped, is loose or is worn wrongly from the ordinary wobble of flesh."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orth

from calibration.estimate import Values
from calibration.linkage import ARM_ROLES, Linkage, Row
from calibration.unknowns import mount, side
from calibration.wobble import MEMORY, whitened, whitener
from engine.errors import UserError
from engine.events import Role
from engine.snapshot import Floats

# Wobble seldom gives a slip more evidence than 30, and then only a small one.
CLEAR_EVIDENCE, SOME_EVIDENCE = 60.0, 30.0
LEAST_SLIP = 2.0  # in centimetres, counting 5 degrees as one. A smaller slip does no harm
LARGE_MISS_M = 0.024
SLIP_UNITS = np.repeat([0.01, math.radians(5)], 3)
SLIP_SD = 4.0  # of the slips that are looked for, in those units
LOOSE_M = 0.022  # bones that seem to change length by this much are beyond any strap that holds
ASTRAY_M = 0.08  # a sensor this far from its place is turned round, or on another limb
NUDGE = 1e-3  # for derivatives, in a slip's units
BONES = [Row.FOREARM, Row.COLLARBONE]


class Slip(NamedTuple):
    evidence: float  # by how much it lowers the sum of squares
    role: Role
    size: float
    miss_m: float  # how much it seems to change the bones' lengths


def check_straps(linkage: Linkage, values: Values, breaks: NDArray[np.bool_]) -> None:
    """Raise a UserError that names the sensor at fault, if there is one. `values` are the best fit's."""
    player, series = linkage.player, linkage.series(values)
    slip = max(_slips(linkage, values, breaks))
    if (slip.evidence > CLEAR_EVIDENCE and slip.size > LEAST_SLIP) or (
        slip.evidence > SOME_EVIDENCE and slip.miss_m > LARGE_MISS_M
    ):
        raise UserError(
            f"the {slip.role} sensor's strap slipped during the movement; tighten it and try again"
        )
    if side(player) * series[Row.SHOULDER].mean() < 0:
        raise UserError(
            f"the sensors are not on the {player.hand} arm, or the back sensor is upside down; "
            "for the other arm, change the player's hand with --hand"
        )
    forearm, collarbone = series[BONES].std(axis=1) > LOOSE_M
    if forearm or collarbone:
        raise UserError(
            f"the {'hand' if forearm else 'back'} or elbow sensor does not move with the arm; tighten any "
            "loose or slipping strap, and check that --sensors gives the roles in station order"
        )
    for role in ARM_ROLES:
        if math.dist(mount(player, values, role).position, player.mount(role).position) > ASTRAY_M:
            raise UserError(
                f"the {role} sensor's strap is slipping, or the sensor is not placed and turned as the "
                "player's mount says; the guided calibration takes a sensor any way round"
            )


def _slips(linkage: Linkage, values: Values, breaks: NDArray[np.bool_]) -> Iterator[Slip]:
    """Let each sensor in turn move on its segment, at once or steadily, and see what that would explain."""
    series = linkage.series(values)
    filters = [whitener(row) for row in series]
    unbroken = np.convolve(breaks, np.ones(MEMORY + 1), "valid") == 0

    def white(rows: Floats) -> Floats:
        return np.concatenate(
            [whitened(row, taps) * unbroken for row, taps in zip(rows, filters, strict=True)]
        )

    def slopes(role: Role) -> Floats:
        """How the series change with each of a mount's six numbers."""
        place, turn = f"{role}_sensor_position", f"{role}_sensor_rotation"
        nudges = np.diag(NUDGE * SLIP_UNITS)
        nudged = [values | {place: values[place] + n[:3], turn: values[turn] + n[3:]} for n in nudges]
        return np.array([linkage.series(each) - series for each in nudged]) / NUDGE

    by_role = {role: slopes(role) for role in ARM_ROLES}
    count = series.shape[1]
    levels = 0.01 * np.repeat(np.eye(len(series))[:, :, None], count, axis=2)
    fixed = orth(np.column_stack([white(each) for each in np.concatenate([*by_role.values(), levels])]), 1e-4)

    def unexplained(columns: Floats) -> Floats:
        """The part that no choice of fixed mounts accounts for."""
        return columns - fixed @ (fixed.T @ columns)

    misses = unexplained(white(series))
    jolts = np.argsort((misses.reshape(len(series), -1) ** 2).sum(axis=0))[-3:] + MEMORY
    index = np.arange(count)
    courses = [index / count, *(index >= at for at in (*jolts, *(count * np.arange(1, 8) // 8)))]
    for role, slope in by_role.items():
        for course in courses:
            columns = unexplained(np.column_stack([white(each) for each in slope * course]))
            pull = columns.T @ misses
            slip = np.linalg.solve(columns.T @ columns + np.eye(6) / SLIP_SD**2, pull)
            miss_m = np.linalg.norm(np.tensordot(slip, slope, 1)[BONES]) / math.sqrt(count)
            yield Slip(float(pull @ slip), role, float(np.linalg.norm(slip)), float(miss_m))
