"""`backwall track`: watch a tracker, and save what it sends."""

import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.log_options import LogFlags, check_not_the_log
from app.options import Force, Json, PlayerName, Seconds, Sensors
from app.tracker_options import Baud, Hemisphere
from app.walls.where import Location


def track(
    tracker: Annotated[
        str | None,
        Argument(help="auto, DEVICE:PORT, vrpn:NAME@HOST[:PORT] or log:FILE. Otherwise the site's."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write every sample as a pose table; - is standard output.")
    ] = None,
    seconds: Seconds = None,
    sensors: Sensors = None,
    baud: Baud = None,
    hemisphere: Hemisphere = "forward",
    taped: Annotated[
        bool, Option("--taped", help="The first two sensors are taped together: show where metal distorts.")
    ] = False,
    player: PlayerName = None,
    as_json: Json = False,
    force: Force = False,
    *,
    location: Location,
    log_options: LogFlags,
) -> None:
    """Show each sensor's pose, rate, noise and errors, live."""
    from engine.errors import UserError
    from engine.files import check_writable
    from tracking.live.tracker import LiveTracker
    from tracking.roles import parse_roles

    wanted = parse_roles(sensors) if sensors is not None else None
    with ExitStack() as stack:
        if tracker is None or location != Location():
            from app.source import Choice

            typed = Choice(tracker or "", wanted, baud=baud, hemisphere=hemisphere, log=log_options)
            own = stack.enter_context(location.with_tracker(typed, tracker))
            tracker, baud, hemisphere = own.tracker, own.baud, own.hemisphere
            wanted = tuple(own.worn.values()) if own.worn else own.roles
            log_options = replace(log_options, axes=own.log.axes)
            if own.kind in ("", "mouse"):
                raise UserError("no site names a tracker here; say which, as in: backwall track auto")
        kind, _, place = tracker.partition(":")
        path = Path(place).expanduser() if kind.lower() == "log" else None
        if out and out != Path("-"):
            if out.suffix.lower() == ".mcap":
                raise UserError(
                    f"--out {out}: track writes CSV; name a .csv, which `convert` makes into .mcap"
                )
            if path:
                check_not_the_log(out, path)
            check_writable(out, force)
        live = None
        if path is None:  # first, so that the device starts up while the rest is imported
            log_options.agree_with(LogFlags(axes=log_options.axes), f"{tracker} is a live tracker, not a log")
            live = stack.enter_context(
                LiveTracker(tracker, baud=baud, axes=log_options.axes, hemisphere=hemisphere)
            )
        from app.track_session import PacedLog, TrackSession

        if live:
            session = TrackSession(live, wanted, taped)
        else:
            from tracking.logs.read import read_log
            from tracking.player import load_player

            if not (path and place):
                raise UserError("log: needs a file, as in log:swing.csv")
            log = read_log(path, log_options, load_player(player))
            session = TrackSession(PacedLog(path, log, paced=not (out or as_json)), wanted, taped)
        session.run(seconds, out)
    if as_json:
        print(json.dumps(session.summary()))
