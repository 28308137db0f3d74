"""Lines of text as rows of numbers: a block at once where it is regular, and line by line where it is not."""

import csv
import itertools
import logging
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.events import ROLES
from engine.snapshot import Floats
from tracking.logs.columns import sensor_named
from tracking.table import MAX_STATION, SENSOR_CODES

log = logging.getLogger(__name__)

BLOCK_CHARACTERS = 1 << 19
MAX_LINE_CHARACTERS = 100_000  # a skeleton with fingers and a face takes 10,000
ROWS_TO_COMPARE = 200  # how many rows before the last show what a whole one looks like
ROWS_FOR_A_HABIT = 8  # fewer say nothing about how many decimals the writer gives
COMMENT = r"#(?![A-Z/0]{3,6}[!?]|N/A)|%|//|;(?!.*;)"  # but not #DIV/0!, nor an empty first cell
REMARK = re.compile(r"(?<=\d)[ \t]+(#|//) [^,;|\t]*$")  # after a row's last number
NOT_A_ROW = re.compile(rf"""[\s"]*({COMMENT})|[\s,;|"=\-\0\x1a]*$""")  # a comment, an empty row or a rule
CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d\d?):(\d\d(?:[.,]\d+)?)")
NO_VALUE = ("", "na", "n/a", "#n/a", "null", "none")


class Rows(NamedTuple):
    values: Floats  # by row and column: NaN for an empty cell, and a code for a sensor
    lines: NDArray[np.int64]  # where each row is in the file, from 1


@dataclass(frozen=True)
class RowFormat:
    path: Path
    names: Sequence[str]
    numbers: Sequence[int]  # which columns to read, by what they hold
    sensors: Sequence[int] = ()
    clocks: Sequence[int] = ()
    delimiter: str | None = None  # None for any white space
    decimal_comma: bool = False
    header: str = ""  # logs that were joined end to end repeat it
    closing_quaternion: Sequence[int] = ()  # its columns, if the last column is one of them


def split(line: str, delimiter: str | None) -> list[str]:
    line = line.rstrip("\n\0")[:MAX_LINE_CHARACTERS]
    if "# " in line or "// " in line:
        line = REMARK.sub("", line)
    if delimiter is None:
        return [cell.strip('"') for cell in line.split()]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) if '"' in line else None
    return [cell.strip() for cell in cells or line.split(delimiter)]


def read_rows(file: TextIO, ahead: list[str], first_line: int, form: RowFormat) -> Iterator[Rows]:
    """The lines `ahead`, which were already taken from the file, and then the rest of it."""
    text = "".join(ahead) + _block(file)
    while text:
        following = _block(file)
        if len(following) < BLOCK_CHARACTERS:  # joined, so that the last row has others to be compared with
            text, following = _without_torn_row(text + following, first_line, form), ""
        lines = text.split("\n")
        if not lines[-1]:
            lines.pop()
        rows = _read_regular(lines, first_line, form) or _read_each(lines, first_line, form)
        if len(rows.lines):
            yield rows
        first_line, text = first_line + len(lines), following


def _block(file: TextIO) -> str:
    return file.read(BLOCK_CHARACTERS) + file.readline()


def _read_regular(lines: list[str], first_line: int, form: RowFormat) -> Rows | None:
    """Every cell takes eight bytes, so that numpy's records can be seen as one array of floats."""
    if form.clocks:
        return None
    if form.decimal_comma:
        lines = [line.replace(",", ".") for line in lines]
    kinds = [("", "f8" if index in form.numbers else "S8") for index in range(len(form.names))]
    try:
        with warnings.catch_warnings(action="ignore"):  # about a block that holds only empty lines
            records = np.loadtxt(
                lines,
                kinds,
                comments=None,
                delimiter=form.delimiter,
                quotechar='"',
                ndmin=1,
                max_rows=len(lines),
            )
    except ValueError:
        return None
    if len(records) != len(lines):
        return None
    if 0 not in (*form.numbers, *form.sensors) and any(re.match(COMMENT, line.lstrip()) for line in lines):
        return None  # a row that is commented out still fits, if its first column is not read
    values = records.view(np.float64).reshape(len(records), -1)
    for index in form.sensors:
        cells = values[:, index].view(np.uint64).copy()
        ordered = np.sort(cells)  # this takes a tenth as long as `unique`
        distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        names = [cell.decode("latin-1") for cell in distinct.view("S8").tolist()]
        sensors = [sensor_named(name) if len(name) < 8 else None for name in names]  # 8 may have been cut
        if None in sensors:
            return None
        codes = np.array([SENSOR_CODES[str(sensor)] for sensor in sensors])
        values[:, index] = codes[np.searchsorted(distinct, cells)]
    return Rows(values, np.arange(first_line, first_line + len(lines)))


def _read_each(lines: list[str], first_line: int, form: RowFormat) -> Rows:
    values, places = [], []
    for place, line in enumerate(lines, first_line):
        if _is_row(line, form):
            try:
                values.append(_read_row(line, form))
            except ValueError as error:
                raise UserError(f"{form.path} line {place}: {error}; correct or remove that line") from None
            places.append(place)
    return Rows(np.array(values), np.array(places, np.int64))


def _is_row(line: str, form: RowFormat) -> bool:
    return not NOT_A_ROW.match(line) and line.strip() != form.header


def _read_row(line: str, form: RowFormat) -> list[float]:
    cells, width = split(line, form.delimiter), len(form.names)
    if len(cells) < width or any(cells[width:]):
        raise ValueError(f"there are {len(cells)} values, not {width}")
    row = [math.nan] * width
    for indexes, read, wanted in (
        (form.numbers, number, "a number"),
        (form.clocks, _clock_s, "a time such as 14:05:09.25"),
        (form.sensors, _sensor_code, f"a station up to {MAX_STATION} or one of {', '.join(ROLES)}"),
    ):
        for index in indexes:
            cell = cells[index].replace(",", ".") if form.decimal_comma else cells[index]
            try:
                row[index] = math.nan if cell.lower() in NO_VALUE else read(cell)
            except (ValueError, KeyError):
                raise ValueError(f"{form.names[index]} is {cells[index][:40]!r}, not {wanted}") from None
    return row


def number(cell: str) -> float:
    return float(cell.replace("\N{MINUS SIGN}", "-").removesuffix(":"))


def _sensor_code(cell: str) -> float:
    return SENSOR_CODES[sensor_named(cell) or ""]


def _clock_s(cell: str) -> float:
    """Seconds since midnight, or for a date and time since 1970, in UTC unless it names a zone."""
    if clock := CLOCK.fullmatch(cell):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))
    moment = datetime.fromisoformat(cell)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _without_torn_row(text: str, first_line: int, form: RowFormat) -> str:
    lines = text.split("\n")
    backwards = (index for index in reversed(range(len(lines))) if _is_row(lines[index], form))
    last, *earlier = [*itertools.islice(backwards, ROWS_TO_COMPARE)] or [0]
    if not earlier or not _is_torn(lines[last], last < len(lines) - 1, [lines[at] for at in earlier], form):
        return text
    log.warning("%s line %d: the last row is cut short, and was left out", form.path, first_line + last)
    return "\n".join(lines[:last])


def _is_torn(line: str, ended: bool, earlier: list[str], form: RowFormat) -> bool:
    """Many whole files lack the last line break too, and a number that was cut is still a number."""
    cells, last = split(line, form.delimiter), len(form.names) - 1
    if len(cells) <= last:
        return True
    if ended or len(cells) > len(form.names):
        return False
    try:
        row = _read_row(line, form)
    except ValueError:
        return True
    try:
        whole = np.array([_read_row(text, form) for text in earlier])
    except ValueError:
        return False  # and that earlier row is about to be reported
    if math.isnan(row[last]):
        return not np.isnan(whole[:, last]).any()
    if parts := list(form.closing_quaternion):
        usual = np.nan_to_num([abs(math.hypot(*each) - 1) for each in whole[:, parts]]).max()
        rounding = 10.0 ** -max(1.5, *(_decimals(cells[part]) for part in parts))
        return bool(
            abs(math.hypot(*(row[part] for part in parts)) - 1) > max(3 * float(usual), rounding, 1e-9)
        )
    fewest = min(_decimals(split(text, form.delimiter)[last]) for text in earlier)
    return len(earlier) >= ROWS_FOR_A_HABIT and _decimals(cells[last]) < fewest


def _decimals(cell: str) -> int:
    return len(cell.replace(",", ".").partition(".")[2])
