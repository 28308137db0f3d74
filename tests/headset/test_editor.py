"""The editor against Monado, worked by the controllers alone."""

import pytest

from app.editor.controls import HEADSET_ASIDE_M, HEADSET_TURN_RAD, HEADSET_WIDTH_M
from engine.display.view import looking_at
from engine.events import AddObject, Fly, MoveObject, SetProperty
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import from_heading
from engine.spatial.vector import add
from tests.headset.sitting import answer_beforehand, sitting
from tests.headset.test_play import AT_THE_CEILING, DOWN, UP, choose, menu_is_up
from ui.editor.board import HEIGHT, PITCH, ROWS_Y, WIDTH
from ui.floating import AHEAD_M

pytestmark = pytest.mark.headset
HAND = (0.25, 1.1, -0.3)


def test_an_object_is_added_placed_and_painted_and_the_player_flies(rig, tmp_path):
    def click(place):
        wearer.right.pose = looking_at(HAND, place)
        game.settle()
        game.press(wearer.right, "trigger")

    def on_board(row, x=WIDTH / 2):
        board = Pose(add(add(wearer.head.position, AHEAD_M), HEADSET_ASIDE_M), from_heading(HEADSET_TURN_RAD))
        point_m = HEADSET_WIDTH_M / WIDTH
        return apply(board, ((x - WIDTH / 2) * point_m, (HEIGHT / 2 - ROWS_Y - row * PITCH) * point_m, 0.0))

    wearer = rig.wearer
    wearer.right.pose = Pose(HAND, AT_THE_CEILING)
    answer_beforehand()
    with sitting(rig, tmp_path, "squash") as game:
        game.press(wearer.right, "b")
        game.until(lambda: menu_is_up(rig), "the pause menu")
        choose(game, DOWN, DOWN)  # Edit this world
        game.until(lambda: not menu_is_up(rig), "the editor")
        click(on_board(0))  # Add an object
        click(on_board(4))  # a solid
        click((-0.4, 1.3, -2.0))
        click(on_board(1, x=25))  # red
        game.when(lambda now: now.things[-1].colour == "#d8352a", "the red solid")
        game.press(wearer.left, "stick", UP)
        game.until(lambda: game.edits(Fly)[-1:] == [Fly()], "landing")
        assert game.edits(Fly)[0].velocity == pytest.approx((0, 0, -3), abs=0.11)
        assert [edit.table["type"] for edit in game.edits(AddObject)] == ["solid"] and game.edits(MoveObject)
        assert game.edits(SetProperty)[-1] == SetProperty("solid 1", "colour", "#d8352a")
