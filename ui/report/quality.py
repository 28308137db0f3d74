"""How well the sensors and the display kept up."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.events import ROLES, Role, UseSensors
from engine.snapshot import Floats
from tracking.align import GAP_S
from tracking.noise import noise_m
from tracking.recording.history import History
from tracking.roles import with_spares
from tracking.table import SENSOR_CODES, SENSORS, Table, sensors_of

Mask = NDArray[np.bool_]

LATE = 1.5  # of the display's period: a frame that took this long missed its turn
NOISE_SAMPLES = 50_000  # more would not change the estimate


class Track(NamedTuple):
    """The sensor that plays one role. The arrays of ticks have an entry for each."""

    sensors: list[str]
    rows: NDArray[np.intp]  # its samples' places among all samples
    time_s: Floats  # of those samples
    newest: NDArray[np.intp]  # by tick: the place among all samples of its newest so far, or -1
    measured: Mask  # by tick
    lost: Mask  # by tick: in use, but silent for too long to be of any
    longest_gap_s: float

    @property
    def losses(self) -> int:
        return int(np.count_nonzero(np.diff(self.lost, prepend=False) & self.lost))

    @property
    def rate_hz(self) -> float:
        """Between its gaps, which are counted apart."""
        steps_s = np.diff(self.time_s)
        steps_s = steps_s[(steps_s >= 0) & (steps_s <= max(GAP_S, 3 * median(steps_s)))]
        return float(1 / steps_s.mean()) if steps_s.any() else math.nan

    def noise_m(self, samples: Table) -> float | None:
        return noise_m(samples["position"][self.rows[:NOISE_SAMPLES]])

    def lag_s(self, samples: Table) -> float:
        return median(samples["arrival_s"][self.rows] - self.time_s)


def median(values: Any) -> float:
    return float(np.median(values)) if np.size(values) else math.nan


def game_tracks(history: History) -> dict[Role, Track]:
    """Of each role that was ever in use."""
    ticks, codes = len(history.time_s), history.samples["sensor"]
    first_sample = np.concatenate([[0], np.cumsum(history.sample_counts)])
    changes = [(tick, edit.roles) for tick, edit in history.edits if isinstance(edit, UseSensors)]
    ends = [tick for tick, _ in changes[1:]] + [ticks]
    tracks = {}
    for role in ROLES:
        own, since_s = np.zeros(len(codes), bool), np.full(ticks, np.nan)
        for (start, roles), end in zip(changes, ends, strict=False):
            if sensor := next((sensor for sensor, its in roles.items() if its == role), None):
                span = slice(first_sample[start], first_sample[end])
                own[span] = codes[span] == SENSOR_CODES.get(sensor)
                since_s[start:end] = np.fmin(since_s[max(start - 1, 0)], history.time_s[start])
        if not np.isnan(since_s).all():
            tracks[role] = _game_track(history, np.flatnonzero(own), first_sample[1:], since_s)
    return tracks


def _game_track(history: History, rows: NDArray[np.intp], given: NDArray[np.intp], since_s: Floats) -> Track:
    """`given` counts the samples up to each tick's end. `since_s` is NaN while the role is not in use."""
    time_s, count = history.samples["time_s"][rows], np.searchsorted(rows, given)
    newest_s = np.concatenate([[-np.inf], time_s])[count]
    silence_s = history.time_s - np.maximum(newest_s, since_s)
    measured = (history.time_s - newest_s <= GAP_S) & ~np.isnan(since_s)
    steps_s = np.diff(time_s)[np.diff(np.searchsorted(_starts(since_s), time_s)) == 0]
    gap_s = max(float(np.nanmax(silence_s)), float(steps_s.max(initial=0)))
    sensors = [SENSORS[code] for code in np.flatnonzero(np.bincount(history.samples["sensor"][rows]))]
    return Track(
        sensors, rows, time_s, np.concatenate([[-1], rows])[count], measured, silence_s > GAP_S, gap_s
    )


def _starts(since_s: Floats) -> Floats:
    """When the role came back into use. The time before that was no gap."""
    return np.unique(since_s[~np.isnan(since_s)])[1:] - GAP_S


def log_tracks(samples: Table) -> dict[str, Track]:
    """Of samples alone, by the role that play would give each sensor. Each sample counts as a tick."""
    present = sensors_of(samples)
    roles, tracks = with_spares(present, {}), {}
    for sensor in sorted(present, key=lambda sensor: (*ROLES, None).index(roles.get(sensor))):
        rows = np.flatnonzero(samples["sensor"] == SENSOR_CODES[sensor])
        time_s = samples["time_s"][rows]
        steps_s = np.diff(time_s, prepend=time_s[0])
        lost, measured = steps_s > max(GAP_S, 3 * median(steps_s)), np.ones(len(rows), bool)
        track = Track([sensor], rows, time_s, rows, measured, lost, float(steps_s.max()))
        tracks[roles.get(sensor, f"station {sensor}")] = track
    return tracks


class Frames(NamedTuple):
    time_s: Floats
    duration_s: Floats
    period_s: float  # the display's, or where it was not recorded that of the usual frame

    @staticmethod
    def of(history: History) -> "Frames":
        refresh_hz, durations_s = history.facts.get("refresh_hz"), history.frames["duration_s"]
        if isinstance(refresh_hz, int | float) and refresh_hz > 0:
            return Frames(history.frames["time_s"], durations_s, 1 / refresh_hz)
        return Frames(history.frames["time_s"], durations_s, median(durations_s))

    @property
    def late(self) -> int:
        return int(np.count_nonzero(self.duration_s > LATE * self.period_s))
