"""What is played, and what plays it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.spatial.pose import Pose
from engine.spatial.rotation import unrotate
from engine.spatial.vector import FORWARD, Vector, clamp, distance, sub, unit

Samples = NDArray[np.float32]

RATE_HZ = 48_000
VOICES = 32  # sounding at once; one more takes the place of the oldest
LINES = 16  # sounds that move or loop, and talkers, at once
FRAME = 960  # samples: 20 ms
FRAME_S = FRAME / RATE_HZ
LOWEST_PITCH, HIGHEST_PITCH = 0.125, 8.0
MOST_GAIN = 4.0
NEAR_M = 4.0  # a nearer sound is no louder; a further one loses 6 dB each time the distance doubles


@dataclass(frozen=True, eq=False)
class Clip:
    samples: Samples  # one channel, between -1 and 1
    rate_hz: int = RATE_HZ

    def __post_init__(self) -> None:
        if self.samples.ndim != 1 or not self.samples.size or not np.isfinite(self.samples).all():
            raise ValueError("a clip is one channel of finite samples")

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate_hz


class Voice(NamedTuple):
    clip: Clip
    position: Vector | None  # in the room; None stays just in front of the ear
    gain: float
    pitch: float


class Placing(NamedTuple):
    """Where a sound is heard from, and how loudly."""

    position: Vector | None
    direct: float
    echoed: float  # 0, or else at least `direct`

    def direction(self, ear: Pose) -> Vector:
        """In the ear's frame."""
        if self.position is None:
            return FORWARD
        return unit(unrotate(ear.rotation, sub(self.position, ear.position)), FORWARD)


def placed(position: Vector | None, gain: float, ear: Pose) -> Placing:
    """The echo fills the room, and so fades half as fast with distance."""
    away_m = 0.0 if position is None else distance(position, ear.position)
    nearness = NEAR_M / max(away_m, NEAR_M)
    return Placing(position, gain * nearness, gain * nearness**0.5)


def playable(position: Vector | None, gain: float, pitch: float) -> tuple[float, float]:
    """The gain and pitch within their ranges. Nonsense is silent."""
    if not (gain > 0 and math.isfinite(pitch + math.hypot(*position or ()))):
        return 0.0, 1.0
    return min(gain, MOST_GAIN), clamp(pitch, LOWEST_PITCH, HIGHEST_PITCH)


class Echo(NamedTuple):
    decay_s: float  # to fall by 60 dB
    gain: float  # from 0 to 1
    delay_s: float  # until the first reflection


class Unavailable(Exception):
    """There is no such library, or it finds no device."""


class Line(Protocol):
    """Plays blocks of one channel, end to end."""

    block: int  # samples in each: a whole number of FRAMEs

    def room(self) -> int:
        """How many blocks to write now. One more may always be written, as the last."""

    def write(self, samples: Samples, placing: Placing, ear: Pose) -> None: ...
    def busy(self) -> bool: ...
    def close(self) -> None: ...


class Output(Protocol):
    description: str

    def listen(self, ear: Pose) -> None: ...
    def play(self, voice: Voice, ear: Pose) -> None: ...
    def open_line(self, live: bool) -> Line: ...
    def set_echo(self, echo: Echo) -> None: ...
    def set_volume(self, volume: float) -> None: ...
    def close(self) -> None: ...
