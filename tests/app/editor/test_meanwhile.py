"""A file or a draft that something else changes while its world is being edited."""

import shutil

import pytest

from app.editor import drafts
from engine.errors import UserError
from engine.events import AddObject, RemoveObject, SetCell, SetProperty
from engine.world.editing import find, new_object
from games.file import load_game
from tests.app.editor.test_saving import same_world, workshop_for
from tests.app.editor.users import YARD


def test_a_file_that_is_spoilt_before_the_first_edit_loses_no_edit(yard):
    shop = workshop_for(load_game(str(yard)))
    yard.write_text(half_typed := f"{YARD}[[object]\n")
    shop.bench.do("", SetProperty("blue", "radius", 0.1))
    shop.keep()
    with pytest.raises(UserError, match=r"line \d+.*Save a copy"):
        shop.save()
    assert len(drafts.waiting()) == 1 and yard.read_text() == half_typed
    assert same_world(load_game(str(shop.save(as_copy=True))), shop.bench.world.file)


def test_two_games_that_add_objects_of_one_name_keep_both(yard):
    one, other = (workshop_for(load_game(str(yard))) for _ in range(2))
    for shop, x in ((one, 1), (other, 2)):
        shop.bench.do("", new_object(shop.bench.world.file, "ball", position=[x, 0, 0]))
    other.bench.do("", SetCell("floor", "ball 1", ()))
    one.save(), other.save()
    other.bench.do(
        "",
        SetProperty("ball 1", "radius", 0.5),
        new_object(other.bench.world.file, "ball", position=[3, 0, 0]),
    )
    file = load_game(str(other.save()))
    balls = [(item.name, item.position[0], item.radius) for item in file.objects[3:]]
    assert balls == [("ball 1", 1, None), ("ball 2", 2, 0.5), ("ball 3", 3, None)]
    assert [cell.target for cell in file.cells] == ["ball 2"]


def test_an_object_that_was_edited_here_and_deleted_in_the_file_is_written_again(yard):
    one, other = (workshop_for(load_game(str(yard))) for _ in range(2))
    one.bench.do("", RemoveObject("floor"))
    other.bench.do("", SetProperty("floor", "colour", "#112233"))
    one.save()
    assert find(load_game(str(other.save())), "floor") == find(other.bench.world.file, "floor")


def test_an_old_draft_replaces_no_newer_object_and_names_what_has_gone(yard):
    old, new = (workshop_for(load_game(str(yard))) for _ in range(2))
    old.bench.do(
        "", AddObject({"name": "ball 1", "type": "ball", "radius": 0.1}), SetProperty("floor", "size", [1, 1])
    )
    old.keep()
    new.bench.do("", AddObject({"name": "ball 1", "type": "ball", "radius": 0.2}), RemoveObject("floor"))
    assert new.take_up(*new.earlier_drafts()) == ["floor"]
    assert [new.bench.world.leaves[name].radius for name in ("ball 1", "ball 2")] == [0.2, 0.1]


def test_a_draft_that_another_game_threw_away_is_written_again(yard):
    shop = workshop_for(load_game(str(yard)))
    shop.bench.do("", RemoveObject("floor"))
    shop.keep()
    shutil.rmtree(drafts.drafts_folder())
    shop.keep()
    assert len(drafts.waiting()) == 1
