"""A site's values for the properties of tagged objects, in whatever world is loaded."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

import msgspec
from msgspec.structs import replace

from engine.errors import UserError
from engine.properties import as_tables, checked, checked_value, lowered
from engine.world.file import WorldFile
from engine.world.objects import AnyObject

Overrides = Mapping[str, Mapping[str, Any]]  # by tag in lower case, then by key
File = TypeVar("File", bound=WorldFile)

STRUCTURE = ("name", "tags", "parent", "shared", "of", "room", "like")  # the rest of a world relies on these


def checked_overrides(table: Any, where: str) -> dict[str, dict[str, Any]]:
    """With no world at hand, a value is right if some type of object takes it."""
    return {
        tag: {
            key: _checked_value(key, v, f"{where}.{tag}")
            for key, v in lowered(keys, f"{where}.{tag}").items()
        }
        for tag, keys in lowered({} if table is None else table, where).items()
    }


def overridden(file: File, overrides: Overrides, source: str = "the site") -> File:
    """A copy to play. An object without some property is left without it; of two tags, the later wins."""

    def changed(item: AnyObject) -> AnyObject:
        values = dict(_values_for(item, overrides))
        if "values" in values:
            values["values"] = item.values | values["values"]
        where = f'{source}: override of "{item.name}"'
        return checked(as_tables(item) | values, type(item), where) if values else item

    return replace(file, objects=tuple(map(changed, file.objects))) if overrides else file


def changes(file: WorldFile, overrides: Overrides) -> Iterator[tuple[str, str, Any]]:
    """Each object, key and value that the overrides reach in this world."""
    for item in file.objects:
        yield from ((item.name, key, value) for key, value in dict(_values_for(item, overrides)).items())


def _values_for(item: AnyObject, overrides: Overrides) -> Iterator[tuple[str, Any]]:
    tags = {tag.lower() for tag in item.tags}
    for tag, values in overrides.items():
        if tag in tags:
            yield from ((key, value) for key, value in values.items() if key in item.__struct_fields__)


def _checked_value(key: str, value: Any, where: str) -> Any:
    fields = [
        f for kind in get_args(AnyObject) for f in msgspec.structs.fields(kind) if f.name not in STRUCTURE
    ]
    refusal = UserError(
        f'{where}: there is no property "{key[:60]}" to override; '
        f"choose from {', '.join(dict.fromkeys(field.name for field in fields))}"
    )
    for field in fields:
        if field.name == key:
            try:
                return msgspec.json.decode(
                    msgspec.json.encode(checked_value(value, field.type, f"{where}: {key}"))
                )
            except UserError as error:
                refusal = error
    raise refusal
