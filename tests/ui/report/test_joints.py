import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from engine.snapshot import Segment
from ui.report.joints import joint_angles_deg


def turn(axis, degrees):
    return Rotation.from_euler(axis, degrees, degrees=True)


@given(
    st.tuples(
        *(st.floats(*ends) for ends in ((5, 175), (-170, 170), (0, 150), (-90, 90), (-70, 70), (-40, 40)))
    ),
    st.floats(-180, 180),
    st.booleans(),
)
def test_the_angles_that_posed_an_arm_come_back(angles, heading, left):
    elevation, plane, flexion, supination, extension, deviation = angles
    chest = turn("y", heading) * turn("x", 20)
    upper_arm = chest * turn("y", plane) * turn("z", elevation - 90) * turn("x", 33)
    forearm = upper_arm * turn("y", flexion) * turn("x", supination)
    hand = forearm * turn("z", extension) * turn("y", deviation)
    body = np.zeros((1, len(Segment), 7), np.float32)
    segments = (Segment.CHEST, Segment.UPPER_ARM, Segment.FOREARM, Segment.HAND)
    for segment, rotation in zip(segments, (chest, upper_arm, forearm, hand), strict=True):
        body[0, segment, 3:] = rotation.as_quat() * ((1, -1, -1, 1) if left else 1)
    found = joint_angles_deg(body, np.array([left]))
    assert [values[0] for values in found.values()] == pytest.approx(angles, abs=0.01)


def test_real_elbows_bend_as_their_joint_centres_say(data):
    with np.load(next((data / "mocap").rglob("tennis*.npz"))) as clip:
        body = np.zeros((len(clip["chest_quat"]), len(Segment), 7), np.float32)
        body[:, Segment.UPPER_ARM, 3:], body[:, Segment.FOREARM, 3:] = (
            clip["r_upperarm_quat"],
            clip["r_forearm_quat"],
        )
        upper, lower = clip["r_elbow_pos"] - clip["r_shoulder_pos"], clip["r_wrist_pos"] - clip["r_elbow_pos"]
    bend = np.degrees(np.arctan2(np.linalg.norm(np.cross(upper, lower), axis=1), (upper * lower).sum(axis=1)))
    assert joint_angles_deg(body, np.zeros(len(body), bool))["elbow_flexion"] == pytest.approx(bend, abs=0.3)
