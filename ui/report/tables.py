"""Tidy CSV tables, whose columns are declared once with their unit and meaning."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run text that begins so
DECIMALS = 5  # a hundredth of a millimetre, and of a millisecond
BLOCK_ROWS = 2048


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
    """Numbers and plain words only. A JSON encoder spells them ten times as fast as `csv` does."""
    with path.open("wb") as file:
        file.write(",".join(column.name for column in arrays).encode() + b"\r\n")
        for block in _blocks(list(arrays.values())):
            lines = msgspec.json.encode(block)[2:-2].replace(b"],[", b"\r\n").replace(b"null", b"")
            file.write(lines.replace(b'"', b"") + b"\r\n")


def _blocks(arrays: list[NDArray[Any]]) -> Iterator[list[tuple[Any, ...]]]:
    for start in range(0, len(arrays[0]), BLOCK_ROWS):
        parts = (array[start : start + BLOCK_ROWS] for array in arrays)
        rounded = (part if part.dtype == object else np.round(part.astype(float), DECIMALS) for part in parts)
        yield list(zip(*(part.tolist() for part in rounded), strict=True))


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip(" ").startswith(FORMULA_STARTS) else value
    if isinstance(value, float):
        return round(value, DECIMALS) if math.isfinite(value) else None
    return int(value) if isinstance(value, bool) else value
