"""How long ago something happened on another machine, from the stamps of poses that come anyway.

The least of arrival minus stamp is the link's delay plus the clocks' difference: the skew. Each hit carries
its sender's skew, in which that difference has the other sign. So half their sum is the delay.
"""

from collections import deque

from engine.spatial.vector import clamp

WRAP_S = (1 << 32) / 1000  # as a pose's stamp does
POSES = 120  # the quickest of so many sets the skew, so that clocks may drift
LONGEST_DELAY_S = 1.0


class Clock:
    def __init__(self) -> None:
        self.delay_s = 0.0  # one way, at best
        self._skews_s: deque[float] = deque(maxlen=POSES)
        self._stamp_s: float | None = None

    @property
    def skew_s(self) -> float | None:
        return min(self._skews_s, default=None)

    def hear(self, stamp_s: float, now_s: float) -> bool:
        """Take in a pose's stamp. False if it is the same as the last."""
        if stamp_s == self._stamp_s:
            return False
        if self._stamp_s is not None and stamp_s < self._stamp_s:  # they have come back with another clock
            self._skews_s.clear()
        self._stamp_s = stamp_s
        self._skews_s.append(now_s % WRAP_S - stamp_s)
        return True

    def compare(self, their_skew_s: float | None) -> None:
        if their_skew_s is not None and self.skew_s is not None:
            self.delay_s = clamp((self.skew_s + their_skew_s) / 2, 0.0, LONGEST_DELAY_S)

    def age_s(self, stamp_s: float, now_s: float) -> float:
        skew_s = self.skew_s
        return self.delay_s + (0.0 if skew_s is None else max(now_s % WRAP_S - stamp_s - skew_s, 0.0))
