"""Other people's speech, each from where they stand."""

import math
from collections import deque

import numpy as np

from engine.sound.codec import unpack
from engine.sound.jitter import FAR, JitterBuffer
from engine.sound.output import FRAME, RATE_HZ, Placing, Samples
from engine.sound.sound import Sound
from engine.spatial.pose import Pose
from engine.spatial.vector import Vector, distance

TALKING_S = 0.25  # since the last packet, for somebody to be shown as talking
SPEECH_FIRST = 1e6  # a talker's claim to a line, against a file's 1
LINGER_S = 5.0  # of silence, for which a talker keeps a line, and what was learnt of their delay
MOST_PEOPLE = 1024  # one more takes the place of the one who spoke least recently


def aura(distance_m: float, cell_m: float) -> float:
    """How loud somebody is: 1 up to half a cell away, and fading evenly to 0 at one cell."""
    return min(2 - 2 * distance_m / cell_m, 1.0) if distance_m < cell_m else 0.0


class Voices:
    def __init__(self, sound: Sound, cell_m: float) -> None:
        self.cell_m = cell_m
        self._sound = sound
        self._positions: dict[str, Vector] = {}
        self._spoke_s: dict[str, float] = {}
        self._talkers: dict[str, Talker] = {}

    def add(self, name: str, packet: bytes, now_s: float) -> bool:
        """Packets may come late, twice, out of order or never. False, and no harm, if it is malformed."""
        if (speech := unpack(packet)) is None:
            return False
        self._spoke_s[name] = now_s
        if len(self._spoke_s) > MOST_PEOPLE:
            self.forget(min(self._spoke_s, key=self._spoke_s.__getitem__))
        if not self.gain(name, self._sound.ear):
            return True
        if (talker := self._talkers.get(name)) and not talker.over:
            talker.arrived.append(speech)
        else:
            talker = self._talkers[name] = Talker(self, name)
            talker.arrived.append(speech)
            self._sound.stream(talker)
        return True

    def place(self, name: str, position: Vector) -> None:
        """Until then, they are not heard."""
        self._positions[name] = position

    def forget(self, name: str) -> None:
        """Somebody has left, or been muted. They fall silent at once."""
        self._positions.pop(name, None)
        self._spoke_s.pop(name, None)
        self._talkers.pop(name, None)

    def position(self, name: str) -> Vector | None:
        return self._positions.get(name)

    def gain(self, name: str, ear: Pose) -> float:
        position = self.position(name)
        away_m = math.inf if position is None else distance(position, ear.position)
        return aura(away_m, self.cell_m)


class Talker:
    """One person's stream. The game's thread adds to `arrived`; all the rest is the sound thread's."""

    live = True

    def __init__(self, voices: Voices, name: str) -> None:
        self.arrived: deque[tuple[int, bytes]] = deque(maxlen=FAR)
        self.over = False
        self._voices, self._name = voices, name
        self._buffer: JitterBuffer | None = None
        self._silent_s = 0.0  # since the last packet

    def placing(self, ear: Pose) -> Placing | None:
        """With no echo, which in a court would make speech hard to follow."""
        gain = self._voices.gain(self._name, ear)
        self.over |= not gain or (self._silent_s > LINGER_S and not self.arrived)
        return None if self.over else Placing(self._voices.position(self._name), gain, 0.0)

    def claim(self, placing: Placing, ear: Pose) -> float:
        """The nearest of those who are speaking."""
        speaking = self.arrived or self._silent_s < TALKING_S
        return (
            SPEECH_FIRST / (1 + distance(placing.position or ear.position, ear.position)) if speaking else 0.0
        )

    def wait(self, seconds: float) -> None:
        self._silent_s = 0.0 if self.arrived else self._silent_s + seconds
        self._buffer = None
        self.arrived.clear()

    def read(self, count: int) -> Samples:
        buffer = self._buffer = self._buffer or JitterBuffer()
        self._silent_s = 0.0 if self.arrived else self._silent_s + count / RATE_HZ
        for _ in range(len(self.arrived)):
            buffer.add(*self.arrived.popleft())
        return (
            buffer.read()
            if count == FRAME
            else np.concatenate([buffer.read() for _ in range(count // FRAME)])
        )
