"""Writing pose tables."""

from collections.abc import Iterable
from typing import TextIO

import msgspec

from engine.events import Sample
from tracking.table import SENSORS, Table, to_table

COLUMNS = ("time", "sensor", "x", "y", "z", "qx", "qy", "qz", "qw")
ROWS_AT_ONCE = 4096


class PoseTableWriter:
    """Writes the header at once, then rows as they come. Numbers read back exactly."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        stream.write(",".join(COLUMNS) + "\n")

    def add(self, samples: Iterable[Sample]) -> None:
        """Flushes, so that a pipe sees the rows now and a killed program has lost none."""
        self.add_table(to_table(samples))
        self._stream.flush()

    def add_table(self, table: Table) -> None:
        for start in range(0, len(table), ROWS_AT_ONCE):
            rows = table[start : start + ROWS_AT_ONCE]
            sensors = [SENSORS[code] for code in rows["sensor"].tolist()]
            columns = [
                rows["time_s"].tolist(),
                sensors,
                *rows["position"].T.tolist(),
                *rows["rotation"].T.tolist(),
            ]
            lines = msgspec.json.Encoder().encode_lines(zip(*columns, strict=True))  # far quicker than repr
            self._stream.write(lines.translate(None, b'[]"').decode())


def write_pose_table(stream: TextIO, tables: Iterable[Table]) -> None:
    """Writes nothing until the first table has come, so a log that is refused leaves no header behind."""
    writer = None
    for table in tables:
        writer = writer or PoseTableWriter(stream)
        writer.add_table(table)
