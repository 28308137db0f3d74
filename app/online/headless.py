"""An online match without a window, which must still keep to real time."""

import math
import sys
import time
from contextlib import suppress

from app.feeds import LiveFeed, PuppetFeed
from app.match import Match
from app.online.side import Side
from engine.events import TICK_S
from engine.network.client import Client
from games.autoplay import AutoPlayer
from games.file import GameFile, load_game
from games.game import Game
from tracking.player import Player

MOST_CATCH_UP_S = 0.25  # after a longer stall, the game goes on from where it stood
FAREWELL_S = 2.0


def computer_match(game: str | GameFile, level: int, seed: int = 0) -> Match:
    """One in which the computer, at a level from 1 to 5, is the player."""
    playing = Game(load_game(game) if isinstance(game, str) else game, Player())
    return Match(playing, PuppetFeed(AutoPlayer(playing, level, seed), None))


class Pacer:
    def __init__(self, match: Match) -> None:
        self._match, self._due_s = match, -math.inf

    def run(self, now_s: float) -> None:
        """The ticks that are due."""
        match = self._match
        if now_s - self._due_s > MOST_CATCH_UP_S:
            self._due_s = now_s
            match.resume()
        while (isinstance(match.feed, LiveFeed) or self._due_s <= now_s) and match.tick():
            self._due_s = now_s if isinstance(match.feed, LiveFeed) else self._due_s + TICK_S
            match.result.frames += 1


def run_headless(client: Client, match: Match) -> None:
    """Play in the client's room until the match's time is up, saying on standard error what it waits for."""
    side, pacer, notice = Side(client, match), Pacer(match), ""
    with suppress(KeyboardInterrupt):
        while not match.over:
            pacer.run(time.monotonic())
            side.poll(client.poll(now_s := time.monotonic()), now_s)
            if notice != (notice := match.feed.notice() or side.notice) and notice:
                print(notice, file=sys.stderr)
            time.sleep(TICK_S)
    side.leave()
    end_s = time.monotonic() + FAREWELL_S
    while client.waiting and time.monotonic() < end_s:
        client.poll(time.monotonic())
        time.sleep(TICK_S)
