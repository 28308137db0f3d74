"""Playing through pygame's mixer, in stereo, where OpenAL Soft cannot be had."""

import functools
import math
import threading
from collections import deque

import numpy as np
import pygame
from numpy.typing import NDArray

from engine.snapshot import Floats
from engine.sound.output import (
    FRAME,
    LINES,
    RATE_HZ,
    VOICES,
    Clip,
    Echo,
    Placing,
    Samples,
    Unavailable,
    Voice,
    placed,
)
from engine.sound.speakers import Panner
from engine.spatial.pose import Pose

Whole = NDArray[np.int16]

FULL_SCALE = 32767
PERIOD = 512  # samples: 11 ms
LIVE_BLOCK, BLOCK = 2 * FRAME, 3 * FRAME  # a channel queues only one, which must outlast a late thread
HEADROOM = 0.8  # the mixer has no limiter
WIDEST_RAD = 0.7  # of the 45 degrees that would silence the far speaker
ECHO_GAIN = 0.65
TAILS = 12  # echoes sounding at once, on channels of their own, so that none cuts a hit short
KEPT_TAILS = 24  # at most 0.7 MB each
TAIL_STEPS = 4  # pitches to the octave for which an echo is worked out
TAIL_DECAYS = 0.8  # of the decay time: by then the echo is 48 dB down
LONGEST_ECHOED_S = 2.0  # of a clip; the rest of a longer one is played dry
STARTING = threading.Lock()  # the microphone starts the mixer too, from another thread


def start_mixer() -> str:
    """Returns the driver's name."""
    try:
        with STARTING:
            pygame.mixer.init(RATE_HZ, -16, 2, PERIOD, allowedchanges=0)
            if (driver := pygame.mixer.get_driver()) != "dummy":
                return driver
            pygame.mixer.quit()
    except (pygame.error, NotImplementedError) as error:
        raise Unavailable("pygame's mixer finds no device") from error
    raise Unavailable("pygame's mixer finds no device")


class Mixer:
    def __init__(self) -> None:
        self.description = f"pygame's mixer, {start_mixer()}, stereo"
        pygame.mixer.set_num_channels(VOICES + TAILS + 2 * LINES)
        self.idle = [pygame.mixer.Channel(VOICES + TAILS + number) for number in range(2 * LINES)]
        self._voices = [pygame.mixer.Channel(number) for number in range(VOICES)]
        self._tails = [pygame.mixer.Channel(VOICES + number) for number in range(TAILS)]
        self._tail = functools.lru_cache(KEPT_TAILS)(self._make_tail)
        self._echo, self._volume = Echo(1.0, 0.0, 0.0), 1.0

    def listen(self, ear: Pose) -> None:
        """A sound stays where it started."""

    def play(self, voice: Voice, ear: Pose) -> None:
        placing = placed(voice.position, voice.gain, ear)
        sides, echoed = self.sides(placing, ear), placing.echoed * self._volume * HEADROOM
        _start(self._voices, _whole(np.outer(_resampled(voice.clip, voice.pitch), sides) * FULL_SCALE))
        if self._echo.gain:
            tail = self._tail(voice.clip, round(math.log2(voice.pitch) * TAIL_STEPS))
            _start(self._tails, _whole(tail * np.float32(echoed * self._echo.gain)))

    def sides(self, placing: Placing, ear: Pose) -> Floats:
        """The gains of the left and the right."""
        pan_rad = math.pi / 4 + placing.direction(ear)[0] * WIDEST_RAD
        gain = placing.direct * self._volume * HEADROOM
        return np.array([gain * math.cos(pan_rad), gain * math.sin(pan_rad)])

    def open_line(self, live: bool) -> "MixerLine":
        return MixerLine(self, LIVE_BLOCK if live else BLOCK)

    def set_echo(self, echo: Echo) -> None:
        if echo != self._echo:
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


class MixerLine:
    """It has no echo."""

    def __init__(self, mixer: Mixer, block: int) -> None:
        self.block = block
        self._mixer, self._channel, self._panner = mixer, mixer.idle.pop(), Panner()
        self._waiting: deque[pygame.mixer.Sound] = deque()  # for the channel's queue

    def room(self) -> int:
        return max(2 - self._pass_on(), 0)

    def write(self, samples: Samples, placing: Placing, ear: Pose) -> None:
        stereo = _whole(self._panner.spread(samples, self._mixer.sides(placing, ear) * FULL_SCALE))
        self._waiting.append(pygame.mixer.Sound(buffer=stereo.data))
        self._pass_on()

    def busy(self) -> bool:
        return self._pass_on() > 0

    def _pass_on(self) -> int:
        """Returns the blocks yet to end. `get_busy` will not do: it is false for a moment between two."""
        channel = self._channel
        if channel.get_sound() is None and (stranded := channel.get_queue()):  # queued as the last one ended
            channel.play(stranded)
        if self._waiting and channel.get_queue() is None:
            channel.queue(self._waiting.popleft())
        return len(self._waiting) + (channel.get_sound() is not None) + (channel.get_queue() is not None)

    def close(self) -> None:
        self._mixer.idle.append(self._channel)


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
