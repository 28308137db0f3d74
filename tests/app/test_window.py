import time

import pytest

from benchmarks.desktop import result_of
from benchmarks.mouse import find_ring, rally
from games.file import GAMES

pytestmark = pytest.mark.window


def dimmed(picture):
    return picture.mean() < 70


@pytest.mark.parametrize("game", GAMES)
def test_a_slow_and_unsteady_mouse_player_reaches_a_rally_of_ten(desktop, backwall, tmp_path, game):
    with desktop.backwall("play", game, "--json", "--record", tmp_path / "a.mcap") as process:
        rally(desktop, swings=13, seconds=90, seed=1)
        played = result_of(process)
    assert played["best_rally"] >= 10
    assert played["state_hash"] in backwall("replay", "a.mcap", "--verify", "--json").stdout


def test_the_menu_starts_a_game_and_a_pause_stops_its_clock(desktop):
    with desktop.backwall("play", "--json") as process:
        desktop.do("mousemove", 480, 20, "key", "Down", "key", "Return")
        desktop.wait_for(lambda picture: not dimmed(picture))
        desktop.do("key", "space")
        desktop.wait_for(find_ring)
        desktop.do("key", "Escape")
        desktop.wait_for(dimmed)
        paused_s = time.monotonic()
        time.sleep(3)
        played = result_of(process)
    assert 0 < played["seconds"] < time.monotonic() - paused_s and played["rallies"] == []
