"""`backwall play --display hmd` against Monado, worked by head and controllers alone."""

import math
import threading
import time
from contextlib import closing, contextmanager

import numpy as np
import pytest
from pytest import approx

from app.memory import recall
from engine.display.view import View, project
from engine.events import Recentre, SetPlayArea, Teleport, Turn
from engine.snapshot import RACQUET_SHAFT_M, Segment
from engine.spatial.pose import Pose, apply, compose, invert
from engine.spatial.rotation import NO_ROTATION, from_heading, from_turn, heading
from tests.app.walls.rooms import run
from tests.headset.rig import BLIND, FINE
from tests.headset.sitting import answer_beforehand, sitting
from tests.headset.test_session import probing, report_when
from tracking.devices.axes import to_tracker
from tracking.emulators.catalogue import EMULATORS
from tracking.emulators.scene import Scene
from tracking.emulators.wire import Wire
from tracking.player import Player, load_player

pytestmark = pytest.mark.headset

PALM_UP = from_turn((0.0, 0.0, -math.pi / 2))  # a right hand, with the handle pointing ahead
AT_THE_CEILING = from_turn((math.pi / 2, 0.0, 0.0))  # so that it points at no menu
UP, DOWN, RIGHT = (0.0, 1.0), (0.0, -1.0), (1.0, 0.0)


def head_of(snapshot):
    """Between the eyes."""
    neck = snapshot.bodies[0].poses[Segment.HEAD].tolist()
    return compose(Pose(tuple(neck[:3]), tuple(neck[3:])), Player().head_from_eyes())


def stands_at(snapshot):
    return snapshot.bodies[0].poses[Segment.HEAD, :3].tolist()


def place_of(snapshot, shape):
    return snapshot.poses[[thing.shape for thing in snapshot.things].index(shape), :3].tolist()


def pixels_of(eye, colour):
    return int((abs(eye.astype(int) - colour).max(axis=2) < 30).sum())


def menu_is_up(rig):
    """Its chosen row is a long bar in the accent colour."""
    return max(pixels_of(row[None], (255, 197, 61)) for row in rig.eyes()[0][150:400:4]) > 150


def choose(game, *pushes):
    for push in pushes:
        game.press(game.wearer.left, "stick", push)
    game.press(game.wearer.right, "trigger")


def test_a_first_game_from_the_questions_to_quitting(rig, tmp_path):
    wearer = rig.wearer
    wearer.right.pose = Pose((0.25, 1.1, -0.3), AT_THE_CEILING)
    with sitting(rig, tmp_path, "paddle") as game:
        game.until(lambda: menu_is_up(rig), "the first question")
        choose(game)  # the right hand
        wearer.right.pose = Pose((0.0, 1.33, -0.3), NO_ROTATION)  # level with the second row: seated
        game.settle()
        choose(game)
        assert recall().headset.seated is True

        wearer.right.pose = Pose((0.25, 1.2, -0.2), PALM_UP)
        game.settle()
        ready = game.when(lambda now: now.bodies and place_of(now, "racquet")[2] < -0.4, "the racquet")
        room_from_stage = compose(head_of(ready), invert(wearer.head))
        strings = apply(room_from_stage, (0.25, 1.2, -0.2 - RACQUET_SHAFT_M))
        assert place_of(ready, "racquet") == approx(strings, abs=0.002)
        assert game.edits(SetPlayArea)[-1].seated and not game.calls("xrApplyHapticFeedback")

        def served_onto_the_strings():
            game.press(wearer.right, "trigger")
            return game.latest().score.hits

        game.until(served_onto_the_strings, "a hit")
        game.until(lambda: game.calls("xrApplyHapticFeedback"), "its pulse")

        wearer.right.pose = Pose((0.25, 1.2, -0.2), AT_THE_CEILING)
        game.press(wearer.left, "b")
        game.until(lambda: menu_is_up(rig), "the pause menu")
        game.press(wearer.left, "stick", UP)  # round to Quit
        wearer.right.trigger = True
        wearer.send()
        result = game.result()
    assert result["hits"] >= 1
    assert result["sensors"]["head"] == approx([0.0, 1.65, 0.0, *NO_ROTATION], abs=1e-6)
    assert result["sensors"]["offhand"][:3] == approx(wearer.left.pose.position, abs=1e-6)
    run("replay", game.recording, "--verify", "--headless")


@pytest.mark.parametrize("percent", [FINE])
def test_the_view_moves_only_when_told_and_each_eye_sees_the_ball_in_its_place(rig, tmp_path):
    wearer = rig.wearer
    answer_beforehand()
    with probing(rig) as probe:
        eyes = report_when(probe, lambda report: "eyes" in report and report["readings"][-1][1])["eyes"]
    wearer.right.pose = Pose((0.1, 0.8, 0.2), NO_ROTATION)  # out of sight
    with sitting(rig, tmp_path, "paddle") as game:
        start = game.when(lambda now: now.bodies, "the player")
        room_from_stage = compose(head_of(start), invert(wearer.head))
        game.settle()
        for picture, (pose, *tangents) in zip(rig.eyes(), eyes, strict=True):
            view = View(compose(room_from_stage, Pose(*map(tuple, pose))), *tangents)
            across, down = project(view, place_of(start, "ball"))
            rows, columns = np.nonzero(picture[:, :, 2].astype(int) - picture[:, :, 1] > 60)
            middle = [(each.min() + each.max() + 1) / 2 for each in (columns, rows)]
            assert middle == approx([across * picture.shape[1], down * picture.shape[0]], abs=1)
        game.until(lambda: rig.mirror()[:270].std() > 20, "the spectators' picture")

        fence = (25, 211, 255)
        assert pixels_of(rig.eyes()[0], fence) == 0
        wearer.left.pose = Pose((-0.1, 1.1, -1.1), from_turn((-0.8, 0.0, 0.0)))
        game.settle()
        game.until(lambda: pixels_of(rig.eyes()[0], fence) > 100, "the edge of the play area")

        game.press(wearer.left, "stick", RIGHT)
        turned = game.when(lambda now: abs(heading(head_of(now).rotation)) > 0.1, "a snap turn")
        assert heading(head_of(turned).rotation) == approx(math.radians(-30), abs=1e-3)
        assert stands_at(turned) == approx(stands_at(start), abs=1e-3)

        game.press(wearer.left, "stick", UP)
        there = stands_at(game.when(lambda now: stands_at(now)[2] < -0.5, "a teleport"))
        (teleport,) = game.edits(Teleport)
        assert there[::2] == approx(teleport.position[::2], abs=1e-3)

        game.press(wearer.left, "a")
        back = head_of(game.when(lambda now: stands_at(now)[2] > -0.1, "recentring"))
        assert [*back.position, heading(back.rotation)] == approx([*head_of(start).position, 0], abs=1e-3)
        assert (len(game.edits(Turn)), len(game.edits(Recentre))) == (1, 1)


def test_lost_tracking_holds_the_ball_lost_focus_pauses_and_a_dead_runtime_keeps_the_game(rig, tmp_path):
    wearer = rig.wearer
    answer_beforehand()
    wearer.left.pose = Pose((-0.25, 1.1, -0.3), AT_THE_CEILING)
    with sitting(rig, tmp_path, "squash") as game:
        game.when(lambda now: now.bodies, "the player")
        game.press(wearer.left, "trigger")
        wearer.right.active = False
        game.settle()
        lost_s = game.when(lambda now: True, "the game to go on").time_s
        held, still = (game.when(lambda now: now.time_s > lost_s + 1, "a second more") for _ in range(2))
        assert held.score.in_play or held.score.rallies
        assert place_of(still, "ball") == place_of(held, "ball")

        wearer.right.active, wearer.right.pose = True, Pose((0.3, 1.3, -0.3), AT_THE_CEILING)
        game.settle()
        game.when(lambda now: place_of(now, "racquet") != place_of(held, "racquet"), "the racquet's return")

        with probing(rig) as other:  # the runtime gives the headset to the newcomer
            report_when(other, lambda report: report["focused"])
            game.settle()
        game.until(lambda: menu_is_up(rig), "the pause menu")
        paused_s = game.latest().time_s
        choose(game)
        played_s = game.when(lambda now: now.time_s > paused_s + 1, "play to resume").time_s

        rig.monado.kill()
        assert game.process.wait(timeout=120) == 1
    assert "lost the headset" in game.said() and "Traceback" not in game.said()
    assert game.latest().time_s >= played_s
    run("replay", game.recording, "--verify", "--headless")


@pytest.mark.parametrize("percent", [BLIND])
def test_a_play_area_is_marked_from_the_menu_and_reaches_the_game(rig, tmp_path):
    wearer, corners = rig.wearer, ((-0.75, -0.75), (0.75, -0.75), (0.75, 0.75), (-0.75, 0.75))
    answer_beforehand()
    wearer.right.pose = Pose((0.25, 1.1, -0.3), AT_THE_CEILING)
    with sitting(rig, tmp_path, "squash") as game:
        game.press(wearer.right, "b")
        choose(game, UP, UP, UP)  # Headset
        choose(game, DOWN, DOWN)  # Play area
        choose(game)  # Mark its corners
        for x, z in corners:
            wearer.right.pose = Pose((x, 1.1, z), AT_THE_CEILING)
            game.settle()
            choose(game)
        assert recall().headset.corners == corners
        game.press(wearer.right, "b")
        game.until(lambda: game.latest() and game.edits(SetPlayArea)[-1].corners == corners, "the new area")


@contextmanager
def moving_together(wearer, stage_from_tracker):
    """A Fastrak's port. Its sensor and the left controller are on one hand, which draws circles."""
    over = threading.Event()

    def sensor(station, _):
        angle = 3 * time.perf_counter()
        place = (0.4 * math.cos(angle), 1.3 + 0.3 * math.sin(angle), -0.3 + 0.1 * math.sin(2 * angle))
        wearer.left.pose = Pose(
            place, from_turn((0.5 * math.sin(1.3 * angle), 0.5 * math.cos(0.7 * angle), 0))
        )
        wearer.send()
        on_the_hand = compose(wearer.left.pose, Pose((-0.04, 0.0, 0.03), NO_ROTATION))
        return to_tracker(compose(invert(stage_from_tracker), on_the_hand))

    from tracking.emulators.terminal import Terminal  # Windows lacks it

    with closing(Terminal(EMULATORS["fastrak"](Scene(sensor, 1), Wire()))) as terminal:
        thread = threading.Thread(target=terminal.serve, args=(over.is_set,))
        thread.start()
        try:
            yield terminal.path
        finally:
            over.set()
            thread.join()


@pytest.mark.parametrize("percent", [BLIND])
def test_a_serial_tracker_is_aligned_and_then_drives_a_left_arm(rig, tmp_path):
    wearer, stage_from_tracker = rig.wearer, Pose((0.2, 1.1, 0.4), from_heading(0.4))
    wearer.right.pose = Pose((0.25, 1.1, -0.3), AT_THE_CEILING)
    with (
        moving_together(wearer, stage_from_tracker) as port,
        sitting(rig, tmp_path, "squash", "--tracker", f"fastrak:{port}", "--baud", 115200) as game,
    ):
        choose(game, DOWN)
        assert load_player(None).hand == "left"
        choose(game)
        found = game.until(lambda: recall().headset.alignments, "the alignment")[f"fastrak:{port}"]
        assert not found.mirrored
        assert math.dist(found.stage_from_tracker.position, stage_from_tracker.position) < 0.05
        assert heading(found.stage_from_tracker.rotation) == approx(0.4, abs=0.05)
        game.settle()
        choose(game)
        playing = game.when(lambda now: now.bodies, "the player")
        assert playing.bodies[0].left_handed
        game.process.terminate()
        sensors = game.result()["sensors"]
    x, y, _ = sensors["hand"][:3]
    assert math.hypot(x / 0.4, (y - 1.3) / 0.3) == approx(1, abs=0.3)  # on the circle, in the headset's space
    assert sensors["offhand"][:3] == approx(wearer.right.pose.position, abs=1e-6)
