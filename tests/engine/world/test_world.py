import math

import numpy as np
import pytest

from engine.errors import UserError
from tests.engine.world.worlds import FLOOR, RADIUS, ball, follow, from_text, world

QUARTER_TURN = [0, math.sqrt(0.5), 0, math.sqrt(0.5)]


def test_groups_and_instances_place_their_leaves():
    running = world(
        {"name": "pair", "type": "group", "shared": True},
        {"name": "bat", "type": "paddle", "parent": "pair", "position": [1, 0, 0]},
        {"name": "court", "type": "group", "position": [0, 10, 0]},
        {"name": "a", "type": "instance", "of": "pair", "parent": "court"},
        {
            "name": "b",
            "type": "instance",
            "of": "pair",
            "transforms": [{"rotation": QUARTER_TURN}, {"position": [5, 0, 0]}],
        },
    )
    assert [thing.name for thing in running.things] == ["a/bat", "b/bat"]
    assert running.poses()[:, :3] == pytest.approx(np.array([[1, 10, 0], [5, 0, -1]]))


def test_a_moving_group_carries_a_paddle_into_a_ball():
    running = world(
        {"name": "lift", "type": "group", "path": [[0, 0, 0, 0, 0, 0, 0, 1], [1, 0, 2, 0, 0, 0, 0, 1]]},
        {"name": "bat", "type": "paddle", "parent": "lift", "position": [3, 0, 0]},
        ball(position=[3, 1, 0], restitution=0.5),
        gravity=0,
        air_density=0,
    )
    path, (contact,) = follow(running, 1)
    assert (contact.surface, contact.time_s) == ("bat", pytest.approx((1 - 0.005 - RADIUS) / 2))
    assert path[-1, 7:10] == pytest.approx([0, 3, 0])


def test_a_path_keeps_its_corners_between_ticks():
    jab = [[time_s, 0, height, 0, 0, 0, 0, 1] for time_s, height in ((0.101, 0), (0.104, 0.06), (0.107, 0))]
    objects = {"name": "bat", "type": "paddle", "path": jab}, ball(position=[0, 0.08, 0], restitution=1)
    path, _ = follow(world(*objects, gravity=0, air_density=0), 0.2)
    assert path[-1, 8] == pytest.approx(40)


def test_a_named_cell_beats_one_for_types_whatever_their_order():
    cells = [{"from": "ground", "to": "blue", "do": ["bounce"]}, {"from": "floor", "to": "ball", "do": []}]
    running = world(FLOOR, ball(position=[0, 1, 0]), ball(name="red", position=[1, 1, 0]), interaction=cells)
    assert {contact.ball for contact in running.step(120)} == {"blue"}
    assert running.state("red").pose.position[1] < -1


def test_two_balls_that_attract_keep_a_circular_orbit():
    balls = [ball(name=f"{sign}", position=[sign, 0, 0], velocity=[0, 0, sign]) for sign in (-1, 1)]
    cell = {"from": "ball", "to": "ball", "do": [{"name": "attract", "strength": 4}]}
    path, _ = follow(world(*balls, interaction=[cell], gravity=0, air_density=0), 100)
    assert np.abs(np.linalg.norm(path[:, :3], axis=1) - 1).max() < 1e-4


def test_a_copy_runs_on_alone_and_many_ticks_at_once_are_the_same():
    running = world(FLOOR, *(ball(name=f"{n}", position=[n, 0.1 + n / 50, 0]) for n in range(9)))
    twin, before = running.copy(), running.hashed()
    together = list(twin.step(2000))
    assert running.hashed() == before
    assert [contact for _ in range(2000) for contact in running.step()] == together
    assert running.hashed() == twin.hashed()


def test_a_property_changes_while_the_ball_flies_on():
    running = world(FLOOR, ball(position=[0, 9, 0]), air_density=0)
    running.step(60)
    running.set_property("room", "gravity", 0)
    running.set_property("blue", "colour", "#00ff00")
    with pytest.raises(UserError, match="blue: radius is -1"):
        running.set_property("blue", "radius", -1)
    running.step(60)
    assert running.state("blue").velocity == pytest.approx((0, -9.81 / 2, 0))
    assert running.things[1].colour == "#00ff00"


def test_keys_and_choices_may_be_in_any_case():
    typed = from_text('Gravity = 1\n[[Object]]\nName = "b"\nTYPE = "Ball"\nkind = "SQUASH"')
    assert typed.file == from_text('gravity = 1\n[[object]]\nname = "b"\ntype = "ball"\nkind = "squash"').file


@pytest.mark.parametrize(
    ("objects", "keys", "message"),
    [
        ([ball(radius=-1)], {}, 'object "blue": radius is -1, but must be a number from 0.001 to 10000 m'),
        ([ball(position=[0, math.nan, 0])], {}, "position number 2 is NaN"),
        ([ball(position=[0, 1])], {}, "must be a list of 3 numbers"),
        ([ball(color="#ffffff")], {}, 'no key "color"; choose from .*colour'),
        ([ball(type="bal")], {}, 'type is "bal"; choose from ball, floor'),
        ([ball(rotation=[0, 0, 0, 0])], {}, "has no length"),
        ([ball(path=[[1, 0, 0, 0, 0, 0, 0, 1]] * 2)], {}, "times must increase"),
        ([ball(), ball()], {}, 'two objects are named "blue"'),
        ([ball(parent="nobody")], {}, "no group has that name"),
        ([{"name": "g", "type": "group", "parent": "g"}], {}, "form a loop"),
        ([{"name": "i", "type": "instance", "of": "i"}], {}, "contains itself"),
        ([ball()], {"interaction": [{"from": "sun", "to": "ball", "do": []}]}, 'no object is named "sun"'),
        (
            [ball()],
            {"interaction": [{"from": "room", "to": "ball", "do": ["bounce"]}]},
            "bounce acts only from",
        ),
        ([ball()], {"interaction": [{"from": "room", "to": "ball", "do": ["fly"]}]}, "choose from gravity"),
        ([], {"version": 99}, "version is 99"),
    ],
)
def test_a_mistake_is_named(objects, keys, message):
    with pytest.raises(UserError, match=message):
        world(*objects, **keys)


def test_instances_cannot_multiply_without_limit():
    objects = [{"name": f"g{level}", "type": "group", "shared": level > 0} for level in range(10)]
    objects += [
        {"name": f"i{level}.{n}", "type": "instance", "of": f"g{level + 1}", "parent": f"g{level}"}
        for level in range(9)
        for n in range(10)
    ]
    with pytest.raises(UserError, match="over 50,000 objects"):
        world(*objects)
