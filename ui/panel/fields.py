"""Property declarations as plain data, from which a form can be made with no knowledge of the type."""

import functools
from typing import Any, Literal

import msgspec
from msgspec import inspect

Control = Literal["number", "switch", "choice", "text", "data"]


class Field(msgspec.Struct, frozen=True):
    key: str
    control: Control  # "data" is a list or a table, typed as JSON
    about: str = ""
    optional: bool = False
    parts: int = 1  # of a vector
    unit: str = ""
    low: float | None = None
    high: float | None = None
    whole: bool = False
    choices: tuple[Any, ...] = ()


@functools.cache
def describe(kind: type[msgspec.Struct]) -> tuple[Field, ...]:
    declared = inspect.type_info(kind)
    assert isinstance(declared, inspect.StructType)
    return tuple(Field(field.encode_name, **_traits(field.type)) for field in declared.fields)


def _traits(kind: inspect.Type) -> dict[str, Any]:
    match kind:
        case inspect.Metadata():
            said = {"about": (kind.extra_json_schema or {}).get("description"), **(kind.extra or {})}
            return _traits(kind.type) | {key: said[key] for key in ("about", "unit") if said.get(key)}
        case inspect.UnionType(types=(inner, inspect.NoneType()) | (inspect.NoneType(), inner)):
            return _traits(inner) | {"optional": True}
        case inspect.FloatType() | inspect.IntType():
            whole = isinstance(kind, inspect.IntType)
            return {"control": "number", "low": kind.ge, "high": kind.le, "whole": whole}
        case inspect.BoolType():
            return {"control": "switch"}
        case inspect.LiteralType():
            return {"control": "choice", "choices": kind.values}
        case inspect.StrType():
            return {"control": "text"}
        case inspect.TupleType(item_types=(first, *others)) if all(other == first for other in others):
            if (part := _traits(first))["control"] == "number" and "parts" not in part:
                return part | {"parts": 1 + len(others)}
    return {"control": "data"}
