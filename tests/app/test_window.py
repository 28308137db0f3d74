import time

import pytest

from benchmarks.desktop import result_of
from benchmarks.mouse import find_ring, rally

pytestmark = pytest.mark.window


def dimmed(picture):
    return picture.mean() < 70


def test_a_slow_and_unsteady_mouse_player_hits_the_ball_and_the_game_replays(desktop, backwall, tmp_path):
    with desktop.backwall("play", "squash", "--json", "--record", tmp_path / "a.mcap") as process:
        rally(desktop, swings=4, seconds=90, seed=1)
        played = result_of(process)
    assert played["best_rally"] >= 2
    assert played["state_hash"] in backwall("replay", "a.mcap", "--verify", "--json").stdout


def test_the_menu_starts_a_game_and_a_pause_stops_its_clock(desktop):
    with desktop.backwall("play", "--json") as process:
        began_s = time.monotonic()
        desktop.do("mousemove", 480, 185, "click", 1)
        desktop.wait_for(lambda picture: not dimmed(picture))
        desktop.do("key", "space")
        desktop.wait_for(find_ring)
        desktop.do("key", "Escape")
        desktop.wait_for(dimmed)
        paused_s = time.monotonic()
        time.sleep(2)
        desktop.do("key", "Escape")
        desktop.wait_for(lambda picture: not dimmed(picture))
        paused_s = time.monotonic() - paused_s
        played = result_of(process)
    assert 0 < played["seconds"] < time.monotonic() - began_s - paused_s / 2


def test_losing_focus_pauses(desktop):
    with desktop.backwall("play", "squash"):
        window = desktop.do("search", "--onlyvisible", "--name", "Backwall").split()[0]
        desktop.do("windowfocus", "--sync", window, "mousemove", 480, 270, "key", "space")
        desktop.wait_for(find_ring)
        assert not dimmed(desktop.look())
        root = desktop.do("search", "--maxdepth", 0, "--name", "").split()[0]
        desktop.do("windowfocus", root)
        desktop.wait_for(dimmed, seconds=30)
