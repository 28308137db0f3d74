"""Property declarations as plain data, from which a form can be made with no knowledge of the type."""

import functools
import types
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

Control = Literal["number", "switch", "choice", "text", "data"]
CONTROLS: dict[object, Control] = {float: "number", int: "number", bool: "switch", str: "text"}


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
    return tuple(Field(field.encode_name, **_traits(field.type)) for field in msgspec.structs.fields(kind))


def _traits(kind: Any) -> dict[str, Any]:
    origin, members = get_origin(kind), get_args(kind)
    if origin is Annotated:
        traits = _traits(members[0])
        for meta in members[1:]:
            said = {"about": meta.description or None, "low": meta.ge, "high": meta.le, **(meta.extra or {})}
            traits |= {key: value for key, value in said.items() if value is not None}
        return traits
    if origin in (Union, types.UnionType) and members[1:] == (types.NoneType,):
        return _traits(members[0]) | {"optional": True}
    if origin is Literal:
        return {"control": "choice", "choices": members}
    if origin is tuple and all(member == members[0] for member in members):
        part = _traits(members[0])
        if part["control"] == "number" and "parts" not in part:
            return part | {"parts": len(members)}
    return {"control": CONTROLS.get(kind, "data"), "whole": kind is int}
