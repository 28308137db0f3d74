import math
import os
import random

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.distance import pdist

from engine.events import SetProperty
from engine.world.grid import neighbours
from tests.engine.world.worlds import FLOOR, RADIUS, ball, cell, follow, space, world

SUN = {"name": "sun", "type": "solid", "shape": "none"}
BREEZE = {"name": "breeze", "type": "field", "size": [100, 100, 100]}


def solved(acceleration, position, velocity, seconds):
    def slope(_, y):
        return [*y[3:], *acceleration(y[:3], y[3:])]

    times = np.arange(1, 120 * seconds + 1) / 120
    return solve_ivp(slope, (0, seconds), [*position, *velocity], t_eval=times, rtol=1e-10, atol=1e-12).y.T


def test_ten_turns_of_an_eccentric_orbit_follow_scipy():
    start = {"position": [1, 0, 0], "velocity": [0, 0.3, 0.9]}
    path, _ = follow(space(SUN, ball(**start), cell("sun", "blue", {"name": "attract", "strength": 2})), 20)
    truth = solved(lambda x, v: -2 * x / np.linalg.norm(x) ** 3, *start.values(), 20)[:, :3]
    assert (np.linalg.norm(path[:, :3] - truth, axis=1) / np.linalg.norm(truth, axis=1)).max() < 0.01


@pytest.mark.parametrize(
    ("actor", "item", "law"),
    [
        (SUN, {"name": "gravity", "strength": "to.velocity.length"}, lambda x, v: (0, -np.linalg.norm(v), 0)),
        (SUN, {"name": "attract", "place": "to.velocity", "power": -1}, lambda x, v: -v),
        (
            SUN | {"values": {"g": 3}},
            {"name": "attract", "strength": "from.g", "power": -1},
            lambda x, v: -3 * x,
        ),
        (
            SUN,
            {"name": "spring", "stiffness": 2, "length": 0.5, "damping": 0.3},
            lambda x, v: -(2 * (np.linalg.norm(x) - 0.5) + 0.3 * v @ (u := x / np.linalg.norm(x))) * u / 0.5,
        ),
        (BREEZE | {"flow": [1, 2, 3]}, {"name": "wind", "grip": 2}, lambda x, v: 2 * ((1, 2, 3) - v)),
        (
            BREEZE | {"swirl": 2, "outward": -1},
            {"name": "push"},
            lambda x, v: 2 * np.cross((0, 1, 0), x) / math.hypot(x[0], x[2]) - x / np.linalg.norm(x),
        ),
    ],
)
@pytest.mark.parametrize("pace", [1, 0.5])
def test_each_force_and_binding_follows_its_law(actor, item, law, pace):
    start = {"position": [1, 0.2, 0], "velocity": [0, 0.3, 1.2]}
    running = space(actor, ball(mass=0.5, **start), cell(actor["name"], "blue", item))
    running.set_pace(pace)
    running.step(round(120 / pace))
    assert running.position("blue") == pytest.approx(solved(law, *start.values(), 1)[-1, :3], abs=1e-3)


def test_an_output_can_be_another_field_and_never_goes_through_a_floor():
    drift = {"name": "gravity", "strength": "room.drift", "into": "to.position"}
    running = space(FLOOR, ball(position=[0, 3, 0]), cell("room", "blue", drift), values={"drift": 2})
    running.step(120)
    assert (running.position("blue")[1], running.state("blue").velocity) == (pytest.approx(1), (0, 0, 0))
    running.step(120)
    assert running.position("blue")[1] == pytest.approx(RADIUS, abs=1e-5)


@pytest.mark.parametrize(("shape", "inside"), [("box", 3), ("cylinder", 2), ("sphere", 1)])
def test_a_field_acts_only_inside_its_volume(shape, inside):
    places = [[0.9, 0, 0], [0.9, 0.9, 0], [0.9, 0.9, 0.9], [1.1, 0, 0]]
    balls = [ball(name=f"{n}", position=place) for n, place in enumerate(places)]
    running = space(BREEZE | {"shape": shape, "size": [2, 2, 2], "flow": [0, 0, 1]}, *balls)
    running.step()
    assert [running.state(f"{n}").velocity[2] > 0 for n in range(4)] == [n < inside for n in range(4)]


def test_colour_shows_a_fields_strength_and_a_list_runs_in_its_order():
    by_strength = {
        "name": "colour",
        "by": "from.field.length",
        "high": 4,
        "cold": "#000000",
        "hot": "#c80064",
    }
    green = {"name": "colour", "cold": "#00ff00"}
    field = BREEZE | {"flow": [4, 0, 0], "fade": 1}
    for do, shown in (((green, by_strength), "640032"), ((by_strength, green), "00ff00")):
        running = space(field, ball(position=[25, 0, 0]), cell("breeze", "blue", *do))
        running.step()
        assert running.effects().colours[3:].hex() == shown


def test_shuffling_objects_and_additive_interactions_changes_nothing():
    chance = random.Random(1)

    def point(spread):
        return [chance.uniform(-spread, spread) for _ in range(3)]

    objects = [ball(name=f"{n}", position=point(0.15), velocity=point(5), spin=point(9)) for n in range(40)]
    objects += [FLOOR | {"position": [0, -0.18, 0]}, BREEZE | {"swirl": 3}]
    drift = {"name": "push", "by": "from.velocity", "strength": 0.01, "into": "to.position"}
    lists = {
        ("ball", "ball"): ["attract", "spring", "bounce", drift, drift | {"into": "to.velocity"}],
        ("breeze", "ball"): ["wind", "push", "gravity"],
        ("room", "ball"): ["gravity", "air"],
    }
    results = []
    for _ in range(6):
        cells = [cell(a, b, *chance.sample(do, len(do))) for (a, b), do in lists.items()]
        running = world(*chance.sample(objects, len(objects)), interaction=chance.sample(cells, 3))
        assert len(running.step()) > 10
        results.append([np.hstack([*(state := running.state(f"{n}")).pose, *state[1:]]) for n in range(40)])
    assert np.ptp(results, axis=0).max() < 1e-12


@pytest.mark.parametrize("speed", [1, 80])
def test_two_balls_rebound_as_the_textbook_says(speed):
    plain = {"restitution": 0.8, "friction": 0}
    light = ball(position=[-0.503, 0, 0], velocity=[speed, 0, 0], mass=1, **plain)
    running = space(light, ball(name="heavy", mass=3, **plain), cell("ball", "ball", "bounce"))
    contacts, at_s = list(running.step(120)), (0.503 - 2 * RADIUS) / speed
    assert {(c.surface, c.ball) for c in contacts} == {("blue", "heavy"), ("heavy", "blue")}
    assert contacts[0].time_s == pytest.approx(at_s)
    assert running.position("heavy")[0] == pytest.approx(0.45 * speed * (1 - at_s))
    assert running.state("blue").velocity[0] == pytest.approx(-0.35 * speed)


def test_a_crowd_keeps_its_momentum_and_gains_no_energy():
    chance = np.random.default_rng(1)
    grid = np.mgrid[-3:3, -3:3, -3:3].reshape(3, -1).T * 0.1
    masses, velocities = chance.uniform(0.1, 1, len(grid)), chance.normal(size=grid.shape) - 20 * grid
    balls = [
        ball(name=f"{n}", position=grid[n].tolist(), velocity=velocities[n].tolist(), mass=float(masses[n]))
        for n in range(len(grid))
    ]
    running = space(*balls, cell("ball", "ball", "bounce"))
    trail = running.new_trail(60)
    assert len(running.step(60, trail)) > 500
    assert masses @ trail[-1, :, 7:10] == pytest.approx(masses @ velocities)
    energy = ((trail[:, :, 7:10] ** 2).sum(2) + 0.58 * RADIUS**2 * (trail[:, :, 10:] ** 2).sum(2)) @ masses
    assert (np.diff(energy) < 1e-9).all()


def test_the_grid_finds_just_what_trying_every_pair_does():
    chance = np.random.default_rng(2)
    for count, spread in ((1, 1), (2, 0), (300, (1, 1, 1)), (300, (9, 0, 0)), (300, (3, 0.01, 3))):
        spheres = np.column_stack([chance.normal(size=(count, 3)) * spread, chance.uniform(0.01, 0.1, count)])
        spheres[0, 3], spheres[-1, 0] = 2, 1e4 * (count > 2)
        a, b = np.triu_indices(count, 1)
        near = pdist(spheres[:, :3]) < spheres[a, 3] + spheres[b, 3]
        assert sorted(np.sort(neighbours(spheres)).tolist()) == np.column_stack([a, b])[near].tolist()


def test_a_heap_settles_in_a_box():
    sides = [([-0.15, 0, 0], [0, 0, -1, 1]), ([0.15, 0, 0], [0, 0, 1, 1])]
    sides += [([0, 0, -0.15], [1, 0, 0, 1]), ([0, 0, 0.15], [-1, 0, 0, 1])]
    walls = [
        {"name": f"{p}", "type": "wall", "size": [20, 20], "position": p, "rotation": r} for p, r in sides
    ]
    chance = random.Random(1)
    places = [[chance.uniform(-0.1, 0.1), 0.1 + 0.03 * n, chance.uniform(-0.1, 0.1)] for n in range(75)]
    balls = [ball(name=f"{n}", position=place) for n, place in enumerate(places)]
    running = world(FLOOR, *walls, *balls, interaction=[cell("ball", "ball", "bounce")])
    running.step(1200)
    before = running.poses()[5:, :3]
    assert not running.step(12)
    assert np.abs(running.poses()[5:, :3] - before).max() < 0.01
    assert np.abs(before[:, ::2]).max() < 0.15 - 0.99 * RADIUS
    assert before[:, 1].min() > 0.99 * RADIUS
    assert pdist(before).min() > 1.95 * RADIUS


@pytest.mark.parametrize("shape", ["box", "sphere", "cylinder"])
@pytest.mark.parametrize("speed", [1, 200])
def test_a_trigger_scores_once_however_fast_the_ball(shape, speed):
    goal = {"name": "goal", "type": "trigger", "shape": shape, "size": [0.02, 1, 1], "points": 7}
    missing = ball(name="wide", position=[-0.503, 0.6, 0], velocity=[speed, 0, 0])
    running = space(goal, missing, ball(position=[-0.503, 0, 0], velocity=[speed, 0, 0]))
    stepped = running.step(120)
    (signal,) = stepped.signals
    assert (signal.ball, signal.time_s, running.points) == ("blue", pytest.approx(0.493 / speed), 7)
    assert not stepped


def test_a_surface_triggers_at_each_bounce():
    scoring = cell("ground", "blue", "bounce", {"name": "trigger", "points": 2})
    running = world(
        FLOOR, ball(position=[0, 1, 0]), ball(name="red", position=[1, 1, 0]), interaction=[scoring]
    )
    assert running.points == 0
    assert len(running.step(600)) == running.points > 8


def test_own_types_give_properties_and_default_interactions():
    types = [{"name": "Balloon", "type": "ball", "radius": 0.2, "values": {"lift": -1}}]
    cells = [
        cell("room", "balloon", {"name": "gravity", "strength": "to.lift"}),
        cell("room", "ball", "gravity"),
    ]
    balloons = {"name": "a", "type": "balloon"}, {"name": "b", "type": "BALLOON", "values": {"lift": -4}}
    running = world(*balloons, ball(), type=types, interaction=cells)
    running.step(120)
    assert running.poses()[:, 1] == pytest.approx([0.5, 2, -9.81 / 2])
    assert running.things[0].size[0] == 0.4


def test_what_blows_up_is_stopped_and_the_rest_goes_on():
    wild = cell("room", "blue", {"name": "spring", "stiffness": 1e9})
    pull = cell("blue", "red", {"name": "attract", "strength": 1e-9})
    balls = ball(position=[1, 1, 0]), ball(name="red", position=[5, 1, 0], velocity=[0, 0, 1])
    running = space(*balls, wild, pull)
    running.step(120)
    assert running.stopped == running.effects().stopped == ("blue",)
    assert np.isfinite(running.poses()).all()
    assert running.position("red") == pytest.approx((5, 1, 1), abs=1e-6)
    running.apply(SetProperty("blue", "mass", 1e9))
    running.step(10)
    assert not running.stopped


PLUG_IN = '''
from backwall import Slot, add_to, interaction, reaches, read_number, slot


@interaction(strength=Slot("number", 1.0, "sideways", "m/s^2"), into=Slot("output", "to.acceleration"))
def shove(step, actors, targets, values):
    """Pushes along X."""
    for actor in actors:
        for row in targets:
            if reaches(step.state, actor, row):
                strength = read_number(step.state, slot(values, 0), actor, row)
                add_to(step.state, slot(values, 1), row, (strength, 0.0, 0.0))
'''


def test_an_installed_package_adds_an_interaction(backwall, tmp_path):
    (info := tmp_path / "shove-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: shove\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[backwall.interactions]\nshove = shoving:shove\n")
    (tmp_path / "shoving.py").write_text(PLUG_IN)
    (tmp_path / "w.toml").write_text(
        'object = [{ name = "b", type = "ball", mass = 6 }]\n'
        'interaction = [{ from = "room", to = "b", do = [{ name = "shove", strength = "to.mass" }] }]'
    )
    installed = os.environ | {"PYTHONPATH": str(tmp_path)}
    table = backwall("simulate", "w.toml", "--seconds", 1, "--out", "-", env=installed).stdout
    assert float(table.splitlines()[-1].split(",")[2]) == pytest.approx(3)
