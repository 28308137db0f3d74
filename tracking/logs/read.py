"""Reading any tracker log: row for row, with its own times and origin, in metres and room axes."""

import io
from collections.abc import Iterator
from pathlib import Path

from engine.errors import UserError
from tracking.devices.capture import read_capture
from tracking.logs.bvh import read_motion
from tracking.logs.mocap import place_sensors
from tracking.logs.options import LogOptions
from tracking.logs.text import read_text
from tracking.player import Player
from tracking.recording.input import is_recording
from tracking.recording.reader import Recording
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
    if is_recording(path) or path.suffix.lower() == ".mcap":
        with Recording(path) as recording:
            options.agree_with(
                LogOptions("m", "room", "s"), f"{path} is a recording, in metres and room axes"
            )
            yield from recording.sample_blocks()
    elif options.device:
        yield _read_capture(path, options.device, options)
    else:
        with path.open("rb") as raw, io.TextIOWrapper(raw, encoding="utf-8-sig", errors="replace") as file:
            if b"HIERARCHY" in raw.peek()[:40] or path.suffix.lower() == ".bvh":
                known = LogOptions(options.units, "room", "s", options.rate)
                options.agree_with(known, f"{path} is BVH, which fixes its own channels, axes and times")
                yield place_sensors(path, read_motion(path, file), options, player)
            else:
                yield from read_text(path, file, options)


def _read_capture(path: Path, device: str, options: LogOptions) -> Table:
    in_centimetres = options.units == "cm"  # which a Polhemus may have saved as its power-on unit
    known = LogOptions("cm" if in_centimetres else "in", "tracker", rate=options.rate, device=device)
    options.agree_with(known, "a raw capture is read with its device's power-on units and axes")
    try:
        return to_table(read_capture(device, path.read_bytes(), options.rate, in_centimetres))
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
