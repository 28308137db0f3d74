"""The racquet arm's joints and their angles, and which of them a sensor measured."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.events import Role
from engine.snapshot import Floats, Segment
from engine.spatial.rotation import conjugate, multiply, rotate
from engine.spatial.vector import RIGHT

# A joint is measured while a sensor is worn on a bone that it belongs to.
JOINTS: dict[str, tuple[Segment, Role]] = {
    "wrist": (Segment.HAND, "hand"),
    "elbow": (Segment.FOREARM, "elbow"),
    "shoulder": (Segment.UPPER_ARM, "elbow"),
    "chest": (Segment.CHEST, "back"),
    "head": (Segment.HEAD, "head"),
}


class Angle(NamedTuple):
    meaning: str
    needs: tuple[Role, ...]  # to be measured rather than inferred


ANGLES = {
    "shoulder_elevation": Angle("0 with the arm hanging, 90 with it level", ("back", "elbow")),
    "shoulder_plane": Angle("0 with the arm out to the side, 90 with it in front", ("back", "elbow")),
    "elbow_flexion": Angle("0 with the arm straight", ("hand", "elbow")),
    "forearm_supination": Angle("0 as in a handshake, more as the palm turns up", ("hand", "elbow")),
    "wrist_extension": Angle(
        "0 with the wrist straight, more towards the back of the hand", ("hand", "elbow")
    ),
    "wrist_deviation": Angle("0 with the wrist straight, more towards the thumb", ("hand", "elbow")),
}


def joint_angles_deg(body: NDArray[np.float32], left_handed: NDArray[np.bool_]) -> dict[str, Floats]:
    """For each tick. A left arm has the angles of its mirror image."""
    side = np.where(left_handed, np.float32(-1), np.float32(1))

    def rotation(segment: Segment) -> Any:
        x, y, z, w = np.ascontiguousarray(body[:, segment, 3:].T)
        return (x, y * side, z * side, w)

    def joint(inner: Segment, outer: Segment) -> Any:
        return multiply(conjugate(rotation(inner)), rotation(outer))

    elbow = joint(Segment.UPPER_ARM, Segment.FOREARM)
    upper_arm = rotate(joint(Segment.CHEST, Segment.UPPER_ARM), RIGHT)  # each bone, as the one before sees it
    forearm = rotate(elbow, RIGHT)
    hand = rotate(joint(Segment.FOREARM, Segment.HAND), RIGHT)
    angles_rad = (
        np.arctan2(np.hypot(upper_arm[0], upper_arm[2]), -upper_arm[1]),
        np.arctan2(-upper_arm[2], upper_arm[0]),
        np.arctan2(np.hypot(forearm[1], forearm[2]), forearm[0]),
        np.arctan2(2 * elbow[0] * elbow[3], elbow[3] ** 2 - elbow[0] ** 2),
        np.arctan2(hand[1], hand[0]),
        np.arctan2(-hand[2], np.hypot(hand[0], hand[1])),
    )
    return dict(zip(ANGLES, map(np.degrees, angles_rad), strict=True))
