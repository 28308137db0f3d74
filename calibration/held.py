"""Lengths, shoulder, mounts and the transmitter's place from held poses, with any sensors.

Nobody holds a pose exactly. How each was missed is an unknown too, so what the sensors cannot tell apart
from a miss shows in the uncertainties.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from calibration.estimate import Prior, Values, estimate, vector
from calibration.linkage import Instant
from calibration.postures import (
    Build,
    Posture,
    build_of,
    chest_height_m,
    figure,
    mount_frame,
)
from calibration.result import Calibration, measured
from calibration.unknowns import body_priors, calibrated, mount
from engine.errors import UserError
from engine.snapshot import Floats
from engine.spatial.pose import ORIGIN, Pose, compose
from engine.spatial.rotation import (
    from_heading,
    from_turn,
    multiply,
    rotate,
    turn_between,
    turned,
    unrotate,
)
from engine.spatial.vector import RIGHT, UP, ZERO, add, add_scaled, sub
from tracking.player import Player

# Standard deviations, for each axis, of how a pose is missed.
LIMB_SD_RAD = math.radians(5)
CHEST_SD_RAD = math.radians(2.5)
SWAY_SD_M = 0.015
# And of what is left between a sensor and its segment: a wrist not straight, a head not level, a shrug.
SENSOR_SD_RAD = {"hand": 0.09, "back": 0.02, "elbow": 0.04, "head": 0.09, "offhand": 0.15}
SENSOR_SD_M = {"hand": 0.008, "back": 0.005, "elbow": 0.008, "head": 0.015, "offhand": 0.07}

SHRUG_M = Prior(0.015, 0.015)  # a shoulder follows its arm up and forward, by this times the arm's direction
TILT_SD_RAD = math.radians(1)  # most transmitters are level, and poses alone show tilt only to a few degrees
NECK_SD_M = 0.04
CHEST_HEIGHT_SD_M = (0.02, 0.06)  # with the player's height given, and guessed from the arm
MAX_MISFIT = 100.0  # one pose's sum of squares: about 12 as a rule, and 50 with a limb 30 degrees wrong
GRIP_RANGE_RAD = (math.radians(-30), math.radians(120))
MAX_GRIP_LEAN_RAD = math.radians(50)  # of the racquet, out of the plane of the palm


class Hold(NamedTuple):
    posture: Posture
    sensors: Instant  # their mean poses, in the tracker's frame


def fit_poses(player: Player, holds: Sequence[Hold]) -> Calibration:
    """The player stood at the centre, facing the front wall. Sensors and transmitter may be any way up."""
    roles = list(holds[0].sensors)
    start = _first_guess(player, holds)
    priors = body_priors(player, roles) | {
        "heading": Prior(start["heading"], math.pi),
        "tilt": Prior((0.0, 0.0), TILT_SD_RAD),
        "transmitter": Prior(start["transmitter"], 1.0),  # from the chest's mean place
        "neck": Prior(ZERO, NECK_SD_M),
        "shrug": SHRUG_M,
    }
    misses = np.repeat([LIMB_SD_RAD, LIMB_SD_RAD, CHEST_SD_RAD, SWAY_SD_M], 3)
    priors |= {f"miss {index}": Prior(np.zeros(12), misses) for index in range(len(holds))}

    def residuals(values: Values) -> Floats:
        room_from_tracker = _room_from_tracker(values)
        mounts = {role: mount(player, values, role) for role in roles}
        rows: list[float] = []
        for index, (posture, sensors) in enumerate(holds):
            upper_arm, forearm, lean, sway = map(vector, values[f"miss {index}"].reshape(4, 3))
            held = Posture("", turned(posture.upper_arm, upper_arm), turned(posture.forearm, forearm))
            segments = figure(player, _shrugged(player, values, posture), held)
            for role in roles:
                position, rotation = compose(mount_frame(segments, role), mounts[role])
                position = add(position, vector(values["neck"])) if role == "head" else position
                expected = compose(Pose(sway, from_turn(lean)), Pose(position, rotation))
                found = compose(room_from_tracker, sensors[role])
                rows += [x / SENSOR_SD_M[role] for x in sub(found.position, expected.position)]
                rows += [x / SENSOR_SD_RAD[role] for x in turn_between(expected.rotation, found.rotation)]
        return np.array(rows)

    fit = estimate(priors, residuals, start)
    missed = np.array([fit.values[f"miss {index}"] / misses for index in range(len(holds))])
    misfits = np.hstack([missed, residuals(fit.values).reshape(len(holds), -1)])  # a row for each pose
    if (misfits**2).sum(axis=1).max() > MAX_MISFIT:
        raise UserError(
            f"the sensors do not fit the poses: a strap slipped, a pose was not the one shown, or the hand "
            f"sensor is not on the {player.hand} hand; check them and try again"
        )
    found = calibrated(player, fit)
    place, rotation = _room_from_tracker(fit.values)
    place = add(place, (0.0, chest_height_m(found.player), 0.0))
    place_sd = np.hypot(fit.deviations["transmitter"], (0.0, CHEST_HEIGHT_SD_M[player.height_m is None], 0.0))
    room = {
        "transmitter_position": measured(place, place_sd, "m"),
        "transmitter_heading": measured(fit.values["heading"], fit.deviations["heading"], "rad"),
        "transmitter_tilt": measured(fit.values["tilt"], fit.deviations["tilt"], "rad"),
    }
    return Calibration(found.player, found.measures | room, Pose(place, rotation))


def fit_grip(found: Calibration, tracker_from_sensor: Pose) -> Calibration:
    """Add the grip's angle, from the hand sensor while the racquet was held upright."""
    player = found.player
    room_from_sensor = compose(found.room_from_tracker or ORIGIN, tracker_from_sensor)
    x, y, z = rotate(player.mount("hand").rotation, unrotate(room_from_sensor.rotation, UP))
    grip_rad = math.atan2(-z, player.side * x)
    if abs(y) > math.sin(MAX_GRIP_LEAN_RAD) or not GRIP_RANGE_RAD[0] <= grip_rad <= GRIP_RANGE_RAD[1]:
        raise UserError(
            "the racquet was not upright, or the hand sensor's strap slipped; check it and try again"
        )
    deviation = math.hypot(LIMB_SD_RAD, found.measures["hand_sensor_rotation"].deviation[1])
    measures = found.measures | {"grip": measured(grip_rad, deviation, "rad")}
    return Calibration(
        replace(player, grip_deg=round(math.degrees(grip_rad), 1)), measures, found.room_from_tracker
    )


def _shrugged(player: Player, values: Values, posture: Posture) -> Build:
    x, y, z = vector(values["shoulder"])
    _, up, back = rotate(posture.upper_arm, RIGHT)
    shoulder = add_scaled((player.side * x, y, z), (0.0, up + 0.5, back), values["shrug"].item())
    return Build(values["upper_arm"].item(), values["forearm"].item(), shoulder)


def _room_from_tracker(values: Values) -> Pose:
    """With the room's origin still at the chest."""
    about_x, about_z = values["tilt"].tolist()
    rotation = multiply(from_heading(values["heading"].item()), from_turn((about_x, 0.0, about_z)))
    return Pose(vector(values["transmitter"]), rotation)


def _first_guess(player: Player, holds: Sequence[Hold]) -> Values:
    """The transmitter from the sensors' positions alone, and from that the way each sensor is turned."""
    roles = list(holds[0].sensors)
    figures = [figure(player, build_of(player), hold.posture) for hold in holds]
    frames = {role: [mount_frame(segments, role) for segments in figures] for role in roles}
    expected = np.array([compose(f, player.mount(role)).position for role in roles for f in frames[role]])
    found = np.array([hold.sensors[role].position for role in roles for hold in holds])
    room = Rotation.align_vectors(expected - expected.mean(axis=0), found - found.mean(axis=0))[0]
    _, about_y, _, w = room.as_quat(canonical=True)
    heading_rad = 2 * math.atan2(about_y, w)
    guess = {
        "heading": np.array([heading_rad]),
        "tilt": (Rotation.from_quat(from_heading(-heading_rad)) * room).as_rotvec()[::2],
        "transmitter": expected.mean(axis=0) - room.apply(found.mean(axis=0)),
    }
    for role in roles:
        segments = Rotation.from_quat([frame.rotation for frame in frames[role]])
        worn = (segments.inv() * room * Rotation.from_quat([h.sensors[role].rotation for h in holds])).mean()
        guess[f"{role}_sensor_rotation"] = (
            worn * Rotation.from_quat(player.mount(role).rotation).inv()
        ).as_rotvec()
    return guess
