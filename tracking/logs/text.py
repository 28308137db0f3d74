"""Pose tables and the CSV or text that labs write, with a row for each sample or for each instant."""

import collections
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.snapshot import Floats
from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION
from tracking.devices.axes import to_room
from tracking.logs import rotations
from tracking.logs.columns import EULER, MATRIX, POSITION, QUATERNION, Fields
from tracking.logs.dialect import Dialect, dialect_of, in_si_units
from tracking.logs.opening import read_opening
from tracking.logs.options import LogOptions
from tracking.logs.rows import Rows, read_rows
from tracking.table import ROW, SENSOR_CODES, Table

log = logging.getLogger(__name__)

MAX_POSITION_M = 1e4  # as far as a world file's objects may be
MAX_MATRIX_ERROR = 0.05  # two decimals give 0.02; columns in the wrong order give far more
ODD_LENGTH = 0.1  # by how much a quaternion's length may miss 1 before it is remarked on
RADIAN_LIKE_DEG = (0.5, 2 * math.pi + 0.01)  # where the largest angle would lie, if radians were meant
DAY_S = 86_400
ROOM_FROM_TRACKER = np.array([to_room(Pose(tuple(axis), NO_ROTATION)).position for axis in np.eye(3)]).T

Flags = NDArray[np.bool]


def read_text(path: Path, file: TextIO, options: LogOptions) -> Iterator[Table]:
    opening = read_opening(path, file)
    dialect = dialect_of(path, opening, options)
    reader = _SampleReader(path, dialect)
    blocks = read_rows(file, opening.lines, opening.first_line, dialect.row_format)
    for rows in _gathered(path, blocks, dialect.lines_per_row):
        yield reader.read(rows)
    if reader.dropouts:
        log.warning("%s: left out %d samples that have no position", path, reader.dropouts)
    if reader.odd_quaternions:
        remark = "%s: scaled %d quaternions whose length is far from 1; check that those columns hold one"
        log.warning(remark, path, reader.odd_quaternions)
    if RADIAN_LIKE_DEG[0] < reader.largest_angle_deg < RADIAN_LIKE_DEG[1]:
        remark = "%s: angles are read as degrees, and none passes %.2f; for radians, name them like roll_rad"
        log.warning(remark, path, reader.largest_angle_deg)


def _gathered(path: Path, blocks: Iterator[Rows], count: int) -> Iterator[Rows]:
    """Makes one row of every `count`, as a matrix printed on four lines needs."""
    rest = None
    for values, lines in blocks:
        if rest:
            values, lines = np.concatenate([rest.values, values]), np.concatenate([rest.lines, lines])
        whole = len(lines) - len(lines) % count
        rest = Rows(values[whole:], lines[whole:]) if whole < len(lines) else None
        if whole:
            yield Rows(values[:whole].reshape(whole // count, -1), lines[:whole:count])
    if rest:
        log.warning("%s line %d: the last sample is cut short, and was left out", path, rest.lines[0])


class _SampleReader:
    """Turns a file's rows into samples, a block at a time and in order."""

    def __init__(self, path: Path, dialect: Dialect) -> None:
        self._path = path
        self._dialect = dialect
        self._counts: collections.Counter[int] = collections.Counter()  # rows so far, by sensor
        self._first_frame: float | None = None
        self._clocks_s: dict[str | None, float] = {}  # the latest time, by the sensor of a clock column
        self.dropouts = self.odd_quaternions = 0
        self.largest_angle_deg = 0.0

    def read(self, rows: Rows) -> Table:
        layout = self._dialect.layout
        table = np.zeros((len(rows.lines), len(layout)), ROW)
        present = np.ones(table.shape, bool)
        for place, (sensor, fields) in enumerate(layout.items()):
            present[:, place] = ~np.isnan(_columns(rows, fields, POSITION)).all(axis=0)
            with np.errstate(all="ignore"):  # whatever is not a number is reported, with its line
                self._fill(table[:, place], sensor, fields, rows, present[:, place])
        self.dropouts += int(present.size - present.sum())
        return table.ravel() if present.all() else table[present]

    def _fill(self, table: Table, sensor: str | None, fields: Fields, rows: Rows, present: Flags) -> None:
        def check(good: Flags, fault: str) -> None:
            if len(bad := rows.lines[present & ~good]):
                raise UserError(f"{self._path} line {bad[0]}: {fault}; correct or remove that line")

        if not np.isfinite(rows.values).all():
            for column in fields.values():
                check(
                    np.isfinite(rows.values[:, column.place]),
                    f"{column.name} is empty or not a finite number",
                )
        position = in_si_units(rows.values, fields, POSITION)
        rotation = self._rotations(rows, fields, present, check)
        check(np.abs(position).max(axis=0) <= MAX_POSITION_M, "the position is over 10 km away (see --units)")
        if self._dialect.tracker_axes:
            position, rotation[:3] = ROOM_FROM_TRACKER @ position, ROOM_FROM_TRACKER @ rotation[:3]
        table["position"], table["rotation"] = position.T, rotation.T
        table["sensor"] = (
            _column(rows, fields, "sensor") if "sensor" in fields else SENSOR_CODES[sensor or "1"]
        )
        if "buttons" in fields:
            table["buttons"] = _column(rows, fields, "buttons").astype(np.int64) & 0xFF
        table["time_s"] = table["arrival_s"] = self._times_s(sensor, fields, rows, table["sensor"])

    def _rotations(
        self, rows: Rows, fields: Fields, present: Flags, check: Callable[[Flags, str], None]
    ) -> Floats:
        if QUATERNION[0] in fields:
            quaternions = _columns(rows, fields, QUATERNION)
            length = np.sqrt(np.einsum("in,in->n", quaternions, quaternions))
            check((length > 1e-6) & (length < math.inf), "the quaternion has no length, so is no rotation")
            error = np.abs(length - 1)
            self.odd_quaternions += int(np.count_nonzero(present & (error > ODD_LENGTH)))
            return quaternions / np.where(error < 1e-15, 1.0, length)  # a second reading agrees
        if MATRIX[0] in fields:
            matrices = np.nan_to_num(_columns(rows, fields, MATRIX)).reshape(3, 3, -1)
            check(rotations.matrix_errors(matrices) < MAX_MATRIX_ERROR, "the matrix is not a rotation")
            return rotations.from_matrices(matrices)
        if EULER[0] not in fields:
            return np.array([NO_ROTATION]).T
        if fields[EULER[0]].unit == "deg":
            angles_deg = np.abs(_columns(rows, fields, EULER)[:, present])
            self.largest_angle_deg = float(angles_deg.max(initial=self.largest_angle_deg))
        return rotations.from_euler("zyx", in_si_units(rows.values, fields, EULER))

    def _times_s(self, sensor: str | None, fields: Fields, rows: Rows, codes: NDArray[np.uint8]) -> Floats:
        if self._dialect.rate_hz:
            return self._frames(fields, rows, codes) / self._dialect.rate_hz
        if fields["time"].place not in self._dialect.row_format.clocks:
            return np.ravel(in_si_units(rows.values, fields, ["time"]))
        times_s = _column(rows, fields, "time").copy()
        of_day = np.flatnonzero(times_s < DAY_S)
        if len(of_day):  # these go back to zero at midnight
            steps_s = np.diff(times_s[of_day], prepend=self._clocks_s.get(sensor, times_s[of_day[0]]))
            times_s[of_day] += DAY_S * np.cumsum(np.round(-steps_s / DAY_S))
            self._clocks_s[sensor] = times_s[of_day[-1]]
        return times_s

    def _frames(self, fields: Fields, rows: Rows, codes: NDArray[np.uint8]) -> Floats:
        """The log's own count of frames from its first, or else each sensor's count of rows."""
        if "frame" in fields:
            frames = _column(rows, fields, "frame")
            if self._first_frame is None and np.isfinite(frames).any():
                self._first_frame = frames[np.isfinite(frames)][0]
            return frames - (self._first_frame or 0.0)
        frames = np.empty(len(codes))
        for code in np.unique(codes).tolist():
            its_rows = np.flatnonzero(codes == code)
            frames[its_rows] = self._counts[code] + np.arange(len(its_rows))
            self._counts[code] += len(its_rows)
        return frames


def _column(rows: Rows, fields: Fields, field: str) -> Floats:
    return rows.values[:, fields[field].place]


def _columns(rows: Rows, fields: Fields, parts: Sequence[str]) -> Floats:
    return np.array([_column(rows, fields, part) for part in parts])
