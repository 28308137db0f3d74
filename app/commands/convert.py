"""`backwall convert`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from app.log_options import LogFlags, check_not_the_log
from app.options import Force, PlayerName
from engine.errors import UserError


def convert(
    source: Annotated[Path, Argument(metavar="IN", help="CSV or text, BVH, a raw capture or a recording.")],
    out: Annotated[Path, Argument(metavar="OUT", help="FILE.csv, FILE.mcap, or - for standard output.")],
    player: PlayerName = None,
    force: Force = False,
    *,
    log_options: LogFlags,
) -> None:
    """Turn any tracker log into a pose table (.csv) or a recording (.mcap), row for row."""
    from engine.files import written_whole
    from tracking.logs.pose_table import write_pose_table
    from tracking.logs.read import read_blocks
    from tracking.player import load_player
    from tracking.recording.encoder import write_samples

    tables = read_blocks(source, log_options, load_player(player) if player else None)
    if str(out) == "-":
        write_pose_table(sys.stdout, tables)
        return
    if out.suffix.lower() not in (".csv", ".mcap"):
        raise UserError(f"cannot tell what to write to {out}; end its name in .csv or .mcap")
    check_not_the_log(out, source)
    with written_whole(out, force) as draft:
        if out.suffix.lower() == ".csv":
            with draft.open("w", encoding="utf-8", newline="") as text:
                write_pose_table(text, tables)
        else:
            with draft.open("wb") as file:
                write_samples(file, tables)
