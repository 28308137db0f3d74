"""When each record was measured by the device's own count, since records carry no time."""

from tracking.devices.reading import Reading


class Cadence:
    def __init__(self, stations: int, cycle_s: float, in_turn: bool) -> None:
        self._stations = stations
        self._step_s = cycle_s / stations if in_turn else cycle_s
        self._in_turn = in_turn
        self._steps = -1
        self._station = 255

    def times_s(self, readings: list[Reading]) -> list[float]:
        """Give it every record, in order. The first is at zero."""
        times = []
        for station, _, _, _, _, lost in readings:
            if self._in_turn:
                self._steps += 1 + lost
            else:
                self._steps += (station <= self._station) + lost // self._stations
                self._station = station
            times.append(self._steps * self._step_s)
        return times
