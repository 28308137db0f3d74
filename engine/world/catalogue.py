"""Every interaction that there is: the built-in ones, and those that installed packages add."""

import functools
from importlib.metadata import entry_points
from typing import Any, Literal

from engine.errors import UserError
from engine.properties import checked_value, lowered
from engine.world.interactions import BUILT_IN
from engine.world.slots import Interaction, checked_slot
from engine.world.stepping import address_of

ENTRY_POINTS = "backwall.interactions"


@functools.cache
def interactions() -> dict[str, Interaction]:
    """By identifier. A plug-in is compiled here, to find out whether it can be."""
    found = {each.name: each for each in BUILT_IN}
    for point in entry_points(group=ENTRY_POINTS):
        try:
            added = point.load()
            if not isinstance(added, Interaction) or point.name.lower() in found:
                raise TypeError("it must be declared with backwall.interaction, under a name of its own")
            address_of(added.act)
        except Exception as error:
            raise UserError(
                f'the plug-in "{point.name}" ({point.value}) cannot be used: {error!s:.600}; '
                "mend or uninstall it"
            ) from error
        found[point.name.lower()] = added._replace(name=point.name.lower())
    return found


def spelt_out(typed: Any, where: str) -> dict[str, Any]:
    """One item of a cell's list, which is a name or a table, as a checked table."""
    table = lowered(typed, where) if isinstance(typed, dict) else {"name": typed}
    if "name" not in table:
        raise UserError(f"{where}: the key name is missing; choose from {', '.join(interactions())}")
    name = checked_value(table.pop("name"), Literal[tuple(interactions())], f"{where}: name")
    slots, where = interactions()[name].slots, f'{where} "{name}"'
    if unknown := sorted(table.keys() - slots.keys()):
        advice = f"choose from {', '.join(slots)}" if slots else "it takes none"
        raise UserError(f'{where}: there is no key "{unknown[0]}"; {advice}')
    return {"name": name} | {key: checked_slot(slots[key], table[key], f"{where}: {key}") for key in table}


def settings(item: dict[str, Any]) -> dict[str, Any]:
    """Every slot's value or binding, with the defaults filled in."""
    return {key: item.get(key, slot.default) for key, slot in interactions()[item["name"]].slots.items()}
