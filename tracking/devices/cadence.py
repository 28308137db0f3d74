"""When each record was measured by the device's own count, since records carry no time."""

from tracking.devices.reading import Reading


class Cadence:
    def __init__(self, stations: int, cycle_s: float, in_turn: bool) -> None:
        self._stations = stations
        self._step_s = cycle_s / stations if in_turn else cycle_s
        self._in_turn = in_turn
        self._steps = -1
        self._station = 255

    def time_s(self, reading: Reading) -> float:
        """Call once for each record, in order. The first is at zero."""
        if self._in_turn:
            self._steps += 1 + reading.lost
        else:
            self._steps += (reading.station <= self._station) + reading.lost // self._stations
            self._station = reading.station
        return self._steps * self._step_s
