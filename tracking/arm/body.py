"""One instant of the whole body, compiled: the racquet arm, then torso, head and off arm to fit it."""

import numpy as np

from engine.compiled import compilable, compiled
from engine.events import ROLES
from engine.snapshot import Floats, Segment
from engine.spatial.pose import Pose, apply, compose
from engine.spatial.rotation import normalised, slerp
from engine.spatial.vector import add, distance, scale, sub
from tracking.arm import prior
from tracking.arm.limb import Arm, balancing_arm, inferred_arm, measured_arm, on_collarbone, steadied
from tracking.arm.prior import Build, Guess, Weights
from tracking.arm.rows import get_pose, get_vector, mirrored, put_pose, put_vector

HAND, BACK, ELBOW, HEAD, OFFHAND = map(ROLES.index, ("hand", "back", "elbow", "head", "offhand"))
CHEST_ROW, HEAD_ROW, ARM_ROW, OFF_ARM_ROW = map(
    int, (Segment.CHEST, Segment.HEAD, Segment.UPPER_ARM, Segment.OFF_UPPER_ARM)
)
ANCHOR_ROLES = (BACK, HEAD, HAND)  # for each of the prior's anchors

NECK_M = (0.0, 0.15, 0.0)  # from the chest's origin to the head's joint, in the standard body
HEAD_LEVELLING = 0.6  # people keep their eyes nearer level than their chest

DOUBT_S = 1.0  # how long the sensors' disagreement is averaged for

# An arm's memory is the prior's history, and then these rows.
WRIST, SWIVEL, DOUBT = range(prior.HISTORY_ROWS, prior.HISTORY_ROWS + 3)
MEMORY_SHAPE = (2, DOUBT + 1, 3)  # the racquet arm's, then the off arm's


@compiled
def solve_body(
    sensors: Floats,
    sensor_from_segment: Floats,
    present: int,
    present_before: int,
    step_s: float,
    measurements: Floats,
    left_handed: bool,
    weights: Weights,
    memory: Floats,
    poses: Floats,
) -> None:
    """Fill `poses`. Each role has a row in the first two arrays, and a bit in the two masks."""
    upper_arm_m, forearm_m, size = get_vector(measurements, 0)
    build = Build(upper_arm_m, forearm_m, get_vector(measurements, 1), size)
    known = np.empty_like(sensors)
    for role in range(len(sensors)):
        position, rotation = get_pose(sensors, role)
        pose = compose(Pose(position, normalised(rotation)), get_pose(sensor_from_segment, role))
        put_pose(known, role, mirrored(pose) if left_handed else pose)
    hand, offhand, has_offhand = get_pose(known, HAND), get_pose(known, OFFHAND), _has(present, OFFHAND)

    kind = _anchor_kind(present)
    if present_before == 0 or kind != _anchor_kind(present_before):
        step_s = 0.0
    anchor = get_pose(known, ANCHOR_ROLES[kind])
    features = prior.observe(kind, anchor, hand, offhand, has_offhand, build, step_s, memory[0])
    guess = prior.guess(kind, anchor, features, weights, build, step_s, memory[0])
    arm = _remembered_arm(hand, guess, build, step_s, memory[0])
    chest = guess.chest
    if _has(present, ELBOW):
        at_elbow = get_pose(known, ELBOW)
        doubt_m2 = _doubt_m2(hand, at_elbow, build, step_s if _has(present_before, ELBOW) else 0.0, memory[0])
        if kind == prior.CHEST_ANCHOR:
            at_elbow = steadied(at_elbow, guess.shoulder, doubt_m2, build)
        arm = measured_arm(hand, at_elbow, build)
        if kind == prior.HAND_ANCHOR:
            chest = Pose(add(chest.position, sub(arm.upper_arm.position, guess.shoulder)), chest.rotation)

    # The off arm is solved as a right arm too, in a mirror.
    if has_offhand:
        step_s = step_s if _has(present_before, OFFHAND) else 0.0
        off_arm = _off_arm(mirrored(offhand), mirrored(chest), weights, build, step_s, memory[1])
        chest = _yielding(mirrored(_yielding(mirrored(chest), off_arm, build)), arm, build)
        shoulder = on_collarbone(off_arm.upper_arm.position, mirrored(chest), build)
        off_arm = Arm(Pose(shoulder, off_arm.upper_arm.rotation), off_arm.forearm, off_arm.hand)
    else:
        chest = _yielding(chest, arm, build)
        off_arm = balancing_arm(mirrored(chest), mirrored(hand).position, build)

    put_pose(poses, CHEST_ROW, chest)
    put_pose(poses, HEAD_ROW, get_pose(known, HEAD) if _has(present, HEAD) else _resting_head(chest, build))
    for index in range(len(arm)):
        put_pose(poses, ARM_ROW + index, arm[index])
        put_pose(poses, OFF_ARM_ROW + index, mirrored(off_arm[index]))
    if left_handed:
        for row in range(len(poses)):
            put_pose(poses, row, mirrored(get_pose(poses, row)))


@compilable
def _has(present: int, role: int) -> bool:
    return present >> role & 1 == 1


@compilable
def _anchor_kind(present: int) -> int:
    if _has(present, BACK):
        return prior.CHEST_ANCHOR
    return prior.HEAD_ANCHOR if _has(present, HEAD) else prior.HAND_ANCHOR


@compilable
def _remembered_arm(hand: Pose, guess: Guess, build: Build, step_s: float, memory: Floats) -> Arm:
    last_wrist, last_swivel = get_vector(memory, WRIST), get_vector(memory, SWIVEL)
    arm, swivel = inferred_arm(hand, guess, build, last_wrist, last_swivel, step_s)
    put_vector(memory, WRIST, hand.position)
    put_vector(memory, SWIVEL, swivel)
    return arm


@compilable
def _doubt_m2(hand: Pose, at_elbow: Pose, build: Build, step_s: float, memory: Floats) -> float:
    """The variance of each sensor's error, going by how far the two disagree about the forearm's length."""
    now_m2 = (distance(hand.position, at_elbow.position) - build.forearm_m) ** 2 / 2
    share = step_s / (step_s + DOUBT_S) if step_s > 0.0 else 1.0
    doubt_m2: float = (1.0 - share) * memory[DOUBT, 0] + share * now_m2
    memory[DOUBT, 0] = doubt_m2
    return doubt_m2


@compilable
def _off_arm(hand: Pose, chest: Pose, weights: Weights, build: Build, step_s: float, memory: Floats) -> Arm:
    features = prior.observe(prior.CHEST_ANCHOR, chest, hand, hand, False, build, step_s, memory)
    guess = prior.guess(prior.CHEST_ANCHOR, chest, features, weights, build, step_s, memory)
    return _remembered_arm(hand, guess, build, step_s, memory)


@compilable
def _yielding(chest: Pose, arm: Arm, build: Build) -> Pose:
    """The chest, moved as far as it must be for its collarbone to reach the arm."""
    shoulder = arm.upper_arm.position
    return Pose(add(chest.position, sub(shoulder, on_collarbone(shoulder, chest, build))), chest.rotation)


@compilable
def _resting_head(chest: Pose, build: Build) -> Pose:
    rotation = slerp(chest.rotation, prior.level(chest.rotation), HEAD_LEVELLING)
    return Pose(apply(chest, scale(NECK_M, build.size)), rotation)
