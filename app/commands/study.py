from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.log_options import LogFlags
from app.options import PlayerName
from app.tracker_options import Baud, Hemisphere
from app.viewing import Viewing
from app.walls.where import Location


def study(
    protocol: Annotated[
        str, Argument(metavar="PROTOCOL", help="A protocol file, or the example: seeing-the-arm.")
    ],
    participant: Annotated[str, Option(metavar="ID", help="Who takes part. Given again, it resumes.")],
    out: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="For all participants; by default named after the protocol."),
    ] = None,
    order: Annotated[
        int | None, Option(metavar="N", help="Which counterbalanced order; by default the least used.")
    ] = None,
    tracker: Annotated[str | None, Option(metavar="T", help="As for play.")] = None,
    sensors: Annotated[
        str | None, Option(metavar="ROLES", help="The roles that are worn, in station order.")
    ] = None,
    player: PlayerName = None,
    autoplay: Annotated[
        int | None, Option(min=1, max=5, metavar="LEVEL", help="A dry run, played by the computer.")
    ] = None,
    seconds: Annotated[
        float | None, Option(min=0, metavar="S", help="The length of each trial in a dry run.")
    ] = None,
    baud: Baud = None,
    hemisphere: Hemisphere = "forward",
    *,
    location: Location,
    viewing: Viewing,
    log_options: LogFlags,
) -> None:
    """Take one participant through a study's trials, with a recording and a row for each."""
    from app.source import Choice
    from app.study.running import run_study
    from tracking.roles import parse_roles

    viewing = replace(viewing, seconds=seconds)
    usual = "openxr" if viewing.display == "hmd" and not autoplay else "mouse"
    roles = None if sensors is None else parse_roles(sensors)
    choice = Choice(usual if tracker is None else tracker, roles, autoplay, 0, baud, hemisphere, log_options)
    with nullcontext(choice) if autoplay else location.with_tracker(choice, tracker) as choice:
        print(run_study(protocol, participant, order, out, choice, player, viewing).table)
