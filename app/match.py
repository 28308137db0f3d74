"""One game from start to finish: its feed, its recording and its result."""

import sys
import time
from pathlib import Path
from typing import Self

from app.feeds import Feed, LiveFeed, LogFeed, PuppetFeed
from app.result import Result
from app.source import Source
from engine.events import TICK_HZ, Edit, Resume, Sample
from engine.properties import as_tables
from games.autoplay import AutoPlayer
from games.file import GameFile
from games.game import Game
from tracking.player import Player
from tracking.recording.writer import Recorder

UNATTENDED_S = 10.0  # how long a headless game lasts if nothing else would end it
POLL_S = 0.002


class Match:
    def __init__(self, game: Game, feed: Feed, seconds: float | None = None) -> None:
        self.game, self.feed, self.result = game, feed, Result()
        self.previous = game.snapshot  # the one before the game's latest
        self.samples: list[Sample] = []  # those of the latest tick
        self._last_tick = None if seconds is None else round(min(seconds, 1e9) * TICK_HZ)
        self._recorder: Recorder | None = None
        self._edits: list[Edit] = []

    def record(self, path: Path, source: Source, overwrite: bool) -> None:
        """From the first tick. The setup holds all that `replay --verify` needs."""
        setup = {
            "world": as_tables(self.game.file),
            "player": as_tables(self.game.rig.player),
            "tracker": source.choice.tracker.partition(":")[0],
            "autoplay": source.choice.autoplay,
            "seed": source.choice.seed,
        }
        self._recorder = Recorder(path, setup, overwrite)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._recorder:
            self._recorder.close()

    @property
    def over(self) -> bool:
        return self.feed.ended if self._last_tick is None else self.game.ticks >= self._last_tick

    def post(self, edit: Edit) -> None:
        self._edits.append(edit)

    def resume(self) -> None:
        """After a pause or a stall."""
        if isinstance(self.feed, LiveFeed):
            self.feed.resume()
            self.post(Resume())

    def tick(self) -> bool:
        """False if the game must wait for its tracker, or is over."""
        inputs = None if self.over else self.feed.take()
        if inputs is None:
            return False
        samples, edits = inputs[0], inputs[1] + self._edits
        self._edits, self.samples, self.previous = [], samples, self.game.snapshot
        snapshot = self.game.tick(samples, edits)
        self.result.add(samples, edits, snapshot)
        if self._recorder:
            self._recorder.add(samples, edits, snapshot)
        return True

    def run_headless(self) -> None:
        """As fast as the feed allows. Each tick counts as a frame."""
        if self._last_tick is None and not isinstance(self.feed, LiveFeed | LogFeed):
            self._last_tick = round(UNATTENDED_S * TICK_HZ)
        notice = ""
        while not self.over:
            if self.tick():
                self.result.frames += 1
                continue
            time.sleep(POLL_S)
            if notice != (notice := self.feed.notice()) and notice:
                print(notice, file=sys.stderr)


def demonstration(file: GameFile, player: Player) -> Match:
    """The computer's play: shown behind the menu, and run once at the start to load the compiled code."""
    game = Game(file, player)
    match = Match(game, PuppetFeed(AutoPlayer(game, level=5, seed=0), None))
    match.tick()
    return match
