"""`backwall join`: entering a clubhouse."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from app.log_options import LogFlags
from app.play_options import PlayOptions
from app.viewing import Viewing
from app.walls.where import Where
from engine.errors import UserError

if TYPE_CHECKING:
    from app.result import Result
    from app.walls.venue import Venue

NUMBER = r"\s*([-+]?\d{1,4}(?:\.\d*)?)\s*"


def join(
    invitation: Annotated[Path, Argument(metavar="INVITATION", help="A file that `backwall host` wrote.")],
    game: Annotated[
        str | None,
        Option(
            "--game", metavar="GAME", help="racquetball or squash-match: wait on a court for an opponent."
        ),
    ] = None,
    name: Annotated[str | None, Option(metavar="TEXT", help="What stands over your head.")] = None,
    colour: Annotated[
        str | None, Option(metavar="#RRGGBB", help="Your shirt's. Each seat has its own.")
    ] = None,
    at: Annotated[
        str | None, Option(metavar="X,Z[,DEG]", help="Where to arrive, and how far turned to the left.")
    ] = None,
    say: Annotated[
        Path | None, Option(metavar="FILE", help="Speak a sound file, once somebody else is in the room.")
    ] = None,
    sound_out: Annotated[
        Path | None, Option(metavar="FILE.wav", help="Write what you hear, in place of playing it.")
    ] = None,
    *,
    options: PlayOptions,
    where: Where,
    viewing: Viewing,
    log_options: LogFlags,
) -> None:
    """Enter a clubhouse, to meet and play other people."""
    from app.club.courts import court_game
    from engine.network.invitation import load_invitation

    place = None if at is None else re.fullmatch(f"{NUMBER},{NUMBER}(?:,{NUMBER})?", at)
    if at is not None and not place:
        raise UserError(f'--at is "{at}", but must be metres along X and Z, such as 2,-1.5 or 2,-1.5,90')
    key, game = load_invitation(invitation), game and court_game(game)

    def primary(viewing: Viewing, venue: "Venue | None") -> "Result":
        from app.club.hall import Arrival
        from app.club.joining import Guest, join_clubhouse
        from app.club.stay import Wishes

        x, z, degrees = map(float, place.groups("0")) if place else (0.0, 0.0, 0.0)
        arrival = Arrival(complex(x, z), math.radians(degrees)) if place else None
        wishes = Wishes(game, arrival, viewing.seconds, options.record, viewing.force)
        guest = Guest(key, name, colour, say, sound_out)
        return join_clubhouse(
            guest, wishes, options, options.choice(viewing, log_options, venue), viewing, venue
        )

    result = where.run(viewing, primary)
    print(result.as_json() if options.json else result.as_text())
