from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.options import Force, Json


def simulate(
    world: Annotated[str, Argument(metavar="WORLD", help="A world file, or the name of a game.")],
    seconds: Annotated[float, Option(min=0, max=1e7, metavar="S", help="How long to run it for.")],
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write each ball's state, 120 times a second. - is standard output."),
    ] = None,
    room: Annotated[
        str | None, Option(metavar="NAME", help="Which room to run. The first, unless given.")
    ] = None,
    json: Json = False,
    force: Force = False,
) -> None:
    """Run a world with no player, as fast as it can."""
    from app.simulating import simulate_world

    simulate_world(world, seconds, out, json, force, room)
