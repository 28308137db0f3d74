"""What `--tracker` and its companions ask for, opened once for however many games are played."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from app.feeds import PUPPET_ROLES, Buttons, Feed, LiveFeed, LogFeed, PuppetFeed, Tracker
from app.headset.tracker import HeadsetTracker
from engine.errors import UserError
from engine.events import ROLES, Role
from engine.spatial.pose import Pose
from games.autoplay import AutoPlayer
from games.game import Game
from games.mouse import MousePlayer
from tracking.live.tracker import LiveTracker
from tracking.logs.read import NO_OPTIONS, LogOptions, read_log
from tracking.player import Player
from tracking.roles import assign_roles, with_spares
from tracking.table import sensors_of

if TYPE_CHECKING:
    from app.headset.visor import Visor


@dataclass(frozen=True)
class Choice:
    tracker: str = "mouse"
    roles: tuple[Role, ...] | None = None  # those in use; also the stations' order, unless `worn` is given
    autoplay: int | None = None
    seed: int = 0
    baud: int | None = None
    hemisphere: str = "forward"
    log: LogOptions = NO_OPTIONS
    worn: dict[str, Role] | None = None
    site_from_tracker: Pose | None = None  # if a site says where it stands

    @property
    def kind(self) -> str:
        return self.tracker.partition(":")[0].lower()


class Source:
    def __init__(
        self, choice: Choice, player: Player, visor: "Visor | None" = None, buttons: Buttons | None = None
    ) -> None:
        """In a headset, any other live tracker drives the arm."""
        if choice.autoplay and choice.kind != "mouse":
            raise UserError(f"--autoplay plays for you, so it takes no tracker; drop it or {choice.tracker}")
        self.choice, self._buttons = choice, buttons or Buttons()
        self._table = None
        self.live: Tracker | None = None
        if choice.kind == "log":
            self._table = read_log(Path(choice.tracker.partition(":")[2]).expanduser(), choice.log, player)
            self.roles()  # a role that the log cannot fill is refused now, not in the game
        elif choice.kind == "openxr":
            if visor is None:
                raise UserError('openxr needs the headset; choose "Play in a headset" in Set-up')
            self.live = HeadsetTracker(visor, player.hand)
        elif choice.kind != "mouse":
            self.live = LiveTracker(
                choice.tracker, baud=choice.baud, axes=choice.log.axes, hemisphere=choice.hemisphere
            )
            if visor:
                alignment = visor.settings.alignments.get(choice.tracker)
                self.live = HeadsetTracker(visor, player.hand, self.live, alignment)

    def close(self) -> None:
        if self.live:
            self.live.close()

    @property
    def is_mouse(self) -> bool:
        return self.choice.kind == "mouse" and not self.choice.autoplay

    @property
    def headset(self) -> HeadsetTracker | None:
        return self.live if isinstance(self.live, HeadsetTracker) else None

    @property
    def always_used(self) -> tuple[Role, ...]:
        return ("hand", "head") if self.headset else ("hand",)

    def fitted(self, player: Player) -> Player:
        """The player as this source's sensors sit on them."""
        return self.headset.fitted(player) if self.headset else player

    def sensors(self) -> Sequence[str]:
        """Empty until a live tracker has answered."""
        if self.live:
            return self.live.stations()
        return ROLES if self._table is None else sensors_of(self._table)

    def worn(self) -> dict[str, Role]:
        """The role of each sensor, whether or not it is in use."""
        present, worn = self.sensors(), self.choice.worn
        if not present:
            return worn or {}
        if not (worn and worn.keys() <= set(present)):
            worn = with_spares(present, assign_roles(present, self.choice.roles))
        own = self.headset.own if self.headset else ()
        return {sensor: role for sensor, role in worn.items() if role not in own} | {
            role: role for role in own
        }

    def roles(self) -> dict[str, Role]:
        """The role of each sensor in use."""
        wanted = self.choice.roles or (PUPPET_ROLES if self.choice.kind == "mouse" else ROLES)
        return {sensor: role for sensor, role in self.worn().items() if role in (*wanted, *self.always_used)}

    def change_of_sensors(self) -> Callable[[], bool]:
        """For menus: tells whether a tracker has found other sensors since this call."""
        stations = self.live.stations if self.live else tuple
        before = stations()
        return lambda: stations() != before

    def pressed(self) -> bool:
        """For menus: whether a tracker's button has gone down. Its poses are dropped."""
        return self.live is not None and self._buttons.pressed(self.live.read())

    def feed(self, game: Game) -> Feed:
        choice = self.choice
        if self.live:
            return LiveFeed(game, self.live, self.roles, self._buttons)
        if self._table is not None:
            feed = LogFeed(game, self._table, None)
            feed.roles = self.roles()
            return feed
        if choice.autoplay:
            return PuppetFeed(AutoPlayer(game, choice.autoplay, choice.seed), choice.roles)
        return PuppetFeed(MousePlayer(game, choice.seed), choice.roles)
