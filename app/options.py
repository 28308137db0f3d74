"""Options that several commands share."""

from typing import Annotated

from typer import Option

Force = Annotated[bool, Option("--force", help="Replace output files that already exist.")]
Json = Annotated[bool, Option("--json", help="End the output with one JSON object.")]
Seconds = Annotated[float | None, Option(min=0, metavar="S", help="Stop after this long.")]
Sensors = Annotated[
    str | None,
    Option(metavar="ROLES", help="The roles in use, in station order: hand,back,elbow,head,offhand."),
]
PlayerName = Annotated[
    str | None, Option("--player", metavar="NAME|FILE", help="Who plays: a saved profile or a player file.")
]
