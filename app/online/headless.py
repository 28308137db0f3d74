"""An online match without a window, which must still keep to real time."""

import math

from app.feeds import LiveFeed, PuppetFeed
from app.match import Match
from engine.events import TICK_S
from games.autoplay import AutoPlayer
from games.file import GameFile, load_game
from games.game import Game
from tracking.player import Player

MOST_CATCH_UP_S = 0.25  # after a longer stall, the game goes on from where it stood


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
