import json
from pathlib import Path

import pytest

import games
from app.memory import recall
from benchmarks.desktop import result_of
from benchmarks.matches import autoplay, new_game
from benchmarks.mouse import find_ring, rally
from engine.errors import UserError
from engine.events import TICK_HZ, RemoveObject
from games.file import DRILLS, load_game
from games.referee.book import Play

BULLSEYE = (Path(games.__file__).parent / "worlds" / "bullseye.toml").read_text()


@pytest.mark.parametrize("name", DRILLS)
def test_a_round_has_so_many_balls_and_a_good_player_scores(name):
    match = autoplay(name, 5, difficulty="real")
    game, calls = match.game, {}
    while game.snapshot.score.rallies < game.rules.machine.balls and game.time_s < 120 and match.tick():
        if (score := game.snapshot.score).call:
            calls[score.rallies] = score.call
    assert (score.balls, score.hits) == (0, game.rules.machine.balls) and game.awaits_serve
    scored = sum(int(call.partition("+")[2] or 0) for call in calls.values())
    assert score.best == score.points[0] == scored >= game.rules.machine.balls
    for _ in range(TICK_HZ):
        match.tick()
    assert (game.snapshot.score.points, game.snapshot.score.best) == ((0, 0), scored)


def test_a_drill_goes_on_when_its_last_target_is_deleted():
    match = autoplay("bullseye", 5, difficulty="real")
    for name in match.game.referee.book.targets:
        match.post(RemoveObject(name))
    while not match.game.snapshot.score.call and match.game.time_s < 20:
        match.tick()
    assert (match.game.snapshot.score.hits, match.game.snapshot.score.call) == (1, "Off target")


@pytest.mark.parametrize(
    ("name", "start", "velocity", "call"),
    [
        ("bullseye", (0, 1.8, -5), (0, 0, -20), "On target: +5"),
        ("bullseye", (0.5, 1.8, -5), (0, 0, -20), "On target: +3"),
        ("bullseye", (1.2, 1.8, -5), (0, 0, -20), "On target: +1"),
        ("bullseye", (2, 1.8, -5), (0, 0, -20), "Off target"),
        ("squash-length", (2.5, 3, -3), (0, 3, -25), "On target: +3"),
        ("squash-length", (2.5, 1, 3), (0, 0, 0), "Missed the wall"),
    ],
)
def test_what_a_shot_scores(name, start, velocity, call):
    game = new_game(name, difficulty="real")
    game.referee.serve()
    game.world.launch(game.ball, start, velocity)
    game.referee.play = Play("struck")
    while game.referee.score.in_play:
        game.referee.watch(list(game.world.step()))
    assert game.referee.score.call == call


@pytest.mark.parametrize(
    ("good", "bad", "named"),
    [
        ("balls = 10", "balls = 0", "balls"),
        ("balls = 10", "bals = 10", "bals"),
        ("balls = 10", 'balls = "ten"', "balls"),
        ('court = "racquetball"', 'court = "tennis"', "court"),
        ('court = "racquetball"', "", "court"),
        ("to = [0.8, 1, 2]", "to = [0.8, 1, 20]", "to"),
        ("to = [0.8, 1, 2]", "to = [0.8, 1]", "to"),
        ("feeds = [{ to = [0.8, 1, 2], spread_m = 0.5 }]", "feeds = []", "feeds"),
        ("feeds = [{ to = [0.8, 1, 2], spread_m = 0.5 }]", "", "feeds"),
        ("spread_m = 0.5", "spread_m = nan", "spread_m"),
        ('tag = "bull"', 'tag = "bul"', "targets"),
        ("points = 5", "points = -5", "points"),
        ("position = [2.2, 1.6, -5.8]", "position = [-2.4, -1.6, -5.8]", "position"),
        ("[game.machine]", '[game.match]\nsport = "squash"\n[game.machine]', "match"),
    ],
)
def test_a_broken_drill_is_refused_naming_the_file_and_the_key(tmp_path, good, bad, named):
    path = tmp_path / "mine.toml"
    path.write_text(BULLSEYE.replace(good, bad))
    with pytest.raises(UserError, match=rf"mine\.toml.*\b{named}\b"):
        load_game(str(path))


def test_the_manuals_drill_can_be_played(backwall, tmp_path):
    manual = (Path(games.__file__).parents[1] / "docs" / "matches.md").read_text()
    (tmp_path / "mine.toml").write_text(manual.split("```toml")[-1].partition("```")[0])
    result = backwall("play", "mine.toml", "--headless", "--autoplay", 5, "--seconds", 15, "--json")
    assert json.loads(result.stdout)["points"][0] > 0


@pytest.mark.window
def test_a_best_is_kept_for_the_player_who_made_it(desktop, tmp_path):
    (tmp_path / "easy.toml").write_text(BULLSEYE.replace("size = [3, 2.4]", "size = [6, 8]"))
    (tmp_path / "Kim.toml").write_text("")
    with desktop.backwall(
        "play", tmp_path / "easy.toml", "--player", tmp_path / "Kim.toml", "--json"
    ) as game:
        for seed in (1, 2, 3):  # on a busy machine, a swing may come too late
            rally(desktop, swings=1, seconds=90, seed=seed)
            desktop.wait_for(lambda picture: not find_ring(picture))
            desktop.wait_for(find_ring)  # of the next ball
        points = result_of(game)["points"][0]
    assert points > 0 and recall().best_rallies == {str(tmp_path / "Kim.toml"): {"Bullseye": points}}
