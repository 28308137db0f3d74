import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import NO_ROTATION, from_turn
from tracking.devices.axes import Hemispheres, to_room, to_tracker

vectors = st.tuples(*[st.floats(-2, 2)] * 3)


@given(vectors, vectors, vectors)
def test_a_point_on_a_sensor_is_the_same_point_in_either_frame(position, turn, point):
    pose = Pose(position, from_turn(turn))
    x, y, z = apply(pose, point)
    assert apply(to_room(pose), (point[1], -point[2], -point[0])) == pytest.approx((y, -z, -x), abs=1e-9)
    assert apply(to_tracker(to_room(pose)), point) == pytest.approx((x, y, z), abs=1e-9)


def resolved(hemispheres, time_s, position):
    return hemispheres.resolve(1, time_s, Pose(position, NO_ROTATION)).position


def test_the_declared_side_then_the_nearest_sign_then_a_flip():
    hemispheres = Hemispheres("Upper")
    assert resolved(hemispheres, 0.0, (0.1, -0.2, -0.5)) == (-0.1, 0.2, 0.5)
    assert resolved(hemispheres, 9.0, (0.1, 0.2, -0.5)) == (-0.1, -0.2, 0.5)
    hemispheres.flip()
    assert resolved(hemispheres, 9.01, (0.1, 0.2, -0.5)) == (0.1, 0.2, -0.5)


def test_a_fast_pass_close_to_the_transmitter_is_followed():
    hemispheres = Hemispheres()
    for step, z in enumerate([-1.25, -0.75, -0.25, 0.25, 0.75]):
        reported = (0.2, 0.0, z) if z < 0 else (-0.2, 0.0, -z)
        assert resolved(hemispheres, step / 30, reported) == (0.2, 0.0, z)


@given(vectors, st.floats(0, 0.01))
def test_one_wild_sample_does_not_mirror_those_after_it(wild, step_m):
    hemispheres = Hemispheres()
    for step in range(9):
        position = (0.1 + step * step_m, 0.2, -0.5)
        if step == 4 and abs(sum(a * b for a, b in zip(wild, position, strict=True))) > 0.05:
            resolved(hemispheres, step / 120, wild)
        else:
            assert resolved(hemispheres, step / 120, position) == position


def test_the_key_mends_the_one_sensor_that_a_gap_has_mirrored():
    hemispheres = Hemispheres()

    def seen(time_s, hand):
        poses = [Pose(position, (0.0, 0.0, 0.0, 1.0)) for position in (hand, back)]
        return [hemispheres.resolve(n, time_s, pose).position for n, pose in enumerate(poses, 1)]

    back, forehand, backhand = (0.1, 0.0, -0.3), (0.7, 0.0, -0.3), (-0.6, 0.0, -0.4)
    assert seen(0.0, forehand) == [forehand, back]
    assert seen(2.0, backhand) == [(0.6, 0.0, 0.4), back]
    hemispheres.flip()
    assert seen(2.01, backhand) == [backhand, back]
    hemispheres.flip()
    assert seen(2.02, backhand) == [(0.6, 0.0, 0.4), (-0.1, 0.0, 0.3)]
