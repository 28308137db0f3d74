import random

import pygame
import pytest
from msgspec.structs import replace

from app.editor import drafts
from app.memory import recall
from app.replaying import replay_game
from app.source import Choice
from app.viewing import Viewing
from engine.display.overlay import Label
from engine.display.view import project
from engine.events import AddObject, Serve, SetProperty
from engine.spatial.vector import add, distance
from engine.world.editing import find
from engine.world.scene import Scene
from engine.world.world import World
from games.file import load_game
from tests.app.editor.users import GARDEN, SIZE, YARD, HandUser, MouseUser, cell_names, walk_through
from tracking.recording.reader import Recording
from ui.editor.bench import Bench
from ui.theme import ACCENT

pytestmark = pytest.mark.usefixtures("events")
WALKED = ({"name": "bounce"}, {"name": "attract", "strength": 2.5, "power": "to.mass"})


def board_is_up(picture):
    """Its foot has words, and above them it is dark."""
    return picture[360:440, 700:900].max() < 60 and picture[470:490, 660:900].max() > 200


@pytest.mark.parametrize("kind", [MouseUser, HandUser])
def test_the_papers_walk_through_is_saved_reloads_identical_and_replays(kind, yard, clock, tmp_path):
    user = kind(load_game(str(yard)), clock)
    user.match.record(tmp_path / "a.mcap", Choice(), False, True)
    with user:
        walk_through(user)
        user.wait(20)
    assert user.world.matrix.cell("solid 1", "blue") == WALKED
    assert (user.world.leaves["solid 1"].shape, user.world.leaves["solid 1"].colour) == ("sphere", "#d8352a")
    assert user.world.position("blue") != (1, 0.0286, -1.5)
    assert load_game(str(yard)) == user.world.file
    assert yard.read_text().startswith(YARD) and not drafts.waiting()
    with Recording(tmp_path / "a.mcap") as recording:
        assert not any(isinstance(edit, Serve) for _, edits in recording.inputs() for edit in edits)
    assert replay_game(tmp_path / "a.mcap", Viewing(headless=True), True, None).frames == user.game.ticks


def lit_row(picture):
    """Where the chosen row of a menu starts, or 0."""
    return (picture[:, 188, 0] > 240).argmax()


@pytest.mark.window
def test_the_walk_through_in_a_real_window_outlives_a_kill_and_is_saved(yard, desktop):
    """The X server's own clicks, at the pixels where the buttons were found to be drawn."""
    with MouseUser(load_game(str(yard))) as user:
        walk_through(user)
    expected = yard.read_text()
    yard.write_text(YARD)
    with desktop.backwall("play", yard):
        desktop.do("mousemove", 300, 300, "key", "b")
        desktop.wait_for(board_is_up)
        desktop.do(*(word for pixel in user.clicks[:-1] for word in ("mousemove", *pixel, "click", 1)))
        desktop.wait_for(lambda _: "to.mass" in str(drafts.waiting()), seconds=60)
    desktop.do("mousemove", 5, 5)
    with desktop.backwall("play"):
        desktop.wait_for(lit_row)
        for key in ["Down"] * 4 + ["Return"] * 2:  # to Worlds, into it, and into the unsaved edits
            row = lit_row(desktop.look())
            desktop.do("key", key)
            desktop.wait_for(lambda picture, row=row: lit_row(picture) not in (0, row), seconds=60)
        desktop.do("key", "Return")  # Carry on editing
        desktop.wait_for(board_is_up)
        desktop.do("key", "ctrl+s")
        desktop.wait_for(lambda _: not drafts.waiting(), seconds=60)
    assert yard.read_text() == expected and load_game(str(yard)) == user.world.file


def test_without_bounce_the_ball_falls_through_the_floor_and_undo_restores_it(yard):
    with MouseUser(load_game(str(yard))) as user:
        user.pick("floor", "blue")
        user.press("Delete")
        user.wait(40)
        assert user.world.position("blue")[1] < -1
        user.press("Undo")
        user.wait(40)
        assert user.world.resting_on("blue") == "floor" and user.world.file == user.game.file
        user.key(pygame.K_y, pygame.KMOD_CTRL)
        assert cell_names(user.world, "floor", "blue") == []


@pytest.mark.parametrize("frame_s", [1 / 60, 1 / 1000])
def test_an_edit_shows_in_the_next_frame(yard, frame_s):
    with MouseUser(load_game(str(yard))) as user:
        user.pick("blue")
        user.press("Look")
        for colour in ("#d8352a", "#1f9d62", "#ffb92e"):
            user.click(user.place_of(colour), frame_s)
            assert user.frame.snapshot.things[1].colour == colour


def test_the_game_takes_over_the_scenes_of_a_rehearsal_and_builds_none(yard, monkeypatch):
    world, posted = World(load_game(str(yard))), []
    bench = Bench(world, posted.append)
    bench.do("paint", SetProperty("blue", "colour", "#000000"), SetProperty("floor", "colour", "#ffffff"))
    monkeypatch.setattr(Scene, "__init__", pytest.fail)
    for edit in posted:
        world.apply(edit)
    assert [thing.colour for thing in world.things[:2]] == ["#ffffff", "#000000"] and bench.world is world


def test_lines_lead_from_all_that_acts_on_the_chosen_object(yard):
    with MouseUser(load_game(str(yard))) as user:
        user.pick("blue")
        user.point(user.place_of("Look"))
        lines = [mark for mark in user.frame.marks if mark.kind == "line"]
        ball = user.world.position("blue")
        assert all(distance(add(line.position, line.sides[0]), ball) < 1e-6 for line in lines)
        starts = {user.world.position("floor"), user.world.position("racquet"), add(ball, (0.0, 0.7, 0.0))}
        assert {line.position for line in lines} == starts


def test_a_move_is_two_clicks_and_one_step_and_esc_takes_it_back(yard):
    with MouseUser(load_game(str(yard))) as user:
        user.pick("blue", "blue")
        user.point((0.0, 0.0, 0.0))
        user.key(pygame.K_ESCAPE)
        assert user.world.file == user.game.file and not user.editor.bench.done
        user.pick("blue")
        for x in (0.5, 1.0, 1.5):
            user.point((x, 0.0, -4.0))
        user.click((1.5, 0.0, -4.0))
        assert user.world.position("blue") == pytest.approx((1.5, 0.03, -4.0), abs=0.03)
        user.key(pygame.K_z, pygame.KMOD_CTRL)
        assert user.world.file == user.game.file


def test_a_model_is_pointed_at_where_it_is_drawn_and_stood_on_its_feet(yard):
    (yard.parent / "post.obj").write_text("v -.2 0 -.2\nv .2 0 .2\nv 0 2 0\nf 1 2 3\n")
    yard.write_text(f'{YARD}[[object]]\nname = "post"\ntype = "solid"\nmodel = "post.obj"\n')
    with MouseUser(load_game(str(yard))) as user:
        user.click((0.0, 1.8, 0.0))
        user.press("Move", "Further", "Further", "Further")
        user.click((1.0, 0.0, 1.0))
        assert user.world.position("post") == pytest.approx((1.0, 0.005, 1.0), abs=0.02)


@pytest.mark.parametrize(("part", "whole"), [("mill/blade", "An instance"), ("crate", "A group")])
def test_a_group_is_outlined_and_is_carried_by_its_parts(yard, part, whole):
    yard.write_text(GARDEN.replace('parent = "cart"', 'parent = "cart"\nposition = [0, 2, 0]'))
    with MouseUser(load_game(str(yard))) as user:
        user.press("Objects", part, "Part of")
        assert whole in user.words and any(mark.colour == ACCENT for mark in user.frame.marks)
        user.press("Move")
        user.click((0.0, 1.0, 0.0))
        x, y = project(user.court.camera.view(user.frame.snapshot, SIZE), user.world.position(part))
        assert (x * SIZE[0], y * SIZE[1]) == pytest.approx(user.pixel, abs=8)


def test_the_camera_finds_its_way_back_from_beyond_a_portal(yard):
    with MouseUser(load_game(str(yard))) as user:
        camera = user.court.camera
        start = camera.view(user.frame.snapshot, SIZE).eye
        camera.place(start._replace(position=(50.0, 2.0, 0.0)))
        user.wait()
        user.press("Back to the court")
        assert camera.view(user.frame.snapshot, SIZE).eye.position == pytest.approx(start.position)


def test_an_editor_needs_only_a_world_and_somewhere_to_post_however_late_edits_arrive(yard):
    world, posted = World(load_game(str(yard))), []
    bench = Bench(world, posted.append)
    bench.do("add", AddObject({"name": "mine", "type": "ball"}))
    bench.do("grow", SetProperty("mine", "radius", 0.2))
    world.apply(posted.pop(0))
    assert bench.world.leaves["mine"].radius == 0.2 and world.leaves["mine"].radius is None
    world.apply(posted.pop(0))
    world.apply(AddObject({"name": "theirs", "type": "ball"}))
    bench.undo()
    bench.undo()
    for edit in posted:
        world.apply(edit)
    assert bench.world is world and world.balls == ("blue", "theirs")


def test_a_refusal_is_shown_and_changes_nothing():
    with MouseUser(load_game("squash")) as user:
        user.press("Objects", user.game.rules.wall, "Delete")
        assert "no object has that name" in user.words
        user.press("Look", "size")
        for letter in "-3\r":
            user.key(ord(letter), letter=letter)
        assert "must be a number from 0.001" in user.words and user.world.file == user.game.file


def test_a_racquet_comes_back_at_the_size_it_was_given_whatever_the_difficulty_adds():
    def easy(file):
        return replace(file, game=replace(file.game, difficulty="easy"))

    def radius(user):
        return user.world.leaves[user.game.racquet].radius

    with MouseUser(easy(load_game("racquetball"))) as first:
        first.match.post(SetProperty("game", "difficulty", "medium"))
        first.wait(2)
        assert not first.court.workshop.unsaved
        first.match.post(SetProperty("game", "difficulty", "easy"))
        first.wait(2)
        first.editor.bench.do("grow", SetProperty(first.game.racquet, "radius", 0.3))
        first.wait(2)
    with MouseUser(easy(load_game("racquetball"))) as second:
        second.press("Bring them back")
        assert radius(second) == pytest.approx(0.3)
        saved = load_game(str(second.court.workshop.save()))
    assert find(saved, second.game.racquet).radius == 0.2
    assert radius(MouseUser(easy(saved))) == pytest.approx(0.3)


def test_a_rally_in_an_edited_world_or_a_copy_is_no_record_in_the_original():
    def best_after_a_rally(user):
        user.game.referee.score = replace(user.game.referee.score, best=9)
        user.screen.window.hold_pointer = lambda held: None
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_ESCAPE))
        user.court.play(user.screen)
        return recall().best_rallies.get("", {})

    with MouseUser(load_game("paddle")) as user:
        user.press("The room", "\N{MINUS SIGN}", "Save")
    assert best_after_a_rally(user) == {}
    assert best_after_a_rally(MouseUser(load_game(str(user.court.workshop.path)))) == {
        "Paddle (my-paddle.toml)": 9
    }
    assert best_after_a_rally(MouseUser(load_game("paddle")))["Paddle"] == 9


def test_unsaved_edits_are_offered_back(yard):
    with MouseUser(load_game(str(yard))) as first:
        first.pick("floor", "blue")
        first.press("Delete")
        assert len(drafts.waiting()) == 1  # before the editor is left, so a crash loses nothing
    with MouseUser(load_game(str(yard))) as second:
        assert "Unsaved edits" in second.words
        second.press("Bring them back")
        assert second.world.file == first.world.file and len(drafts.waiting()) == 1
        second.press("Undo")
    assert not drafts.waiting() and yard.read_text() == YARD


@pytest.mark.parametrize(
    ("name", "seed"),
    [("enclosed", 1), ("bullseye", 2), ("racquetball", 3), ("orbits", 4), ("gallery", 5), (None, 6)],
)
def test_any_clicks_can_be_saved_and_all_undone(name, seed, yard):
    chance = random.Random(seed)
    yard.write_text(GARDEN)
    with MouseUser(load_game(name or str(yard))) as user:
        start = user.world.file
        for _ in range(70):
            labels = [item.text for item in user.board.face if isinstance(item, Label) and item.size == 14]
            if chance.random() < 0.15:
                user.pick(chance.choice(list(user.world.leaves)))
            else:
                user.press(
                    chance.choice([label for label in labels if label not in ("Play", "Undo", "Save")])
                )
        saved, now = load_game(str(user.court.workshop.save())), user.world.file
        assert saved.cells == now.cells and len(saved.objects) == len(now.objects)
        assert all(item in now.objects or item.name == user.game.racquet for item in saved.objects)
        while user.editor.bench.done:
            user.key(pygame.K_z, pygame.KMOD_CTRL)
        assert user.world.file == start


@pytest.mark.parametrize(("keys", "offered"), [({}, False), ({pygame.K_b: print, pygame.K_r: print}, True)])
def test_the_key_strip_offers_only_the_keys_that_work_as_in_a_study_none_do(yard, keys, offered):
    user = MouseUser(load_game(str(yard)))
    user.screen.window.hold_pointer = lambda held: None
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_ESCAPE))
    user.court.play(user.screen, keys)
    words = {item.text for item in user.court.frame().overlay if isinstance(item, Label)}
    assert "pause" in words and words & {"build", "replay"} == ({"build", "replay"} if offered else set())


def test_putting_back_what_is_carried_undoes_nothing_that_the_panel_did_meanwhile(yard):
    with MouseUser(load_game(str(yard))) as user:
        user.press("Add an object", "wall")
        user.point((0.8, 0.0, 0.3))
        user.editor.bench.do("change gravity of room", SetProperty("room", "gravity", 1.62))
        user.key(pygame.K_ESCAPE)
        assert user.world.file.gravity == 1.62 and not user.editor.carried
