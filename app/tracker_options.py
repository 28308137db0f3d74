"""Options for live trackers."""

from typing import Annotated

from typer import Option

Baud = Annotated[
    int | None, Option(metavar="N", help="The serial line's baud rate, which is otherwise found.")
]
Hemisphere = Annotated[
    str,
    Option(
        metavar="SIDE",
        help="The transmitter's side where the sensors start: forward, rear, left, right, upper or lower.",
    ),
]
