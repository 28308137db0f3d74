"""What is happening around a virtual tracker: how its sensors move, and what befalls them."""

import random
from collections.abc import Callable, Sequence

from engine.spatial.pose import Pose
from engine.spatial.vector import add, scale, unit
from tracking.emulators.faults import Mishap

Motion = Callable[[int, float], Pose]  # from a station and a time, in metres and the transmitter's frame
FAR_M = 8.0


class Scene:
    def __init__(self, motion: Motion, stations: int, mishaps: Sequence[Mishap] = (), noise_m: float = 0.0):
        self.stations = range(1, stations + 1)
        self._motion = motion
        self._mishaps = mishaps
        self._noise_m = noise_m
        self._random = random.Random(0)
        self.start_s: float | None = None
        self._streamed = False

    def start(self, now_s: float, streaming: bool) -> None:
        """Time runs from the first poll, and from zero again when the host first asks for a stream."""
        if self.start_s is None or (streaming and not self._streamed):
            self.start_s, self._streamed = now_s, streaming

    def has(self, kind: str, now_s: float, station: int = 1) -> bool:
        return self.start_s is not None and any(
            (mishap.kind, mishap.station) == (kind, station)
            and mishap.start_s <= now_s - self.start_s < mishap.end_s
            for mishap in self._mishaps
        )

    def plugged_in(self, now_s: float) -> list[int]:
        return [station for station in self.stations if not self.has("unplug", now_s, station)]

    def pose(self, station: int, now_s: float) -> Pose:
        position, rotation = self._motion(
            station, 0.0 if self.start_s is None else max(now_s - self.start_s, 0.0)
        )
        if self.has("far", now_s, station):
            position = scale(unit(position, (1.0, 0.0, 0.0)), FAR_M)
        if self._noise_m:
            x, y, z = (self._random.gauss(0.0, self._noise_m) for _ in position)
            position = add(position, (x, y, z))
        return Pose(position, rotation)
