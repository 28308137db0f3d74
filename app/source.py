"""What `--tracker` and its companions ask for, opened once for however many games are played."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from app.feeds import PUPPET_ROLES, Buttons, Feed, LiveFeed, LogFeed, PuppetFeed
from engine.errors import UserError
from engine.events import ROLES, Role
from games.autoplay import AutoPlayer
from games.game import Game
from games.mouse import MousePlayer
from tracking.live.tracker import LiveTracker
from tracking.logs.read import NO_OPTIONS, LogOptions, read_log
from tracking.player import Player
from tracking.roles import assign_roles, with_spares
from tracking.table import sensors_of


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

    @property
    def kind(self) -> str:
        return self.tracker.partition(":")[0].lower()


class Source:
    def __init__(self, choice: Choice, player: Player) -> None:
        if choice.autoplay and choice.kind != "mouse":
            raise UserError(f"--autoplay plays for you, so it takes no tracker; drop it or {choice.tracker}")
        self.choice, self._buttons = choice, Buttons()
        self._table, self.live = None, None
        if choice.kind == "log":
            self._table = read_log(Path(choice.tracker.partition(":")[2]).expanduser(), choice.log, player)
            self.roles()  # a role that the log cannot fill is refused now, not in the game
        elif choice.kind != "mouse":
            self.live = LiveTracker(
                choice.tracker, baud=choice.baud, axes=choice.log.axes, hemisphere=choice.hemisphere
            )

    def close(self) -> None:
        if self.live:
            self.live.close()

    @property
    def is_mouse(self) -> bool:
        return self.choice.kind == "mouse" and not self.choice.autoplay

    def sensors(self) -> Sequence[str]:
        """Empty until a live tracker has answered."""
        if self.live:
            return self.live.stations()
        return ROLES if self._table is None else sensors_of(self._table)

    def worn(self) -> dict[str, Role]:
        """The role of each sensor, whether or not it is in use."""
        present, worn = self.sensors(), self.choice.worn
        if not present or (worn and worn.keys() <= set(present)):
            return worn or {}
        return with_spares(present, assign_roles(present, self.choice.roles))

    def roles(self) -> dict[str, Role]:
        """The role of each sensor in use."""
        wanted = self.choice.roles or (PUPPET_ROLES if self.choice.kind == "mouse" else ROLES)
        return {sensor: role for sensor, role in self.worn().items() if role in wanted}

    def pressed(self) -> bool:
        """For menus: whether a tracker's button has gone down. Its poses are dropped."""
        return self.live is not None and self._buttons.pressed(self.live.read())

    def feed(self, game: Game) -> Feed:
        choice = self.choice
        if self.live:
            return LiveFeed(game, self.live, self.roles)
        if self._table is not None:
            feed = LogFeed(game, self._table, None)
            feed.roles = self.roles()
            return feed
        if choice.autoplay:
            return PuppetFeed(AutoPlayer(game, choice.autoplay, choice.seed), choice.roles)
        return PuppetFeed(MousePlayer(game, choice.seed), choice.roles)
