import json
import math

import numpy as np
import pytest

from engine.errors import UserError
from engine.events import TICK_S, Fly, Sample, UseSensors
from engine.snapshot import Segment
from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION
from engine.world.world import World
from games.file import WORLDS, load_game
from games.game import Game
from tracking.player import Player


def test_the_planets_keep_their_orbits():
    world = World(load_game("orbits"))
    names = [name for name, leaf in world.leaves.items() if leaf.like == "planet"]

    def distances():
        return [math.dist(world.position(name), world.position("sun")) for name in names]

    before = distances()
    world.step(120 * 60)
    assert len(names) == 12
    assert distances() == pytest.approx(before, rel=0.02)


def test_the_wind_bends_a_shot_and_keeps_the_feathers_up():
    world = World(load_game("wind-tunnel"))
    world.step(120 * 20)
    assert min(world.position(name)[1] for name in world.balls if name != "white") > 0.2
    world.launch("white", (0.0, 0.8, -1.0), (0.0, 1.0, -6.0))
    world.step(36)
    assert world.state("white").velocity[0] == pytest.approx(4 * (1 - math.exp(-1 / 5.4)), rel=0.1)


def test_a_duck_scores_quacks_and_falls_over():
    world = World(load_game("gallery"))
    world.launch("white", (0.0, 0.7, -3.0), (0.0, 0.0, -15.0))
    world.step(24)
    effects = world.effects()
    assert effects.points == 5
    assert [world.things[row].name for row, frame in effects.frames if frame] == ["duck 3"]
    assert effects.sounds[0].file.endswith("quack.ogg")


@pytest.mark.parametrize(
    ("gravity", "start", "velocity", "seconds"),
    [(9.81, (0.35, 0.53, -4.05), (0, 0, 0), (0, 1)), (0, (0, 2, -2), (0, 0.01, 0), (15, 15.1))],
    ids=["on the shelf", "afloat"],
)
def test_a_ball_that_will_never_come_back_ends_the_rally(gravity, start, velocity, seconds):
    game = Game(load_game("gallery"), Player())
    world, referee = game.world, game.referee
    world.set_property("room", "gravity", gravity)
    world.step(20 * 120)  # the wait is counted from the serve
    world.launch(game.ball, start, velocity)
    referee.serve()
    while referee.score.in_play and world.time_s < 40:
        referee.watch([contact for contact in world.step() if contact.ball == game.ball])
    assert referee.score.last.reason == "out of reach" and seconds[0] < world.time_s - 20 < seconds[1]


def test_a_ball_may_be_carried_on_the_racquet_for_any_time():
    game = Game(load_game("paddle"), Player())
    world, referee = game.world, game.referee
    world.move(game.racquet, Pose((0.0, 1.0, 0.0), NO_ROTATION), jump=True)
    world.launch(game.ball, (0.0, 1.04, 0.0))
    referee.serve()
    while world.time_s < 20:
        referee.watch(list(world.step()))
    assert referee.score.in_play and world.resting_on(game.ball) == game.racquet


def test_a_tracked_player_flies_through_a_portal_with_ball_and_racquet():
    game = Game(load_game("orbits"), Player())

    held = {"hand": (0.3, 1.2, -0.3), "head": (0.0, 1.7, 0.0)}

    def run(seconds, *edits):
        for tick in range(round(seconds / TICK_S)):
            time_s = game.time_s + TICK_S
            game.tick(
                [Sample(time_s, role, Pose(at, NO_ROTATION), time_s) for role, at in held.items()],
                () if tick else edits,
            )
        return game.avatar.body.poses[Segment.HEAD, :3]

    start = run(0.5, UseSensors({role: role for role in held}))
    assert run(0.5, Fly((0.0, 1.0, 0.0))) - start == pytest.approx([0, 0.5, 0], abs=0.03)
    way = np.array(game.world.position("to the moon")) - run(0.1, Fly())
    run(1.05, Fly(tuple(way.tolist())))
    assert game.world.room == "moon"
    assert run(0.2, Fly()) == pytest.approx(start, abs=0.3)
    assert {game.ball, game.racquet, "earth"} <= {thing.name for thing in game.snapshot.things}


@pytest.mark.parametrize("text", ["", "# soon\n", 'name = "Void"', 'folder = "/"'])
def test_a_file_with_no_world_in_it_is_refused(tmp_path, text):
    (path := tmp_path / "void.toml").write_text(text)
    with pytest.raises(UserError, match=r"void\.toml.*(no objects|folder cannot be set)"):
        load_game(str(path))


def test_a_mistake_in_any_room_is_found_at_once(tmp_path):
    (path := tmp_path / "w.toml").write_text(
        'room = [{ name = "a" }, { name = "b" }]\n'
        'object = [{ name = "x", type = "solid", room = "b", model = "gone.obj" }]'
    )
    with pytest.raises(UserError, match=r'w\.toml: object "x": model: there is no file'):
        load_game(str(path))


def test_a_world_with_no_ball_is_played_recorded_and_verified(backwall, tmp_path):
    (tmp_path / "w.toml").write_text(
        'object = [{ name = "gust", type = "field", size = [9, 9, 9], swirl = 1 }]'
    )
    backwall("play", "w.toml", "--headless", "--autoplay", 3, "--seconds", 1, "--record", "w.mcap")
    assert "came out the same" in backwall("replay", "w.mcap", "--headless", "--verify").stderr


def test_simulate_reports_signals_and_what_blew_up(backwall, tmp_path):
    (tmp_path / "w.toml").write_text(
        'object = [{ name = "a", type = "ball", position = [0, 1, 0] }, { name = "net", type = "trigger" },'
        ' { name = "b", type = "ball", position = [9, 9, 9] }]\n'
        'interaction = [{ from = "room", to = "b", do = [{ name = "spring", stiffness = 1e9 }] }]'
    )
    result = backwall("simulate", "w.toml", "--seconds", 1, "--json")
    found = json.loads(result.stdout)
    assert (found["points"], found["signals"][0]["from"], found["stopped"]) == (1, "net", ["b"])
    assert '"b" blew up' in result.stderr


@pytest.mark.parametrize("name", WORLDS)
def test_every_room_of_a_shipped_world_runs(name):
    file = load_game(name)
    for room in file.rooms or (file.room(None),):
        world = World(file, room.name)
        world.step(1200)
        assert not world.stopped
        assert np.abs(world.poses()).max() < 20
