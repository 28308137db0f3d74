"""Many samples at once, as the rows of an array: how logs and recordings are held in memory."""

import struct
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from engine.events import ROLES, Sample
from engine.spatial.pose import Pose

MAX_STATION = 200
SENSORS = (*map(str, range(MAX_STATION + 1)), *ROLES)  # a row's `sensor` is an index into this
SENSOR_CODES = {sensor: code for code, sensor in enumerate(SENSORS)}

ROW = np.dtype(  # recordings hold these very bytes
    [
        ("time_s", "<f8"),
        ("arrival_s", "<f8"),
        ("position", "<f8", 3),
        ("rotation", "<f8", 4),
        ("sensor", "u1"),
        ("buttons", "u1"),
    ]
)
PACKED_ROW = struct.Struct("<9d2B")  # the same
Table = NDArray[np.void]


def sensors_of(table: Table) -> list[str]:
    return [SENSORS[code] for code in np.unique(table["sensor"])]


def to_table(samples: Iterable[Sample]) -> Table:
    rows = [
        PACKED_ROW.pack(time_s, arrival_s, *position, *rotation, SENSOR_CODES[sensor], buttons)
        for time_s, sensor, (position, rotation), arrival_s, buttons in samples
    ]
    return np.frombuffer(bytearray().join(rows), ROW)


def to_samples(table: Table) -> Iterator[Sample]:
    """The rows one by one, so that a long log is never all Python objects."""
    new = tuple.__new__  # twice as quick as calling a named tuple
    rows = PACKED_ROW.iter_unpack(np.ascontiguousarray(table).data)
    for time_s, arrival_s, x, y, z, qx, qy, qz, qw, code, buttons in rows:
        yield new(
            Sample, (time_s, SENSORS[code], new(Pose, ((x, y, z), (qx, qy, qz, qw))), arrival_s, buttons)
        )


def joined(tables: Iterable[Table]) -> Table:
    """One table from many, without ever holding them all twice."""
    content = bytearray()
    for table in tables:
        content += table.tobytes()
    return np.frombuffer(content, ROW)
