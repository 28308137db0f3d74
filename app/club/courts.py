"""Which rooms are courts. The first word of a room's name says what is played there."""

from collections.abc import Mapping

from engine.errors import UserError

GAMES = {"racquetball": "racquetball", "squash": "squash-match"}


def game_in(room: str) -> str | None:
    return GAMES.get(room.lower().partition(" ")[0])


def court_game(typed: str) -> str:
    """The game that somebody means by `--game`."""
    if game := GAMES.get(typed.strip().lower().removesuffix("-match")):
        return game
    raise UserError(f'--game is "{typed}", but two people can play only {" or ".join(GAMES.values())}')


def free_court(people: Mapping[str, int], game: str) -> str:
    """One where somebody waits, or else the first with the fewest in it."""
    courts = [room for room in people if game_in(room) == game]
    if not courts:
        raise UserError(f"this clubhouse has no court for {game}; its rooms are {', '.join(people)}")
    return min(courts, key=lambda room: (people[room] != 1, people[room]))
