import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from benchmarks import swings
from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION, from_axes, from_turn
from engine.spatial.vector import RIGHT, across, add_scaled, unit
from tests.engine.world.worlds import FLOOR, RADIUS, ball, follow, world

RACQUET = {"name": "racquet", "type": "racquet"}
VACUUM = {"gravity": 0, "air_density": 0}


def vectors(limit):
    return st.tuples(*[st.floats(-limit, limit)] * 3)


def test_regulation_drop_tests():
    assert 1.727 < swings.drop_height_m("racquetball") < 1.829
    assert 0.635 < swings.drop_height_m("squash") < 0.762


@given(vectors(45), vectors(300))
def test_flight_follows_the_equation_of_drag_and_lift(velocity, spin):
    def slope(_, state):
        v, w = state[3:6], state[6:]
        k, speed, sideways = 1.2 * math.pi * RADIUS**2 / (2 * 0.0397), np.linalg.norm(v), np.cross(w, v)
        ratio = RADIUS * np.linalg.norm(sideways) / max(speed**2, 1e-12)
        lift = k * ratio / (1 + 2 * ratio) * speed**2 * sideways / max(np.linalg.norm(sideways), 1e-12)
        return [*v, *(np.array([0, -9.81, 0]) - k * 0.5 * speed * v + lift), *(-0.1 * k * 0.5 * speed * w)]

    expected = solve_ivp(slope, (0, 1), [0, 0, 0, *velocity, *spin], rtol=1e-8).y[:3, -1]
    path, _ = follow(world(ball(velocity=velocity, spin=spin)), 1)
    assert np.linalg.norm(path[-1, :3] - expected) < 0.001 + 0.0004 * np.linalg.norm(expected)


def test_random_swings_match_a_densely_stepped_reference():
    tally = swings.check_swings(400, seed=2)
    assert (tally.missed, tally.false_hits, tally.sunk) == (0, 0, 0)
    assert tally.clean > 50 and tally.worst_rebound < 0.001 and tally.worst_time_s < 1e-5


def test_no_ball_leaves_a_closed_court():
    hits, escapes = swings.thrash(90, seed=3)
    assert hits > 100 and escapes == 0


@given(vectors(40), vectors(500), st.floats(0, 1), st.floats(0, 2))
def test_a_still_wall_never_adds_energy(velocity, spin, restitution, friction):
    def energy(v, w):
        return np.dot(v, v) + 0.58 * RADIUS**2 * np.dot(w, w)

    keys = {"velocity": velocity, "spin": spin, "restitution": restitution, "friction": friction}
    path, _ = follow(world(FLOOR, ball(position=[0, 0.1, 0], **keys), **VACUUM), 0.2)
    assert energy(path[-1, 7:10], path[-1, 10:]) <= energy(velocity, spin) * (1 + 1e-9) + 1e-9
    assert path[:, 1].min() >= RADIUS - 1e-6


@pytest.mark.parametrize(("along", "expected"), [(3, 3 - 1.2 * 0.58 / 1.58 * 3), (30, 30 - 0.6 * 1.8 * 5)])
def test_a_steep_bounce_grips_and_a_shallow_one_slides(along, expected):
    path, _ = follow(
        world(FLOOR, ball(position=[0, 0.2, 0], velocity=[along, -5, 0], restitution=0.8), **VACUUM), 0.1
    )
    assert path[-1, 7:9] == pytest.approx([expected, 4])
    assert path[-1, 12] == pytest.approx(-(along - expected) / (0.58 * RADIUS))


def test_a_surface_that_states_its_restitution_has_the_last_word():
    falling = ball(position=[0, 0.2, 0], velocity=[0, -5, 0], restitution=0.9)
    path, _ = follow(world({**FLOOR, "restitution": 0.3}, falling, **VACUUM), 0.1)
    assert path[-1, 8] == pytest.approx(1.5)


def test_a_ball_slides_then_rolls_then_lies_perfectly_still():
    path, contacts = follow(
        world(FLOOR, ball(position=[0, RADIUS, 0], velocity=[2, 0, 0]), air_density=0), 10
    )
    assert path[30, 7] == pytest.approx(2 / 1.58, rel=0.04)
    assert path[30, 7] == pytest.approx(-path[30, 12] * RADIUS)
    assert np.abs(path[:, 1] - RADIUS).max() < 1e-6
    assert np.ptp(path[-120:, :3], axis=0).max() < 1e-9 and np.abs(path[-1, 7:]).max() < 1e-9
    assert len(contacts) == 1


def test_a_ball_rolls_down_a_slope_as_a_shell_does():
    slope = {**FLOOR, "rotation": from_turn((0, 0, -0.3)), "rolling_resistance": 0}
    start = [RADIUS * math.sin(0.3), RADIUS * math.cos(0.3), 0]
    path, _ = follow(world(slope, ball(position=start), air_density=0), 2)
    assert np.linalg.norm(path[-1, 7:10]) == pytest.approx(2 * 9.81 * math.sin(0.3) / 1.58, rel=0.01)


def test_a_ball_comes_to_rest_in_a_groove():
    sides = [{**FLOOR, "name": f"{sign}", "rotation": from_turn((0, 0, sign))} for sign in (-1, 1)]
    path, _ = follow(world(*sides, ball(position=[0.1, 1, 0], velocity=[0, 0, 0.1])), 12)
    assert path[-1, :2] == pytest.approx([0, RADIUS / math.cos(1)], abs=1e-4)
    assert np.ptp(path[-120:, :3], axis=0).max() < 1e-5


def test_a_ball_is_scooped_off_the_floor_and_carried_without_jitter():
    running, heights = (
        world(FLOOR, {**RACQUET, "position": [0, -0.05, 0]}, ball(position=[0.02, RADIUS, 0])),
        [],
    )
    for tick in range(1, 600):
        time_s = tick / 120
        place = (0.15 * (1 - math.cos(max(time_s - 1, 0) * 2)), -0.05 + 0.25 * time_s, 0.0)
        tilt = from_turn((0.05 * math.sin(3 * time_s), 0.0, 0.0))
        running.move("racquet", Pose(place, tilt))
        running.step()
        normal = (0, math.cos(2 * math.asin(tilt[0])), math.sin(2 * math.asin(tilt[0])))
        heights.append(np.subtract(running.state("blue").pose.position, place) @ normal - RADIUS - 0.005)
    assert running.resting_on("blue") == "racquet"
    assert np.abs(heights[60:]).max() < 1e-4


def test_a_racquet_that_jumps_does_not_launch_the_ball():
    running = world({**RACQUET, "position": [0, -0.3, 0]}, ball(), **VACUUM)
    for height in (0.3, 0.01, 0.03, -0.02, -0.3):
        running.move("racquet", Pose((0.0, height, 0.0), NO_ROTATION), jump=True)
        running.step(3)
        assert running.state("blue").velocity == (0, 0, 0)


def test_a_racquet_cannot_press_a_ball_through_the_floor():
    running = world(FLOOR, {**RACQUET, "position": [0, 0.2, 0]}, ball(position=[0, RADIUS, 0]))
    running.move("racquet", Pose((0.0, -0.3, 0.0), from_turn((0.05, 0.0, 0.0))), ticks=30)
    path, _ = follow(running, 1)
    assert path[:, 1].min() > RADIUS - 1e-6 and np.linalg.norm(path[:, 7:10], axis=1).max() < 5


def test_a_paddle_with_a_mass_takes_up_the_momentum():
    paddle = {"name": "bat", "type": "paddle", "mass": 0.1}
    running = world(paddle, ball(position=[0.08, 0.2, 0], velocity=[1, -10, 0]), **VACUUM)
    running.step(3)
    bat, blue = running.state("bat"), running.state("blue")
    assert np.multiply(bat.velocity, 0.1) + np.multiply(blue.velocity, 0.0397) == pytest.approx(
        [0.0397, -0.397, 0]
    )
    assert bat.pose.position[1] < -0.01 and bat.spin[2] < -10


@given(vectors(4), vectors(60), vectors(3))
def test_a_planned_stroke_sends_the_ball_where_it_was_meant_to_go(velocity, spin, leaving):
    velocity, leaving = add_scaled(velocity, (0, 0, 1), 6), add_scaled(leaving, (0, 0, -1), 10)
    running = world(RACQUET, ball(velocity=velocity, spin=spin), **VACUUM)
    stroke = running.stroke_for("blue", "racquet", running.state("blue"), leaving)
    centre = add_scaled((0, 0, 0), stroke.normal, -stroke.clearance_m)
    rotation = from_axes(unit(across(RIGHT, stroke.normal), RIGHT), stroke.normal)
    running.move("racquet", Pose(centre, rotation), jump=True)
    running.move("racquet", Pose(add_scaled(centre, stroke.velocity, 1 / 120), rotation))
    running.step()
    assert running.state("blue").velocity == pytest.approx(leaving, abs=0.02)
