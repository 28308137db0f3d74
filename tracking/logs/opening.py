"""The opening of a text log: where its header and its first row are, and what separates the cells."""

import itertools
import re
from pathlib import Path
from typing import NamedTuple, TextIO

from engine.errors import UserError
from tracking.logs.columns import is_header, unit_named
from tracking.logs.rows import CLOCK, MAX_LINE_CHARACTERS, NOT_A_ROW, split

MAX_OPENING_LINES = 1000  # of titles, comments and settings before the first row
DELIMITERS = ("\t", ";", "|", ",", None)  # where two fit equally well, the first is taken
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?:?|nan", re.IGNORECASE)
MIN_NUMBERS = 3  # a position


class Opening(NamedTuple):
    header: str  # empty if there is none
    names: list[str]  # with their units, if those have a row of their own
    lines: list[str]  # from the first row, as far as the file has been read
    first_line: int
    delimiter: str | None
    decimal_comma: bool

    @property
    def cells(self) -> list[str]:
        """Of the first row."""
        return split(self.lines[0], self.delimiter)


def read_opening(path: Path, file: TextIO) -> Opening:
    lines = list(itertools.islice(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), MAX_OPENING_LINES))
    if any("\0" in line.rstrip("\0") or len(line) == MAX_LINE_CHARACTERS for line in lines):
        raise UserError(
            f"{path} is not lines of UTF-8 text. Save it again as that, or as CSV; "
            "if it is a raw serial capture, name the tracker with --device"
        )
    rows = (index for index, line in enumerate(lines) if _is_numbers(line))
    first = next(rows, len(lines))
    headers = [
        (index, names) for index in range(min(first + 20, len(lines))) if (names := _names(lines[index]))
    ]
    header, names = "", []
    if headers:  # a title may look like a row, and a comment like a header
        before = [found for found in headers if found[0] < first]
        at, names = before[-1] if before else headers[0]
        header = lines[at].strip()
        first, names = _after_header(lines, at + 1, names)
    if first == len(lines):
        raise UserError(
            f"{path} has no rows of numbers; if it is a raw serial capture, name the tracker with --device"
        )
    delimiter = max(DELIMITERS, key=lambda mark: _fit(split(lines[first], mark), len(names)))
    cells = [cell for line in lines[first:] if not NOT_A_ROW.match(line) for cell in split(line, delimiter)]
    decimal_point = any("." in cell and NUMBER.fullmatch(cell) for cell in cells)
    decimal_comma = not decimal_point and any("," in cell for cell in cells)
    return Opening(header, names, lines[first:], first + 1, delimiter, decimal_comma)


def is_clock(cell: str) -> bool:
    return bool(CLOCK.fullmatch(cell) or re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", cell))


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)


def _fit(cells: list[str], width: int) -> tuple[bool, int]:
    return (len(cells) == width > 0, _count_numbers(cells))


def _is_numbers(line: str) -> bool:
    return not NOT_A_ROW.match(line) and any(
        _count_numbers(cells) >= max(MIN_NUMBERS, len(list(filter(None, cells))) / 2)
        for cells in (split(line, mark) for mark in DELIMITERS)
    )


def _names(line: str) -> list[str] | None:
    """The names on a line that is a header, which may be written as a comment."""
    if _is_numbers(line):
        return None
    line = re.sub(r"^\s*(#+|%+|//) *(columns:)?", "", line, flags=re.IGNORECASE)
    for mark in DELIMITERS:
        names = split(line if mark else re.sub(r"(?<=\S) (?=[(\[])", "", line), mark)
        if is_header(names):
            return names
    return None


def _after_header(lines: list[str], start: int, names: list[str]) -> tuple[int, list[str]]:
    """Where the first row is, and the names with any units that are written beneath them."""
    for index in range(start, len(lines)):
        if NOT_A_ROW.match(lines[index]):
            continue
        cells = next(
            (cells for mark in DELIMITERS if len(cells := split(lines[index], mark)) == len(names)), []
        )
        if _count_numbers(cells) or not any(map(unit_named, cells)):
            return index, names
        units = map(unit_named, cells)
        names = [f"{name} ({unit})" if unit else name for name, unit in zip(names, units, strict=True)]
    return len(lines), names
