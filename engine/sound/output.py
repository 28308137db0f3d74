"""What is played, and what plays it."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.spatial.pose import Pose
from engine.spatial.rotation import unrotate
from engine.spatial.vector import FORWARD, Vector, distance, sub, unit

Samples = NDArray[np.float32]

RATE_HZ = 48_000
VOICES = 32  # sounding at once; one more takes the place of the oldest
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

    def direction(self, ear: Pose) -> Vector:
        """In the ear's frame."""
        if self.position is None:
            return FORWARD
        return unit(unrotate(ear.rotation, sub(self.position, ear.position)), FORWARD)

    def gains(self, ear: Pose) -> tuple[float, float]:
        """Of the direct sound and of its echo, which fills the room and so fades half as fast."""
        away_m = 0.0 if self.position is None else distance(self.position, ear.position)
        nearness = NEAR_M / max(away_m, NEAR_M)
        return self.gain * nearness, self.gain * nearness**0.5


class Echo(NamedTuple):
    decay_s: float  # to fall by 60 dB
    gain: float  # from 0 to 1
    delay_s: float  # until the first reflection


class Unavailable(Exception):
    """There is no such library, or it finds no device."""


class Output(Protocol):
    description: str

    def listen(self, ear: Pose) -> None: ...
    def play(self, voice: Voice, ear: Pose) -> None: ...
    def set_echo(self, echo: Echo) -> None: ...
    def set_volume(self, volume: float) -> None: ...
    def close(self) -> None: ...
