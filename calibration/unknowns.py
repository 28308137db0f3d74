"""A player as the unknowns of a fit, and back again."""

import math
from collections.abc import Iterable

import msgspec
import numpy as np
from msgspec.structs import replace

from calibration.estimate import Estimate, Prior, Values, vector
from calibration.result import Calibration, Measure, measured
from engine.errors import UserError
from engine.events import ROLES, Role
from engine.spatial.pose import Pose
from engine.spatial.rotation import to_turn, turned
from engine.spatial.vector import ZERO
from tracking.player import Mount, Player

# Standard deviations: how far a person, and the way they put a strap on, differ from the starting player.
UPPER_ARM_SD_M = 0.045
FOREARM_SD_M = 0.03
SHOULDER_SD_M = (0.025, 0.01, 0.015)
MOUNT_SD_M = 0.012
MOUNT_SD_RAD = math.radians(6)
JOINT_SD_M = 0.004  # no joint is a perfect pivot, so however many samples there are, this much doubt remains


def body_priors(player: Player, roles: Iterable[Role]) -> dict[str, Prior]:
    priors = {
        "upper_arm": Prior(player.upper_arm_length_m, UPPER_ARM_SD_M),
        "forearm": Prior(player.forearm_length_m, FOREARM_SD_M),
        "shoulder": Prior(player.shoulder_centre_m, SHOULDER_SD_M),
    }
    for role in roles:
        priors[f"{role}_sensor_position"] = Prior(player.mount(role).position, MOUNT_SD_M)
        priors[f"{role}_sensor_rotation"] = Prior(ZERO, MOUNT_SD_RAD)  # a turn from the player's own
    return priors


def mount(start: Player, values: Values, role: Role) -> Pose:
    rotation = turned(start.mount(role).rotation, vector(values[f"{role}_sensor_rotation"]))
    return Pose(vector(values[f"{role}_sensor_position"]), rotation)


def calibrated(start: Player, fit: Estimate) -> Calibration:
    """The starting player with the fit's values in place of its own."""
    fit = Estimate({name: value.round(4) for name, value in fit.values.items()}, fit.deviations)  # to 0.1 mm

    def measure(name: str) -> Measure:
        return measured(fit.values[name], np.hypot(fit.deviations[name], JOINT_SD_M), "m")

    measures = {name: measure(name) for name in ("upper_arm", "forearm", "shoulder")}
    mounts: dict[str, Mount] = {}
    for role in ROLES:
        place, turn = f"{role}_sensor_position", f"{role}_sensor_rotation"
        if place in fit.values:
            position, rotation = mount(start, fit.values, role)
            mounts[role] = Mount(position, rotation)
            measures[place] = measure(place)
            measures[turn] = measured(to_turn(rotation), fit.deviations[turn], "rad")
    player = replace(
        start,
        upper_arm_m=fit.values["upper_arm"].item(),
        forearm_m=fit.values["forearm"].item(),
        shoulder_m=vector(fit.values["shoulder"]),
        mounts=replace(start.mounts, **mounts),
    )
    try:
        return Calibration(msgspec.convert(msgspec.to_builtins(player), Player), measures)
    except msgspec.ValidationError:
        raise UserError(
            f"no human arm fits (upper arm {measures['upper_arm']}, forearm {measures['forearm']}); "
            "check that each is worn where its role says, and that positions are in the right unit"
        ) from None
