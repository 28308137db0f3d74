"""Puts a device's own count of time on this computer's clock.

A device measures at an even pace, but its records arrive late by anything up to a USB adapter's 16 ms.
None arrives early, though. So the true times lie along the floor under the arrivals, and this follows
that floor: at once downwards, and gently upwards.
"""

import math
from collections import deque

WINDOW_S = 0.5  # long enough to hold one record that just caught its batch, even at 60 Hz
JUMP_S = 0.06  # a record later than this follows a pause that the device's count missed
STEP_S = 0.003  # a floor that has risen by more than this has lost a record, and is not just drifting
FLOORS_KEPT = 9


class Clock:
    def __init__(self) -> None:
        self._device_s = 0.0  # one instant, on both clocks
        self._host_s = math.inf
        self._pace = 1.0  # host seconds in one of the device's
        self._window_end_s = -math.inf
        self._least_delay_s = math.inf  # in this window
        self._floors: deque[tuple[float, float]] = deque(maxlen=FLOORS_KEPT)  # that arrival, for each window

    def stamps(self, device_times_s: list[float], arrival_s: float) -> list[float]:
        """For records that have come together. Only the last says anything new about the floor."""
        device_s = device_times_s[-1]
        host_s = self._host_s + (device_s - self._device_s) * self._pace
        if not 0.0 <= arrival_s - host_s <= JUMP_S:
            host_s = arrival_s
        self._device_s, self._host_s = device_s, host_s
        if arrival_s > self._window_end_s:
            self._follow_floor(arrival_s)
        elif arrival_s - host_s <= self._least_delay_s:
            self._least_delay_s, self._floors[-1] = arrival_s - host_s, (device_s, arrival_s)
        if len(device_times_s) == 1:
            return [host_s]
        return [host_s + (time_s - device_s) * self._pace for time_s in device_times_s]

    def _follow_floor(self, arrival_s: float) -> None:
        """Ends one window and begins the next. The pace is a median, so that one pause does not count."""
        pairs = zip(self._floors, list(self._floors)[2:], strict=False)  # neighbours may be too close
        paces = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in pairs if b[0] > a[0]]
        self._pace = sorted(paces if len(paces) % 2 else [*paces, 1.0])[len(paces) // 2]
        rise_s = min(self._least_delay_s, arrival_s - self._host_s)
        if rise_s > STEP_S:
            self._host_s += rise_s
        else:
            self._pace += rise_s / WINDOW_S / 2
        self._window_end_s, self._least_delay_s = arrival_s + WINDOW_S, arrival_s - self._host_s
        self._floors.append((self._device_s, arrival_s))
