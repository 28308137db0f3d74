"""A world file as a whole."""

from typing import Annotated, Literal, get_args

import msgspec

from engine.properties import about, quantity
from engine.world.interactions import AnyInteraction, InteractionName
from engine.world.objects import AnyObject


class Cell(msgspec.Struct, frozen=True):
    """Replaces what one object, group or type does to another."""

    actor: str = msgspec.field(name="from")
    target: str = msgspec.field(name="to")
    do: tuple[InteractionName | AnyInteraction, ...]

    def interactions(self) -> tuple[AnyInteraction, ...]:
        """With each bare name spelt out, as that interaction with its default parameters."""
        return tuple(_BY_NAME[item]() if isinstance(item, str) else item for item in self.do)


class WorldFile(msgspec.Struct, frozen=True, kw_only=True):
    version: Annotated[Literal[1], about("of the format")] = 1
    name: str = "World"
    gravity: Annotated[float, quantity("m/s^2", -1e3, 1e3)] = 9.81
    air_density: Annotated[float, quantity("kg/m^3", 0, 1e3)] = 1.2
    objects: tuple[AnyObject, ...] = msgspec.field(name="object", default=())
    cells: tuple[Cell, ...] = msgspec.field(name="interaction", default=())


_BY_NAME = {kind.__struct_config__.tag: kind for kind in get_args(AnyInteraction)}
