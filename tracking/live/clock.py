"""Puts a device's own count of time on this computer's clock.

A device measures at an even pace, but its records arrive late by anything up to a USB adapter's 16 ms.
None arrives early, though. So the true times lie along the floor under the arrivals, and this follows
that floor: at once downwards, and gently upwards.
"""

import math
from collections import deque
from typing import NamedTuple

from engine.spatial.vector import clamp

WINDOW_S = 0.5  # long enough to hold one record that just caught its batch, even at 60 Hz
JUMP_S = 0.06  # a record later than this follows a pause that the device's count missed
STEP_S = 0.003  # a floor that has risen by more than this has lost a record, and is not just drifting
FLOORS_KEPT = 9


class _Arrival(NamedTuple):
    device_s: float
    host_s: float


class Clock:
    def __init__(self) -> None:
        self._device_s = 0.0  # one instant, on both clocks
        self._host_s = math.inf
        self._pace = 1.0  # host seconds in one of the device's
        self._window_end_s = math.inf
        self._lowest: _Arrival | None = None  # the window's least delayed
        self._floors: deque[_Arrival] = deque(maxlen=FLOORS_KEPT)

    def at(self, device_s: float) -> float:
        return self._host_s + (device_s - self._device_s) * self._pace

    def arrived(self, device_s: float, arrival_s: float) -> None:
        """The newest record of a chunk has come. This much must be done before the chunk is stamped."""
        if not 0.0 <= arrival_s - self.at(device_s) <= JUMP_S:
            self._device_s, self._host_s = device_s, arrival_s

    def learn(self, device_s: float, arrival_s: float) -> None:
        """The rest, for the same record, which can wait until the chunk is published."""
        arrival = _Arrival(device_s, arrival_s)
        if self._lowest and arrival_s <= self._window_end_s:
            self._lowest = min(arrival, self._lowest, key=lambda each: abs(self._delay_s(each)))
            return
        if self._lowest:
            self._follow_floor(self._lowest, arrival)
        self._window_end_s, self._lowest = arrival_s + WINDOW_S, arrival

    def _delay_s(self, arrival: _Arrival) -> float:
        return arrival.host_s - self.at(arrival.device_s)

    def _follow_floor(self, lowest: _Arrival, newest: _Arrival) -> None:
        rise_s = clamp(self._delay_s(lowest), 0.0, self._delay_s(newest))
        self._device_s, self._host_s = newest.device_s, self.at(newest.device_s)
        self._floors.append(lowest)
        self._pace = self._floors_pace()
        if rise_s > STEP_S:
            self._host_s += rise_s
        else:
            self._pace += rise_s / WINDOW_S / 2

    def _floors_pace(self) -> float:
        """A median, so that one pause does not count. Neighbouring floors may be too close to compare."""
        pairs = zip(self._floors, list(self._floors)[2:], strict=False)
        paces = [
            (b.host_s - a.host_s) / (b.device_s - a.device_s) for a, b in pairs if b.device_s > a.device_s
        ]
        if len(paces) % 2 == 0:
            paces.append(1.0)
        return sorted(paces)[len(paces) // 2]
