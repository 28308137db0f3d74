from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from app.log_options import LogFlags
from app.options import Json, PlayerName, Sensors
from app.play_options import PlayOptions
from app.viewing import Viewing
from app.walls.where import Where
from engine.errors import UserError

if TYPE_CHECKING:
    from app.result import Result
    from app.walls.venue import Venue


def replay(
    file: Annotated[Path, Argument(metavar="FILE", help="A recording, or any tracker log.")],
    verify: Annotated[
        bool, Option("--verify", help="Simulate a recording again, with no window, and fail if it differs.")
    ] = False,
    game: Annotated[str, Option("--game", metavar="GAME", help="Where a tracker log is played.")] = "paddle",
    sensors: Sensors = None,
    player: PlayerName = None,
    json: Json = False,
    *,
    where: Where,
    viewing: Viewing,
    log_options: LogFlags,
) -> None:
    """Show a recording, or play a tracker log through the avatar.

    With a recording, --sensors shows a ghost beside the player: the body that those sensors alone would give.
    """

    def primary(viewing: Viewing, venue: "Venue | None") -> "Result":
        from app.replaying import holds_a_game, replay_game
        from tracking.roles import parse_roles

        roles = None if sensors is None else parse_roles(sensors)
        if holds_a_game(file):
            if player:
                raise UserError(
                    f"{file} is shown as it was played. To try its swings with another body, "
                    f"use: backwall play GAME --tracker log:{file}"
                )
            return replay_game(file, viewing, verify, roles, venue)
        if verify:
            raise UserError(f"{file} holds no game to verify; give a file made by `play --record`")
        from app.playing import play_game
        from app.source import Choice

        choice = Choice(f"log:{file}", roles, log=log_options)
        return play_game(game, PlayOptions(player=player), choice, viewing, venue)

    result = where.run(replace(viewing, headless=viewing.headless or verify), primary)
    print(result.as_json() if json else result.as_text())
