"""Three sensors as a linkage: what must stay constant while an arm moves, if the unknowns are right."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from calibration.estimate import Values
from calibration.unknowns import mount
from engine.events import Role
from engine.snapshot import Floats
from engine.spatial.pose import Pose, apply, invert
from engine.spatial.rotation import unrotate
from engine.spatial.vector import RIGHT, Vector
from tracking.player import Player

ARM_ROLES: tuple[Role, ...] = ("hand", "back", "elbow")
LEVER_M = 0.4  # beyond it a strap's turning outweighs its shifting, which would favour a short forearm

Instant = Mapping[Role, Pose]


class Row(IntEnum):
    """The rows of `Linkage.series`, in metres."""

    HINGE = 0  # how far the wrist is out of the plane in which the elbow bends
    FOREARM = 1  # how far the wrist is from a forearm's length from the elbow
    COLLARBONE = 2  # the shoulder's distance from the collarbone's root
    SHOULDER = 3  # this row and the two after it: the shoulder's centre, in the chest's frame


class Relative(NamedTuple):
    """One sensor in the frame of another, at each instant."""

    positions: Floats
    rotations: Floats  # matrices


class Linkage:
    def __init__(self, player: Player, instants: Sequence[Instant]) -> None:
        self.player = player
        self._elbow_from_hand = _relative(instants, "elbow", "hand")
        self._back_from_elbow = _relative(instants, "back", "elbow")

    def series(self, values: Values) -> Floats:
        """A column for each instant, and the rows of `Row`."""
        hand, back, elbow = (mount(self.player, values, role) for role in ARM_ROLES)
        forearm_m, (offset_m, slope) = values["forearm"], values["hinge"]
        along_bone = (-self.player.side * values["upper_arm"].item(), 0.0, 0.0)
        wrists = _carried(elbow, self._elbow_from_hand, invert(hand).position)
        shoulders = _carried(back, self._back_from_elbow, apply(invert(elbow), along_bone))
        return np.vstack(
            [
                (wrists[1] - offset_m - slope * wrists[2]) / np.hypot(1.0, forearm_m / LEVER_M),
                np.linalg.norm(wrists, axis=0) - forearm_m,
                np.linalg.norm(shoulders - values["collarbone_root"][:, None], axis=0),
                shoulders,
            ]
        )

    def upper_arm_directions(self) -> Floats:
        """In the back sensor's frame, roughly: a column for each instant."""
        along_bone = unrotate(self.player.mount("elbow").rotation, RIGHT)
        return np.asarray(self._back_from_elbow.rotations @ along_bone).T

    def turning_rad(self) -> tuple[float, float]:
        """How much the upper arm has turned on the chest, and the hand on the upper arm."""
        return spread_rad(self._back_from_elbow.rotations), spread_rad(self._elbow_from_hand.rotations)


def spread_rad(rotations: Floats) -> float:
    """The root mean square angle of rotation matrices about their mean, while it is small."""
    return float(np.sqrt(rotations.var(axis=0).sum() / 2))


def _relative(instants: Sequence[Instant], outer: Role, inner: Role) -> Relative:
    to_outer = Rotation.from_quat([instant[outer].rotation for instant in instants]).inv()
    offsets = np.subtract([i[inner].position for i in instants], [i[outer].position for i in instants])
    rotations = to_outer * Rotation.from_quat([instant[inner].rotation for instant in instants])
    return Relative(to_outer.apply(offsets), np.ascontiguousarray(rotations.as_matrix()))


def _carried(segment_from_outer: Pose, relative: Relative, point: Vector) -> Floats:
    """A point of the inner sensor, in the frame of the outer one's segment: a column for each instant."""
    in_outer = (relative.rotations.reshape(-1, 3) @ point).reshape(-1, 3) + relative.positions
    matrix = Rotation.from_quat(segment_from_outer.rotation).as_matrix()
    return np.asarray(matrix @ in_outer.T + np.array(segment_from_outer.position)[:, None])
