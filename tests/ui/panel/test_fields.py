from typing import Annotated, Literal

import msgspec

from engine.properties import Position, about, quantity
from ui.panel.fields import Field, describe


class Lamp(msgspec.Struct):
    power: Annotated[float, quantity("W", 1, 60, "drawn")]
    bulbs: Annotated[int, quantity("", 1, 4)] | None
    lit: bool
    shade: Annotated[Literal["paper", "glass"], about("round it")]
    place: Annotated[Position, about("of its foot")]
    label: str = msgspec.field(name="says")
    flickers: tuple[tuple[float, float], ...] = ()


def test_a_type_that_the_panel_has_never_seen_is_described_by_its_declaration():
    assert describe(Lamp) == (
        Field("power", "number", "drawn", unit="W", low=1, high=60),
        Field("bulbs", "number", optional=True, low=1, high=4, whole=True),
        Field("lit", "switch"),
        Field("shade", "choice", "round it", choices=("paper", "glass")),
        Field("place", "number", "of its foot", parts=3, unit="m", low=-1e4, high=1e4),
        Field("says", "text"),
        Field("flickers", "data"),
    )
