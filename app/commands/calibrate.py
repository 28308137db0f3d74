"""`backwall calibrate`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from app.log_options import LogFlags, check_not_the_log
from app.options import Force, Json, Sensors
from app.tracker_options import Baud, Hemisphere
from app.viewing import Viewing
from app.walls.where import Location
from engine.errors import UserError

Length = Annotated[str | None, Option(metavar="LENGTH", help="In metres, or with a unit: cm, mm or in.")]


def calibrate(
    log: Annotated[
        Path | None, Option(metavar="FILE", help="10 s or more of free movement with three sensors.")
    ] = None,
    height: Length = None,
    upper_arm: Length = None,
    forearm: Length = None,
    hand: Annotated[str | None, Option(metavar="right|left", help="The hand that holds the racquet.")] = None,
    out: Annotated[Path | None, Option(metavar="PLAYER.toml", help="Write a player file.")] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Create or update this profile, and play as it.")
    ] = None,
    player: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Start from this player, not from --name's or the standard body."),
    ] = None,
    tracker: Annotated[
        str | None, Option(metavar="T", help="For the guide. Otherwise the site's, or auto.")
    ] = None,
    headless: Annotated[
        bool, Option("--headless", help="Give the guide's instructions in the terminal.")
    ] = False,
    baud: Baud = None,
    hemisphere: Hemisphere = "forward",
    sensors: Sensors = None,
    force: Force = False,
    as_json: Json = False,
    *,
    location: Location,
    log_options: LogFlags,
) -> None:
    """Fit the avatar to a player: by a guide, from a log of movement, or from typed measurements."""
    from calibration.typed import with_hand, with_lengths
    from engine.files import check_writable
    from engine.properties import as_tables
    from tracking.logs.read import read_log
    from tracking.player import (
        Player,
        has_profile,
        load_player,
        remembered_player,
        save_player,
        write_player,
    )
    from tracking.roles import parse_roles

    lengths = {"height": height, "upper_arm": upper_arm, "forearm": forearm}
    typed = {key: text for key, text in lengths.items() if text is not None}
    if log and tracker:
        raise UserError("--log fits a recording, and --tracker leads you through the guide; give only one")
    guided = not log and (tracker is not None or not (typed or hand))
    if guided and out is None and name is None:
        name = remembered_player() or "Player"
    if out is None and name is None:
        raise UserError("say where the result goes: --name NAME for a profile, or --out PLAYER.toml")
    if out:
        if log:
            check_not_the_log(out, log)
        check_writable(out, force)
    if name is not None and has_profile(name) and player is None:  # a bad name is refused before the guide
        player = name
    start = Player() if player is None else load_player(player)
    found = with_lengths(start if hand is None else with_hand(start, hand), typed)

    wanted = None if sensors is None else parse_roles(sensors)
    if log:
        from calibration.logged import fit_log

        table = read_log(log, log_options, found.player)
        try:
            found = fit_log(table, found.player, wanted)
        except UserError as error:
            raise UserError(f"{log}: {error}. Nothing was saved") from None
    elif guided:
        from app.guiding import calibrate_alone
        from app.source import Choice

        choice = Choice(tracker or "auto", wanted, baud=baud, hemisphere=hemisphere, log=log_options)
        with location.with_tracker(choice, tracker) as choice:
            found = calibrate_alone(choice, found.player, Viewing(headless=headless))

    if name is not None:
        print(f"Saved as {save_player(name, found.player)}, who plays from now on", file=sys.stderr)
    written = found.player.complete() if log else found.player  # a profile keeps no guess as if typed
    if out:
        write_player(out, written, force)
    print(*found.lines(), sep="\n")
    if as_json:
        measures = {key: measure._asdict() for key, measure in found.measures.items()}
        print(json.dumps({"player": as_tables(written), "measures": measures}))
