"""From a body in a snapshot to the bones of `figure`, and its shadows."""

import math

from engine.display.gait import Gait
from engine.display.instances import SOLID_BLUR
from engine.display.traces import Instance
from engine.snapshot import Body, Evidence, Segment
from engine.spatial.rotation import NO_ROTATION, from_heading, heading, rotate
from engine.spatial.vector import ZERO, Vector, add, add_scaled, clamp, distance, dot, ease, sub

BONES = len(Segment) + 3  # the hips and two legs follow the segments
BONE_WIDTH = 12
WAIST_M = 0.42  # below the chest's origin
HIP_M = (0.085, 0.10)  # beside and below the waist
ANKLE_M = 0.10  # above the sole
LEGS_M = 0.98  # from the floor to the waist, on straight legs
CROUCH_S = 2.0  # a waist below half of that for longer is no crouch: the floor is waist high, and has no legs
LIMBS_M = {  # as modelled; each stretches to reach the next joint
    Segment.UPPER_ARM: 0.29,
    Segment.FOREARM: 0.26,
    Segment.OFF_UPPER_ARM: 0.29,
    Segment.OFF_FOREARM: 0.26,
}
UPRIGHT = 0.8  # of LEGS_M
BENT = 1.04  # legs are this much longer than they need be to stand, so that the knees give a little
INSIDE_HEAD_M = 0.7  # an eye this near the head's joint is the player's own, even if it lags in a run
UNSEEN = (Segment.CHEST, Segment.HEAD, *range(len(Segment), BONES))  # by that eye
IN_THE_WAY_M = (0.45, 1.0)  # from the line of sight: where a body is faintest, and where it is solid again
FAINTEST = 0.3


class Skeleton:
    def __init__(self) -> None:
        self._gait = Gait()
        self._stood_s = -math.inf
        self.shadows: list[Instance] = []  # for shadow.glsl

    def follow(self, body: Body, time_s: float) -> None:
        poses, evidence = body.poses.tolist(), body.evidence
        mirror = -1.0 if body.left_handed else 1.0
        self.left_handed, self.chest, self._head = body.left_handed, poses[0][:3], poses[1][:3]
        self._solidity = body.solidity
        self._head_measured = evidence[Segment.HEAD] == Evidence.MEASURED
        # For each bone: position and 1 if it is drawn, rotation, and stretch along each axis and a spare.
        self._bones: list[float] = []
        self.shadows = []
        for segment, (x, y, z, qx, qy, qz, qw) in enumerate(poses):
            drawn, stretch = evidence[segment] != Evidence.GUESSED, mirror
            if modelled_m := LIMBS_M.get(segment):  # type: ignore[call-overload]
                end = poses[segment + 1][:3]
                stretch *= max(math.dist((x, y, z), end) / modelled_m, 0.1)
                if drawn:
                    self._shade((x, y, z), end, 0.035, 0.16)
            self._bones += (x, y, z, drawn, qx, qy, qz, qw, stretch, 1.0, 1.0, 0.0)
        if evidence[Segment.CHEST] != Evidence.GUESSED:
            ends = (-0.07, -0.3, 0.0, 0.15, 0.07, -0.3, 0.0, 2 * SOLID_BLUR)
            self.shadows.append((*poses[Segment.CHEST], *ends, 0.0, 0.0, 0.0, 0.5))
            self._stand(poses[Segment.CHEST][3:], mirror, time_s)
        if body.solidity < 1:
            self.shadows = []
        self._bones += (0.0,) * (BONES * BONE_WIDTH - len(self._bones))

    def bones(self, eye: Vector) -> list[float]:
        """For solid.glsl. A player sees only the arms of their own body.

        An eye that no sensor moves does not turn with the shoulders, which would swing into its way.
        """
        if math.dist(self._head, eye) > INSIDE_HEAD_M:
            return self._bones
        bones = self._bones.copy()
        for hidden in UNSEEN if self._head_measured else (*UNSEEN, Segment.UPPER_ARM, Segment.OFF_UPPER_ARM):
            bones[hidden * BONE_WIDTH + 3] = 0.0
        return bones

    def opacity(self, eye: Vector, watched: Vector) -> float:
        """A body that stands between the eye and the player is seen through."""
        sight, to_body = sub(watched, eye), sub(self.chest, eye)
        along = dot(to_body, sight) / (dot(sight, sight) + 1e-9)
        gap_m = distance(self.chest, add_scaled(eye, sight, clamp(along, 0.0, 0.8)))
        near_m, far_m = IN_THE_WAY_M
        return min(FAINTEST + (1 - FAINTEST) * ease((gap_m - near_m) / (far_m - near_m)), self._solidity)

    def _stand(self, chest_rotation: list[float], mirror: float, time_s: float) -> None:
        qx, qy, qz, qw = chest_rotation
        waist = x, y, z = add(self.chest, rotate((qx, qy, qz, qw), (0.0, -WAIST_M, 0.0)))
        if y > UPRIGHT * LEGS_M:
            self._stood_s = time_s
        if y < LEGS_M / 2 and not 0 <= time_s - self._stood_s < CROUCH_S:
            return
        heading_rad = heading((qx, qy, qz, qw))
        facing, cos, sin = from_heading(heading_rad), math.cos(heading_rad), math.sin(heading_rad)
        size = max(BENT * y / LEGS_M, 1.0)  # a low waist bends the knees, and a high one needs longer legs
        self._bones += (*waist, 1.0, *facing, mirror, 1.0, 1.0, 0.0)
        self._shade((x - 0.08 * cos, 0.5, z + 0.08 * sin), (x + 0.08 * cos, 0.5, z - 0.08 * sin), 0.2, 0.3)
        for side, sole in zip((-1, 1), self._gait.feet(waist, heading_rad, time_s), strict=True):
            hip = (x + side * HIP_M[0] * cos, y - HIP_M[1], z - side * HIP_M[0] * sin)
            dx, dy, dz = sub(sole, hip)
            ankle = (mirror * (dx * cos - dz * sin) / size, dy / size + ANKLE_M, (dx * sin + dz * cos) / size)
            self._bones += (*hip, 1.0, *facing, *ankle, size)
            self._shade(sole, (sole[0] - 0.12 * sin, sole[1], sole[2] - 0.12 * cos), 0.075, 0.4)

    def _shade(self, start: Vector, end: Vector, radius_m: float, darkness: float) -> None:
        self.shadows.append(
            (*ZERO, *NO_ROTATION, *start, radius_m, *end, SOLID_BLUR, 0.0, 0.0, 0.0, darkness)
        )
