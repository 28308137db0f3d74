"""Courts to make sounds in, ways to record them with no sound card, and measurements."""

import ctypes
import time
from contextlib import contextmanager

import numpy as np
import pytest
from scipy import signal

from engine.snapshot import Contact, Score, Snapshot, Thing
from engine.sound import al
from engine.sound.openal import OpenAL
from engine.sound.output import RATE_HZ, Clip, Unavailable
from engine.sound.sound import Sound
from engine.sound.streams import Playing
from engine.sound.tape import PERIOD_S
from engine.spatial.rotation import NO_ROTATION, normalised

AHEAD = (0.0, 0.0, -2.0)
NO_SCORE = Score()
NOISE = Clip(np.random.default_rng(1).uniform(-0.3, 0.3, RATE_HZ // 10).astype(np.float32))
TONE = Clip((0.3 * np.sin(2 * np.pi * 1000 * np.arange(8820) / 44100)).astype(np.float32), 44100)
EQUIPMENT = (
    Thing("racquet", "racquet", (0.3, 0.02, 0.3), "#000000"),
    Thing("ball", "ball", (0.057,) * 3, "#0000ff"),
    Thing("large", "ball", (0.228,) * 3, "#0000ff"),
)


def court(width=3.6, height=2.8, depth=6.0, sides=6):
    """The first `sides` of a closed box."""
    facing_x, facing_z = normalised((0, 0, 1, 1)), normalised((1, 0, 0, 1))
    plates = [
        ("floor", "wood", (width, 0, depth), (0, 0, 0, *NO_ROTATION)),
        ("front", "paint", (width, 0, height), (0, height / 2, -depth / 2, *facing_z)),
        ("left", "paint", (height, 0, depth), (-width / 2, height / 2, 0, *facing_x)),
        ("right", "paint", (height, 0, depth), (width / 2, height / 2, 0, *facing_x)),
        ("ceiling", "paint", (width, 0, depth), (0, height, 0, *NO_ROTATION)),
        ("back", "glass", (width, 0, height), (0, height / 2, depth / 2, *facing_z)),
    ][:sides]
    things = tuple(Thing(name, "plate", size, "#ffffff", finish) for name, finish, size, _ in plates)
    poses = [pose for *_, pose in plates] + [(0, 0, 0, *NO_ROTATION)] * len(EQUIPMENT)
    return Snapshot(0.0, things + EQUIPMENT, np.array(poses, float), (), (), NO_SCORE, 0)


def contact(surface="front", speed=10.0, ball="ball", point=AHEAD, time_s=0.0):
    return Contact(time_s, surface, ball, point, (0.0, 0.0, 1.0), speed)


def speech(seconds):
    """A gliding voice through the formants of three vowels, in syllables. It starts at once."""
    time_s = np.arange(round(seconds * RATE_HZ)) / RATE_HZ
    cycles = np.cumsum(125 + 25 * np.sin(2 * np.pi * 0.9 * time_s)) / RATE_HZ
    pulses, wave = signal.lfilter([1], [1, -0.95], np.diff(np.floor(cycles), prepend=-1)), 0 * time_s
    for place, formants_hz in enumerate(((730, 1090, 2440), (270, 2290, 3010), (570, 840, 2410))):
        vowel = sum(signal.lfilter(*signal.iirpeak(hz, hz / 90, RATE_HZ), pulses) for hz in formants_hz)
        wave += vowel * (np.floor(4 * time_s + 0.5) % 3 == place)
    wave *= 0.15 + np.cos(np.pi * 4 * time_s) ** 2
    return (0.5 * wave / np.abs(wave).max()).astype(np.float32)


def onset_s(samples):
    size = np.abs(samples).reshape(len(samples), -1).max(axis=1)
    return (size > 0.1 * size.max()).argmax() / RATE_HZ


def need_openal(speakers):
    try:
        version = al.load()[0].alsoft_get_version
    except Unavailable:
        pytest.skip("OpenAL Soft is not installed")
    version.restype = ctypes.c_char_p
    if speakers not in ("auto", "headphones", "stereo") and version() < b"1.22":
        pytest.skip("choosing a layout needs OpenAL Soft 1.22")


@contextmanager
def offline(speakers="stereo"):
    """A Sound on OpenAL Soft's loopback device, and a function that renders what comes next."""
    need_openal(speakers)
    outputs = []

    def opener(layout):
        outputs.append(OpenAL(layout, offline=True))
        return outputs[0]

    def render(seconds):
        """In a sound card's periods, between which streams are fed."""
        periods = []
        for _ in range(round(seconds / PERIOD_S)):
            sound.flush()
            periods.append(outputs[0].render(PERIOD_S))
        return np.concatenate(periods)

    with Sound(speakers, opener) as sound:
        assert sound.available
        yield sound, render


@contextmanager
def on_disk(path, monkeypatch, haste=1):
    """The same, as on a machine without OpenAL Soft: SDL writes to a file what a sound card would get."""
    monkeypatch.setattr(al, "_libraries", lambda: ())
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(path))
    monkeypatch.setenv("SDL_DISKAUDIODELAY", str(10 // haste))
    start = 0

    def render(seconds):
        """From the first sound since the last call."""
        nonlocal start
        sound.flush()
        count = round(seconds * RATE_HZ)
        end = path.stat().st_size // 4 + count + 4096
        deadline = time.monotonic() + 60
        while path.stat().st_size < 4 * end:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        samples = np.fromfile(path, np.int16, 2 * end).reshape(-1, 2)[start:] / 32768
        start = end
        return samples[samples.any(axis=1).argmax() :][:count]

    with Sound() as sound:
        assert "pygame" in sound.description
        yield sound, render


def levels_db(samples):
    """The energy in each channel."""
    return 10 * np.log10(np.square(samples, dtype=float).sum(axis=0) + 1e-12)


def level_db(samples):
    return levels_db(samples.ravel())


def _spectrum(samples):
    power = np.square(np.abs(np.fft.rfft(samples, RATE_HZ, axis=0))).sum(axis=1)
    return np.arange(len(power)), power


def peak_hz(samples):
    return _spectrum(samples)[1].argmax()


def centroid_hz(samples):
    hz, power = _spectrum(samples)
    return np.average(hz, weights=power)


def right_ear_lag_s(samples):
    low = signal.sosfilt(signal.butter(4, 1500, fs=RATE_HZ, output="sos"), samples, axis=0)
    lags = signal.correlation_lags(len(low), len(low))
    return lags[signal.correlate(low[:, 1], low[:, 0]).argmax()] / RATE_HZ


def decay_s(samples):
    """Schroeder's backward integral of the echo, fitted from 5 to 25 dB down and carried on to 60."""
    left = np.cumsum(np.square(samples[RATE_HZ // 5 :], dtype=float).sum(axis=1)[::-1])[::-1]
    down_db = 10 * np.log10(left / left[0] + 1e-12)
    fitted = np.flatnonzero((down_db < -5) & (down_db > -25))
    return -60 / np.polyfit(fitted / RATE_HZ, down_db[fitted], 1)[0]


def start(sound, clip, position, gain=1.0, pitch=1.0, loop=False):
    sound.stream(playing := Playing(clip, position, gain, pitch, loop))
    return playing
