from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.log_options import Axes, Columns, Device, Rate, TimeUnit, Units
from app.options import Force, Json, PlayerName, Seconds, Sensors
from app.tracker_options import Baud, Hemisphere
from app.viewing import DEFAULT_SIZE, Display, Headless, Screenshot, Size, Viewing


def play(
    game: Annotated[
        str | None, Argument(metavar="GAME", help="paddle, squash, enclosed, or a world file.")
    ] = None,
    tracker: Annotated[
        str, Option(metavar="T", help="mouse, auto, DEVICE:PORT, vrpn:NAME@HOST[:PORT] or log:FILE.")
    ] = "mouse",
    sensors: Sensors = None,
    player: PlayerName = None,
    autoplay: Annotated[
        int | None, Option(min=1, max=5, metavar="LEVEL", help="The computer plays for you.")
    ] = None,
    record: Annotated[Path | None, Option(metavar="FILE.mcap", help="Record the game.")] = None,
    seconds: Seconds = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="Fixes the luck of mouse and computer shots.")
    ] = None,
    headless: Headless = False,
    screenshot: Screenshot = None,
    display: Display = "desktop",
    size: Size = DEFAULT_SIZE,
    json: Json = False,
    force: Force = False,
    baud: Baud = None,
    hemisphere: Hemisphere = "forward",
    units: Units = None,
    axes: Axes = None,
    time_unit: TimeUnit = None,
    rate: Rate = None,
    columns: Columns = None,
    device: Device = None,
) -> None:
    """Play a game, or with none named choose from the menu."""
    import secrets

    from app.playing import play_game
    from app.source import Choice
    from tracking.logs.read import LogOptions
    from tracking.roles import parse_roles

    viewing = Viewing(headless, screenshot, size, seconds, force)
    if seed is None:
        seed = 0 if headless else secrets.randbelow(1 << 31)
    log = LogOptions(units, axes, time_unit, rate, columns, device)
    roles = None if sensors is None else parse_roles(sensors)
    choice = Choice(tracker, roles, autoplay, seed, baud, hemisphere, log)
    result = play_game(game, choice, player, viewing, record)
    print(result.as_json() if json else result.as_text())
