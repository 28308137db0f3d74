"""One game from start to finish: its feed, its recording and its result."""

import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

from app.feeds import Feed, LiveFeed, LogFeed, PuppetFeed
from app.result import Result
from app.source import Choice
from engine.errors import UserError
from engine.events import TICK_HZ, Edit, Resume, Sample, UseSensors
from engine.properties import as_tables
from games.autoplay import AutoPlayer
from games.file import GameFile
from games.game import Game
from tracking.player import Player
from tracking.recording.writer import Recorder

UNATTENDED_S = 10.0  # how long a headless game lasts if nothing else would end it
TRAIL_TICKS = 12
POLL_S = 0.002


class Match:
    def __init__(self, game: Game, feed: Feed, seconds: float | None = None) -> None:
        self.game, self.feed, self.result = game, feed, Result()
        self.latest = deque([game.snapshot] * 2, maxlen=TRAIL_TICKS)
        self.samples: list[Sample] = []  # those of the latest tick
        self.last_tick = None if seconds is None else round(min(seconds, 1e9) * TICK_HZ)
        self._recorder: Recorder | None = None
        self.recording: Path | None = None
        self._edits: list[Edit] = []

    def record(self, path: Path, choice: Choice, overwrite: bool, essential: bool) -> None:
        """From the first tick. The setup holds all that `replay --verify` needs.

        If a write fails, an `essential` recording ends the game. Any other just stops.
        """
        setup = {
            "world": as_tables(self.game.file),
            "player": as_tables(self.game.rig.player),
            "tracker": choice.kind,
            "baud": choice.baud,
            "hemisphere": choice.hemisphere,
            "autoplay": choice.autoplay,
            "seed": choice.seed,
        }
        self._recorder, self.recording, self._essential = Recorder(path, setup, overwrite), path, essential

    def close(self) -> None:
        recorder, self._recorder = self._recorder, None
        try:
            if recorder:
                recorder.close()
        except UserError as error:
            self._failed(error)

    def _failed(self, error: UserError) -> None:
        if self._essential:
            raise error
        print(f"backwall: {error}", file=sys.stderr)

    @property
    def over(self) -> bool:
        return self.feed.ended if self.last_tick is None else self.game.ticks >= self.last_tick

    def count_frame(self, duration_s: float) -> None:
        self.result.frames += 1
        if self._recorder:
            self._recorder.add_frame(self.game.time_s, duration_s)

    def note(self, facts: dict[str, Any]) -> None:
        """Put on record what was learnt after the start."""
        if self._recorder:
            self._recorder.add_facts(facts)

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
        self._edits, self.samples = [], samples
        if isinstance(self.feed, LiveFeed) and any(isinstance(edit, UseSensors) for edit in edits):
            self.note({"tracker_settings": self.feed.tracker.title})
        snapshot = self.game.tick(samples, edits)
        self.latest.append(snapshot)
        self.result.add(samples, edits, snapshot)
        if self._recorder:
            try:
                self._recorder.add(samples, edits, snapshot)
            except UserError as error:
                recorder, self._recorder = self._recorder, None
                with suppress(UserError):
                    recorder.close()
                self._failed(error)
        return True

    def run_headless(self) -> None:
        """As fast as the feed allows. Each tick counts as a frame."""
        if self.last_tick is None and not isinstance(self.feed, LiveFeed | LogFeed):
            self.last_tick = round(UNATTENDED_S * TICK_HZ)
        notice = ""
        while not self.over:
            if self.tick():
                self.result.frames += 1
                continue
            time.sleep(POLL_S)
            if notice != (notice := self.feed.notice()) and notice:
                print(notice, file=sys.stderr)


def demonstration(file: GameFile, player: Player) -> Match:
    """The computer's play: shown behind the menu."""
    game = Game(file, player)
    match = Match(game, PuppetFeed(AutoPlayer(game, level=5, seed=0), None))
    match.tick()
    return match
