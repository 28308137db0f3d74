"""`backwall solve`."""

import math
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.log_options import LogFlags, check_not_the_log
from app.options import Force, PlayerName, Sensors
from engine.errors import UserError


def solve(
    log: Annotated[Path, Argument(metavar="LOG", help="CSV or text, BVH, a raw capture or a recording.")],
    out: Annotated[Path, Option(metavar="FILE", help="The table of joints, or - for standard output.")],
    player: PlayerName = None,
    sensors: Sensors = None,
    predict_ms: Annotated[
        float, Option(metavar="N", help="Give each row the pose expected this long after its time.")
    ] = 0.0,
    force: Force = False,
    *,
    log_options: LogFlags,
) -> None:
    """Find the shoulder, elbow and wrist at each instant of a tracker log, as the game would."""
    from engine.files import check_writable, written_whole
    from tracking.arm.joint_table import solve_log, write_joint_table
    from tracking.logs.read import read_log
    from tracking.player import load_player
    from tracking.prediction import MAX_HORIZON_S
    from tracking.roles import parse_roles

    if not 0.0 <= predict_ms < math.inf:
        raise UserError(f"--predict-ms is {predict_ms:g}, but must be 0 or more milliseconds")
    if predict_ms > 1000 * MAX_HORIZON_S:
        print(f"backwall: predicting {1000 * MAX_HORIZON_S:g} ms ahead, which is the limit", file=sys.stderr)
    check_not_the_log(out, log)
    if str(out) != "-":
        check_writable(out, force)
    wanted = None if sensors is None else parse_roles(sensors)
    body = load_player(player)
    table = read_log(log, log_options, body)
    solved = solve_log(table, body, wanted, predict_ms / 1000)
    if str(out) == "-":
        write_joint_table(sys.stdout, solved, body)
        return
    with written_whole(out, force) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        write_joint_table(file, solved, body)
