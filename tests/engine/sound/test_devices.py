"""Opening real devices. Each case has a process of its own, since OpenAL Soft reads its settings once."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

from engine.sound.output import RATE_HZ, Unavailable
from engine.sound.sound import Sound
from engine.spatial.pose import ORIGIN
from tests.engine.sound.studio import NOISE, court, levels_db, need_openal, peak_hz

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


def run(argument, script=SCRIPT, **environment):
    return subprocess.run(
        [sys.executable, "-c", script, argument],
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


LISTENING = """
import os, sys, time, numpy
from contextlib import nullcontext
from engine.sound.codec import Decoder, unpack
from engine.sound.microphone import Microphone
from engine.sound.sound import Sound
# ALSA's stand-in would play as fast as it can.
with Sound() if os.environ["SDL_AUDIODRIVER"] == "disk" else nullcontext(), Microphone() as microphone:
    packets, decoder = microphone.take(False, 0.0), Decoder()
    while microphone.available and len(packets) < 15:
        time.sleep(0.01)
        packets += microphone.take(True, time.monotonic())
    print(microphone.description, len(microphone.take(False, 0.0)))
    numpy.array([decoder.decode(unpack(packet)[1]) for packet in packets]).tofile(sys.argv[1])
    if microphone.description.startswith("OpenAL"):  # closing would read the hours that the stand-in claims
        sys.stdout.flush()
        os._exit(0)
for _ in range(5):  # closing beside a busy game must not hang
    with Microphone():
        sum(range(1_000_000))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="ALSA is Linux's")
@pytest.mark.parametrize("library", ["OpenAL Soft", "pygame", "no microphone"])
def test_a_microphone_is_heard_through_either_library_and_may_be_absent(tmp_path, library):
    if library == "OpenAL Soft":
        need_openal("auto")
    np.sin(2 * np.pi * 440 / RATE_HZ * np.arange(20 * RATE_HZ), dtype=np.float32).tofile(
        tone := tmp_path / "tone"
    )
    card = f'pcm.default {{ type file; slave.pcm {{ type null }}; file "/dev/null"; infile "{tone}" }}'
    (settings := tmp_path / "alsa.conf").write_text(card if library == "OpenAL Soft" else "")
    devices = {"ALSA_CONFIG_PATH": str(settings), "ALSOFT_DRIVERS": "alsa", "SDL_AUDIODRIVER": "alsa"}
    if library == "pygame":
        devices |= {
            "SDL_AUDIODRIVER": "disk",
            "SDL_DISKAUDIOFILEIN": str(tone),
            "SDL_DISKAUDIOFILE": str(tmp_path / "played"),
        }
    result = run(str(tmp_path / "heard"), LISTENING, **devices)
    assert result.stdout.startswith(library)
    if library == "no microphone":
        assert (result.stdout, result.stderr) == ("no microphone 0\n", "")
    else:
        assert peak_hz(np.fromfile(tmp_path / "heard", np.float32)[:, None]) == pytest.approx(440, abs=25)
