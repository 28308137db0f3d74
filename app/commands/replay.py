from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.log_options import Axes, Columns, Device, Rate, TimeUnit, Units
from app.options import Force, Json, PlayerName, Seconds, Sensors
from app.viewing import DEFAULT_SIZE, Display, Headless, Screenshot, Size, Viewing


def replay(
    file: Annotated[Path, Argument(metavar="FILE", help="A recording, or any tracker log.")],
    verify: Annotated[
        bool, Option("--verify", help="Simulate a recording again, with no window, and fail if it differs.")
    ] = False,
    game: Annotated[str, Option("--game", metavar="GAME", help="Where a tracker log is played.")] = "paddle",
    sensors: Sensors = None,
    player: PlayerName = None,
    seconds: Seconds = None,
    headless: Headless = False,
    screenshot: Screenshot = None,
    display: Display = "desktop",
    size: Size = DEFAULT_SIZE,
    json: Json = False,
    force: Force = False,
    units: Units = None,
    axes: Axes = None,
    time_unit: TimeUnit = None,
    rate: Rate = None,
    columns: Columns = None,
    device: Device = None,
) -> None:
    """Show a recording, or play a tracker log through the avatar."""
    from app.playing import play_game
    from app.replaying import holds_a_game, replay_game
    from app.source import Choice
    from engine.errors import UserError
    from tracking.logs.read import LogOptions
    from tracking.roles import parse_roles

    viewing = Viewing(headless or verify, screenshot, size, seconds, force)
    if holds_a_game(file):
        if sensors or player:
            raise UserError(
                f"{file} is shown as it was played. To try its swings with other sensors or another body, "
                f"use: backwall play GAME --tracker log:{file}"
            )
        result = replay_game(file, viewing, verify)
    elif verify:
        raise UserError(f"{file} holds no game to verify; give a file made by `play --record`")
    else:
        log = LogOptions(units, axes, time_unit, rate, columns, device)
        choice = Choice(f"log:{file}", None if sensors is None else parse_roles(sensors), log=log)
        result = play_game(game, choice, player, viewing, None)
    print(result.as_json() if json else result.as_text())
