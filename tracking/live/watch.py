"""What `track` shows of a stream of samples: each sensor's rate and noise, and distortion of the field."""

from collections import deque

from engine.events import Sample
from engine.spatial.pose import Pose, compose, invert
from engine.spatial.rotation import turn_between
from engine.spatial.vector import Vector, distance, length
from tracking.noise import noise_m
from tracking.table import SENSOR_CODES

RECENT = 120  # samples that rate and noise are taken from
CELL_M = 0.25
STILL_MPS = 0.1  # two sensors are measured at different instants, so are compared only while slow
SETTLED_S = 0.25
LEAST_IN_CELL = 10
MOST_CELLS = 10_000


class SensorWatch:
    def __init__(self) -> None:
        self.count = 0
        self.recent: deque[Sample] = deque(maxlen=RECENT)

    def add(self, sample: Sample) -> None:
        self.count += 1
        self.recent.append(sample)

    def rate_hz(self) -> float:
        span_s = self.recent[-1].time_s - self.recent[0].time_s
        return (len(self.recent) - 1) / span_s if span_s > 0 else 0.0

    def noise_m(self) -> float:
        return noise_m([sample.pose.position for sample in self.recent]) or 0.0

    def is_still(self) -> bool:
        last = self.recent[-1]
        earlier = next((s for s in reversed(self.recent) if last.time_s - s.time_s >= SETTLED_S), None)
        return bool(earlier and distance(earlier.pose.position, last.pose.position) < STILL_MPS * SETTLED_S)


class Distortion:
    """Two sensors taped together keep their relative pose. Where they seem not to, metal bends the field."""

    def __init__(self) -> None:
        self._reference: Pose | None = None
        self._cells: dict[Vector, tuple[int, float, float]] = {}  # by centre: count, and the two errors' sums
        self.error_m = self.error_rad = 0.0

    def add(self, first: Pose, second: Pose) -> None:
        """The first pair is the reference, so should be taken near the transmitter."""
        relative = compose(invert(first), second)
        self._reference = self._reference or relative
        self.error_m = distance(relative.position, self._reference.position)
        self.error_rad = length(turn_between(self._reference.rotation, relative.rotation))
        x, y, z = (round(value / CELL_M) * CELL_M for value in first.position)
        if (x, y, z) in self._cells or len(self._cells) < MOST_CELLS:
            count, sum_m, sum_rad = self._cells.get((x, y, z), (0, 0.0, 0.0))
            self._cells[x, y, z] = (count + 1, sum_m + self.error_m, sum_rad + self.error_rad)

    def places(self) -> list[tuple[Vector, float, float]]:
        """Each place visited, with its mean errors in metres and radians. The worst come first."""
        means = [(place, m / n, rad / n) for place, (n, m, rad) in self._cells.items() if n >= LEAST_IN_CELL]
        return sorted(means, key=lambda mean: -mean[1])


class Watch:
    def __init__(self, taped: bool = False) -> None:
        self.sensors: dict[str, SensorWatch] = {}
        self.distortion = Distortion() if taped else None

    def passing(self, samples: list[Sample]) -> list[Sample]:
        for sample in samples:
            self.add(sample)
        return samples

    def add(self, sample: Sample) -> None:
        if sample.sensor not in self.sensors:
            self.sensors[sample.sensor] = SensorWatch()
            self.sensors = dict(sorted(self.sensors.items(), key=lambda item: SENSOR_CODES[item[0]]))
        self.sensors[sample.sensor].add(sample)
        if self.distortion and len(self.sensors) >= 2:
            first, second = list(self.sensors.values())[:2]
            together = second.recent[-1] is sample and sample.time_s - first.recent[-1].time_s < SETTLED_S
            if together and first.is_still() and second.is_still():
                self.distortion.add(first.recent[-1].pose, sample.pose)
