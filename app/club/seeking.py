"""Which room to go to on arriving: back to a match that one dropped out of, or to somebody to play."""

import math
from collections.abc import Mapping

from app.online.ledger import agreed, has_stand_in
from engine.errors import UserError
from engine.network.client import Client

LOOK_S = 3.0  # at the courts in use. One whose hub is down never shows


class Search:
    def __init__(self, client: Client, game: str | None) -> None:
        self._client, self._game, self._end_s = client, game, math.inf

    def first_room(self, now_s: float) -> str | None:
        """None while it is still looking."""
        client, game = self._client, self._game
        if not client.rooms:
            return None
        self._end_s = min(self._end_s, now_s + LOOK_S)
        in_use = [name for name, its in client.courts.items() if game in (None, its) and client.rooms[name]]
        client.watch(*in_use)
        seen = [room for room in map(client.watched, in_use) if room]
        if len(seen) < len(in_use) and now_s < self._end_s:
            return None
        for room in seen:
            if (terms := agreed(room)) and client.seat in terms.seats:
                return room.name
        if game is None:
            return next(iter(client.rooms))
        court = free_court(client.rooms, client.courts, game)
        return court if client.rooms[court] == 1 else next((r.name for r in seen if has_stand_in(r)), court)

    def better_court(self) -> str | None:
        """Two who are left waiting on a court each meet on the earlier one."""
        client, here = self._client, self._client.room
        if not (self._game and here and len(here.state.members) == client.rooms[here.name] == 1):
            return None
        court = free_court(client.rooms, client.courts, self._game)
        return None if court == here.name else court


def free_court(people: Mapping[str, int], courts: Mapping[str, str], game: str) -> str:
    """The first where somebody waits, or else the first with the fewest in it."""
    if game not in courts.values():
        raise UserError(f"this clubhouse has no court for {game}; its rooms are {', '.join(people)}")
    fitting = (room for room in people if courts.get(room) == game)
    return min(fitting, key=lambda room: (people[room] != 1, people[room]))
