import random

import msgspec
import numba.core.event
import numpy as np
import pytest

from engine.errors import UserError
from engine.events import AddObject, Edit, EnterRoom, MoveObject, RemoveObject, Restart, SetCell, SetProperty
from engine.properties import as_tables, checked
from engine.world import editing
from engine.world.catalogue import interactions
from engine.world.file import WorldFile
from engine.world.world import World
from tests.engine.world.worlds import FLOOR, RADIUS, ball, world

LIFT = {"name": "lift", "type": "group", "path": [[0, 0, 0, 0, 0, 0, 0, 1], [2, 0, 2, 0, 0, 0, 0, 1]]}


def busy():
    return world(
        FLOOR,
        ball(position=[0, 2, 0], velocity=[1, 0, 0], spin=[0, 9, 0]),
        {"name": "bat", "type": "paddle", "parent": "lift", "position": [3, 1, 0]},
        LIFT,
        {"name": "twin", "type": "instance", "of": "bat", "position": [0, 0, 5]},
        {"name": "moon", "type": "planet", "position": [9, 9, 9]},
        type=[{"name": "planet", "type": "ball", "radius": 0.2, "values": {"pull": 2}}],
        interaction=[{"from": "twin/bat", "to": "blue", "do": []}],
    )


def test_a_restart_puts_back_those_named_or_all_however_many():
    fresh = world(FLOOR, *(ball(name=f"{n}", position=[n / 50, 1, 0], velocity=[0, 0, 1]) for n in range(99)))
    running = fresh.copy()
    running.step(30)
    flown = running.state("8")
    running.apply(Restart(("7", "gone meanwhile")))
    assert (running.state("7"), running.state("8")) == (fresh.state("7"), flown)
    running.apply(Restart())
    assert running.hashed() == fresh.hashed()
    running.step(30)
    assert running.state("8").pose.position == pytest.approx(flown.pose.position, abs=1e-9)


def test_without_bounce_the_ball_falls_through_and_undo_restores_it():
    running = world(FLOOR, ball(position=[0, 1, 0]))
    before = running.file
    assert running.matrix.cell("ground", "blue") == ({"name": "bounce"},)
    running.apply(SetCell("ground", "blue", ()))
    fallen = running.copy()
    assert not fallen.step(120)
    assert fallen.position("blue")[1] < -1
    running.apply(editing.undoing(before, running.file))
    assert running.file == before
    assert running.step(120)
    assert running.position("blue")[1] > 0


def test_an_edit_leaves_the_rest_exactly_as_it_was_and_compiles_nothing():
    running = busy()
    running.step(100)
    left_alone = running.copy()
    with numba.core.event.install_recorder("numba:compile") as compiling:
        running.apply(RemoveObject("twin"))
        running.apply(editing.new_object(running.file, "ball", position=[50, 5, 50]))
        for item in running.matrix.offered("blue", "ball 1"):
            running.apply(SetCell("blue", "ball 1", (item,)))
            running.copy().step()
    assert not compiling.buffer
    assert running.position("bat") == left_alone.position("bat")
    running.step(100), left_alone.step(100)
    assert running.state("blue") == left_alone.state("blue")


def test_a_move_is_in_the_rooms_frame_and_shows_at_once():
    running = busy()
    running.step(120)
    for name in ("bat", "blue", "ground", "twin/bat", "lift"):
        running.apply(MoveObject(name, (1.0, 2.0, 3.0), (0.0, 0.6, 0.0, 0.8)))
        assert running.position(name) == pytest.approx((1, 2, 3), abs=1e-5)
        assert running.state(name).pose.rotation == pytest.approx((0, 0.6, 0, 0.8), abs=1e-5)
    running.step(120)
    assert running.position("lift") == pytest.approx((1, 3, 3))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (AddObject({"name": "blue", "type": "ball"}), "two objects are named"),
        (AddObject({"name": "x", "type": "comet"}), "choose from ball, .*planet"),
        (RemoveObject("nobody"), "no object is named"),
        (RemoveObject("blue"), "out of a game under way"),
        (MoveObject("blue", (0.0, float("nan"), 0.0)), "NaN"),
        (MoveObject("room", (0.0, 0.0, 0.0)), "no object"),
        (SetCell("ground", "blue", ({"name": "attract", "strength": "to.pull"},)), "must be a number"),
        (SetCell("blue", "ground", ("gravity",)), "acts only on"),
        (SetProperty("room", "Folder", "/"), "cannot be set"),
        (SetProperty("lift", "parent", "lift"), "loop"),
        (EnterRoom("attic"), 'no room "attic"'),
    ],
)
def test_a_bad_edit_changes_nothing(edit, message):
    running = busy()
    running.needed = frozenset({"blue"})
    running.step(30)
    file, state = running.file, running.hashed()
    with pytest.raises(UserError, match=message):
        running.apply(edit)
    assert (running.file, running.hashed()) == (file, state)


def test_any_edits_can_be_stored_written_and_undone():
    chance, running = random.Random(3), busy()
    files = [running.file]
    for _ in range(80):
        a, b = (chance.choice(list(running.leaves)) for _ in range(2))
        offered = running.matrix.offered(a, b)
        edit = chance.choice(
            [
                *[editing.new_object(running.file, chance.choice(editing.addable(running.file)))] * 2,
                RemoveObject(chance.choice([a, "lift"] if "bat" in running.leaves else [a])),
                MoveObject(a, (chance.random(), 1.0, 0.0)),
                SetProperty("room", "gravity", chance.random()),
                *[SetCell(a, b, tuple(chance.sample(offered, min(len(offered), 2))))] * 2,
            ]
        )
        running.apply(msgspec.msgpack.decode(msgspec.msgpack.encode(edit), type=Edit))
        if isinstance(edit, SetCell):
            assert running.matrix.cell(a, b) == edit.do
        running.step(3)
        files.append(file := running.file)
        lists = {"object": file.objects, "interaction": file.cells}
        tables = {key: [editing.written(each, file) for each in items] for key, items in lists.items()}
        assert checked(as_tables(file) | tables, WorldFile, "saved") == file
    assert np.isfinite(running.poses()).all()
    for earlier in reversed(files[:-1]):
        undo = editing.undoing(earlier, running.file)
        running.apply(msgspec.msgpack.decode(msgspec.msgpack.encode(undo), type=Edit))
        assert running.file == earlier


def test_an_editor_can_ask_what_acts_and_what_could():
    matrix = busy().matrix
    acting = {name: [item["name"] for item in do] for name, do in matrix.acting_on("blue").items()}
    assert acting == {
        "room": ["gravity", "air"],
        "ground": ["bounce"],
        "bat": ["bounce"],
        "blue": ["integrate"],
    }
    assert "integrate" in [item["name"] for item in matrix.offered("blue", "blue")]
    numbers = matrix.bindings("moon", "blue", "attract", "strength")
    assert {"from.pull", "to.mass", "room.gravity", "to.velocity.y"} <= set(numbers)
    assert not {"to.pull", "to.velocity"} & set(numbers)
    assert all(each.description for each in interactions().values())


def test_rooms_run_apart_and_a_portal_says_where_it_leads():
    running = world(
        FLOOR,
        {"name": "shelf", "type": "group"},
        ball(position=[0, RADIUS, 0], parent="shelf"),
        {"name": "door", "type": "portal", "position": [0, 1, -2], "to": "moon", "arrive": [5, 0, 0]},
        ball(name="rock", room="moon"),
        room=[{"name": "hall"}, {"name": "moon", "gravity": 1.6, "air_density": 0}],
        interaction=[{"from": "ground", "to": "blue", "do": ["bounce"]}],
    )
    assert running.portal_between((0, 1.6, -1.9), (0, 1.6, -2.1)).arrive == (5, 0, 0)
    assert running.portal_between((1, 1.6, -1.9), (1, 1.6, -2.1)) is None
    for moon in (World(running.file, "moon"), World(editing.one_room(running.file, "moon"))):
        moon.step(120)
        assert list(moon.leaves) == ["rock"]
        assert moon.position("rock")[1] == pytest.approx(-0.8)
    running.needed = frozenset({"blue"})
    running.apply(EnterRoom("moon"))
    running.apply(editing.new_object(running.file, "wall"))
    assert list(running.leaves) == ["blue", "rock", "wall 1"]
    assert running.file.objects[-1].room == "moon"


def test_a_ball_named_ball_does_not_hide_its_type_or_its_own_cell():
    balls = ball(name="ball"), ball(name="red", position=[1, 0, 0])
    running = world(*balls, interaction=[{"from": "ball", "to": "ball", "do": ["attract"]}])
    running.step(10)
    assert 0 < running.position("ball")[0] == pytest.approx(1 - running.position("red")[0])
    assert running.matrix.cell("ball", "ball") == ({"name": "integrate"},)
    running.apply(SetCell("ball", "ball", ()))
    assert running.matrix.acting_on("ball").keys() == {"room", "red"}
