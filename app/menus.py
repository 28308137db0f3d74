"""The title menu and the pause menu, and the way from one game to the next."""

from collections.abc import Callable
from contextlib import suppress

from app.court import Court
from app.match import Match, demonstration
from app.memory import recall
from app.result import Result
from app.screen import BACK, Closed, Frame, Screen
from app.source import Source
from games.file import GAMES, GameFile, load_game
from games.game import Game
from tracking.player import Player
from ui.menu import Item, Menu

QUIT = Item("quit", "Quit")


class Menus:
    def __init__(self, screen: Screen, source: Source, player: Player, player_name: str) -> None:
        self._screen, self._source, self._player, self._player_name = screen, source, player, player_name
        self._memory = recall()
        self.result = Result()  # of the last match

    def run(self, match: Match | None) -> None:
        """Play this match, if one is given, and then whichever the player chooses."""
        with suppress(Closed):
            while True:
                if match is None:
                    game = Game(self._title_menu(), self._player)
                    match = Match(game, self._source.feed(game))
                with match:
                    self._play(match)
                match = None

    def _play(self, match: Match) -> None:
        self.result = match.result
        court = Court(match, self._memory, self._player_name)
        while True:
            court.play(self._screen)
            if match.over:
                raise Closed
            if self._pause_menu(court) == "games":
                return

    def _title_menu(self) -> GameFile:
        files = {name: load_game(name) for name in GAMES}
        games = [Item(name, file.name, self._describe(file)) for name, file in files.items()]
        behind = Court(demonstration(files["squash"], self._player), self._memory, self._player_name)
        choice = BACK
        while choice == BACK:
            choice = self._ask(
                "Backwall", "Racquetball, played with your own arm", games, behind.advance, True
            )
        return files[choice]

    def _pause_menu(self, court: Court) -> str:
        items = [Item(BACK, "Resume"), Item("games", "Choose a game")]
        return self._ask("Paused", court.match.game.file.name, items, lambda _: court.frame(), False)

    def _ask(
        self, title: str, subtitle: str, items: list[Item], backdrop: Callable[[float], Frame], moving: bool
    ) -> str:
        """Offer the items, with the settings and a way out below them."""
        selected = 0
        while True:
            menu = Menu(title, subtitle, [*items, *self._settings(), QUIT], selected)
            choice = self._screen.choose(menu, backdrop, self._source.pressed, moving)
            if choice == QUIT.key:
                raise Closed
            if choice != "swings":
                return choice
            self._memory.automatic_swings = not self._memory.automatic_swings
            self._memory.save()
            selected = menu.selected

    def _settings(self) -> list[Item]:
        if self._source.choice.tracker.lower() != "mouse" or self._source.choice.autoplay:
            return []
        if self._memory.automatic_swings:
            return [Item("swings", "Swings: automatic", "Just point at the ring")]
        return [Item("swings", "Swings: by click", "Choose this to swing automatically")]

    def _describe(self, file: GameFile) -> str:
        best = self._memory.best(self._player_name, file.name)
        return f"{file.game.summary}. Best: {best}" if best else file.game.summary
