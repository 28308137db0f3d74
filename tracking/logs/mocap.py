"""Sensors strapped to a BVH skeleton.

A file's rest pose may face any way and hold its limbs anyhow. Each segment's frame is found as the
rotation that takes the T-pose of `engine.snapshot.Segment` to that rest pose.
"""

import logging
import math
import re
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from engine.errors import UserError
from engine.events import Role
from engine.snapshot import Floats
from engine.spatial import rotation, vector
from engine.spatial.rotation import Quaternion
from engine.spatial.vector import Vector
from tracking.logs import rotations
from tracking.logs.bvh import Joint, Motion
from tracking.logs.options import UNITS_PER_METRE, LogOptions
from tracking.player import Player
from tracking.table import ROW, SENSOR_CODES, Table

log = logging.getLogger(__name__)

ARM_M = (0.32, 0.78)  # shoulder to wrist, child to giant: too narrow a range for two units to fit it
MIN_BEND_RAD = math.radians(20)  # a straighter elbow does not show which way it bends
Z_UP_TO_Y_UP = rotation.from_turn((-math.pi / 2, 0.0, 0.0))

SIDE = r"(?:^|.*[^a-z]){side}[^a-z]*(?:{part})[^a-z]*(?:jnt|joint)?$|(?:^|.*[^a-z])(?:{part})[^a-z]*{side}$"
WRIST = r"hand|wrist"
ELBOW = r"elbow|fore_?arm(?: bend)?|low(?:er)?[ _]?arm|radius"
HELPER = re.compile(r"twist|roll", re.IGNORECASE)  # joints that only share out a bone's twist


class Arm(NamedTuple):
    shoulder: Joint
    elbow: Joint
    wrist: Joint
    outwards: Vector  # in the T-pose


def place_sensors(path: Path, motion: Motion, options: LogOptions, player: Player) -> Table:
    right, left = _find_arm(path, motion, "right"), _find_arm(path, motion, "left")
    chest = [a for a, b in zip(right.shoulder.lineage(), left.shoulder.lineage(), strict=False) if a is b]
    if not chest:
        raise UserError(f"{path}: the two arms belong to different skeletons; export one body")
    at_rest = _trunk_at_rest(path, right, left)
    arm, other = (left, right) if player.left_handed else (right, left)
    segments: dict[Role, tuple[Floats, Floats]] = {
        "hand": _segment(motion, arm.wrist, _hand_at_rest(arm, at_rest)),
        "back": _chest(motion, chest[-1], right, left, at_rest),
        "elbow": _upper_arm(motion, arm, at_rest),
    }
    if head := _find(motion, r"(?:^|.*[^a-z])head[^a-z]*(?:jnt|joint)?$"):
        segments["head"] = _segment(motion, head, at_rest)
    segments["offhand"] = _segment(motion, other.wrist, _hand_at_rest(other, at_rest))

    units_per_metre = _units_per_metre(path, arm, options, player)
    room_from_file = _upright(at_rest, segments["back"][1])
    table = np.zeros((motion.values.shape[1], len(segments)), ROW)
    for sensor, (role, (position, turned)) in zip(table.T, segments.items(), strict=True):
        mount = player.mount(role)
        turned = rotations.multiply(room_from_file, turned)
        position = rotations.rotate(room_from_file, position / units_per_metre)
        sensor["position"] = (position + rotations.rotate(turned, mount.position)).T
        sensor["rotation"] = rotations.multiply(turned, mount.rotation).T
        sensor["sensor"] = SENSOR_CODES[role]
        sensor["time_s"] = sensor["arrival_s"] = np.arange(len(table)) / (options.rate or 1 / motion.frame_s)
    return table.ravel()


def _find(motion: Motion, pattern: str) -> Joint | None:
    """The joint nearest the root with such a name, taking `mixamorig:RightForeArm` as separate words."""
    for joint in motion.joints:
        spellings = (joint.name, re.sub(r"(?<=[a-z])(?=[A-Z])", "_", joint.name[:80]))
        if any(re.match(pattern, name[:80].lower()) for name in spellings):
            return joint
    return None


def _find_arm(path: Path, motion: Motion, side: str) -> Arm:
    wrist, elbow = (
        _find(motion, SIDE.format(side=f"(?:{side}|{side[0]})", part=part)) for part in (WRIST, ELBOW)
    )
    above = [joint for joint in (elbow.lineage()[:-1] if elbow else []) if not HELPER.search(joint.name)]
    if not (wrist and elbow and above and elbow in wrist.lineage()):
        raise UserError(
            f"{path}: cannot find the {side} arm; name its joints {side.title()}Elbow and {side.title()}Wrist"
        )
    arm = Arm(above[-1], elbow, wrist, (1.0 if side == "right" else -1.0, 0.0, 0.0))
    if not min(_bone_lengths(arm)) > 0:
        raise UserError(f"{path}: a bone of the {side} arm has no length; check the OFFSET lines")
    return arm


def _between(start: Joint, end: Joint) -> Vector:
    return cast(Vector, tuple((end.rest_position() - start.rest_position()).tolist()))


def _bone_lengths(arm: Arm) -> list[float]:
    return [vector.length(_between(*bone)) for bone in ((arm.shoulder, arm.elbow), (arm.elbow, arm.wrist))]


def _trunk_at_rest(path: Path, right: Arm, left: Arm) -> Quaternion:
    """A spine curves, so up is the file's axis nearest to the way from the root to the shoulders."""
    root = right.shoulder.lineage()[0]
    rising = vector.add(_between(root, right.shoulder), _between(root, left.shoulder))
    axes = [
        vector.scale(axis, sign) for axis in (vector.UP, vector.FORWARD, vector.RIGHT) for sign in (1, -1)
    ]
    up = max(axes, key=lambda axis: vector.dot(axis, rising))
    shoulders = _between(left.shoulder, right.shoulder)
    sideways = vector.across(shoulders, up)
    if not vector.length(sideways) > 0.9 * vector.length(shoulders):
        raise UserError(f"{path}: the skeleton does not stand upright at rest; export it from a T-pose")
    return rotation.from_axes(vector.unit(sideways, vector.RIGHT), up)


def _swung(frame: Quaternion, outwards: Vector, bone: Vector) -> Quaternion:
    """A parent's frame, turned the shortest way to lie along a bone."""
    start = rotation.rotate(frame, outwards)
    end = vector.unit(bone, start)
    axis = vector.unit(vector.cross(start, end), rotation.rotate(frame, vector.FORWARD))
    return rotation.turned(frame, vector.scale(axis, math.acos(vector.clamp(vector.dot(start, end), -1, 1))))


def _upper_arm_at_rest(arm: Arm, trunk: Quaternion) -> Quaternion:
    return _swung(trunk, arm.outwards, _between(arm.shoulder, arm.elbow))


def _hand_at_rest(arm: Arm, trunk: Quaternion) -> Quaternion:
    forearm = _swung(_upper_arm_at_rest(arm, trunk), arm.outwards, _between(arm.elbow, arm.wrist))
    knuckles = vector.ZERO
    for joint in arm.wrist.children:
        if "thumb" not in joint.name.lower():
            while joint.children and _between(arm.wrist, joint) == vector.ZERO:
                joint = joint.children[0]
            knuckles = vector.add(knuckles, _between(arm.wrist, joint))
    return _swung(forearm, arm.outwards, knuckles)


def _segment(motion: Motion, joint: Joint, at_rest: Quaternion) -> tuple[Floats, Floats]:
    position, turned = motion.follow(joint)
    return position, rotations.multiply(turned, at_rest)


def _chest(motion: Motion, joint: Joint, right: Arm, left: Arm, at_rest: Quaternion) -> tuple[Floats, Floats]:
    """Its origin is fixed in it, where the point midway between the shoulders is on average."""
    position, turned = _segment(motion, joint, at_rest)
    midway = (motion.follow(right.shoulder)[0] + motion.follow(left.shoulder)[0]) / 2
    origin = rotations.unrotate(turned, midway - position).mean(axis=1)
    return position + rotations.rotate(turned, origin), turned


def _upper_arm(motion: Motion, arm: Arm, trunk: Quaternion) -> tuple[Floats, Floats]:
    """At the elbow, and twisted about the bone so that the median bend is towards -Z."""
    _, turned = _segment(motion, arm.shoulder, _upper_arm_at_rest(arm, trunk))
    elbow = motion.follow(arm.elbow)[0]
    along, y, z = rotations.unrotate(turned, motion.follow(arm.wrist)[0] - elbow)
    bent = np.hypot(y, z) > np.maximum(along * arm.outwards[0], 0) * math.tan(MIN_BEND_RAD)
    twist_rad = float(np.median(np.arctan2(y, -z)[bent])) if bent.any() else 0.0
    return elbow, rotations.multiply(turned, rotation.from_turn((twist_rad, 0.0, 0.0)))


def _units_per_metre(path: Path, arm: Arm, options: LogOptions, player: Player) -> float:
    """BVH states no unit, but an arm has a human length in one of them at most."""
    if options.units:
        return UNITS_PER_METRE[options.units]
    length = sum(_bone_lengths(arm))
    for size in UNITS_PER_METRE.values():
        if ARM_M[0] <= length / size <= ARM_M[1]:
            return size
    log.warning(
        "%s: an arm of %g is not in m, cm, mm or in, so the skeleton is scaled to the player's; "
        "--units overrides that",
        path,
        length,
    )
    return length / (player.upper_arm_length_m + player.forearm_length_m)


def _upright(trunk_at_rest: Quaternion, chest: Floats) -> Quaternion:
    """BVH has +Y up, but Blender's files have +Z: there the body stands along it at rest and in motion."""
    resting = rotation.rotate(trunk_at_rest, vector.UP)
    moving = rotations.rotate(chest, vector.UP).mean(axis=1)
    return Z_UP_TO_Y_UP if resting[2] > 0.5 and moving[2] > moving[1] else rotation.NO_ROTATION
