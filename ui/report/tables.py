"""Tidy CSV tables, whose columns are declared once with their unit and meaning."""

import csv
import functools
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run text that begins so
DECIMALS = 5  # a hundredth of a millimetre, and of a millisecond
BLOCK_ROWS = 8192
MOST_WHOLES = 400  # that are spelt for a block, whether they occur or not


class Column(NamedTuple):
    name: str
    unit: str
    meaning: str


def means(meaning: str, unit: str = "") -> msgspec.Meta:
    """Annotates a field of a struct that is a table's row."""
    return msgspec.Meta(description=meaning, extra={"unit": unit})


def columns_of(kind: type[msgspec.Struct]) -> list[Column]:
    metas = {field.name: get_args(field.type)[1] for field in msgspec.structs.fields(kind)}
    return [Column(name, meta.extra["unit"], meta.description) for name, meta in metas.items()]


def write_rows(path: Path, names: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([names, *(map(_cell, row) for row in rows)])


def write_structs(path: Path, kind: type[msgspec.Struct], rows: Iterable[msgspec.Struct]) -> None:
    write_rows(path, kind.__struct_fields__, map(msgspec.structs.astuple, rows))


def write_dictionary(path: Path, tables: dict[str, list[Column]]) -> None:
    rows = ((table, *column) for table, columns in tables.items() for column in columns)
    write_rows(path, ("table", "column", "unit", "meaning"), rows)


def write_arrays(path: Path, arrays: dict[Column, NDArray[Any]]) -> None:
    """Of numbers, or of plain words as bytes. Cells are put together padded with NULs, which then go."""
    with path.open("wb") as file:
        file.write(",".join(column.name for column in arrays).encode() + b"\r\n")
        for start in range(0, min(map(len, arrays.values())), BLOCK_ROWS):
            pieces = [
                piece for array in arrays.values() for piece in _spelt(array[start : start + BLOCK_ROWS])
            ]
            pieces[-1] = np.strings.add(np.strings.rstrip(pieces[-1], b","), b"\r\n")
            words = [piece.astype(_padded(piece.itemsize), copy=False).view(np.uint64) for piece in pieces]
            rows = np.hstack([each.reshape(len(pieces[0]), -1) for each in words])
            file.write(rows.tobytes().translate(None, b"\0"))


def _spelt(values: NDArray[Any]) -> list[NDArray[np.bytes_]]:
    """Each cell with its comma. Looking up both halves of a number is five times as quick as spelling it."""
    if values.dtype.kind == "S":
        return [np.strings.add(values, b",")]
    known = np.isfinite(values)
    rounded = np.round(np.where(known, values, 0).astype(float), DECIMALS)
    size = np.abs(rounded)
    whole = np.floor(size)
    if np.ptp(whole) < MOST_WHOLES:
        wholes, which = whole.min() + np.arange(np.ptp(whole) + 1), (whole - whole.min()).astype(int)
    else:
        wholes, which = np.unique(whole, return_inverse=True)
    names = np.array([b"", *(sign + b"%d" % each for each in wholes.tolist() for sign in (b"", b"-"))])
    return [
        names.astype(_padded(names.itemsize))[known * (1 + 2 * which + (rounded < 0))],
        _fractions()[np.rint((size - whole) * 10**DECIMALS).astype(int)],
    ]


@functools.cache
def _fractions() -> NDArray[np.bytes_]:
    digits = np.arange(10**DECIMALS)[:, None] // 10 ** np.arange(DECIMALS)[::-1] % 10 + ord("0")
    texts = np.strings.add(b".", digits.astype(np.uint8).view(f"S{DECIMALS}").ravel())
    return np.strings.add(np.strings.rstrip(texts, b".0"), b",").astype(_padded(DECIMALS + 2))


def _padded(size: int) -> str:
    """numpy moves text quickest as whole 64-bit words."""
    return f"S{math.ceil(size / 8) * 8}"


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip(" ").startswith(FORMULA_STARTS) else value
    if isinstance(value, float):
        return round(value, DECIMALS) if math.isfinite(value) else None
    return int(value) if isinstance(value, bool) else value
