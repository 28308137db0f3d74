"""Options for tracker logs that do not say everything themselves."""

from typing import Annotated

from typer import Option

Units = Annotated[str | None, Option(metavar="m|cm|mm|in", help="The unit of a log's positions.")]
Axes = Annotated[
    str | None,
    Option(metavar="room|tracker", help="room: +Y up, -Z forward. tracker: +X forward, +Y right, +Z down."),
]
TimeUnit = Annotated[str | None, Option(metavar="s|ms", help="The unit of a log's times.")]
Rate = Annotated[
    float | None, Option(metavar="HZ", help="Samples a second from each sensor, for a log with no times.")
]
Columns = Annotated[
    str | None,
    Option(
        metavar="NAMES",
        help="A log's columns, such as time,sensor,x,y,z,azimuth,elevation,roll. "
        "- skips a column, and matrix stands for a 4x4 matrix.",
    ),
]
Device = Annotated[
    str | None,
    Option(
        "--device",
        metavar="DEVICE",
        help="The log is a raw serial capture from a fastrak, isotrak, liberty, patriot or flock.",
    ),
]
