"""Running `play`: puts the game, its source and the window together, and takes them apart again."""

from contextlib import suppress
from pathlib import Path

from app.match import Match, demonstration
from app.memory import Memory
from app.result import Result
from app.source import Choice, Source
from app.viewing import Viewing
from engine.errors import UserError
from engine.files import check_writable
from games.file import GAMES, GameFile, load_game
from games.game import Game
from tracking.player import load_player, remembered_player


def play_game(
    name: str | None, choice: Choice, player_name: str | None, viewing: Viewing, record: Path | None
) -> Result:
    """With no name, the menu comes first."""
    if name is None and (viewing.headless or record or viewing.seconds is not None):
        raise UserError(f"say which game to play: {', '.join(GAMES)}, or a world file")
    if record:
        check_writable(record, viewing.overwrite)
    player, file = load_player(player_name), load_game(name or GAMES[0])
    demonstration(file, player)  # so that a tracker's first samples do not wait for the compiler

    def start(file: GameFile) -> Match:
        game = Game(file, player)
        match = Match(game, source.feed(game), viewing.seconds)
        if record:
            match.record(record, source, viewing.overwrite)
        return match

    with viewing.screen() as screen, Source(choice, player) as source:
        if screen and not viewing.headless:
            from app.menus import Menus

            menus = Menus(screen, source, player, player_name or remembered_player() or "")
            with suppress(KeyboardInterrupt):
                menus.run(start(file) if name else None)
            return menus.result
        with start(file) as match, suppress(KeyboardInterrupt):
            match.run_headless()
        if screen:
            from app.court import Court

            screen.show(Court(match, Memory(), "").frame())
        return match.result
