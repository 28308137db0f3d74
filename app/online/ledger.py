"""A court's match as the room's order has it. Players and spectators read it alike, so none can differ."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from engine.network.client import Client
from engine.network.news import News, Received, Reset
from engine.network.room import Room
from engine.online import Call, Hit, Standing, Terms
from engine.spatial.vector import UP, across, length, sub
from games.online.referee import owner_after
from games.rules import Rules

COURT = "court"
KEYS = ("side 1", "side 2")  # of each side's locks, and of the events that those locks guard
NEXT = "next"  # the lock of whoever is first in line for a side
OUTSIDE_M = 0.5  # a ball further out of the court cannot have been hit there


class Stand(msgspec.Struct, frozen=True, tag=COURT):
    """What a side's holder will play. The first proposes; a match is on while the second says the same."""

    terms: Terms | None
    stand_in: bool = False  # it gives its side to whoever else comes


class Entry(NamedTuple):
    move: Hit | Call
    fresh: bool  # False for one that was made before this client could hear it


class Ledger:
    def __init__(self, client: Client, rules: Rules) -> None:
        client.subscribe(Hit, Call)
        self.terms: Terms | None = None
        self._rules = rules
        self._last: Hit | Call | None = None
        self._standing = Standing()

    def read(self, room: Room, news: Iterable[News]) -> list[Entry]:
        """The moves that count. If `terms` has changed, they are the new match's."""
        terms, entries = agreed(room), []
        behind = terms is not None and terms != self.terms
        if behind:
            self._last, self._standing = None, Standing()
        self.terms = terms or self.terms  # so that a call just before its maker leaves is still heard
        for item in news:
            if isinstance(item, Received) and item.room == room.name and self._is_next(item.seat, item.event):
                entries.append(self._enter(item.event, True))
            behind |= isinstance(item, Reset) and item.room == room.name
        self.terms = terms
        return entries + (self._catch_up(room) if behind else [])

    def _catch_up(self, room: Room) -> list[Entry]:
        """The latest call, and the latest hit if that is later, say all there is to know."""
        kept = [pair for pairs in (room.kept(Call), room.kept(Hit)) for pair in pairs.values()]
        moves = sorted((move for seat, move in kept if self._is_sound(seat, move)), key=lambda m: m.number)
        calls, entries = [move for move in moves if isinstance(move, Call)], []
        for move in (*calls[-1:], *moves[-1:]):
            if self._last is None or move.number > self._last.number:
                entries.append(self._enter(move, False))
        return entries

    def _enter(self, move: Hit | Call, fresh: bool) -> Entry:
        self._last = move
        if isinstance(move, Call):
            self._standing = move.standing
        return Entry(move, fresh)

    def _is_sound(self, seat: int, move: object) -> bool:
        if not (self.terms and isinstance(move, Hit | Call)):
            return False
        if (move.match, seat) != (self.terms.match, self.terms.seats[move.side]):
            return False
        if isinstance(move, Call):
            return (move.winner is None) == (move.outcome in ("serve again", "second serve", "let"))
        outside = sub(move.position, self._rules.inside(move.position, 0.0))
        in_court = length(across(outside, UP)) < OUTSIDE_M and outside[1] > -OUTSIDE_M
        return in_court and (move.touch is None) == (move.stage == "dropped")

    def _is_next(self, seat: int, move: object) -> bool:
        last = self._last
        if not (self.terms and isinstance(move, Hit | Call) and self._is_sound(seat, move)):
            return False
        if (move.number, move.side) != (last.number + 1 if last else 1, owner_after(last, self.terms)):
            return False
        if not isinstance(last, Hit):
            return isinstance(move, Hit) and move.touch is None and move.rally == 0
        if isinstance(move, Hit):
            return move.touch is not None and move.rally == last.rally + 1
        return 0 <= move.rally - last.rally <= 1 and self._follows(move)

    def _follows(self, call: Call) -> bool:
        """A rally gains its winner a point and a game at most, and the other player nothing."""
        before, after = Standing() if self._standing.winner is not None else self._standing, call.standing
        points = (0, 0) if before.game_over else before.points
        return after.winner in (None, call.winner) and all(
            0 <= new[side] - old[side] <= (side == call.winner)
            for old, new in ((points, after.points), (before.games, after.games))
            for side in (0, 1)
        )


def holders(room: Room) -> tuple[int | None, int | None]:
    """The seat on each side."""
    return room.owner(COURT, KEYS[0]), room.owner(COURT, KEYS[1])


def stand_of(room: Room, side: int) -> tuple[int | None, Terms | None]:
    """Who last spoke for a side, and the terms that they gave."""
    seat, stand = room.kept(Stand).get(KEYS[side], (None, Stand(None)))
    return seat, stand.terms


def agreed(room: Room) -> Terms | None:
    (first, terms), (second, echo) = stand_of(room, 0), stand_of(room, 1)
    return terms if terms and terms == echo and terms.seats == (first, second) else None


def is_alone(room: Room) -> bool:
    """Whether somebody on this court has nobody to play."""
    return holders(room).count(None) == 1 and not agreed(room) and not room.owner(COURT, NEXT)


def has_stand_in(room: Room) -> bool:
    """Whether somebody who came now would be given a side."""
    offered = any(stand.stand_in for _, stand in room.kept(Stand).values())
    return offered and agreed(room) is not None and not room.owner(COURT, NEXT)
