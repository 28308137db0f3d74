import os
import tomllib

import pytest
from msgspec.structs import replace
from PIL import Image

from app.editor import drafts
from app.editor.drafts import SHIPPED
from app.editor.workshop import Workshop
from app.site.overrides import overridden
from engine.errors import UserError
from engine.events import AddObject, MoveObject, RemoveObject, SetCell, SetProperty
from engine.meshes import read_mesh
from engine.world.editing import find, new_object, written
from engine.world.world import World
from games.file import load_game, playable, worlds_folder
from tests.app.editor.users import GARDEN, YARD

INLINE = """\
# All on few lines.
object = [
    { name = "floor", type = "floor", size = [8, 10] },  # the ground
    { name = "post", type = "solid" },
    { name = "blue", type = "ball", values = { charge = 1, spare = 2 } },  # the ball
    { name = "racquet", type = "racquet" },
]
interaction = [{ from = "post", to = "blue", do = ["spring"] }]
"""
SHOUTED = """\
NAME = '''
[[object]]
'''
[[Object]]
Name = "floor"
TYPE = "Floor"
Size = [8, 10]  # the ground
[[Interaction]]
From = "post"
To = "blue"
Do = ["spring"]
[[Object]]
name = "post"
type = "solid"
path = [
[0, 0, 1, 0, 0, 0, 0, 1],
[1, 0, 2, 0, 0, 0, 0, 1]
]
[[Object]]  # the ball
name = "blue"
type = "ball"
[Object.values]
charge = 1
spare = 2
"""


def workshop_for(file):
    world = World(playable(file))
    return Workshop(world, world.apply)


def same_world(a, b):
    return replace(a, folder="", filename="", game=replace(a.game, court=None)) == replace(
        b, folder="", filename="", game=replace(b.game, court=None)
    )


def test_only_what_was_edited_is_rewritten(yard):
    shop = workshop_for(load_game(str(yard)))
    shop.bench.do("", SetProperty("floor", "size", [9, 10]), SetProperty("room", "gravity", 1.62))
    shop.save()
    assert yard.read_text() == YARD.replace("[8, 10]", "[9, 10]").replace(
        '"Yard"\n', '"Yard"\ngravity = 1.62\n'
    )


def test_a_deleted_object_takes_its_own_comment_and_no_other(yard):
    shop = workshop_for(load_game(str(yard)))
    shop.bench.do("", RemoveObject("floor"))
    shop.save()
    assert "# The ground" not in yard.read_text() and "# It lies still" in yard.read_text()


@pytest.mark.parametrize("text", [INLINE, SHOUTED, "\ufeff" + INLINE.replace("\n", "\r\n")])
def test_files_as_people_write_them_keep_their_comments(tmp_path, text):
    (path := tmp_path / "a.toml").write_bytes(text.encode())
    shop = workshop_for(load_game(str(path)))
    for edit in (
        SetProperty("floor", "size", [3, 3]),
        SetProperty("blue", "values", {"charge": -1, "new": [1, 2, 3]}),
        SetCell("post", "blue", ({"name": "attract", "strength": "to.charge"},)),
        MoveObject("post", (1.0, 1.0, 1.0)),
        AddObject({"name": 'a "gust"\n[[object]]', "type": "field"}),
        SetCell("floor", "ball", ()),
        RemoveObject("post"),
    ):
        shop.bench.do("", edit)
        shop.save()
        assert load_game(str(path)) == shop.bench.world.file
    saved = path.read_bytes().decode()
    assert "# the ground" in saved and "# the ball" in saved and ("\r\n" in saved) == ("\r\n" in text)


@pytest.mark.parametrize("path", sorted(SHIPPED.rglob("*.toml")), ids=lambda path: path.stem)
def test_a_shipped_world_is_saved_among_the_users_own(path):
    before, shop = path.read_text(), workshop_for(load_game(str(path)))
    file = shop.bench.world.file
    shop.bench.do("", new_object(file, "ball"), SetProperty(file.objects[0].name, "position", [0, 0.001, 0]))
    saved = shop.save()
    assert saved.is_relative_to(worlds_folder()) and path.read_text() == before
    assert same_world(load_game(str(saved)), shop.bench.world.file)
    assert all(line.partition(" # ")[2] in saved.read_text() for line in before.splitlines())
    shop.bench.undo()
    assert shop.save() == saved and same_world(load_game(str(saved)), file)


def test_a_read_only_world_goes_there_too_with_its_models_and_replaces_no_other(yard):
    (yard.parent / "parts").mkdir()
    (yard.parent / "parts/fin.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")
    yard.chmod(0o444)
    paths = []
    for _ in range(2):
        shop = workshop_for(load_game(str(yard)))
        shop.bench.do("", new_object(shop.bench.world.file, "solid", model="parts/fin.obj"))
        paths.append(shop.save())
        assert same_world(load_game(str(paths[-1])), shop.bench.world.file)
    assert yard.read_text() == YARD and [path.stem for path in paths] == ["yard", "yard 2"]


def test_a_shipped_world_is_saved_under_a_name_of_its_own_that_finds_it():
    for name, gravity in (("my-orbits", 1.0), ("my-orbits 2", 2.0)):
        shop = workshop_for(load_game("orbits"))
        shop.bench.do("", SetProperty("room", "gravity", gravity))
        assert shop.save().stem == name
        assert load_game(name.upper()).gravity == gravity != load_game("orbits").gravity
    with pytest.raises(UserError, match='did you mean "my-orbits"'):
        load_game("my-orbit")


def test_a_failed_save_leaves_the_old_file_and_the_draft(yard, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    shop = workshop_for(load_game(str(yard)))
    shop.bench.do("", RemoveObject("floor"))
    shop.keep()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match=r"not saved.*No space left"):
        shop.save()
    assert yard.read_text() == YARD and shop.unsaved and len(drafts.waiting()) == 1
    assert not list(yard.parent.glob(".yard*"))


def test_a_users_folder_that_cannot_be_written_stops_no_save_in_place(yard, monkeypatch):
    monkeypatch.setenv("BACKWALL_HOME", str(yard / "home"))
    shop = workshop_for(load_game(str(yard)))
    shop.bench.do("", RemoveObject("floor"))
    with pytest.raises(UserError, match="would not survive a crash"):
        shop.keep()
    with pytest.raises(UserError, match="not saved"):
        shop.save(as_copy=True)
    assert load_game(str(shop.save())) == shop.bench.world.file


def test_what_was_typed_into_the_file_meanwhile_stays(yard):
    shop = workshop_for(load_game(str(yard)))
    shop.bench.do("", SetProperty("blue", "radius", 0.1))
    shop.keep()
    yard.write_text(YARD.replace("[8, 10]", "[2, 2]"))
    shop.save()
    file = load_game(str(yard))
    assert (find(file, "floor").size, find(file, "blue").radius) == ((2, 2), 0.1)


def test_a_world_whose_file_has_gone_can_still_be_saved(yard):
    shop = workshop_for(load_game(str(yard)))
    shop.bench.do("", SetProperty("blue", "radius", 0.1))
    shop.keep()
    yard.unlink()
    assert same_world(load_game(str(shop.save())), shop.bench.world.file)


def test_a_sites_overrides_never_reach_the_file(yard):
    yard.write_text(YARD.replace('"ball"\n', '"ball"\ntags = ["toy"]\n'))
    site = {"toy": {"colour": "#ff0000", "radius": 0.2, "values": {"lab": 7}}}
    shop = workshop_for(overridden(load_game(str(yard)), site))
    played = shop.bench.world.file
    shop.bench.do("", AddObject(written(find(played, "blue"), played) | {"name": "copy"}))
    shop.bench.do("", SetProperty("blue", "values", {"lab": 7, "mine": 1}))
    shop.bench.do("", SetProperty("blue", "colour", "#00ff00"))
    shop.save()
    assert find(load_game(str(yard)), "blue").colour == "#00ff00"
    shop.bench.undo()  # to the site's red
    shop.save()
    _, blue, _, copy = tomllib.loads(yard.read_text())["object"]
    assert blue["values"] == {"mine": 1} and blue["colour"] == "#2050ff" and "radius" not in blue
    assert copy.keys() == {"name", "type", "position", "tags"}


def test_a_damaged_draft_is_named_and_left(capsys):
    drafts.drafts_folder().mkdir(parents=True)
    (path := drafts.drafts_folder() / "a.json").write_text('{"version": 2')
    assert drafts.waiting() == {} and str(path) in capsys.readouterr().err and path.exists()


@pytest.fixture
def garden(tmp_path):
    (path := tmp_path / "garden.toml").write_text(GARDEN)
    return path


def test_comments_that_stand_apart_outlive_the_object_above_them(garden):
    shop = workshop_for(load_game(str(garden)))
    shop.bench.do("", RemoveObject("lawn"), RemoveObject("cart"), SetProperty("room", "values", {"pull": 3}))
    assert load_game(str(shop.save())) == shop.bench.world.file
    for kept in ("# ---- The windmill ----\n", '# name = "for later"\n', "pull = 3  # strongly\n"):
        assert kept in garden.read_text()


def test_what_a_type_states_cannot_be_unset_and_so_can_always_be_saved(garden):
    shop = workshop_for(load_game(str(garden)))
    shop.bench.do("", SetProperty("red", "radius", 0.3), SetProperty("red", "values", {"lift": 1}))
    shop.save()
    shop.bench.do("", SetProperty("red", "radius", None), SetProperty("red", "values", {}))
    red = find(load_game(str(shop.save())), "red")
    assert red == find(shop.bench.world.file, "red") and (red.radius, red.values) == (0.15, {"lift": -0.1})


def test_an_object_that_an_action_needs_is_not_deleted(garden):
    with pytest.raises(UserError, match='action "Paint"'):
        workshop_for(load_game(str(garden))).bench.do("", RemoveObject("door"))


def test_an_edit_that_would_spoil_another_room_is_refused(garden):
    garden.write_text(GARDEN + '[[object]]\nname = "toy"\ntype = "ball"\nroom = "shed"\n')
    shop = workshop_for(load_game(str(garden)))
    with pytest.raises(UserError, match=r'in the room "shed".*to\.lift'):
        shop.bench.do("", SetCell("self", "ball", ({"name": "gravity", "strength": "to.lift"},)))
    assert not shop.unsaved


def test_a_layout_that_cannot_take_an_edit_can_still_be_saved_as_a_copy(yard):
    yard.write_text(text := f"{YARD}[values]\n[object.values]\nlate = 1\n")
    shop = workshop_for(load_game(str(yard)))
    shop.bench.do("", SetProperty("racquet", "values", {"late": 2}))
    with pytest.raises(UserError, match="Save a copy"):
        shop.save()
    assert yard.read_text() == text
    assert same_world(load_game(str(shop.save(as_copy=True))), shop.bench.world.file)


def test_a_shipped_worlds_draft_does_not_depend_on_where_backwall_is_installed():
    shop = workshop_for(load_game("paddle"))
    shop.bench.do("", RemoveObject("floor"))
    shop.keep()
    assert [draft.world for draft in drafts.waiting().values()] == ["paddle.toml"]


def test_a_model_that_is_chosen_after_the_first_save_follows_the_copy():
    shop = workshop_for(load_game("paddle"))
    shop.save()
    shop.bench.do("", new_object(shop.bench.world.file, "solid", model="models/duck.ply"))
    assert same_world(load_game(str(shop.save())), shop.bench.world.file)


def test_a_copy_takes_the_models_of_unused_types_with_their_parts_and_nothing_else(yard):
    folder = yard.parent
    (folder / "fin.obj").write_text(
        "mtllib fin.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 1\nvt 0 0\nf 1/1 2/1 3/1\n"
    )
    (folder / "fin.mtl").write_text("newmtl a\nKd 1 1 1\nmap_Kd fin.png\n")
    Image.new("RGB", (2, 2), "red").save(folder / "fin.png")
    (folder / "private.bin").write_text("")
    yard.write_text(f'{YARD}[[type]]\nname = "fin"\ntype = "solid"\nmodel = "fin.obj"\n')
    copy = workshop_for(load_game(str(yard))).save(as_copy=True)
    assert {path.name for path in copy.parent.iterdir()} == {"yard.toml", "fin.obj", "fin.mtl", "fin.png"}
    assert read_mesh(copy.parent / "fin.obj").vertices[0, 6:9].tolist() == [1, 0, 0]
