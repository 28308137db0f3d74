"""Opening real devices. Each case has a process of its own, since OpenAL Soft reads its settings once."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from scipy.io import wavfile

from engine.sound.output import Unavailable
from engine.sound.sound import Sound
from engine.spatial.pose import ORIGIN
from tests.engine.sound.studio import NOISE, court, levels_db, need_openal

SCRIPT = """
import sys, time, numpy
from engine.sound.output import Clip
from engine.sound.sound import Sound
with Sound(sys.argv[1]) as sound:
    print(sound.available, sound.description)
    sound.play(Clip(numpy.full(48000, 0.3, "float32")), (1, 1, -1))
    sound.flush()
    time.sleep(0.5)
"""


def run(speakers, **environment):
    return subprocess.run(
        [sys.executable, "-c", SCRIPT, speakers],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"PYGAME_HIDE_SUPPORT_PROMPT": "1"} | environment,
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="ALSA is Linux's")
def test_with_no_device_nothing_is_printed(tmp_path):
    (settings := tmp_path / "alsa.conf").write_text("")
    result = run("auto", ALSA_CONFIG_PATH=str(settings), ALSOFT_DRIVERS="alsa", SDL_AUDIODRIVER="alsa")
    assert (result.stdout, result.stderr) == ("False no sound device\n", "")


def test_the_mixer_plays_where_openal_finds_no_device(tmp_path):
    result = run(
        "quad", ALSOFT_DRIVERS="none", SDL_AUDIODRIVER="disk", SDL_DISKAUDIOFILE=str(tmp_path / "raw")
    )
    assert result.stdout == "True pygame's mixer, disk, stereo\n"
    assert any((tmp_path / "raw").read_bytes())


@pytest.mark.parametrize(
    ("speakers", "channels", "loudest"), [("auto", 2, 1), ("quad", 4, 1), ("cube", 8, 5)]
)
def test_a_device_is_opened_with_the_layout(tmp_path, speakers, channels, loudest):
    need_openal(speakers)
    (settings := tmp_path / "alsoft.ini").write_text(f"[wave]\nfile = {tmp_path / 'out.wav'}\n")
    assert "OpenAL Soft" in run(speakers, ALSOFT_CONF=str(settings), ALSOFT_DRIVERS="wave").stdout
    levels = levels_db(wavfile.read(tmp_path / "out.wav")[1])
    assert (len(levels), levels.argmax()) == (channels, loudest)


def test_the_game_goes_on_while_a_device_is_slow_to_open():
    frame_shown, order = threading.Event(), []

    def slow(layout):
        frame_shown.wait(60)
        order.append("opened")
        raise Unavailable

    with Sound(opener=slow) as sound:
        sound.hear(court(), ORIGIN)
        sound.play(NOISE)
        order.append("frame")
        frame_shown.set()
        assert not sound.available
    assert order == ["frame", "opened"]
