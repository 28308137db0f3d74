"""When the hand's samples come late its pose is guessed. Snapping back to the truth would be a swing."""

import math

from engine.spatial.pose import ORIGIN, Pose, blend
from engine.spatial.rotation import conjugate, multiply
from engine.spatial.vector import add, sub
from tracking.align import SAME_INSTANT_S

KEPT = 0.88  # of a guess's error after each tick: 3 cm adds 0.4 m/s, and is gone in a quarter of a second


class CatchUp:
    def __init__(self) -> None:
        self._recent: list[Pose] = []
        self._guessed_from_s = math.inf
        self._error: Pose | None = None

    def follow(self, time_s: float, hand: Pose, newest_s: float) -> Pose:
        """Call each tick, with the aligned pose and the time of the newest sample behind it."""
        if newest_s > self._guessed_from_s:
            guess = blend(self._recent[0], self._recent[-1], 2.0)
            self._error = Pose(
                sub(guess.position, hand.position), multiply(guess.rotation, conjugate(hand.rotation))
            )
        if self._error:
            error = blend(ORIGIN, self._error, KEPT)
            hand = Pose(add(hand.position, error.position), multiply(error.rotation, hand.rotation))
            self._error = error if math.hypot(*error.position, *error.rotation[:3]) > 1e-5 else None
        self._guessed_from_s = newest_s if newest_s < time_s - SAME_INSTANT_S else math.inf
        self._recent = [*self._recent[-1:], hand]
        return hand
