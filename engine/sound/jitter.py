"""A jitter buffer. Its clock is the count of frames read, so it follows any drift between two sound cards."""

from collections import deque

import numpy as np

from engine.sound.codec import Decoder
from engine.sound.output import FRAME, Samples

# All of these count frames of 20 ms.
REMEMBERED, LATEST = 150, 15  # packets that set the delay, and that set its limit
IN_TIME = 0.96  # the share of remembered packets that the delay waits for
MARGIN = 1  # a lost frame is rebuilt from the next, which must therefore be here
LONGEST_WAIT = 10  # beyond the quickest of the latest packets; a conversation suffers from more
FAR = 50  # a packet this far from its place means that the talker has started anew
MOST_CONCEALED = 5  # then silence is less annoying
CUT_EVERY = 4  # catching up cuts one frame in this many
SILENCE = np.zeros(FRAME, np.float32)
RISING = np.linspace(0.0, 1.0, FRAME, dtype=np.float32)


class JitterBuffer:
    def __init__(self) -> None:
        self._decoder = Decoder()
        self._payloads: dict[int, bytes] = {}
        self._transits: deque[int] = deque(maxlen=REMEMBERED)  # the clock on arrival, less the frame's number
        self._clock = self._delay = self._next = 0
        self._missed = MOST_CONCEALED  # frames since the last real one
        self.concealed = 0  # frames made up, in all

    def add(self, number: int, payload: bytes) -> None:
        if not self._transits or abs(number - self._next) > FAR:
            self._payloads.clear()
            self._transits.clear()
            self._next = number - MARGIN  # the first to arrive may have overtaken one
        if number in self._payloads:
            return
        if number >= self._next:
            self._payloads[number] = payload
        self._transits.append(self._clock - number)
        transits = list(self._transits)
        usual = sorted(transits)[int(IN_TIME * len(transits))]
        self._delay = min(usual + MARGIN, min(transits[-LATEST:]) + LONGEST_WAIT)

    def read(self) -> Samples:
        """The next frame: always one, whatever has arrived."""
        behind = self._clock - self._delay - self._next
        self._clock += 1
        if behind < 0 or not self._transits:
            return self._conceal(None)
        while behind > LONGEST_WAIT or (behind > 0 and self._missed and self._next not in self._payloads):
            self._payloads.pop(self._next, None)
            self._next, behind = self._next + 1, behind - 1
        frame = self._take()
        if behind > 1 and self._clock % CUT_EVERY == 0:  # at 1, a delay between two counts would flap
            return frame + (self._take() - frame) * RISING
        return frame

    def _take(self) -> Samples:
        payload, self._next = self._payloads.pop(self._next, None), self._next + 1
        if payload is None:
            return self._conceal(self._payloads.get(self._next))
        self._missed = 0
        return self._decoder.decode(payload)

    def _conceal(self, following: bytes | None) -> Samples:
        self._missed += 1
        if self._missed > MOST_CONCEALED:
            return SILENCE
        self.concealed += 1
        frame = self._decoder.decode(following, earlier=following is not None)
        return frame * RISING[::-1] if self._missed == MOST_CONCEALED else frame
