"""Options for tracker logs that do not say everything themselves."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from engine.errors import UserError
from tracking.logs.options import LogOptions

COLUMNS_HELP = (
    "A log's columns, such as time,sensor,x,y,z,azimuth,elevation,roll. "
    "- skips a column, and matrix stands for a 4x4 matrix."
)
DEVICE_HELP = "The log is a raw serial capture from a fastrak, isotrak, liberty, patriot or flock."


@dataclass(frozen=True)
class LogFlags(LogOptions):
    units: Annotated[str | None, Option(metavar="m|cm|mm|in", help="The unit of a log's positions.")] = None
    axes: Annotated[
        str | None,
        Option(
            metavar="room|tracker", help="room: +Y up, -Z forward. tracker: +X forward, +Y right, +Z down."
        ),
    ] = None
    time_unit: Annotated[str | None, Option(metavar="s|ms", help="The unit of a log's times.")] = None
    rate: Annotated[
        float | None, Option(metavar="HZ", help="Samples a second from each sensor, for a log with no times.")
    ] = None
    columns: Annotated[str | None, Option(metavar="NAMES", help=COLUMNS_HELP)] = None
    device: Annotated[str | None, Option("--device", metavar="DEVICE", help=DEVICE_HELP)] = None


def check_not_the_log(out: Path, log: Path) -> None:
    """Not even --force replaces a log with what is made from it."""
    if out.exists() and log.exists() and out.samefile(log):
        raise UserError(f"{out} is the log itself, which would be lost; choose another name")
