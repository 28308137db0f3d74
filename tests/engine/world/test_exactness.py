"""Scenes that a coarser step, or a careless threshold, gets wrong without a word."""

import math

import numpy as np
import pytest

from engine.events import AddObject, RemoveObject, SetProperty
from engine.world.state import ROOM, STEPS
from engine.world.world import World
from tests.engine.world.worlds import FLOOR, RADIUS, ball, cell, follow, space, world

ELASTIC = {"restitution": 1, "friction": 0}
SOLID_BALLS = cell("ball", "ball", "bounce")
MASS = 0.0397


@pytest.mark.parametrize(("stiffness", "damping"), [(100, 0), (100, 0.2), (10, 8)])
def test_a_stiff_or_heavily_damped_spring_follows_its_formula(stiffness, damping):
    spring = cell("room", "blue", {"name": "spring", "stiffness": stiffness, "damping": damping})
    path, _ = follow(space(ball(position=[0.1, 0, 0]), spring), 1)
    (a, b), times = np.roots([MASS, damping, stiffness]), np.arange(1, 121) / 120
    truth = 0.1 * ((b * np.exp(a * times) - a * np.exp(b * times)) / (b - a)).real
    assert path[:, 0] == pytest.approx(truth, abs=0.001)


def test_a_paddle_swung_by_a_group_hits_at_the_speed_of_its_arc():
    turned = [0.05, 0, 0, 0, 0, 0, math.sin(1.5), math.cos(1.5)]  # 60 rad/s
    arm = {"name": "arm", "type": "group", "path": [[0, 0, 0, 0, 0, 0, 0, 1], turned]}
    blade = {"name": "blade", "type": "paddle", "parent": "arm", "position": [0.6, 0, 0]}
    path, _ = follow(space(arm, blade, ball(position=[0, 0.6, 0], **ELASTIC)), 0.1)
    lever_m = math.sqrt(0.6**2 - (RADIUS + 0.005) ** 2)
    assert np.linalg.norm(path[-1, 7:10]) == pytest.approx(2 * 60 * lever_m, rel=0.002)


@pytest.mark.parametrize("gravity", [0, 9.81])
def test_slow_balls_keep_their_restitution(gravity):
    cue = ball(position=[0, RADIUS, 0], velocity=[0.1, 0, 0], **ELASTIC)
    red = ball(name="red", position=[0.1, RADIUS, 0], **ELASTIC)
    running = world(FLOOR, cue, red, interaction=[SOLID_BALLS], gravity=gravity, air_density=0)
    assert ("blue", "red") in {(contact.surface, contact.ball) for contact in running.step(120)}
    assert [running.state(name).velocity[0] for name in running.balls] == pytest.approx([0, 0.1], abs=1e-6)


def test_a_light_ball_dropped_on_a_heavy_one_is_thrown_back_faster():
    lower = ball(position=[0, 0.1, 0], velocity=[0, -30, 0], mass=1, **ELASTIC)
    upper = lower | {"name": "red", "position": [0, 0.2, 0], "mass": 0.1}
    running = space(FLOOR, lower, upper, SOLID_BALLS)
    running.step(10)
    assert running.state("red").velocity[1] == pytest.approx(30 * 2.9 / 1.1)


def test_a_sliding_ball_slows_by_its_friction_alone():
    sliding = ball(position=[0, RADIUS, 0], velocity=[5, 0, 0], friction=0.2)
    path, _ = follow(world(FLOOR, sliding, air_density=0), 0.5)
    assert path[-1, 7] == pytest.approx(5 - 0.2 * 9.81 * 0.5)


@pytest.mark.parametrize("height_m", [0.3, 0.5, 0.9])
def test_a_trigger_sees_a_ball_that_bounces_in_and_out_within_a_tick(height_m):
    mat = {"name": "mat", "type": "trigger", "size": [1, 0.1, 1]}
    stepped = space(FLOOR, mat, ball(position=[0, height_m, 0], velocity=[0, -60, 0])).step(10)
    assert [signal.time_s for signal in stepped.signals] == pytest.approx([(height_m - 0.05) / 60])


@pytest.mark.parametrize("ticks", [1, 30, 60, 90])
def test_a_bounce_at_the_very_end_of_a_tick_scores_once(ticks):
    falling = ball(position=[0, RADIUS + ticks / 120, 0], velocity=[0, -1, 0])
    running = space(FLOOR, falling, cell("ground", "blue", "bounce", "trigger"))
    running.step(120)
    assert running.points == 1


def test_an_edited_room_is_laid_out_as_a_fresh_one_is():
    balls = [ball(name=f"{n}", position=[n, 1, 0], mass=1 + n, values={"k": n}) for n in range(4)]
    running = world(FLOOR, *balls, ball(parent="cart"), {"name": "cart", "type": "group"})
    for edit in (
        RemoveObject("0"),
        SetProperty("cart", "position", [0, 3, 0]),
        SetProperty("room", "values", {"first": 7}),
        SetProperty("2", "radius", 0.2),
        AddObject(ball(name="0")),
    ):
        running.apply(edit)
        fresh = World(running.file)
        assert running.things == fresh.things
        assert (running.scene.state == fresh.scene.state).all()


def test_simulate_names_an_interaction_that_does_nothing(backwall, tmp_path):
    (tmp_path / "w.toml").write_text(
        'object = [{ name = "b", type = "ball" }, { name = "bat", type = "paddle" }]\n'
        'interaction = [{ from = "b", to = "bat", do = [] }, { from = "bat", to = "b", do = [] }]'
    )
    said = backwall("simulate", "w.toml", "--seconds", 0).stderr
    assert said.count("does nothing") == said.count('from "b" to "bat" does nothing') == 1


def test_a_room_with_a_player_takes_fewer_steps_and_a_court_whole_ticks():
    def steps(*tables):
        return space(*(ball(name=f"{n}") for n in range(50)), *tables).scene.state[ROOM, STEPS]

    pull, racquet = cell("room", "ball", "attract"), {"name": "mine", "type": "racquet"}
    assert steps(pull) > steps(pull, racquet) > steps(FLOOR, racquet) == 1
