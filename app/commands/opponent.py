"""`backwall opponent`: the computer, as somebody to play in a clubhouse."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.options import Seconds


def opponent(
    invitation: Annotated[Path, Argument(metavar="INVITATION", help="For a seat of its own.")],
    level: Annotated[int, Option(min=1, max=5, metavar="N", help="From 1 to 5.")] = 2,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="Only racquetball, or only squash-match.")
    ] = None,
    seconds: Seconds = None,
) -> None:
    """Let the computer play whoever is alone on one of a clubhouse's courts."""
    from contextlib import suppress

    from app.club.courts import court_game
    from app.online.opponent import keep_company

    with suppress(KeyboardInterrupt):
        keep_company(str(invitation), level, game and court_game(game), seconds)
