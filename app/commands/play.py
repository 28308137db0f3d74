from typing import TYPE_CHECKING, Annotated

from typer import Argument

from app.log_options import LogFlags
from app.play_options import PlayOptions
from app.viewing import Viewing
from app.walls.where import Where

if TYPE_CHECKING:
    from app.result import Result
    from app.walls.venue import Venue


def play(
    game: Annotated[
        str | None,
        Argument(
            metavar="GAME",
            help="paddle, squash, enclosed, racquetball, squash-match, a drill, or a world file.",
        ),
    ] = None,
    *,
    options: PlayOptions,
    where: Where,
    viewing: Viewing,
    log_options: LogFlags,
) -> None:
    """Play a game, or with none named choose from the menu."""

    def primary(viewing: Viewing, venue: "Venue | None") -> "Result":
        from app.playing import play_game

        name = game or ("paddle" if where.test_pattern else None)
        return play_game(name, options, options.choice(viewing, log_options, venue), viewing, venue)

    result = where.run(viewing, primary)
    print(result.as_json() if options.json else result.as_text())
