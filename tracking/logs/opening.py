"""The opening of a text log: where its header and its first row are, and what separates the cells."""

import itertools
import re
from pathlib import Path
from typing import NamedTuple, TextIO

from engine.errors import UserError
from tracking.logs.columns import is_header, unit_named
from tracking.logs.rows import CLOCK, COMMENT, MAX_LINE_CHARACTERS, NOT_A_ROW, split

MAX_OPENING_LINES = 1000  # of titles, comments and settings before the first row
HEADER_REACH = 30  # lines between the header and the first thing that looks like a row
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
    first = next((index for index, line in enumerate(lines) if _is_numbers(line)), len(lines))
    header, names = "", list[str]()
    if found := _find_header(lines, first):
        at, names = found
        header = lines[at].strip()
        first, names = _after_header(lines, at + 1, names)
    if first == len(lines):
        raise UserError(
            f"{path} has no rows of numbers, so is no recording or tracker log; "
            "if it is a raw serial capture, name the tracker with --device"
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
    fits = 0 < width <= len(cells) and not any(cells[width:])  # a row may end with its separator
    return (fits, _count_numbers(cells))


def _is_numbers(line: str) -> bool:
    return not NOT_A_ROW.match(line) and any(
        _count_numbers(cells) >= max(MIN_NUMBERS, len(list(filter(None, cells))) / 2)
        for cells in (split(line, mark) for mark in DELIMITERS)
    )


def _find_header(lines: list[str], row: int) -> tuple[int, list[str]] | None:
    """A title may look like a row and a comment like a header, so the header is the one that fits best."""
    row = row if row < len(lines) else 0
    widths = {len(split(line, mark)) for line in lines[row : row + 1] for mark in DELIMITERS}
    nearby = list(enumerate(lines))[max(row - HEADER_REACH, 0) : row + HEADER_REACH]
    headers = [(index, names) for index, line in nearby if (names := _names(line))]
    return min(
        headers,
        key=lambda found: (found[0] > row, len(found[1]) not in widths, abs(found[0] - row)),
        default=None,
    )


def _names(line: str) -> list[str] | None:
    """The names on a line that is a header, which may be written as a comment."""
    if _is_numbers(line):
        return None
    line = re.sub(rf"^\s*({COMMENT})+ *([Cc]olumns:)?", "", line)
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
