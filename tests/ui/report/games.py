"""Recording the computer's play, and reading a report back as other programs would."""

import csv
from html.parser import HTMLParser

from app.feeds import PuppetFeed
from app.match import Match
from app.source import Choice
from games.autoplay import AutoPlayer
from games.file import load_game
from games.game import Game
from tracking.player import Player


def played(path, name="squash", seconds=15, player=None, roles=None, each_tick=lambda match: None):
    game = Game(load_game(name), player or Player())
    match = Match(game, PuppetFeed(AutoPlayer(game, 3, 1), roles), seconds)
    match.record(path, Choice(autoplay=3, seed=1), overwrite=False, essential=True)
    while match.tick():
        each_tick(match)
    match.close()
    return match


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)
