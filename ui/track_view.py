"""The live table of `backwall track`."""

import math
from collections.abc import Mapping

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from tracking.devices.axes import to_tracker
from tracking.devices.reading import angles_deg
from tracking.live.watch import Distortion, Watch

WORST_PLACES = 5
HEADINGS = ("x m", "y m", "z m", "az", "el", "roll", "Hz", "noise", "bad", "")


def track_view(title: str, problem: str, watch: Watch, errors: Mapping[str, int], damaged: int) -> Group:
    table = Table("sensor", box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False)
    for heading in HEADINGS:
        table.add_column(heading, justify="right", min_width=5 if heading else 1)
    for name, sensor in watch.sensors.items():
        last = sensor.recent[-1]
        table.add_row(
            name,
            *(f"{value:z.3f}" for value in last.pose.position),
            *(f"{angle:z.1f}" for angle in angles_deg(to_tracker(last.pose).rotation)),
            f"{sensor.rate_hz():.1f}",
            f"{sensor.noise_m() * 1000:.2f} mm",
            str(errors.get(name, 0)),
            "*" if last.buttons else "",
        )
    lines = [Text(f"{damaged} records damaged on the line", "yellow")] if damaged else []
    if watch.distortion:
        lines += _distortion_lines(watch.distortion)
    if problem:
        lines.append(Text(problem, "bold yellow"))
    return Group(Text(title, "bold"), table, *lines)


def _distortion_lines(distortion: Distortion) -> list[Text]:
    places = distortion.places()
    if not places:
        return [Text("Hold the two taped sensors still near the transmitter, then move them slowly about.")]
    here = _errors(distortion.error_m, distortion.error_rad)
    lines = [f"Distortion here: {here}. The worst of {len(places)} places:"]
    for (x, y, z), error_m, error_rad in places[:WORST_PLACES]:
        lines.append(f"  ({x:z5.2f}, {y:z5.2f}, {z:z5.2f}) m: {_errors(error_m, error_rad)}")
    return [Text(line) for line in lines]


def _errors(error_m: float, error_rad: float) -> str:
    return f"{error_m * 1000:.1f} mm, {math.degrees(error_rad):.1f} degrees"
