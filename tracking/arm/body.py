"""One instant of the whole body, compiled: the racquet arm, then torso, head and off arm to fit it."""

import numpy as np

from engine.compiled import compilable, compiled
from engine.events import ROLES
from engine.snapshot import Floats, Segment
from engine.spatial.pose import Pose, apply, compose
from engine.spatial.rotation import normalised, slerp
from engine.spatial.vector import add, scale, sub
from tracking.arm import prior
from tracking.arm.limb import Arm, balancing_arm, inferred_arm, measured_arm, on_collarbone
from tracking.arm.prior import Build, Weights
from tracking.arm.rows import get_pose, get_vector, mirrored, put_pose, put_vector

HAND, BACK, ELBOW, HEAD, OFFHAND = map(ROLES.index, ("hand", "back", "elbow", "head", "offhand"))
CHEST_ROW, HEAD_ROW, ARM_ROW, OFF_ARM_ROW = map(
    int, (Segment.CHEST, Segment.HEAD, Segment.UPPER_ARM, Segment.OFF_UPPER_ARM)
)
SEGMENTS = len(Segment)

NECK_M = (0.0, 0.15, 0.0)  # from the chest's origin to the head's joint, in the standard body
HEAD_LEVELLING = 0.6  # people keep their eyes nearer level than their chest

SWIVEL = prior.HISTORY_ROWS  # an arm's memory is the prior's history, then this row
MEMORY_SHAPE = (2, SWIVEL + 1, 3)  # the racquet arm's, then the off arm's


@compiled
def solve_body(
    sensors: Floats,
    sensor_from_segment: Floats,
    present: int,
    measurements: Floats,
    left_handed: bool,
    weights: Weights,
    memory: Floats,
    step_s: float,
    poses: Floats,
) -> None:
    """Fill `poses`. The first two arrays have a row for each role, and `present` has a bit for each."""
    upper_arm_m, forearm_m, size = get_vector(measurements, 0)
    build = Build(upper_arm_m, forearm_m, get_vector(measurements, 1), size)
    known = np.empty_like(sensors)
    for role in range(len(sensors)):
        position, rotation = get_pose(sensors, role)
        pose = compose(Pose(position, normalised(rotation)), get_pose(sensor_from_segment, role))
        put_pose(known, role, mirrored(pose) if left_handed else pose)
    hand, offhand = get_pose(known, HAND), get_pose(known, OFFHAND)
    has_head, has_offhand = present >> HEAD & 1 == 1, present >> OFFHAND & 1 == 1

    if present >> BACK & 1:
        kind, anchor = prior.CHEST_ANCHOR, get_pose(known, BACK)
    else:
        kind, anchor = (prior.HEAD_ANCHOR, get_pose(known, HEAD)) if has_head else (prior.HAND_ANCHOR, hand)
    chest, arm = _reach(kind, anchor, hand, offhand, has_offhand, build, weights, memory[0], step_s)
    if present >> ELBOW & 1:
        guessed_shoulder = arm.upper_arm.position
        arm = measured_arm(hand, get_pose(known, ELBOW), build)
        if kind == prior.HAND_ANCHOR:
            chest = Pose(add(chest.position, sub(arm.upper_arm.position, guessed_shoulder)), chest.rotation)

    # The off arm is solved as a right arm too, in a mirror.
    if has_offhand:
        on_chest = min(kind, prior.CHEST_ANCHOR)
        _, off_arm = _reach(
            on_chest,
            mirrored(chest),
            mirrored(offhand),
            hand,
            not has_offhand,
            build,
            weights,
            memory[1],
            step_s,
        )
        chest = _yielding(mirrored(_yielding(mirrored(chest), off_arm, build)), arm, build)
        shoulder = on_collarbone(off_arm.upper_arm.position, mirrored(chest), build)
        off_arm = Arm(Pose(shoulder, off_arm.upper_arm.rotation), off_arm.forearm, off_arm.hand)
    else:
        chest = _yielding(chest, arm, build)
        off_arm = balancing_arm(mirrored(chest), mirrored(hand).position, build)

    put_pose(poses, CHEST_ROW, chest)
    put_pose(poses, HEAD_ROW, get_pose(known, HEAD) if has_head else _resting_head(chest, build))
    for index in range(len(arm)):
        put_pose(poses, ARM_ROW + index, arm[index])
        put_pose(poses, OFF_ARM_ROW + index, mirrored(off_arm[index]))
    if left_handed:
        for row in range(SEGMENTS):
            put_pose(poses, row, mirrored(get_pose(poses, row)))


@compilable
def _reach(
    kind: int,
    anchor: Pose,
    hand: Pose,
    offhand: Pose,
    has_offhand: bool,
    build: Build,
    weights: Weights,
    memory: Floats,
    step_s: float,
) -> tuple[Pose, Arm]:
    """The chest and one arm, as the prior would have them."""
    uses_offhand = has_offhand and kind != prior.CHEST_ANCHOR
    features = prior.observe(kind, anchor, hand, offhand, uses_offhand, build, step_s, memory)
    guess = prior.guess(weights[kind], features, prior.anchor_frame(kind, anchor, build), build)
    chest = anchor if kind == prior.CHEST_ANCHOR else guess.chest
    arm, swivel = inferred_arm(hand, chest, guess, build, get_vector(memory, SWIVEL), step_s)
    put_vector(memory, SWIVEL, swivel)
    return chest, arm


@compilable
def _yielding(chest: Pose, arm: Arm, build: Build) -> Pose:
    """The chest, moved as far as it must be for its collarbone to reach the arm."""
    shoulder = arm.upper_arm.position
    return Pose(add(chest.position, sub(shoulder, on_collarbone(shoulder, chest, build))), chest.rotation)


@compilable
def _resting_head(chest: Pose, build: Build) -> Pose:
    rotation = slerp(chest.rotation, prior.level(chest.rotation), HEAD_LEVELLING)
    return Pose(apply(chest, scale(NECK_M, build.size)), rotation)
