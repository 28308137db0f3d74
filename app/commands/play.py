from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.log_options import LogFlags
from app.options import Json, PlayerName, Sensors
from app.tracker_options import Baud, Hemisphere
from app.viewing import Viewing


def play(
    game: Annotated[
        str | None,
        Argument(
            metavar="GAME",
            help="paddle, squash, enclosed, racquetball, squash-match, a drill, or a world file.",
        ),
    ] = None,
    tracker: Annotated[
        str | None,
        Option(metavar="T", help="mouse, openxr, auto, DEVICE:PORT, vrpn:NAME@HOST[:PORT] or log:FILE."),
    ] = None,
    sensors: Sensors = None,
    player: PlayerName = None,
    autoplay: Annotated[
        int | None, Option(min=1, max=5, metavar="LEVEL", help="The computer plays for you.")
    ] = None,
    opponent: Annotated[
        int | None, Option(min=1, max=5, metavar="LEVEL", help="Who you play a match against.")
    ] = None,
    difficulty: Annotated[
        str | None, Option(metavar="easy|medium|real", help="How much help you get. The default is easy.")
    ] = None,
    panel: Annotated[bool, Option("--panel", help="Open the control panel too.")] = False,
    record: Annotated[Path | None, Option(metavar="FILE.mcap", help="Record the game.")] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="Fixes the luck of mouse and computer shots.")
    ] = None,
    json: Json = False,
    baud: Baud = None,
    hemisphere: Hemisphere = "forward",
    *,
    viewing: Viewing,
    log_options: LogFlags,
) -> None:
    """Play a game, or with none named choose from the menu."""
    import secrets

    from app.playing import play_game
    from app.source import Choice
    from tracking.roles import parse_roles

    if seed is None:
        seed = 0 if viewing.headless else secrets.randbelow(1 << 31)
    if tracker is None:
        tracker = "openxr" if viewing.display == "hmd" and not autoplay else "mouse"
    roles = None if sensors is None else parse_roles(sensors)
    choice = Choice(tracker, roles, autoplay, seed, baud, hemisphere, log_options)
    result = play_game(game, choice, player, viewing, record, opponent, difficulty, panel)
    print(result.as_json() if json else result.as_text())
