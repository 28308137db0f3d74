"""The options of `host`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.options import Force, Seconds


@dataclass(frozen=True)
class Hosting:
    world: Annotated[
        str | None, Argument(metavar="WORLD", help="A world file, in place of the clubhouse.")
    ] = None
    listen: Annotated[
        str | None,
        Option(metavar="ADDRESS:PORT", help="The default, 127.0.0.1:7447, admits only this machine."),
    ] = None
    seats: Annotated[int | None, Option(min=1, max=900, metavar="N", help="As many as last time, or 8.")] = (
        None
    )
    invitations: Annotated[Path | None, Option(metavar="DIR", help="Gets one file for each seat.")] = None
    address: Annotated[
        str | None, Option(metavar="NAME[:PORT]", help="Where people reach this machine, if not at --listen.")
    ] = None
    state: Annotated[Path | None, Option(metavar="DIR", help="Where keys and edited rooms are kept.")] = None
    revoke: Annotated[
        str | None, Option(metavar="SEAT", help="Make a seat's invitation useless, and start nothing.")
    ] = None
    link: Annotated[
        list[str] | None,
        Option(metavar="ADDRESS:PORT", help="Share the rooms with a hub there. May be repeated."),
    ] = None
    hub_key: Annotated[
        Path | None, Option(metavar="FILE", help="Be a linked hub; --link wrote the file.")
    ] = None
    cells: Annotated[int, Option(min=1, max=100, metavar="N", help="Along a large room's longer side.")] = 10
    broadcast: Annotated[bool, Option("--broadcast", help="No culling: everybody gets everything.")] = False
    opponent: Annotated[
        int | None, Option(min=1, max=5, metavar="LEVEL", help="Give the last seat to a computer player.")
    ] = None
    seconds: Seconds = None
    force: Force = False
