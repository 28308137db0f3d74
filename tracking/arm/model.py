"""The arm model: one body from whichever sensors there are."""

import math
import struct
from collections.abc import Mapping

import numpy as np

from engine.events import ROLES, Role
from engine.snapshot import Body, Evidence, Floats, Segment
from engine.spatial.pose import ORIGIN, Pose, invert
from tracking.align import GAP_S, SAME_INSTANT_S
from tracking.arm.body import MEMORY_SHAPE, solve_body
from tracking.arm.glide import Glide
from tracking.arm.prior import Weights, shipped_weights
from tracking.player import Player

POSE_ROW = struct.Struct("7d")  # packing is several times quicker than assigning to an array's row
SLOTS = {role: (index * POSE_ROW.size, 1 << index) for index, role in enumerate(ROLES)}  # its place and bit
BODY_SHAPE = (len(Segment), 7)
SEGMENT_OF = {
    "hand": Segment.HAND,
    "back": Segment.CHEST,
    "elbow": Segment.UPPER_ARM,
    "head": Segment.HEAD,
    "offhand": Segment.OFF_HAND,
}


class ArmModel:
    """Causal and deterministic, and blind to the room's origin and the player's heading. Up is +Y."""

    def __init__(self, player: Player, weights: Weights | None = None) -> None:
        self._weights = shipped_weights() if weights is None else weights
        self._left_handed = player.left_handed
        x, y, z = player.shoulder_centre_m
        lengths = (player.upper_arm_length_m, player.forearm_length_m, player.size)
        self._measurements = np.array([lengths, (abs(x), y, z)], float)
        self._sensor_from_segment = _rows([invert(player.mount(role)) for role in ROLES])
        self._sensors = _rows([ORIGIN] * len(ROLES))
        self._sensor_bytes = self._sensors.data.cast("B")
        self._memory = np.zeros(MEMORY_SHAPE)
        self._glide = Glide()
        self._present = 0
        self._evidence = _evidence({})
        self._time_s = -math.inf

    def reset(self) -> None:
        """Forget the past, as after a gap."""
        self._time_s = -math.inf

    def solve(self, time_s: float, sensors: Mapping[Role, Pose]) -> Body:
        """`sensors` holds room_from_sensor at this instant, for the hand and any other roles."""
        present = 0
        for role, (position, rotation) in sensors.items():
            place, bit = SLOTS[role]
            POSE_ROW.pack_into(self._sensor_bytes, place, *position, *rotation)
            present |= bit
        step_s, self._time_s = time_s - self._time_s, time_s
        follows = 0.0 <= step_s <= GAP_S + SAME_INSTANT_S

        poses = np.empty(BODY_SHAPE)
        solve_body(
            self._sensors,
            self._sensor_from_segment,
            present,
            self._present if follows else 0,
            max(step_s, SAME_INSTANT_S),
            self._measurements,
            self._left_handed,
            self._weights,
            self._memory,
            poses,
        )
        if present != self._present:
            before, self._present, self._evidence = self._evidence, present, _evidence(sensors)
            ends = (Segment.HEAD, Segment.OFF_HAND)
            kept = [end for end in ends if before[end] == self._evidence[end] == Evidence.MEASURED]
            self._glide.swap(time_s, poses, kept)
        if not follows:
            self._glide.start_afresh(time_s, poses)
        return Body(self._glide.shown(time_s, poses), self._evidence, self._left_handed)


def _rows(poses: list[Pose]) -> Floats:
    return np.array([(*position, *rotation) for position, rotation in poses], float)


def _evidence(roles: Mapping[Role, Pose]) -> tuple[Evidence, ...]:
    evidence = [Evidence.INFERRED if "back" in roles or "head" in roles else Evidence.GUESSED] * len(Segment)
    if "elbow" in roles:
        evidence[Segment.FOREARM] = Evidence.INFERRED
    for role in roles:
        evidence[SEGMENT_OF[role]] = Evidence.MEASURED
    return tuple(evidence)
