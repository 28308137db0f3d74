"""A jitter buffer. Its clock is the count of frames read, so it follows any drift between two sound cards."""

from collections import deque

import numpy as np

from engine.sound.codec import Decoder
from engine.sound.output import FRAME, Samples

# All of these count frames of 20 ms.
REMEMBERED, LATEST = 100, 15  # packets that set the delay, and that set its limit
LONGEST_WAIT = 10  # beyond the quickest of the latest packets; a conversation suffers from more
FAR = 50  # a packet this far from its place means that the talker has started anew
MOST_CONCEALED = 5  # then silence is less annoying
CUT_EVERY = 4  # catching up cuts one frame in this many
QUIET = 0.02  # the peak of a frame that can be cut unnoticed
SILENCE = np.zeros(FRAME, np.float32)
RISING = np.linspace(0.0, 1.0, FRAME, dtype=np.float32)


class JitterBuffer:
    def __init__(self) -> None:
        self._decoder = Decoder()
        self._payloads: dict[int, bytes] = {}
        self._transits: deque[int] = deque(maxlen=REMEMBERED)  # the clock on arrival, less the frame's number
        self._clock = self._delay = self._next = 0
        self._last = 0  # the number of the newest frame that was played, or given up for good
        self._missed = MOST_CONCEALED  # frames since the last real one
        self.concealed = 0  # frames made up, in all

    def add(self, number: int, payload: bytes) -> None:
        if not self._transits or abs(number - self._next) > FAR:
            self._payloads.clear()
            self._transits.clear()
            self._next, self._last = number, number - LONGEST_WAIT
        if number in self._payloads:
            return
        if number > self._last:
            self._payloads[number] = payload
        self._transits.append(self._clock - number)
        self._delay = min(max(self._transits), min(list(self._transits)[-LATEST:]) + LONGEST_WAIT)

    def read(self) -> Samples:
        """The next frame: always one, whatever has arrived."""
        due = self._clock - self._delay
        self._clock += 1
        if due < self._next:  # the delay has grown. Frames that came late can then be played after all
            self._next = max(due, self._last + 1)
        if due < self._next or not self._transits:
            return self._conceal(None)
        while due - self._next > (0 if self._missed and self._next not in self._payloads else LONGEST_WAIT):
            self._next += 1
        frame = self._take()
        if due >= self._next and self._clock % CUT_EVERY == 0 and (due > self._next or frame.max() < QUIET):
            return frame + (self._take() - frame) * RISING
        return frame

    def _take(self) -> Samples:
        number, self._next = self._next, self._next + 1
        payload = self._payloads.get(number)
        self._last = max(self._last, number - FAR if payload is None else number)
        self._payloads = {later: kept for later, kept in self._payloads.items() if later > self._last}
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
