import csv
import json
import subprocess
import sys
import time

import numpy as np
import pytest

from app.site.loading import SHIPPED, load_site
from app.walls.standing import play_area
from engine.errors import UserError
from engine.events import SetPlayArea, SetProperty
from engine.network.link import free_address
from engine.spatial.pose import Pose, compose, invert
from engine.spatial.rotation import NO_ROTATION, from_turn
from tests.app.walls.rooms import (
    FRONT,
    WORLD,
    magenta,
    middle,
    on_front,
    pixels,
    run,
    write_site,
    write_world,
)
from tests.systems import unix_only
from tracking.player import Player
from tracking.recording.reader import Recording

pytestmark = pytest.mark.display


def play(folder, site, *options, seconds=0.2):
    shot = ("--screenshot", folder / "shot.png", "--force")
    return run(
        "play", write_world(folder), "--site", site, "--headless", "--seconds", seconds, *shot, *options
    )


@unix_only
@pytest.mark.parametrize("name", SHIPPED)
def test_one_world_file_runs_untouched_at_every_shipped_site(name, tmp_path):
    site, result = load_site(name), play(tmp_path, name)
    assert result["seconds"] == 0.2 and (tmp_path / "world.toml").read_text() == WORLD
    assert set(result["sensors"]) == set(site.trackers[0].sensors if site.trackers else ("hand", "back"))
    shots = {path.name: pixels(path) for path in tmp_path.glob("shot*")}
    assert set(shots) == ({f"shot-{screen.name}.png" for screen in site.screens} or {"shot.png"})
    assert sum((magenta(shot) > 20).any() for shot in shots.values()) == 1


def test_the_same_game_is_played_everywhere(tmp_path):
    game = ("play", "squash", "--headless", "--seconds", 2, "--autoplay", 3)
    assert {run(*game, "--site", name)["state_hash"] for name in SHIPPED} == {run(*game)["state_hash"]}


def test_a_world_files_origin_is_the_sites_in_play_and_in_replay(tmp_path):
    eye = [-0.4, 1.2, 0.5]
    site = write_site(tmp_path, screen=[FRONT], viewer={"position": eye})
    play(tmp_path, site, "--record", tmp_path / "game.mcap")
    run("replay", tmp_path / "game.mcap", "--site", site, "--verify", "--screenshot", tmp_path / "again.png")
    for name in ("shot", "again"):
        assert middle(magenta(pixels(tmp_path / f"{name}-front.png"))) == pytest.approx(
            on_front(eye), abs=0.6
        )


def test_a_player_with_no_place_does_not_stand_in_a_distant_viewers_way(tmp_path):
    eye = [-0.4, 1.2, 3.5]  # the line of sight goes through the player's chest
    play(tmp_path, write_site(tmp_path, screen=[FRONT], viewer={"position": eye}))
    assert middle(magenta(pixels(tmp_path / "shot-front.png"))) == pytest.approx(on_front(eye), abs=0.6)


def test_settings_and_overrides_apply_but_a_typed_option_wins(tmp_path, monkeypatch):
    settings = {"picture.size": "320x200", "tracking.visible": "hand", "play.difficulty": "real"}
    site = write_site(tmp_path, settings=settings, override={"mark": {"colour": "#00ff00"}})
    play(tmp_path, site, "--record", tmp_path / "game.mcap")
    assert (
        pixels(tmp_path / "shot.png").shape == (200, 320, 3)
        and not magenta(pixels(tmp_path / "shot.png")).any()
    )
    with Recording(tmp_path / "game.mcap") as recording:
        assert SetProperty("tracking", "visible", "hand") in next(recording.inputs())[1]
        assert recording.setup["world"]["game"]["difficulty"] == "real"
    monkeypatch.setattr(sys, "argv", ["backwall", "--size=960x540"])
    play(tmp_path, site, "--size=960x540")
    assert pixels(tmp_path / "shot.png").shape == (540, 960, 3)


def test_the_view_follows_the_head_wherever_the_transmitter_hangs_and_holds_when_it_is_lost(tmp_path):
    transmitter, player = Pose((0.4, 2.3, -0.6), from_turn((2.0, 0.7, 0.0))), Player()
    eyes_from_sensor = compose(invert(player.head_from_eyes()), player.mount("head"))
    rows = ["time,sensor,x,y,z,qx,qy,qz,qw"]
    for tick in range(180):
        eye = (-0.6 + tick / 120, 1.3, 0.4)
        poses = {"hand": Pose((-1.0, 0.9, 0.9), NO_ROTATION)}
        if tick <= 60:
            poses["head"] = compose(Pose(eye, NO_ROTATION), eyes_from_sensor)
        for role, pose in poses.items():
            position, rotation = compose(invert(transmitter), pose)
            rows.append(",".join(map(str, (tick / 120, role, *position, *rotation))))
    (tmp_path / "walk.csv").write_text("\n".join(rows))
    tracker = {"name": "t", "device": "log:walk.csv", "position": transmitter[0], "rotation": transmitter[1]}
    site = write_site(tmp_path, screen=[FRONT], tracker=[tracker], settings={"tracking.smoothing": False})
    for seconds, x in ((0.25, -0.35), (1.4, -0.05)):  # the last movement is carried on for 50 ms
        play(tmp_path, site, "--record", tmp_path / "game.mcap", seconds=seconds)
        shown = middle(magenta(pixels(tmp_path / "shot-front.png")))
        assert shown == pytest.approx(on_front((x, 1.3, 0.4)), abs=0.7)
    with Recording(tmp_path / "game.mcap") as recording:
        assert any(isinstance(edit, SetPlayArea) for edit in next(recording.inputs())[1])
    run("replay", tmp_path / "game.mcap", "--verify")


def test_screens_bound_the_play_area(tmp_path):
    def area(site):
        return play_area(site.screens, site.viewer)

    assert area(load_site("cave")) == SetPlayArea(((-1.5, -1.5), (1.5, -1.5), (1.5, 1.5), (-1.5, 1.5)))
    wall = [(-3.2785, -0.8), (-1.2, -2), (1.2, -2), (3.2785, -0.8), (3.2785, 1.5), (-3.2785, 1.5)]
    assert np.array(sorted(area(load_site("wall")).corners)) == pytest.approx(np.array(sorted(wall)))
    top = {
        "name": "top",
        "lower_left": [-1, 2.4, -1],
        "lower_right": [1, 2.4, -1],
        "upper_left": [-1, 2.4, 1],
    }
    assert area(load_site(str(write_site(tmp_path, screen=[FRONT, top])))).ceiling_m == 2.4


def test_a_cluster_is_photographed_on_one_laptop_with_no_network_and_no_key(tmp_path):
    computers = [{"name": "a", "address": "a.invalid"}, {"name": "b", "address": "b.invalid"}]
    site = write_site(tmp_path, computer=computers, screen=[FRONT | {"computer": "b"}])
    play(tmp_path, site)
    assert magenta(pixels(tmp_path / "shot-front.png")).any() and not list(tmp_path.rglob("*.key"))
    with pytest.raises(UserError, match=r"shot-front\.png already exists"):
        run("play", "paddle", "--site", site, "--headless", "--screenshot", tmp_path / "shot.png")


def test_options_that_need_a_site_say_so(tmp_path):
    with pytest.raises(UserError, match="there is no site; give --site"):
        run("play", "paddle", "--headless", "--computer", "left")
    with pytest.raises(UserError, match="no screen to show --test-pattern on"):
        run("play", "--headless", "--site", "desktop", "--test-pattern")


def test_a_node_shows_the_primarys_frames_and_ends_with_it(command, tmp_path):
    computers = [{"name": "a", "port": free_address().port - 1}, {"name": "b", "port": 1}]
    site = write_site(tmp_path, computer=computers, screen=[FRONT | {"computer": "b"}])
    options = ["--site", site, "--headless", "--json", "--swap-log", "swaps.csv", "--computer"]
    line = [*command, "play", write_world(tmp_path), *options]
    log, piped = tmp_path / "swaps-b.csv", {"cwd": tmp_path, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([*line, "b", "--screenshot", "shot.png"], **piped) as node,
        subprocess.Popen([*line, "a"], **piped) as primary,
    ):
        try:
            deadline_s = time.monotonic() + 200
            while not (log.exists() and log.read_text().count("\n") > 30):
                assert time.monotonic() < deadline_s and node.poll() is None and primary.poll() is None
                time.sleep(0.05)
            primary.terminate()
            results = [
                json.loads(each.communicate(timeout=60)[0].splitlines()[-1]) for each in (primary, node)
            ]
        finally:
            node.kill(), primary.kill()
    assert results[1]["frames"] >= 30 and node.returncode == 0
    sent, shown = (
        [(row["frame"], row["time_s"], row["poses"]) for row in csv.DictReader(path.read_text().splitlines())]
        for path in (tmp_path / "swaps-a.csv", log)
    )
    assert set(shown[:29]) <= set(sent)
    assert middle(magenta(pixels(tmp_path / "shot-front.png"))) == pytest.approx(
        on_front((0, 1.6, 0)), abs=0.6
    )


@pytest.mark.window
def test_each_screen_has_its_window_where_the_site_puts_it(desktop, tmp_path):
    screens = [
        FRONT | {"window": [10, 20]},
        FRONT | {"name": "rear", "window": [300, 50], "mirror": "horizontal"},
    ]
    x, y = on_front((0, 1.6, 0))
    with desktop.backwall("play", write_world(tmp_path), "--site", write_site(tmp_path, screen=screens)):
        desktop.wait_for(
            lambda shown: all(half.any() for half in np.hsplit(magenta(shown.astype(float)), [250]))
        )
        first, second = np.hsplit(magenta(desktop.look().astype(float)), [250])
        assert middle(first) == pytest.approx((10 + x, 20 + y), abs=1)
        assert middle(second) == pytest.approx((50 + 200 - x, 50 + y), abs=1)
