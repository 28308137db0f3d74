"""Reading SGCT's JSON so that whatever goes unread can be named afterwards."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

from engine.errors import UserError
from engine.properties import MAX_FILE_BYTES
from engine.spatial.rotation import NO_ROTATION, Quaternion, from_turn, multiply, normalised
from engine.spatial.vector import Vector

Value = TypeVar("Value")
KINDS: dict[type, str] = {bool: "true or false", str: "text in quotes", list: "a list", dict: "an object"}
LARGEST = 1e9


class Table:
    def __init__(self, data: Any, where: str) -> None:
        if not isinstance(data, dict):
            raise UserError(f"{where} is {json.dumps(data)[:40]}, but must be an object")
        self.where, self._children = where, list[Table]()
        self._data = {key.lower(): value for key, value in data.items() if value is not None}
        self._unread = dict.fromkeys(self._data)

    @classmethod
    def read(cls, path: Path) -> "Table":
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise UserError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MB; is it the right file?")
        try:
            return cls(json.loads(content), str(path))
        except (ValueError, RecursionError) as error:
            raise UserError(f"{path} is not valid JSON: {error}; give SGCT's JSON configuration") from None

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def get(self, key: str, kind: type[Value], default: Value | None = None) -> Value:
        """With no default, the key must be there."""
        self.ignore(key)
        value: Any = self._data.get(key, default)
        if value is None:
            raise UserError(f"{self.where}: the key {key} is missing; add it")
        if not (is_number(value) if kind is float else isinstance(value, kind)):
            wanted = KINDS.get(kind, "a number")
            raise UserError(f"{self.where}: {key} is {json.dumps(value)[:40]}, but must be {wanted}")
        return cast(Value, value.strip() if isinstance(value, str) else value)

    def table(self, key: str, optional: bool = False) -> "Table":
        self._children.append(Table(self.get(key, dict, {} if optional else None), f"{self.where}: {key}"))
        return self._children[-1]

    def tables(self, key: str) -> list["Table"]:
        found = [Table(item, f"{self.where}: {key}[{n}]") for n, item in enumerate(self.get(key, list, []))]
        self._children += found
        return found

    def pair(self, key: str, default: tuple[float, float] | None = None) -> tuple[float, float]:
        if default and key not in self:
            return default
        table = self.table(key)
        return table.get("x", float), table.get("y", float)

    def vector(self, key: str, default: Vector | None = None) -> Vector:
        if default and key not in self:
            return default
        table = self.table(key)
        return table.get("x", float), table.get("y", float), table.get("z", float)

    def orientation(self) -> Quaternion:
        """Like SGCT, it reads only a whole set of angles or a whole quaternion."""
        table = self.table("orientation", optional=True)
        if all(key in table for key in "xyzw"):
            x, y, z, w = (table.get(key, float) for key in "xyzw")
            if math.hypot(x, y, z, w) < 1e-6:
                raise UserError(f"{table.where} has no length; w = 1 is no rotation")
            return normalised((x, y, z, w))
        if all(key in table for key in ("yaw", "pitch", "roll")):
            yaw, pitch, roll = (math.radians(table.get(key, float)) for key in ("yaw", "pitch", "roll"))
            return multiply(
                multiply(from_turn((0, -yaw, 0)), from_turn((pitch, 0, 0))), from_turn((0, 0, -roll))
            )
        return NO_ROTATION

    def ignore(self, *keys: str) -> None:
        for key in keys:
            self._unread.pop(key, None)

    def drop(self) -> None:
        """It is left behind whole, and has been named as such."""
        self._unread, self._children = {}, []

    def unread(self) -> Iterator[tuple[str, str]]:
        """Each place, and the keys there."""
        if self._unread:
            values = ((key, self._data[key]) for key in self._unread)
            yield self.where, ", ".join(f'{k} "{v[:60]}"' if isinstance(v, str) else k for k, v in values)
        for child in self._children:
            yield from child.unread()


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < LARGEST
