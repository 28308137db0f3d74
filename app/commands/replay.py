from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.log_options import LogFlags
from app.options import Json, PlayerName, Sensors
from app.viewing import Viewing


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
    viewing: Viewing,
    log_options: LogFlags,
) -> None:
    """Show a recording, or play a tracker log through the avatar.

    With a recording, --sensors shows a ghost beside the player: the body that those sensors alone would give.
    """
    from app.playing import play_game
    from app.replaying import holds_a_game, replay_game
    from app.source import Choice
    from engine.errors import UserError
    from tracking.roles import parse_roles

    viewing = replace(viewing, headless=viewing.headless or verify)
    roles = None if sensors is None else parse_roles(sensors)
    if holds_a_game(file):
        if player:
            raise UserError(
                f"{file} is shown as it was played. To try its swings with another body, "
                f"use: backwall play GAME --tracker log:{file}"
            )
        result = replay_game(file, viewing, verify, ghost=roles)
    elif verify:
        raise UserError(f"{file} holds no game to verify; give a file made by `play --record`")
    else:
        choice = Choice(f"log:{file}", roles, log=log_options)
        result = play_game(game, choice, player, viewing)
    print(result.as_json() if json else result.as_text())
