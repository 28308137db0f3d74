import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from engine.spatial import rotation as ours
from engine.spatial.pose import Pose, apply, compose, invert

vectors = st.tuples(*[st.floats(-1.7, 1.7)] * 3)
rotations = vectors.map(Rotation.from_rotvec)
poses = st.builds(lambda position, rotation: Pose(position, tuple(rotation.as_quat())), vectors, rotations)


def same(quaternion, rotation):
    return Rotation.from_quat(quaternion).approx_equal(rotation, atol=1e-7)


@given(rotations, rotations, vectors, st.floats(0, 1))
def test_rotations_agree_with_scipy(a, b, vector, fraction):
    qa, qb = tuple(a.as_quat()), tuple(b.as_quat())
    assert np.allclose(ours.rotate(qa, vector), a.apply(vector))
    assert same(ours.multiply(qa, qb), a * b)
    assert same(ours.from_turn(vector), Rotation.from_rotvec(vector))
    assert np.allclose(ours.to_turn(tuple(-part for part in qa)), a.as_rotvec())
    assert same(ours.from_axes(*map(tuple, a.as_matrix().T[:2])), a)
    assert same(ours.slerp(qa, qb, fraction), Slerp([0, 1], Rotation.concatenate([a, b]))(fraction))


@given(rotations, vectors, st.sampled_from([1, 1e-4, 1e-9, 0]), st.sampled_from([1, -1]))
def test_the_angle_between_rotations_agrees_with_scipy(a, turn, share, sign):
    b = Rotation.from_rotvec(share * np.array(turn)) * a
    angle = ours.angle_between(tuple(a.as_quat()), tuple(sign * b.as_quat()))
    assert abs(angle - (a.inv() * b).magnitude()) < 1e-7


@given(poses, poses, vectors)
def test_poses_compose_and_invert(a, b, point):
    assert np.allclose(apply(compose(a, b), point), apply(a, apply(b, point)))
    assert np.allclose(apply(invert(a), apply(a, point)), point)


@given(st.floats(-3, 3))
def test_heading_is_read_back(angle):
    assert np.isclose(ours.heading(ours.from_heading(angle)), angle)
