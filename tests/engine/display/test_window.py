"""Opening a window, or failing to, in a process of its own."""

import os
import shutil
import signal
import subprocess
import sys

import pygame
import pytest

from tests.conftest import ROOT

pytestmark = [pytest.mark.display, pytest.mark.skipif(sys.platform != "linux", reason="uses Mesa and X")]

SCRIPT = """
import os, sys, time, pathlib, pygame
from engine.display.window import *
from engine.display.stereo import Stereo
from engine.errors import UserError
from tests.engine.display.scenes import *
try:
    exec(sys.argv[1])
except UserError as error:
    print(error)
"""


def run(code, prefix=(), status=0, **variables):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment |= {"PYGAME_HIDE_SUPPORT_PROMPT": "1", **variables}
    command = [*prefix, sys.executable, "-c", SCRIPT, code]
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=60)
    assert result.returncode == status, result.stderr
    return result.stdout.strip()


@pytest.mark.parametrize("variables", [{}, {"SDL_VIDEODRIVER": "dummy"}])
def test_with_no_screen_a_window_is_refused_but_a_picture_is_saved(tmp_path, variables):
    code = f"""
with Window((321, 123), visible=False) as window:
    window.draw(snapshot(court()), VIEW)
    window.save(pathlib.Path({str(tmp_path / "court.png")!r}))
print(has_screen())
Window((320, 180))"""
    screen, message = run(code, **variables).splitlines()
    picture = pygame.image.load(tmp_path / "court.png")
    floor = picture.get_at((160, 110))
    assert screen == "False"
    assert "no screen" in message and "--headless" in message
    assert picture.size == (321, 123)
    assert floor.r > floor.g > floor.b > 50


def test_opengl_describes_itself():
    assert ", OpenGL " in run("print(describe_opengl())")


@pytest.mark.parametrize(
    ("code", "variables"),
    [
        ("", {"MESA_GL_VERSION_OVERRIDE": "2.1", "LIBGL_ALWAYS_SOFTWARE": "1"}),
        (
            "",
            {
                "SDL_VIDEO_EGL_DRIVER": "missing.so",
                "SDL_VIDEO_GL_DRIVER": "missing.so",
                "__EGL_VENDOR_LIBRARY_FILENAMES": "",
            },
        ),
        ("sys.modules['OpenGL'] = None;", {}),
    ],
    ids=["too old", "no driver", "no binding"],
)
def test_no_opengl_is_one_message_with_advice(code, variables):
    message = run(code + "describe_opengl()", **variables)
    assert "OpenGL 3.3 is not available" in message and "install Mesa" in message


def test_an_impossible_size_is_refused():
    assert "size 99999x10" in run("Window((99999, 10), visible=False)")


def test_a_hidden_window_does_not_swallow_a_request_to_end():
    code = "window = Window((16, 16), visible=False); os.kill(os.getpid(), 15); time.sleep(5)"
    assert run(code, status=-signal.SIGTERM) == ""


@pytest.mark.window
@pytest.mark.skipif(
    not (shutil.which("xvfb-run") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
def test_a_real_window_follows_a_resize_and_a_held_pointer_keeps_absolute_positions():
    code = """
import subprocess
def after(done, *command):
    subprocess.run(["xdotool", "search", "--name", "Backwall", *command], check=True, timeout=20)
    for _ in range(600):
        events = pygame.event.get()
        window.draw(snapshot(court()), VIEW)
        if done(events):
            return True
        window.show()
with Window((320, 180)) as window:
    print(has_screen(), after(lambda _: window.size == (400, 300), "windowsize", "%1", "400", "300"))
    print(window.picture().size)
    window.hold_pointer(True)
    moved = lambda events: (123, 45) in [e.pos for e in events if e.type == pygame.MOUSEMOTION]
    print(after(moved, "mousemove", "--window", "%1", "123", "45"), pygame.mouse.get_relative_mode())
    window.hold_pointer(False)
"""
    assert run(code, prefix=("xvfb-run", "-a")).splitlines() == ["True True", "(400, 300)", "True False"]


@pytest.mark.window
@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_interlacing_keeps_to_the_screens_rows_as_the_window_moves_and_grows():
    code = """
with Window((320, 180), display="interlaced", stereo=Stereo(1.0, 100.0)) as window:
    for top, height in ((100, 180), (101, 180), (101, 181), (102, 181)):
        window._window.position, window._window.size = (0, top), (320, height)
        for _ in range(10):
            pygame.event.get()
            window.draw(snapshot([ball((0.3, 1.4, 0.6), "#00ff00", 0.2)]), VIEW)
            red, green, _ = pygame.surfarray.array3d(window.picture()).astype(int).T
            window.show()
        rows, columns = np.nonzero(green > red + 100)
        print(len(green), set(((rows[columns > 160] + top) % 2).tolist()))  # the left eye's image
"""
    assert run(code, prefix=("xvfb-run", "-a")).splitlines() == ["180 {0}", "180 {0}", "181 {0}", "181 {0}"]


@pytest.mark.window
@pytest.mark.skipif(
    not (shutil.which("xvfb-run") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
def test_a_split_window_shows_the_pointer_to_both_eyes():
    code = """
import subprocess
with Window((400, 200), display="side-by-side") as window:
    pointing = "xdotool search --name Backwall mousemove --window %1 300 50"
    subprocess.run(pointing.split(), check=True, timeout=20)
    for _ in range(600):
        pygame.event.get()
        window.draw(snapshot([]), VIEW)
        white = np.argwhere(pygame.surfarray.array3d(window.picture()).min(axis=2) > 200)
        if pygame.mouse.get_pos() == (300, 50):
            break
        window.show()
    print(*(round(white[side, 0].mean() / 5) * 5 for side in (white[:, 0] < 200, white[:, 0] >= 200)))
    print(window.to_picture(pygame.mouse.get_pos()))
"""
    assert run(code, prefix=("xvfb-run", "-a")).splitlines() == ["150 350", "(0.75, 0.25)"]


@pytest.mark.window
@pytest.mark.skipif(
    not (shutil.which("xvfb-run") and shutil.which("openbox")), reason="needs Xvfb and openbox"
)
def test_full_screen_fills_the_screen_and_is_left_again():
    code = """
import subprocess
manager = subprocess.Popen(["openbox", "--startup", "echo"], stdout=subprocess.PIPE)
manager.stdout.readline()
with Window((320, 180), display="top-bottom") as window:
    for wanted in (pygame.display.get_desktop_sizes()[0], (320, 180)):
        window.toggle_full_screen()
        for _ in range(20):
            window.show()
            pygame.event.get()
            window.draw(snapshot(court()), VIEW)
        print(window.picture().size == wanted, window.picture().get_at((wanted[0] - 1, 0)).r > 50)
manager.terminate()
"""
    assert run(code, prefix=("xvfb-run", "-a")).split() == ["True"] * 4


def test_a_later_opengl_or_a_quality_that_cannot_be_had_is_named():
    assert "OpenGL 9.9 is not available" in run("Window((16, 16), visible=False, opengl=(9, 9))")
    assert "no quality 7" in run("Window((16, 16), visible=False, quality=7)")
