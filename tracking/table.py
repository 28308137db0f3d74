"""Many samples at once, as the rows of an array: how logs and recordings are held in memory."""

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
Table = NDArray[np.void]


def sensors_of(table: Table) -> list[str]:
    return [SENSORS[code] for code in np.unique(table["sensor"])]


def to_table(samples: Iterable[Sample]) -> Table:
    rows = [(s.time_s, s.arrival_s, *s.pose, SENSOR_CODES[s.sensor], s.buttons) for s in samples]
    return np.array(rows, ROW)


def to_samples(table: Table) -> Iterator[Sample]:
    """The rows one by one, unpacked a block at a time so that a long log is never all Python objects."""
    for start in range(0, len(table), 1024):
        columns = (table[name][start : start + 1024].tolist() for name in ROW.names or ())
        for time_s, arrival_s, position, rotation, sensor, buttons in zip(*columns, strict=True):
            yield Sample(time_s, SENSORS[sensor], Pose(tuple(position), tuple(rotation)), arrival_s, buttons)


def joined(tables: Iterable[Table]) -> Table:
    """One table from many, without ever holding them all twice."""
    content = bytearray()
    for table in tables:
        content += table.tobytes()
    return np.frombuffer(content, ROW)
