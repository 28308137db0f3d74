"""The game's own sounds, made from ringing modes and a burst of noise."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.snapshot import Floats
from engine.sound.output import RATE_HZ, Clip


class Mode(NamedTuple):
    hz: float
    decay_s: float  # to fall to 1/e
    gain: float


class Surface(NamedTuple):
    modes: tuple[Mode, ...]
    crack: float  # the gain of the noise, in the hardest impact
    crack_hz: float  # where the noise is strongest


# The rubber shell's hollow pop, then the ping of the air inside: a sphere of 25 mm radius rings at 4.5 kHz.
BALL = (
    Mode(410, 0.012, 0.7),
    Mode(730, 0.016, 1.0),
    Mode(1130, 0.013, 0.7),
    Mode(1690, 0.007, 0.45),
    Mode(4540, 0.016, 0.14),
)
# By shape, or else by finish.
SURFACES = {
    "paint": Surface((Mode(170, 0.010, 0.5),), 2.0, 1800),
    "wood": Surface((Mode(105, 0.028, 0.45), Mode(188, 0.024, 0.5), Mode(295, 0.016, 0.4)), 1.0, 1000),
    "glass": Surface(
        (Mode(82, 0.05, 0.5), Mode(1430, 0.04, 0.3), Mode(2370, 0.035, 0.4), Mode(3480, 0.03, 0.35)),
        1.6,
        3200,
    ),
    "racquet": Surface(
        (Mode(590, 0.034, 0.45), Mode(1345, 0.022, 0.6), Mode(2150, 0.014, 0.7), Mode(3020, 0.010, 0.6)),
        4.5,
        4000,
    ),
    "disc": Surface((Mode(920, 0.012, 1.0), Mode(2050, 0.007, 0.7)), 1.8, 2400),
}
STRENGTHS = 6  # clips for each surface, from a dull tap to a crack
IMPACT_S, CRACK_S = 0.25, 0.004
IMPACT_ENERGY_S = 0.0017  # the square of a clip, summed over time; with more, the sharpest would pass 1
DULL_HZ, BRIGHT_HZ = 900.0, 7000.0  # a faster ball's shorter blow excites higher modes
NOTE_S, NOTE_GAP_S = 0.7, 0.11
RALLY_OVER_HZ = (392.0, 293.7)  # G4 down to D4
NEW_BEST_HZ = (523.3, 659.3, 784.0, 1046.5)  # up the chord of C major


def impacts(surface: Surface) -> list[Clip]:
    """From the softest to the hardest. They differ in tone, and all have the same energy."""
    time_s, modes = _times(IMPACT_S), BALL + surface.modes
    ringing, modes_hz = _ringing(modes, time_s), np.array([[mode.hz] for mode in modes])
    ratio = np.fft.rfftfreq(len(time_s), 1 / RATE_HZ) / surface.crack_hz
    noise = np.random.default_rng(0).standard_normal(len(time_s))
    noise = np.fft.irfft(np.fft.rfft(noise) * ratio / (1 + ratio**3), len(time_s))
    crack = noise / noise.std() * np.exp(-time_s / CRACK_S) * surface.crack
    clips = []
    for hardness in np.linspace(0, 1, STRENGTHS):
        reach_hz = DULL_HZ * (BRIGHT_HZ / DULL_HZ) ** hardness
        wave = (ringing / (1 + (modes_hz / reach_hz) ** 2)).sum(axis=0) + crack * (0.05 + 0.3 * hardness)
        wave = np.tanh(wave / np.abs(wave).max() * (0.5 + 1.5 * hardness))  # a hard blow is overdriven
        wave *= np.minimum(time_s * reach_hz, 1.0)
        clips.append(_finished(wave * np.sqrt(IMPACT_ENERGY_S * RATE_HZ / np.square(wave).sum())))
    return clips


def chime(notes_hz: Sequence[float]) -> Clip:
    """Soft mallet notes, one after another."""
    time_s, gap = _times(NOTE_S), round(NOTE_GAP_S * RATE_HZ)
    wave = np.zeros(len(time_s) + gap * (len(notes_hz) - 1))
    envelope = np.minimum(time_s / 0.008, 1.0) * (1 - time_s / NOTE_S)
    for place, hz in enumerate(notes_hz):
        modes = (Mode(hz, 0.2, 1.0), Mode(2 * hz, 0.1, 0.2), Mode(4 * hz, 0.04, 0.08))
        wave[place * gap :][: len(time_s)] += _ringing(modes, time_s).sum(axis=0) * envelope
    return _finished(wave / np.abs(wave).max())


def _times(seconds: float) -> Floats:
    return np.arange(round(seconds * RATE_HZ)) / RATE_HZ


def _ringing(modes: Sequence[Mode], time_s: Floats) -> Floats:
    """A row for each mode."""
    hz, decay_s, gain = np.array(modes).T[:, :, None]
    waves: Floats = gain * np.exp(-time_s / decay_s) * np.sin(2 * np.pi * hz * time_s)
    return waves


def _finished(wave: Floats) -> Clip:
    """Faded out, so that it ends without a click."""
    return Clip((wave * np.minimum(np.linspace(5.0, 0.0, len(wave)), 1.0)).astype(np.float32))
