"""Playing through pygame's mixer, in stereo, where OpenAL Soft cannot be had."""

import functools
import math

import numpy as np
import pygame
from numpy.typing import NDArray

from engine.snapshot import Floats
from engine.sound.output import RATE_HZ, VOICES, Clip, Echo, Unavailable, Voice
from engine.spatial.pose import Pose

Whole = NDArray[np.int16]

FULL_SCALE = 32767
PERIOD = 512  # samples: 11 ms
HEADROOM = 0.8  # the mixer has no limiter
WIDEST_RAD = 0.7  # of the 45 degrees that would silence the far speaker
ECHO_GAIN = 0.65
TAILS = 12  # echoes sounding at once, on channels of their own, so that none cuts a hit short
KEPT_TAILS = 24  # at most 0.7 MB each
TAIL_STEPS = 4  # pitches to the octave for which an echo is worked out
TAIL_DECAYS = 0.8  # of the decay time: by then the echo is 48 dB down
LONGEST_ECHOED_S = 2.0  # of a clip; the rest of a longer one is played dry


class Mixer:
    def __init__(self) -> None:
        try:
            pygame.mixer.init(RATE_HZ, -16, 2, PERIOD, allowedchanges=0)
        except (pygame.error, NotImplementedError) as error:
            raise Unavailable("pygame's mixer finds no device") from error
        if (driver := pygame.mixer.get_driver()) == "dummy":
            self.close()
            raise Unavailable("pygame's mixer finds no device")
        self.description = f"pygame's mixer, {driver}, stereo"
        pygame.mixer.set_num_channels(VOICES + TAILS)
        self._voices = [pygame.mixer.Channel(number) for number in range(VOICES)]
        self._tails = [pygame.mixer.Channel(VOICES + number) for number in range(TAILS)]
        self._tail = functools.lru_cache(KEPT_TAILS)(self._make_tail)
        self._echo, self._volume = Echo(1.0, 0.0, 0.0), 1.0

    def listen(self, ear: Pose) -> None:
        """A sound stays where it started."""

    def play(self, voice: Voice, ear: Pose) -> None:
        direct, echoed = (gain * self._volume * HEADROOM for gain in voice.gains(ear))
        pan_rad = math.pi / 4 + voice.direction(ear)[0] * WIDEST_RAD
        sides = (direct * math.cos(pan_rad), direct * math.sin(pan_rad))
        _start(self._voices, _whole(np.outer(_resampled(voice.clip, voice.pitch), sides) * FULL_SCALE))
        if self._echo.gain:
            tail = self._tail(voice.clip, round(math.log2(voice.pitch) * TAIL_STEPS))
            _start(self._tails, _whole(tail * np.float32(echoed * self._echo.gain)))

    def set_echo(self, echo: Echo) -> None:
        self._echo = echo
        self._tail.cache_clear()

    def set_volume(self, volume: float) -> None:
        self._volume = volume
        if not volume:
            pygame.mixer.stop()

    def close(self) -> None:
        pygame.mixer.quit()

    def _make_tail(self, clip: Clip, steps: int) -> Whole:
        """The clip convolved with fading noise, which differs between the ears as a room's echo does."""
        decay_s, _, delay_s = self._echo
        dry = _resampled(clip, 2 ** (steps / TAIL_STEPS))[: round(LONGEST_ECHOED_S * RATE_HZ)]
        time_s = np.arange(round(TAIL_DECAYS * decay_s * RATE_HZ)) / RATE_HZ
        fading = (10 ** (-3 * time_s / decay_s) * (time_s > delay_s)).astype(np.float32)
        response = np.random.default_rng(0).standard_normal((2, len(time_s)), np.float32) * fading
        response *= ECHO_GAIN / math.sqrt(np.square(fading).sum())
        length = len(dry) + len(time_s)
        padded = 1 << length.bit_length()
        spectrum = np.fft.rfft(response, padded) * np.fft.rfft(dry.astype(np.float32), padded)
        return _whole(np.fft.irfft(spectrum)[:, :length].T * FULL_SCALE)


def _resampled(clip: Clip, pitch: float) -> Floats:
    count = len(clip.samples)
    places = np.arange(0, count, pitch * clip.rate_hz / RATE_HZ)
    return np.asarray(np.interp(places, np.arange(count), clip.samples))


def _whole(stereo: NDArray[np.floating]) -> Whole:
    return np.ascontiguousarray(np.clip(stereo, -FULL_SCALE, FULL_SCALE), np.int16)


def _start(channels: list[pygame.mixer.Channel], stereo: Whole) -> None:
    """On an idle channel, or else on the one that started longest ago, which is first."""
    place = next((place for place, channel in enumerate(channels) if not channel.get_busy()), 0)
    channels.append(channels.pop(place))
    channels[-1].play(pygame.mixer.Sound(buffer=stereo.data))
