"""Calibrating from a log of free movement."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from calibration.linkage import ARM_ROLES, Instant
from calibration.movement import STEP_S, fit_movement
from calibration.result import Calibration
from engine.errors import UserError
from engine.events import Role
from engine.spatial.pose import Pose, blend
from tracking.align import GAP_S, SAME_INSTANT_S
from tracking.arm.joint_table import takes
from tracking.player import Player
from tracking.roles import assign_roles
from tracking.table import SENSOR_CODES, Table, sensors_of, to_samples


def fit_log(table: Table, player: Player, wanted: Sequence[Role] | None) -> Calibration:
    roles = assign_roles(sensors_of(table), wanted)
    missing = [role for role in ARM_ROLES if role not in roles.values()]
    if missing:
        raise UserError(
            "free movement shows an arm's lengths only with hand, back and elbow sensors, and there is no "
            f"{' or '.join(missing)}; follow the guide instead, or type --upper-arm and --forearm"
        )
    codes = {role: SENSOR_CODES[sensor] for sensor, role in roles.items() if role in ARM_ROLES}
    return fit_movement(player, [instant for take in takes(table) for instant in _instants(take, codes)])


def _instants(take: Table, codes: Mapping[Role, int]) -> Iterator[tuple[float, Instant]]:
    """Each sensor between its two nearest samples, at those of the hand's times that all have in common."""
    rows = {role: take[take["sensor"] == code] for role, code in codes.items()}
    if min(map(len, rows.values())) < 2:
        return
    times_s = rows["hand"]["time_s"]
    times_s = times_s[np.unique((times_s - times_s[0] + SAME_INSTANT_S) // STEP_S, return_index=True)[1]]
    pairs = {}
    for role, own in rows.items():
        after = np.clip(np.searchsorted(own["time_s"], times_s), 1, len(own) - 1)
        pairs[role] = zip(to_samples(own[after - 1]), to_samples(own[after]), strict=True)
    for time_s in times_s.tolist():
        instant: dict[Role, Pose] = {}
        for role, pair in pairs.items():
            start, end = next(pair)
            span_s = end.time_s - start.time_s
            if start.time_s <= time_s <= end.time_s and 0.0 < span_s <= GAP_S + SAME_INSTANT_S:
                instant[role] = blend(start.pose, end.pose, (time_s - start.time_s) / span_s)
        if len(instant) == len(codes):
            yield time_s, instant
