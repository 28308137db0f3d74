"""Declaring properties once, with type, unit and range, and checking what people type against that.

A group of properties is a `msgspec.Struct` whose fields are annotated with `quantity` or `about`.
"""

import functools
import json
import math
import re
import tomllib
import types
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin

import msgspec

from engine.errors import UserError

MAX_FILE_BYTES = 16 << 20  # ten thousand balls take about 1 MB

Declared = TypeVar("Declared", bound=msgspec.Struct)


def quantity(unit: str, low: float, high: float, description: str = "") -> msgspec.Meta:
    return msgspec.Meta(ge=low, le=high, description=description, extra={"unit": unit})


def about(description: str) -> msgspec.Meta:
    return msgspec.Meta(description=description)


Coordinate = Annotated[float, quantity("m", -1e4, 1e4)]
Position = tuple[Coordinate, Coordinate, Coordinate]
Part = Annotated[float, quantity("", -1e3, 1e3)]
Rotation = Annotated[tuple[Part, Part, Part, Part], about("a quaternion, x y z w")]
Colour = Annotated[str, msgspec.Meta(pattern=r"^#[0-9a-fA-F]{6}\Z", description='a colour such as "#2050ff"')]


def check_rotation(rotation: tuple[float, ...]) -> None:
    """For a struct's `__post_init__`: any quaternion can be normalised except zero."""
    if math.hypot(*rotation) < 1e-6:
        raise ValueError(f"rotation {list(rotation)} has no length; [0, 0, 0, 1] is no rotation")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise UserError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MB; is it the right file?")
        return tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it again with that encoding") from None
    except RecursionError:
        raise UserError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise UserError(f"{path} is not valid TOML: {error}") from None


def checked(data: Any, kind: type[Declared], source: str) -> Declared:
    """Build `kind` from a file's tables. Keys and choices may be in any letter case."""
    return cast(Declared, _convert(data, kind, source))


def checked_value(value: Any, kind: Any, where: str) -> Any:
    """Likewise for any one declared type."""
    return _convert(value, kind, where)


def lowered(table: Any, where: str) -> dict[str, Any]:
    """A table with its keys in lower case."""
    keys: dict[str, Any] = {}
    for key, value in _table(table, where).items():
        if key.lower() in keys:
            raise UserError(f"{where}: {key.lower()} is given twice; remove one")
        keys[key.lower()] = value
    return keys


def with_value(old: Declared, key: str, value: Any, source: str) -> Declared:
    """A copy of `old` with one property changed, checked as it would be in a file."""
    return checked({**as_tables(old), key: value}, type(old), source)


def as_tables(declared: msgspec.Struct) -> dict[str, Any]:
    """The inverse of `checked`."""
    return cast(dict[str, Any], msgspec.json.decode(msgspec.json.encode(declared)))


def _convert(value: Any, kind: Any, where: str) -> Any:
    bare, limits = _unwrap(kind)
    origin, members = get_origin(bare), get_args(bare)
    if origin in (Union, types.UnionType):
        if value is None and types.NoneType in members:
            return None
        return _convert(value, _member(value, [m for m in members if m is not types.NoneType], where), where)
    if origin is Literal:
        return _choose(value, members, where)
    if origin is tuple:
        return _convert_list(value, members, where)
    if origin is dict:
        items = _table(value, where).items()
        return {key: _convert(item, members[1], f"{where}: {key}") for key, item in items}
    if isinstance(bare, type) and issubclass(bare, msgspec.Struct):
        return _convert_table(value, bare, where)
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError:
        raise UserError(f"{where} is {_shown(value)}, but must be {_expected(bare, limits)}") from None


def _convert_list(value: Any, members: tuple[Any, ...], where: str) -> tuple[Any, ...]:
    any_length = members[-1] is Ellipsis
    if not isinstance(value, list | tuple) or not (any_length or len(value) == len(members)):
        wanted = "a list" if any_length else f"a list of {len(members)} numbers"
        advice = "; head each table with double brackets, [[ ]]" * (any_length and isinstance(value, dict))
        raise UserError(f"{where} is {_shown(value)}, but must be {wanted}{advice}")
    return tuple(
        _convert(item, members[0 if any_length else index], f"{where} {_label(item, index)}")
        for index, item in enumerate(value)
    )


def _table(value: Any, where: str) -> dict[str, Any]:
    if not (isinstance(value, dict) and all(isinstance(key, str) for key in value)):
        raise UserError(f"{where} is {_shown(value)}, but must be a table of keys and values")
    return value


def _convert_table(value: Any, kind: type[msgspec.Struct], where: str) -> msgspec.Struct:
    value = _table(value, where)
    if spelt_out := getattr(kind, "spelt_out", None):  # a struct may let files use shorthand
        value = spelt_out(value, where)
    fields, given = _fields(kind), {}
    for typed_key, item in value.items():
        key = typed_key.lower()
        if key == kind.__struct_config__.tag_field:
            continue
        if key not in fields:
            raise UserError(f"{where}: there is no key {_shown(typed_key)}; choose from {', '.join(fields)}")
        if fields[key].name in given:
            raise UserError(f"{where}: {key} is given twice; remove one")
        given[fields[key].name] = _convert(item, fields[key].type, f"{where}: {key}")
    for key, field in fields.items():
        if field.required and field.name not in given:
            raise UserError(f"{where}: the key {key} is missing; add it")
    try:
        return kind(**given)
    except ValueError as error:
        raise UserError(f"{where}: {error}") from None


def _member(value: Any, members: list[Any], where: str) -> Any:
    """Which of several kinds a value means. A table says so with its tag, and a list means a tuple."""
    if len(members) == 1:
        return members[0]
    if isinstance(value, list | tuple):
        return next((m for m in members if get_origin(m) is tuple), members[0])
    tagged = {m.__struct_config__.tag: m for m in members if hasattr(m, "__struct_config__")}
    if not tagged or not isinstance(value, dict):
        return members[0]
    key = next(iter(tagged.values())).__struct_config__.tag_field
    tags = [item for typed_key, item in value.items() if typed_key.lower() == key]
    if not tags:
        raise UserError(f"{where}: the key {key} is missing; choose from {', '.join(tagged)}")
    return tagged[_choose(tags[0], tuple(tagged), f"{where}: {key}")]


def _choose(value: Any, choices: tuple[Any, ...], where: str) -> Any:
    for choice in choices:
        if str(choice) == str(value).strip().lower():
            return choice
    raise UserError(f"{where} is {_shown(value)}; choose from {', '.join(map(str, choices))}")


@functools.cache
def _fields(kind: type[msgspec.Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(kind)}


def _unwrap(kind: Any) -> tuple[Any, msgspec.Meta | None]:
    return (get_args(kind)[0], get_args(kind)[1]) if get_origin(kind) is Annotated else (kind, None)


def _expected(bare: Any, limits: msgspec.Meta | None) -> str:
    if limits and limits.extra:
        number = "a whole number" if bare is int else "a number"
        return f"{number} from {limits.ge:g} to {limits.le:g} {limits.extra['unit']}".rstrip()
    if limits and limits.pattern:
        return str(limits.description)
    return {bool: "true or false", str: "text in quotes", int: "a whole number"}.get(bare, "a number")


def _label(item: Any, index: int) -> str:
    return _shown(item["name"]) if isinstance(item, dict) and "name" in item else f"number {index + 1}"


def _shown(value: Any) -> str:
    return re.sub(r"^(.{60}).+", r"\1...", json.dumps(value, default=str, ensure_ascii=False, skipkeys=True))
