"""A right-handed forehand towards the front wall, over and over, for when there is no log."""

import math

from engine.events import ROLES
from engine.spatial.pose import Pose, compose
from engine.spatial.rotation import NO_ROTATION, Quaternion, from_turn, multiply
from engine.spatial.vector import Vector, sub
from tracking.devices.axes import to_tracker
from tracking.player import FOREARM_M, SHOULDER_M, STANDARD_MOUNTS_M, UPPER_ARM_M

PERIOD_S = 2.4
HASTE = 0.75  # how much of the stroke's time is moved from the forward swing to the recovery
TRANSMITTER_M: Vector = (0.15, 1.25, 0.27)  # just behind the player, so that even a Bird's 36 inches suffice
NECK_M: Vector = (0.0, 0.15, 0.0)
EXTRA_STEP_M = 0.04  # stations beyond the five roles sit in a row down the back


def swing(station: int, time_s: float) -> Pose:
    phase = 2 * math.pi * time_s / PERIOD_S - math.pi  # zero at the moment of the hit
    for _ in range(2):
        phase += HASTE * math.sin(phase)
    through = math.sin(phase)  # from -1 at the back of the swing to 1 in the follow-through
    low = (1 + math.cos(phase)) / 2  # the racquet goes back high, and comes through low

    chest = Pose((0.0, 1.42 - 0.05 * low, -0.03 * through), _turn(y=22 * through, x=-8 * low))
    upper_arm = compose(chest, Pose(SHOULDER_M, _turn(y=30 - 20 * low + 18 * through, z=-22 + 8 * through)))
    elbow = compose(upper_arm, Pose((UPPER_ARM_M, 0.0, 0.0), NO_ROTATION))
    forearm = compose(elbow, Pose((0.0, 0.0, 0.0), _turn(y=72 - 52 * low + 12 * through, x=50 + 48 * low)))
    hand = compose(forearm, Pose((FOREARM_M, 0.0, 0.0), _turn(y=8 * low, z=25 - 20 * through)))
    head = compose(chest, Pose(NECK_M, _turn(y=-18 * through)))

    left_upper_arm = compose(chest, Pose((-SHOULDER_M[0], 0.0, 0.0), _turn(y=-30, z=62 + 8 * through)))
    left_forearm = compose(left_upper_arm, Pose((-UPPER_ARM_M, 0.0, 0.0), _turn(y=-70, x=45)))
    offhand = compose(left_forearm, Pose((-FOREARM_M, 0.0, 0.0), NO_ROTATION))

    segments = (hand, chest, elbow, head, offhand)
    if station <= len(ROLES):
        segment, mount_m = segments[station - 1], STANDARD_MOUNTS_M[ROLES[station - 1]]
    else:
        segment, mount_m = chest, (0.0, -EXTRA_STEP_M * (station - len(ROLES)), 0.11)
    position, rotation = compose(segment, Pose(mount_m, NO_ROTATION))
    return to_tracker(Pose(sub(position, TRANSMITTER_M), rotation))


def _turn(y: float = 0.0, z: float = 0.0, x: float = 0.0) -> Quaternion:
    """In degrees: about Y, then about the new Z, then about the new X."""
    y, z, x = map(math.radians, (y, z, x))
    return multiply(multiply(from_turn((0.0, y, 0.0)), from_turn((0.0, 0.0, z))), from_turn((x, 0.0, 0.0)))
