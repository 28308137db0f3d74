import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from engine.display.view import View, looking_at, perspective, project, ray
from engine.spatial.pose import ORIGIN
from engine.spatial.rotation import rotate
from engine.spatial.vector import RIGHT, add_scaled, distance

points = st.tuples(*[st.floats(-10, 10)] * 3)
fractions = st.floats(0, 1)


@given(points, points, fractions, fractions, st.floats(0.1, 50))
def test_project_undoes_ray_in_a_lopsided_view(position, target, x, y, away_m):
    view = View(looking_at(position, target), -0.3, 0.9, -0.7, 0.2)
    assert project(view, add_scaled(position, ray(view, x, y), away_m)) == pytest.approx((x, y), abs=1e-9)


@given(points, points)
def test_the_target_is_in_the_middle_and_the_horizon_level(position, target):
    assume(distance(position, target) > 0.01)
    view = perspective(looking_at(position, target), 1.0, 2.0)
    assert project(view, target) == pytest.approx((0.5, 0.5))
    assert rotate(view.eye.rotation, RIGHT)[1] == pytest.approx(0, abs=1e-9)


def test_the_picture_starts_at_the_top_left():
    view = perspective(ORIGIN, math.pi / 2, 2.0)
    assert project(view, (-2.0, 1.0, -1.0)) == pytest.approx((0, 0))
    assert project(view, (2.0, -1.0, -1.0)) == pytest.approx((1, 1))


def test_a_point_behind_the_eye_stays_on_its_own_side():
    assert project(perspective(ORIGIN, 1.0, 1.0), (1.0, 0.0, 3.0))[0] > 1
