"""A made-up person who follows the guided calibration, a little wrongly.

`python -m benchmarks.follower hand,back > FILE.csv` writes what their sensors saw, as a pose table that
`backwall emulate --log` can play.
"""

import math
import sys

import numpy as np

from benchmarks.mocap import RATE_HZ, STRAPPED, WOBBLE_HZ, Errors
from calibration import postures
from calibration.guide import Guide
from calibration.postures import Posture
from engine.events import ROLES, Sample
from engine.spatial.pose import ORIGIN, Pose, blend, compose, invert
from engine.spatial.rotation import from_turn, multiply, rotate
from engine.spatial.vector import RIGHT, add, add_scaled, sub, unit
from tracking.logs.pose_table import PoseTableWriter
from tracking.player import Mount, Mounts, Player
from tracking.roles import parse_roles

READING_S = 1.2  # before they act on an instruction
REACHING_S = 1.0
COLLARBONE_ROOT_M = (0.02, 0.03, -0.01)
# How each part misses a pose held 5 degrees wrong, on each axis: in metres, and as a share of that angle.
PARTS = {
    "chest": (0.015, 0.5),
    "upper arm": (0.0, 1.0),
    "forearm": (0.0, 1.0),
    "hand": (0.0, 1.0),
    "head": (0.01, 1.0),
    "offhand": (0.04, 1.0),
}


class Follower:
    """`player` is their true body, with the mounts as they really are."""

    def __init__(
        self,
        seed: int = 0,
        hand: str = "right",
        size: float | None = None,
        errors: Errors = STRAPPED,
        wrong_deg: float = 5.0,
        room_from_tracker: Pose = ORIGIN,
    ):
        random = self._random = np.random.default_rng(seed)
        self._errors, self._wrong_deg = errors, wrong_deg
        self._tracker_from_room = invert(room_from_tracker)
        standard = Player(hand=hand, height_m=1.75 * (size or random.uniform(0.8, 1.15)))
        misplaced = {
            role: compose(standard.mount(role), self._off(errors.mount_m, errors.mount_deg)) for role in ROLES
        }
        self.player = Player(
            hand=hand,
            height_m=standard.height_m,
            upper_arm_m=standard.upper_arm_length_m + random.normal(0, 0.015),
            forearm_m=standard.forearm_length_m + random.normal(0, 0.01),
            shoulder_m=add(standard.shoulder_centre_m, (random.normal(0, 0.01), 0.0, 0.0)),
            grip_deg=random.uniform(25, 75),
            mounts=Mounts(**{role: Mount(*pose) for role, pose in misplaced.items()}),
        )
        self._shrug_m = random.uniform(0.0, 0.04)
        self._phases = {role: random.uniform(0, 2 * math.pi, 6) for role in ROLES}
        self._asked, self._asked_s = "", 0.0
        self._now = self._before = (postures.HANGING, dict.fromkeys(PARTS, ORIGIN))
        self._misses = self._now[1]

    def follow(self, guide: Guide, roles) -> list[Sample]:
        """Do as the guide says until it is done."""
        samples = []
        for frame in range(120 * RATE_HZ):
            time_s = frame / RATE_HZ
            worn = self.sensors(time_s, guide.posture, roles)
            guide.feed(time_s, worn)
            samples += [Sample(time_s, role, pose, time_s) for role, pose in worn.items()]
            if guide.done:
                break
        return samples

    def sensors(self, time_s: float, asked: Posture, roles) -> dict[str, Pose]:
        """tracker_from_sensor for each role."""
        if asked.instruction == postures.gripping(0.0).instruction:
            asked = postures.gripping(math.radians(self.player.grip_deg))
        if asked.instruction != self._asked:
            self._asked, self._asked_s, self._before = asked.instruction, time_s, self._now
            wrong_deg = self._wrong_deg
            self._misses = {
                part: self._off(m * wrong_deg / 5, share * wrong_deg) for part, (m, share) in PARTS.items()
            }
        fraction = (
            1 - math.cos(math.pi * min(max((time_s - self._asked_s - READING_S) / REACHING_S, 0), 1))
        ) / 2
        posture = postures.between(self._before[0], asked, fraction)
        misses = {part: blend(self._before[1][part], self._misses[part], fraction) for part in PARTS}
        self._now = (posture, misses)

        upper_arm = multiply(misses["upper arm"].rotation, posture.upper_arm)
        held = Posture("", upper_arm, multiply(misses["forearm"].rotation, posture.forearm))
        build = postures.build_of(self.player)
        segments = postures.figure(
            self.player, build._replace(shoulder_m=self._shoulder(build, upper_arm)), held
        )
        standing = Pose((0.0, postures.chest_height_m(self.player), 0.0), ORIGIN.rotation)
        chest = compose(self._tracker_from_room, compose(standing, misses["chest"]))
        worn = {}
        for role in roles:
            frame = compose(postures.mount_frame(segments, role), misses.get(role, ORIGIN))
            worn[role] = compose(
                compose(compose(chest, frame), self.player.mount(role)), self._shake(time_s, role)
            )
        return worn

    def _shoulder(self, build, upper_arm):
        """It follows the arm, at the end of a collarbone."""
        _, up, back = rotate(upper_arm, RIGHT)
        collarbone = sub(build.shoulder_m, COLLARBONE_ROOT_M)
        towards = unit(add_scaled(collarbone, (0.0, up + 0.5, back), self._shrug_m), RIGHT)
        return add_scaled(COLLARBONE_ROOT_M, towards, math.hypot(*collarbone))

    def _shake(self, time_s, role) -> Pose:
        errors = self._errors
        wobble = math.sqrt(2) * np.sin(2 * math.pi * WOBBLE_HZ * time_s + self._phases[role])
        error = wobble * np.repeat([errors.wobble_m, errors.wobble_deg], 3)
        error += self._random.normal(size=6) * np.repeat([errors.noise_m, errors.noise_deg], 3)
        return _pose(error)

    def _off(self, metres: float, degrees: float) -> Pose:
        return _pose(self._random.normal(size=6) * np.repeat([metres, degrees], 3))


def _pose(error) -> Pose:
    return Pose(tuple(error[:3].tolist()), from_turn(tuple(np.radians(error[3:]).tolist())))


if __name__ == "__main__":
    worn_roles = parse_roles(sys.argv[1])
    PoseTableWriter(sys.stdout).add(Follower().follow(Guide(Player(), worn_roles), worn_roles))
