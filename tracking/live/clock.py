"""Puts a device's own count of time on this computer's clock.

A device measures at an even pace, but its records arrive late by anything up to a USB adapter's 16 ms.
None arrives early, though. So the true times lie along the floor under the arrivals, and this follows
that floor: at once downwards, and gently upwards.
"""

from collections import deque

WINDOW_S = 0.5  # long enough to hold one record that just caught its batch, even at 60 Hz
JUMP_S = 0.06  # a record later than this follows a pause that the device's count missed
STEP_S = 0.003  # a floor that has risen by more than this has lost a record, and is not just drifting
FLOORS_KEPT = 9


class Clock:
    def __init__(self) -> None:
        self._device_s = 0.0  # one instant on both clocks
        self._host_s = -JUMP_S * 2
        self._pace = 1.0  # host seconds in one of the device's
        self._window_end_s = 0.0
        self._lowest = (0.0, 0.0)  # the window's least delayed arrival, by both clocks
        self._floors: deque[tuple[float, float]] = deque(maxlen=FLOORS_KEPT)

    def at(self, device_s: float) -> float:
        return self._host_s + (device_s - self._device_s) * self._pace

    def arrived(self, device_s: float, arrival_s: float) -> None:
        """The newest record of a chunk has come."""
        delay_s = arrival_s - self.at(device_s)
        if not self._window_end_s or not 0.0 <= delay_s <= JUMP_S:
            self._device_s, self._host_s = device_s, arrival_s
            delay_s = 0.0
        if arrival_s > self._window_end_s:
            if self._window_end_s:
                self._end_window(device_s, delay_s)
            self._window_end_s = arrival_s + WINDOW_S
            self._lowest = (device_s, arrival_s)
        elif delay_s <= abs(self._lowest[1] - self.at(self._lowest[0])):
            self._lowest = (device_s, arrival_s)

    def _end_window(self, device_s: float, delay_s: float) -> None:
        rise_s = min(max(self._lowest[1] - self.at(self._lowest[0]), 0.0), delay_s)
        self._device_s, self._host_s = device_s, self.at(device_s)
        self._floors.append(self._lowest)
        floors = list(self._floors)
        paces = sorted(
            (b[1] - a[1]) / (b[0] - a[0]) for a, b in zip(floors, floors[2:], strict=False) if b[0] > a[0]
        )
        if paces:
            self._pace = min(
                paces[len(paces) // 2 - 1 + len(paces) % 2 :][:2], key=lambda pace: abs(pace - 1.0)
            )
        if rise_s > STEP_S:
            self._host_s += rise_s
        else:
            self._pace += rise_s / WINDOW_S / 2
