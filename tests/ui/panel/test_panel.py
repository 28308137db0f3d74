"""The real panel beside the real game, with real clicks."""

import shutil
import subprocess
import sys

import psutil
import pytest

from app import library
from benchmarks.desktop import result_of
from benchmarks.panel_user import MAIN, user_at_a_desktop
from engine.events import SetProperty
from tests.app.editor.users import YARD
from tests.app.test_session import emulated
from tracking.player import load_player
from tracking.recording.reader import Recording

pytestmark = pytest.mark.window
SMALL = ("--size", "320x180")


@pytest.fixture
def user(own_folders):
    if not all(map(shutil.which, ("Xvfb", "xdotool", "openbox"))):
        pytest.skip("install Xvfb, xdotool and openbox to drive the panel")
    with user_at_a_desktop() as user:
        yield user


def panels(game):
    children = psutil.Process(game.pid).children()
    return [child for child in children if not gone(child) and "ui.panel" in child.cmdline()]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_panel_loads_nothing_heavy():
    program = "import sys, ui.panel.window; print(*{'numpy', 'numba', 'OpenGL', 'pygame'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


def test_a_ball_is_edited_while_paused_and_then_flies(user, backwall, tmp_path):
    with user.backwall("squash", *SMALL, "--json", "--record", tmp_path / "a.mcap") as game:
        user.click("Scene")
        user.click("blue | ball", times=2)
        user.move("blue", 900, 30)
        user.type(user.beside("Radius", "blue")[0], "-3")
        user.find("Must be a number from 0.001 to 10000 m", "blue")
        assert "invalid" in user.beside("Radius", "blue")[0].state
        user.desktop.do("key", "Escape")
        user.until(lambda: user.beside("Radius", "blue")[0].text == "")
        user.type(user.beside("Position", "blue")[1], "2,5")
        user.find("Takes effect when the game goes on", "blue")
        user.click("Resume")
        heights = set()
        user.until(lambda: heights.add(user.beside("Position", "blue")[1].text) or len(heights) > 4)
        played = result_of(game)
    with Recording(tmp_path / "a.mcap") as recording:
        edits = [edit for _, edits in recording.inputs() for edit in edits if isinstance(edit, SetProperty)]
    assert "radius" not in [edit.key for edit in edits] and edits[-1].value[1] == 2.5
    assert played["state_hash"] in backwall("replay", "a.mcap", "--verify", "--headless", "--json").stdout


def test_a_new_player_starts_a_game_then_keeps_reports_and_watches_the_last(user, tmp_path):
    user.desktop.environment["BROWSER"] = "true"
    with user.backwall("squash", *SMALL):
        user.click("Player")
        user.type(user.beside("New profile")[0], "Kim")
        user.find("Kim", kinds=("TCombobox",))
        user.type(user.beside("Height")[0], "160cm")
        user.find("taken to be 0.24 m")
        user.choose(user.beside("Hand")[0], "left")
        user.until(lambda: load_player("Kim").left_handed)
        user.click("Game")
        user.click("Paddle |", times=2)
        user.click("Pause")
        user.click("Recordings")
        user.click("Squash |")
        user.click("Keep")
        user.find("MB | Kept")
        user.click("Report...")
        user.desktop.do("search", "--sync", "--onlyvisible", "--name", "Save As", "windowactivate", "--sync")
        user.desktop.do("sleep", 0.3, "key", "Home", "ctrl+k", "type", tmp_path / "kim")
        user.desktop.do("key", "Return")
        user.find("with its tables beside it")
        paused = user.desktop.look()[30:190, :320].mean()
        user.click("Watch")
        user.desktop.wait_for(lambda picture: picture[30:190, :320].mean() > paused + 20)
    assert load_player("Kim").height_m == 1.6
    assert "Squash" in (tmp_path / "kim.html").read_text() and (tmp_path / "kim-shots.csv").exists()
    assert [library.is_recent(path) for path in library.recordings() if "Squash" in path.name] == [False]


def test_a_tracker_is_connected_and_its_sensors_are_seen_to(user, command, tmp_path):
    with emulated(command, "--stations", "3") as tracker, user.backwall("squash", *SMALL, "--json") as game:
        user.click("Tracker")
        user.choose(user.find("mouse", kinds=("TCombobox",)), "fastrak")
        user.type(user.beside("Port")[0], str(tmp_path / "no-port"))
        user.find("That did not work")
        user.choose(user.find("mouse", kinds=("TCombobox",)), "fastrak")
        user.type(user.beside("Port")[0], tracker.partition(":")[2])
        user.find("40 Hz")  # a Fastrak shares its 120 among the stations
        user.choose(user.beside("● 3")[0], "head")
        user.find("head", kinds=("TCombobox",))
        user.click(user.beside("● 2")[1])
        user.click("Calibration")
        user.find("with hand, head")
        user.click("Start the guide")
        user.find("Paused")
        user.click("Resume")
        user.find("Pause", kinds=("TButton",))
        assert set(result_of(game)["sensors"]) == {"hand", "head"}


def test_the_game_outlives_its_panel_and_the_panel_ends_with_the_game(user):
    def changing():
        before = user.desktop.look()[:200, :320].copy()
        user.desktop.wait_for(lambda picture: (picture[:200, :320] != before).any())

    def open_from_the_pause_menu():
        user.desktop.do("windowactivate", "--sync", window)
        for keys in (["Escape"], ["Up", "Up", "Return"], ["Up", "Up", "Return"]):
            user.desktop.do("key", *keys, "sleep", 0.7)

    with user.backwall("squash", *SMALL, "--autoplay", 5) as game:
        (panel,) = panels(game)
        window = user.desktop.do("search", "--name", "^Backwall$").strip()  # it fails while others close
        panel.suspend()
        changing()
        panel.kill()
        user.until(lambda: not panel.is_running())
        changing()
        open_from_the_pause_menu()
        user.find("Resume")
        user.desktop.do("search", "--sync", "--onlyvisible", "--name", MAIN, "windowactivate", "--sync")
        user.desktop.do("key", "alt+F4")
        user.until(lambda: not panels(game))
        user.desktop.do("windowactivate", "--sync", window, "key", "Return")
        user.find("Resume")
        (panel,) = panels(game)
        assert game.poll() is None
        game.kill()
        user.until(lambda: gone(panel))


def test_the_matrix_is_edited_in_its_grid_then_undone_and_saved(user, backwall, tmp_path):
    (world := tmp_path / "yard.toml").write_text(YARD)
    with user.backwall(world, *SMALL, "--json", "--record", tmp_path / "a.mcap") as game:
        user.click("Matrix")
        user.find("Each row acts on each column")
        body = max((w for w in user.widgets() if w.kind == "Canvas"), key=lambda w: w.width * w.height)
        cell = body._replace(y=body.y + 22, width=100, height=22)  # the floor's row, the ball's column
        user.until(lambda: user.click(cell) or [w for w in user.widgets() if w.text == "bounce"])
        user.choose(user.find("Insert", kinds=("TCombobox",)), "attract")
        user.type(user.beside("Strength")[0], "much")
        user.find('strength is "much", but must be a number')
        user.type(user.beside("Strength")[0], "2,5")
        user.until(lambda: user.beside("Strength")[0].text == "2.5")
        power = user.beside("Power")[0]
        user.choose(power._replace(x=power.x + power.width - 12, width=2), "to.mass")  # by its arrow
        user.until(lambda: user.beside("Power")[0].text == "to.mass")
        user.click("Up")
        user.until(lambda: [w.text for w in user.widgets() if w.kind == "Row"] == ["attract", "bounce"])
        user.click("Undo")
        user.click("Save the world")
        user.find("Saved")
        user.click("Resume")
        user.find("Pause")
        result_of(game)
    do = 'do = ["bounce", { name = "attract", strength = 2.5, power = "to.mass" }]'
    assert world.read_text() == f'{YARD}\n[[interaction]]\nfrom = "floor"\nto = "blue"\n{do}\n'
    assert "bit for bit" in backwall("replay", "a.mcap", "--verify", "--headless").stderr
