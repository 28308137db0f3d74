"""What `--tracker` and its companions ask for, opened once for however many games are played."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from app.feeds import Buttons, Feed, LiveFeed, LogFeed, PuppetFeed
from engine.errors import UserError
from engine.events import Role
from games.autoplay import AutoPlayer
from games.game import Game
from games.mouse import MousePlayer
from tracking.live.tracker import LiveTracker
from tracking.logs.read import NO_OPTIONS, LogOptions, read_log
from tracking.player import Player


@dataclass(frozen=True)
class Choice:
    tracker: str = "mouse"
    roles: tuple[Role, ...] | None = None
    autoplay: int | None = None
    seed: int = 0
    baud: int | None = None
    hemisphere: str = "forward"
    log: LogOptions = NO_OPTIONS


class Source:
    def __init__(self, choice: Choice, player: Player) -> None:
        self.choice = choice
        kind, _, path = choice.tracker.partition(":")
        kind = kind.lower()
        if choice.autoplay and kind != "mouse":
            raise UserError(f"--autoplay plays for you, so it takes no tracker; drop it or {choice.tracker}")
        self._table = read_log(Path(path).expanduser(), choice.log, player) if kind == "log" else None
        self.live, self._buttons = None, Buttons()
        if kind not in ("mouse", "log"):
            self.live = LiveTracker(
                choice.tracker, baud=choice.baud, axes=choice.log.axes, hemisphere=choice.hemisphere
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.live:
            self.live.close()

    def pressed(self) -> bool:
        """For menus: whether a tracker's button has gone down. Its poses are dropped."""
        return self.live is not None and self._buttons.pressed(self.live.read())

    def feed(self, game: Game) -> Feed:
        choice = self.choice
        if self.live:
            return LiveFeed(game, self.live, choice.roles)
        if self._table is not None:
            return LogFeed(game, self._table, choice.roles)
        if choice.autoplay:
            return PuppetFeed(AutoPlayer(game, choice.autoplay, choice.seed), choice.roles)
        return PuppetFeed(MousePlayer(game, choice.seed), choice.roles)
