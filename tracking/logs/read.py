"""Reading any tracker log: row for row, with its own times and origin, in metres and room axes."""

import io
from collections.abc import Iterator
from pathlib import Path

from engine.errors import UserError
from tracking.logs.bvh import read_motion
from tracking.logs.mocap import place_sensors
from tracking.logs.options import LogOptions
from tracking.logs.text import read_text
from tracking.player import Player
from tracking.recording.reader import Recording, is_recording
from tracking.table import Table, joined, to_table

__all__ = ["LogOptions", "read_blocks", "read_log"]

NO_OPTIONS = LogOptions()


def read_log(path: Path, options: LogOptions = NO_OPTIONS, player: Player | None = None) -> Table:
    """`player` says where the sensors sit on a BVH skeleton."""
    return joined(read_blocks(path, options, player))


def read_blocks(
    path: Path, options: LogOptions = NO_OPTIONS, player: Player | None = None
) -> Iterator[Table]:
    """The same a part at a time, for a log that need not be in memory all at once."""
    count = 0
    try:
        for table in _read(path, options, player or Player()):
            count += len(table)
            yield table
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}; check the name of the log") from None
    if not count:
        raise UserError(f"{path} holds no samples; is it the right file?")


def _read(path: Path, options: LogOptions, player: Player) -> Iterator[Table]:
    if is_recording(path) or (path.suffix.lower() == ".mcap" and path.is_file()):
        options.refuse_all_but(because=f"{path} is a recording, which says everything about its samples")
        with Recording(path) as recording:
            yield from recording.sample_blocks()
    elif options.device:
        from tracking.devices.capture import read_capture

        options.refuse_all_but("device", because="a raw capture is read with its device's power-on settings")
        yield to_table(read_capture(options.device.lower(), path.read_bytes()))
    else:
        with path.open("rb") as raw:
            is_bvh = b"HIERARCHY" in raw.peek()[:40].upper() or path.suffix.lower() == ".bvh"
            file = io.TextIOWrapper(raw, encoding="utf-8-sig", errors="replace")
            if is_bvh:
                options.refuse_all_but(
                    "units", "rate", because=f"{path} is BVH, which names its own channels and axes"
                )
                yield place_sensors(path, read_motion(path, file), options, player)
            else:
                yield from read_text(path, file, options)
