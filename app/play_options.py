"""The options of `play`, which `join` has too."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from app.log_options import LogFlags
from app.options import Json, PlayerName, Sensors
from app.tracker_options import Baud, Hemisphere
from app.viewing import Viewing

if TYPE_CHECKING:
    from app.source import Choice
    from app.walls.venue import Venue


@dataclass(frozen=True)
class PlayOptions:
    tracker: Annotated[
        str | None,
        Option(metavar="T", help="mouse, openxr, auto, DEVICE:PORT, vrpn:NAME@HOST[:PORT] or log:FILE."),
    ] = None
    sensors: Sensors = None
    player: PlayerName = None
    autoplay: Annotated[
        int | None, Option(min=1, max=5, metavar="LEVEL", help="The computer plays for you.")
    ] = None
    opponent: Annotated[
        int | None, Option(min=1, max=5, metavar="LEVEL", help="Who you play a match against.")
    ] = None
    difficulty: Annotated[
        str | None, Option(metavar="easy|medium|real", help="How much help you get. The default is easy.")
    ] = None
    panel: Annotated[bool, Option("--panel", help="Open the control panel too.")] = False
    record: Annotated[Path | None, Option(metavar="FILE.mcap", help="Record the game.")] = None
    seed: Annotated[int | None, Option(metavar="N", help="Fixes the luck of mouse and computer shots.")] = (
        None
    )
    json: Json = False
    baud: Baud = None
    hemisphere: Hemisphere = "forward"

    def choice(self, viewing: Viewing, log_options: LogFlags, venue: "Venue | None" = None) -> "Choice":
        from app.source import Choice
        from tracking.roles import parse_roles

        seed = self.seed
        if seed is None:
            seed = 0 if viewing.headless else secrets.randbelow(1 << 31)
        roles = None if self.sensors is None else parse_roles(self.sensors)
        usual = "openxr" if viewing.display == "hmd" and not self.autoplay else "mouse"
        tracker = usual if self.tracker is None else self.tracker
        choice = Choice(tracker, roles, self.autoplay, seed, self.baud, self.hemisphere, log_options)
        return venue.with_tracker(choice, self.tracker) if venue and not self.autoplay else choice
