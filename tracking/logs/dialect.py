"""How to read one text log: what its opening says, completed by the options, or refused if in doubt."""

import contextlib
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.errors import UserError
from engine.snapshot import Floats
from tracking.logs import pose_table
from tracking.logs.columns import (
    EULER,
    POSITION,
    QUATERNION,
    SHARED,
    SKIPPED,
    Fields,
    Layout,
    layout_of,
    split_option,
)
from tracking.logs.opening import Opening, is_clock
from tracking.logs.options import UNITS_PER_METRE, UNITS_PER_SECOND, LogOptions
from tracking.logs.rows import RowFormat, number, split

log = logging.getLogger(__name__)

UNITS_PER_RADIAN = {"rad": 1.0, "deg": 180 / math.pi}
SIZES = UNITS_PER_METRE | UNITS_PER_SECOND | UNITS_PER_RADIAN
SLOWEST_STEP_S = 0.5  # times that step by more would be slow for seconds, and 2 kHz or less as milliseconds
COLUMNS_WAY_OUT = "name them with --columns, such as --columns time,sensor,x,y,z,qx,qy,qz,qw (- skips one)"


@dataclass(frozen=True)
class Dialect:
    layout: Layout  # with a unit on every column that needs one
    row_format: RowFormat
    lines_per_row: int
    tracker_axes: bool
    rate_hz: float | None  # if so, times come from counting


def in_si_units(values: Floats, fields: Fields, parts: Sequence[str]) -> Floats:
    """Some of a sensor's columns, by part and row, in metres, seconds or radians."""
    return np.array([values[:, fields[part].place] / SIZES[str(fields[part].unit)] for part in parts])


def dialect_of(path: Path, opening: Opening, options: LogOptions) -> Dialect:
    names = opening.names if options.columns is None else split_option(options.columns)
    if not names:
        matrix = "; a 4x4 matrix is --columns matrix" if len(opening.cells) in (4, 16) else ""
        raise UserError(
            f"{path} has no header that says what its {len(opening.cells)} columns hold; {COLUMNS_WAY_OUT}"
            f"{matrix}. It also needs --units and --axes, and --rate if it has no times. "
            "A raw serial capture needs only --device"
        )
    layout = _layout(path, names, options)
    is_pose_table = options.columns is None and _is_pose_table(layout)
    for fields in layout.values():
        fields.pop("time" if options.rate else "frame", None)
    if options.columns and "r11" in names and len(opening.cells) == 4 and len(names) in (12, 16):
        lines_per_row, row_format = len(names) // 4, _matrix_line_format(path, opening)
    else:
        lines_per_row, row_format = 1, _row_format(path, opening, names, layout, options)
    _settle_units(path, opening, layout, row_format.clocks, is_pose_table, options)
    return Dialect(layout, row_format, lines_per_row, options.axes == "tracker", options.rate)


def _settle_units(
    path: Path,
    opening: Opening,
    layout: Layout,
    clocks: Sequence[int],
    is_pose_table: bool,
    options: LogOptions,
) -> None:
    """Gives every column its unit, or asks in one message for all that is still unsaid."""
    units = options.units or ("m" if is_pose_table else None)
    time_unit = options.time_unit or ("s" if is_pose_table or _could_be_seconds(opening, layout) else None)
    wanted = {}
    for fields in layout.values():
        if not _settle_unit(path, fields, POSITION, UNITS_PER_METRE, units, options.units):
            wanted["its unit of length"] = "--units m|cm|mm|in"
        if not (options.axes or is_pose_table):
            wanted["which way its axes point"] = "--axes room|tracker"
        if EULER[0] in fields:
            _settle_unit(path, fields, EULER, UNITS_PER_RADIAN, "deg", None)
        if "time" not in fields and not options.rate:
            wanted["when its samples were taken"] = "--rate HZ"
        timed = "time" in fields and fields["time"].place not in clocks
        if timed and not _settle_unit(path, fields, ["time"], UNITS_PER_SECOND, time_unit, options.time_unit):
            wanted["its unit of time"] = "--time-unit s|ms"
    if wanted:
        raise UserError(f"{path} does not say {', or '.join(wanted)}; give {' '.join(wanted.values())}")


def _layout(path: Path, names: list[str], options: LogOptions) -> Layout:
    try:
        layout = layout_of(names)
    except ValueError as error:
        if options.columns is not None:
            raise UserError(f"--columns for {path}: {error}") from None
        raise UserError(f"{path}: in the header, {error}; rename the columns, or {COLUMNS_WAY_OUT}") from None
    used = {column.place for fields in layout.values() for column in fields.values()}
    unused = [name for index, name in enumerate(names) if index not in used and name.lower() not in SKIPPED]
    if unused and options.columns is not None:
        raise UserError(
            f"--columns for {path}: there is no use for {unused[0]!r}; write - to skip it, or choose from "
            f"{', '.join((*SHARED, *POSITION, *QUATERNION, *EULER))}, r11 to r33, matrix"
        )
    if unused:
        log.warning("%s: these columns are not read: %s", path, ", ".join(map(repr, unused[:30])))
    return layout


def _matrix_line_format(path: Path, opening: Opening) -> RowFormat:
    """A matrix that is printed a row to a line."""
    names = ["the first value", "the second value", "the third value", "the fourth value"]
    return RowFormat(path, names, range(4), delimiter=opening.delimiter, decimal_comma=opening.decimal_comma)


def _row_format(
    path: Path, opening: Opening, names: list[str], layout: Layout, options: LogOptions
) -> RowFormat:
    cells = opening.cells
    filled = max((index + 1 for index, cell in enumerate(cells) if cell), default=0)
    names = names[: max(len(cells), *(index + 1 for index, name in enumerate(names) if name))]
    if not filled <= len(names) <= len(cells):
        raise UserError(
            f"{path} line {opening.first_line} has {len(cells)} values, but "
            f"{'the header' if options.columns is None else '--columns'} names {len(names)}; make them agree"
        )
    used = {column.place: field for fields in layout.values() for field, column in fields.items()}
    sensors = [index for index, field in used.items() if field == "sensor"]
    clocks = [index for index, field in used.items() if field == "time" and is_clock(cells[index])]
    quaternions = (
        [fields[part].place for part in QUATERNION] for fields in layout.values() if "qw" in fields
    )
    return RowFormat(
        path,
        names,
        [index for index in used if index not in (*sensors, *clocks)],
        sensors,
        clocks,
        opening.delimiter,
        opening.decimal_comma,
        opening.header,
        next((parts for parts in quaternions if len(names) - 1 in parts), ()),
    )


def _is_pose_table(layout: Layout) -> bool:
    """Our own names, in any order and letter case, with no unit but ours."""
    fields = layout.get(None, {})
    spelt = {field: column.name.lower().partition("(")[0].strip() for field, column in fields.items()}
    return all(
        spelt.get(name) == name and fields[name].unit in (None, "m", "s") for name in pose_table.COLUMNS
    )


def _could_be_seconds(opening: Opening, layout: Layout) -> bool:
    """Whether the first rows' times run at a pace that only seconds would explain."""
    column = next((fields["time"].place for fields in layout.values() if "time" in fields), 0)
    times = set()
    for line in opening.lines:
        with contextlib.suppress(ValueError, IndexError):  # what is wrong with that line is told later
            times.add(number(split(line, opening.delimiter)[column].replace(",", ".")))
    times = set(filter(math.isfinite, times))
    return len(times) < 2 or (max(times) - min(times)) / (len(times) - 1) < SLOWEST_STEP_S


def _settle_unit(
    path: Path,
    fields: Fields,
    parts: Sequence[str],
    known: dict[str, float],
    default: str | None,
    option: str | None,
) -> bool:
    """Gives each part its unit: its own, or else its neighbour's, or else the default if there is one."""
    stated = [fields[part] for part in parts if fields[part].unit]
    for column in stated:
        if column.unit not in known:
            raise UserError(f"{path}: the unit of {column.name!r} must be one of {', '.join(known)}")
        if option not in (None, column.unit):
            raise UserError(
                f"{path}: {column.name!r} is in {column.unit}, not {option}; leave out the option"
            )
    unit = stated[0].unit if stated else default
    for part in parts:
        fields[part] = fields[part]._replace(unit=fields[part].unit or unit)
    return unit is not None
