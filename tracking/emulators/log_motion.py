"""A log as the motion of a virtual tracker's sensors, with a transmitter placed to see it."""

import numpy as np

from engine.errors import UserError
from engine.events import ROLES
from engine.snapshot import Floats
from engine.spatial.pose import Pose, blend, compose
from engine.spatial.rotation import NO_ROTATION, Quaternion, from_heading, heading, rotate
from engine.spatial.vector import FORWARD, RIGHT, UP, ZERO, Vector
from tracking.devices.axes import to_tracker
from tracking.table import SENSOR_CODES, SENSORS, Table

CLEARANCE_M = 0.15  # between the transmitter and the nearest sensor in front of it
REACH_USED = 0.97


class LogMotion:
    """Plays to the end, then backwards, and so on, so that nothing ever jumps."""

    def __init__(self, log: Table, stations: int | None, most: int, reach_m: float) -> None:
        codes = np.unique(log["sensor"]).tolist()  # numbered stations in order, then the roles in theirs
        self.stations = stations or min(len(codes), most)
        if self.stations > len(codes):
            sensors = ", ".join(SENSORS[code] for code in codes)
            raise UserError(f"--stations is {stations}, but the log has only {len(codes)}: {sensors}")
        log = log[np.argsort(log["time_s"], kind="stable")]
        self._tracks = [log[log["sensor"] == code] for code in codes[: self.stations]]
        self._times = [np.ascontiguousarray(track["time_s"]) for track in self._tracks]
        self._start_s = float(min(times[0] for times in self._times))
        self._length_s = float(max(times[-1] for times in self._times)) - self._start_s

        turn = _facing_forward(log)
        axes = np.array([rotate(turn, axis) for axis in (RIGHT, UP, (0.0, 0.0, 1.0))])
        positions = np.concatenate([track["position"] for track in self._tracks]) @ axes
        starts = np.array([track["position"][0] for track in self._tracks]) @ axes
        numbered = SENSORS[codes[0]] not in ROLES
        if numbered and (starts @ FORWARD >= 0).all() and np.abs(positions).max() < reach_m:
            shift = ZERO
        else:
            shift = _shift(positions, starts, reach_m)
        self._transmitter_from_log = Pose(shift, turn)
        self.farthest_m = float(np.abs(positions + shift).max())  # along any one axis

    def __call__(self, station: int, time_s: float) -> Pose:
        track, times = self._tracks[station - 1], self._times[station - 1]
        if self._length_s > 0:
            time_s = self._length_s - abs(time_s % (2 * self._length_s) - self._length_s)
        time_s += self._start_s
        after = int(times.searchsorted(time_s, "right"))
        if 0 < after < len(times):
            fraction = float((time_s - times[after - 1]) / (times[after] - times[after - 1]))
            pose = blend(_pose(track[after - 1]), _pose(track[after]), fraction)
        else:
            pose = _pose(track[max(after - 1, 0)])
        return to_tracker(compose(self._transmitter_from_log, pose))


def _pose(row: np.void) -> Pose:
    return Pose(tuple(row["position"].tolist()), tuple(row["rotation"].tolist()))


def _facing_forward(log: Table) -> Quaternion:
    for role in ("back", "head"):
        rows = np.flatnonzero(log["sensor"] == SENSOR_CODES[role])
        if len(rows):
            return from_heading(-heading(_pose(log[rows[0]]).rotation))
    return NO_ROTATION


def _shift(positions: Floats, starts: Floats, reach_m: float) -> Vector:
    """The transmitter goes behind all of the motion if it can still reach, and always behind its start."""
    low, high = positions.min(axis=0).tolist(), positions.max(axis=0).tolist()
    behind_m = min(high[2] + CLEARANCE_M, max(low[2] + reach_m * REACH_USED, (low[2] + high[2]) / 2))
    behind_m = max(behind_m, float(starts[:, 2].max()) + CLEARANCE_M / 2)
    return (-(low[0] + high[0]) / 2, -(low[1] + high[1]) / 2, -behind_m)
