"""A live tracker, as the game sees it: samples in room axes, and a word on its health."""

import subprocess
import time
from collections import Counter, deque
from typing import Literal, NamedTuple, Self

from engine import children
from engine.errors import UserError
from engine.events import Sample
from engine.spatial.pose import Pose
from engine.spatial.rotation import normalised
from tracking.align import GAP_S
from tracking.devices.axes import Hemispheres, to_room
from tracking.devices.reading import Fault
from tracking.live.address import VrpnAddress, parse_address
from tracking.live.driver import GOODBYE_S
from tracking.live.ring import SLOTS, Measurement, Ring, new_memory
from tracking.live.watch import Watch

SILENT_S = 0.35  # with no pose for this long a sensor is lost, unless its records always come that slowly
RESTART_S = 0.5  # between starts of the driver
LEAST_STEP_S = 1e-4  # a sensor's times always increase
BAUD_RANGE = range(300, 4_000_001)
PROBLEMS = {
    Fault.NONE: "is silent: check that it is plugged in",
    Fault.SELF_TEST: "reports a fault: restart the tracker",
    Fault.OUT_OF_RANGE: "is out of range of the transmitter",
    Fault.NO_SIGNAL: "has no signal: check that it is plugged in",
}
TOO_SLOW = "Poses come too slowly to play: raise the tracker's rate or baud rate, or use fewer sensors"


class Health(NamedTuple):
    state: Literal["starting", "streaming", "lost"]
    message: str  # for the player; empty when all is well


class LiveTracker:
    """Starts a driver process, and reads what it publishes. Nothing here waits, except `close`."""

    def __init__(
        self, spec: str, *, baud: int | None = None, axes: str | None = None, hemisphere: str = "forward"
    ) -> None:
        self._magnetic = not isinstance(parse_address(spec), VrpnAddress)
        if baud is not None and baud not in BAUD_RANGE:
            raise UserError(f"--baud {baud} is not a baud rate; trackers use 1200 to 115200")
        if not self._magnetic and (axes or "").lower() not in ("room", "tracker"):
            raise UserError(
                f"{spec} does not say which way is up; add --axes room (+Y up, -Z forward) "
                "or --axes tracker (+X forward, +Z down)"
            )
        self._in_room_axes = not self._magnetic and (axes or "").lower() == "room"
        self._hemispheres = Hemispheres(hemisphere)
        self._command = children.python("tracking.live.driver", spec, str(baud or 0))
        self._samples: deque[Sample] = deque(maxlen=SLOTS)
        self._stations: dict[int, _Station] = {}
        self.title = spec  # once it streams: the model, port and rates
        self.errors: Counter[str] = Counter()  # poses that the device flagged, by station
        self.damaged = 0  # records lost on the line
        self.watch: Watch | None = None  # a sample is read only once, so this sees it on its way
        self._start_driver()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read(self) -> list[Sample]:
        """Every sample since the last call. Raises UserError if the tracker could never be started."""
        self._collect()
        if self._status.state == "failed" and not self._stations:
            raise UserError(self._status.message)
        samples = list(self._samples)
        self._samples.clear()
        return self.watch.passing(samples) if self.watch else samples

    def health(self) -> Health:
        self._collect()
        if not self._stations:
            return Health("starting", f"Looking for the tracker ({self.title})")
        if self._status.state != "streaming":
            problem = "restarting its driver" if self._status.state == "starting" else self._status.message
            return Health("lost", f"Tracker lost: {problem}")
        stations, now_s = self._stations.values(), time.perf_counter()
        lost = all(station.is_missing(now_s) for station in stations)
        if lost and not any(station.fault for station in stations):
            return Health("lost", "Tracker lost: no poses are coming")
        # A sensor is only blamed if the others have gone on without it.
        heard_s = now_s if lost else max(station.heard_s for station in stations)
        problems = [
            f"Sensor {number} {PROBLEMS[Fault(station.fault)]}"
            for number, station in self._stations.items()
            if station.is_missing(heard_s) or station.fault == Fault.SELF_TEST
        ]
        if not problems and all(station.is_slow() for station in stations):
            problems = [TOO_SLOW]
        return Health("lost" if lost else "streaming", ". ".join(problems))

    def stations(self) -> tuple[str, ...]:
        self._collect()
        return tuple(map(str, sorted(self._stations)))

    def flip(self) -> None:
        """Mirror sensors through the transmitter. A VRPN server's poses are taken as they come."""
        self._hemispheres.flip()

    def close(self) -> None:
        if self._driver.stdin:
            self._driver.stdin.close()
        try:
            self._driver.wait(2 * GOODBYE_S)
        except subprocess.TimeoutExpired:
            self._driver.kill()
            self._driver.wait()
        self._ring.close()

    def _start_driver(self) -> None:
        with new_memory() as memory:
            self._ring = Ring(memory.fileno())
            self._driver = children.start(self._command, stdout=memory)
        self._status = self._ring.status()
        self._started_s = time.perf_counter()

    def _collect(self) -> None:
        ended = self._driver.poll() is not None
        status = self._ring.status()
        if status.state != "starting":
            if status.state == "streaming" and self._status.state != "streaming":
                for station in self._stations.values():  # each gets its time to come back
                    station.heard_s = time.perf_counter()
            if status.state == "streaming":
                self.title = status.message
            self._status = status
            for number in status.stations:
                if number not in self._stations:
                    self._stations[number] = _Station()
            for measurement in self._ring.read():
                self._take(measurement)
        if ended and not self._stations and self._driver.returncode > 0:
            self._status = status._replace(state="failed", message="the tracker's driver could not start")
        elif ended and (self._stations or status.state != "failed"):
            if status.state == "streaming":
                self._status = status._replace(state="starting")
            if time.perf_counter() - self._started_s > RESTART_S:
                self.close()
                self._start_driver()

    def _take(self, measurement: Measurement) -> None:
        time_s, arrival_s, (number, position, rotation, buttons, fault, lost) = measurement
        station = self._stations.get(number) or self._stations.setdefault(number, _Station())
        station.fault = fault
        self.damaged += lost
        if fault:
            self.errors[str(number)] += 1
        if fault > Fault.SELF_TEST:
            return
        time_s = max(min(time_s, arrival_s), station.time_s + LEAST_STEP_S)
        station.saw(time_s, arrival_s)
        pose = (
            Pose(position, normalised(rotation)) if self._in_room_axes else to_room(Pose(position, rotation))
        )
        if self._magnetic:
            pose = self._hemispheres.resolve(number, time_s, pose)
        self._samples.append(Sample(time_s, str(number), pose, max(arrival_s, time_s), buttons))


class _Station:
    def __init__(self) -> None:
        self.fault: int = Fault.NONE
        self.time_s = 0.0
        self.heard_s = time.perf_counter()
        self._steps_s = (0.0, 0.0)

    def saw(self, time_s: float, arrival_s: float) -> None:
        self._steps_s = (self._steps_s[1], time_s - self.time_s if self.time_s else 0.0)
        self.time_s, self.heard_s = time_s, arrival_s

    def is_missing(self, now_s: float) -> bool:
        return now_s - self.heard_s > max(SILENT_S, 3 * min(self._steps_s))

    def is_slow(self) -> bool:
        """Every step is a gap, across which the racquet hits nothing."""
        return min(self._steps_s) > GAP_S
