"""The poses that the guide asks for, and where a body's segments are in each."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.events import Role
from engine.snapshot import Body, Evidence, Segment
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import NO_ROTATION, Quaternion, from_axes, from_turn, multiply, slerp
from engine.spatial.vector import FORWARD, RIGHT, UP, ZERO, Vector, add, scale
from tracking.arm.model import SEGMENT_OF
from tracking.arm.rows import mirrored
from tracking.player import HEIGHT_M, Player

SHOULDER_HEIGHT = 0.80  # of a standing person's shoulder centres, as a share of their height
NECK_M: Vector = (0.0, 0.16, 0.0)  # the head's joint, in the standard body's chest

DOWN, BACK = scale(UP, -1.0), scale(FORWARD, -1.0)


class Posture(NamedTuple):
    """Rotations of the right arm in the chest's frame. The left arm mirrors it. Wrists are straight."""

    instruction: str
    upper_arm: Quaternion
    forearm: Quaternion


class Build(NamedTuple):
    upper_arm_m: float
    forearm_m: float
    shoulder_m: Vector  # of the right arm


HANGING = Posture(
    "Stand at the centre and face the front wall. Let both arms hang straight, palms in.",
    from_axes(DOWN, RIGHT),
    from_axes(DOWN, RIGHT),
)
BENT = Posture(
    "Elbows at your sides, forearms straight ahead, thumbs up.",
    from_axes(DOWN, RIGHT),
    from_axes(FORWARD, RIGHT),
)
RAISED = Posture(
    "Elbows out to the sides, forearms straight up, palms forward.",
    from_axes(RIGHT, BACK),
    from_axes(UP, BACK),
)
AHEAD = Posture("Both arms straight ahead, palms down.", from_axes(FORWARD, UP), from_axes(FORWARD, UP))
SIDEWAYS = Posture("Both arms straight out to the sides, palms down.", NO_ROTATION, NO_ROTATION)


def gripping(grip_rad: float) -> Posture:
    """The forearm is raised as far as stands the racquet upright."""
    forearm = from_axes((0.0, math.cos(grip_rad), -math.sin(grip_rad)), RIGHT)
    return Posture("Grip the racquet as you do in play, and hold it upright.", BENT.upper_arm, forearm)


def between(start: Posture, end: Posture, fraction: float) -> Posture:
    upper_arm = slerp(start.upper_arm, end.upper_arm, fraction)
    return Posture(end.instruction, upper_arm, slerp(start.forearm, end.forearm, fraction))


def swinging(time_s: float) -> Posture:
    """Free movement: a tour of the other poses, with the elbow bending to a rhythm of its own."""
    tour = (BENT, SIDEWAYS, RAISED, AHEAD, HANGING)
    leg, fraction = divmod(time_s / 0.9, 1.0)
    start, end = tour[int(leg) % len(tour)], tour[int(leg + 1) % len(tour)]
    upper_arm = slerp(start.upper_arm, end.upper_arm, (1 - math.cos(math.pi * fraction)) / 2)
    elbow = multiply(
        from_turn((0.0, 1.0 + 0.6 * math.cos(4.3 * time_s), 0.0)),
        from_turn((0.7 * math.sin(3.1 * time_s), 0.0, 0.0)),
    )
    instruction = "Swing your racquet arm all around. Bend the elbow and turn the wrist as you go."
    return Posture(instruction, upper_arm, multiply(upper_arm, elbow))


def build_of(player: Player) -> Build:
    x, y, z = player.shoulder_centre_m
    return Build(player.upper_arm_length_m, player.forearm_length_m, (abs(x), y, z))


def chest_height_m(player: Player) -> float:
    return SHOULDER_HEIGHT * HEIGHT_M * player.size


def figure(player: Player, build: Build, posture: Posture) -> dict[Segment, Pose]:
    """Each segment in the chest's frame."""
    upper_arm = Pose(build.shoulder_m, posture.upper_arm)
    forearm = Pose(apply(upper_arm, (build.upper_arm_m, 0.0, 0.0)), posture.forearm)
    right = (upper_arm, forearm, Pose(apply(forearm, (build.forearm_m, 0.0, 0.0)), posture.forearm))
    left = tuple(map(mirrored, right))
    trunk = (Pose(ZERO, NO_ROTATION), Pose(scale(NECK_M, player.size), NO_ROTATION))
    return dict(zip(Segment, trunk + (left + right if player.left_handed else right + left), strict=True))


def mount_frame(segments: Mapping[Segment, Pose], role: Role) -> Pose:
    """The frame that a role's mount is measured from."""
    frame = segments[SEGMENT_OF[role]]
    return Pose(segments[Segment.FOREARM].position, frame.rotation) if role == "elbow" else frame


def demonstration(player: Player, posture: Posture) -> Body:
    """The player in a pose, standing at the room's origin and facing the front wall."""
    lift = (0.0, chest_height_m(player), 0.0)
    segments = figure(player, build_of(player), posture).values()
    poses = np.array([(*add(position, lift), *rotation) for position, rotation in segments])
    return Body(poses, (Evidence.INFERRED,) * len(Segment), player.left_handed)
