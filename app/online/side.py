"""A player's side of an online match: carries moves and poses between an ordinary `Match` and a room."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from app.match import Match
from app.online.clock import WRAP_S, Clock
from app.online.ledger import COURT, KEYS, NEXT, Entry, Ledger, holders
from app.online.seating import RESERVED_S, Seating
from engine.errors import UserError
from engine.events import TICK_HZ, TICK_S
from engine.network.avatar import Avatar, pack
from engine.network.client import Client
from engine.network.news import News
from engine.network.room import Room
from engine.online import Hear, Hit, Hold, Meet, See, Terms
from games.arena import PLAYER
from games.online.rival import INTERRUPTION_S

LONG_AGO_S = 60.0


class Side:
    def __init__(self, client: Client, match: Match, stand_in: bool = False) -> None:
        """Before the match's first tick. The client is in the court, or on its way there.

        A `stand_in` tells newcomers that it will leave once it is `in_demand`.
        """
        if not match.game.rules.match:
            raise UserError(
                f"{match.game.file.name} is played alone; for two, choose racquetball or squash-match"
            )
        self._client, self.match = client, match
        self._ledger, self._seating = Ledger(client, match.game.rules), Seating(client, match.game, stand_in)
        self._clock = Clock()
        self._terms: Terms | None = None  # of its own match
        self._held = self._left = False
        self._ticks, self._played_s, self._heard_s = 0, math.inf, -math.inf
        self._seen = 0  # the game's tick when it was last given a pose
        match.post(Meet())

    @property
    def playing(self) -> bool:
        """Whether it has a side, with or without an opponent."""
        return self._seating.side is not None

    @property
    def queuing(self) -> bool:
        """Whether others have both sides, or one is being kept for somebody."""
        room = self._client.room
        return bool(room and not self.playing and (all(holders(room)) or self._ledger.terms))

    @property
    def seats(self) -> tuple[int, ...]:
        """Its own and the opponent's, as in a snapshot's bodies. Empty unless its match is on."""
        terms = self._terms
        return tuple(sorted(terms.seats, key=lambda seat: seat != self._client.seat)) if terms else ()

    @property
    def opponent(self) -> int | None:
        return self.seats[1] if self._terms else None

    @property
    def in_demand(self) -> bool:
        """Whether somebody else is waiting for a side."""
        room = self._client.room
        return bool(room and room.owner(COURT, NEXT) not in (None, self._client.seat))

    @property
    def notice(self) -> str:
        """Why there is no play, if there is none."""
        room, terms = self._client.room, self._terms
        if not (room and self._client.connected):
            return "Reconnecting to the hub" if room else "Entering the court"
        if agreed := self._ledger.terms:
            for holder, seat, name in zip(holders(room), agreed.seats, agreed.names, strict=True):
                if holder is None and seat != self._client.seat:
                    return f"{name} has dropped out, and has {RESERVED_S:g} s to come back"
        if self.queuing:
            return "Both sides are taken. You play when one is free"
        if self.playing and self._seating.differs:
            return "The other player has another court or scoring; both need the same game"
        if terms is None:
            return "Waiting for an opponent"
        if self._held:
            return f"Waiting for {terms.names[1 - terms.seats.index(self._client.seat)]}"
        game = self.match.game
        stranded = game.stays_put(PLAYER) and not (game.referee.score.in_play or game.awaits_serve)
        return "Nobody plays to where you stand: choose the blink" if stranded else ""

    def poll(self, news: Sequence[News], now_s: float) -> None:
        """Call every frame, after its ticks, with all that the client's `poll` returned."""
        room = self._client.room
        if room is None or self._left:
            return
        self._speak(now_s)
        entries = self._ledger.read(room, news)
        terms = self._ledger.terms
        self._seating.attend(room, terms, now_s)
        if terms and self._seating.side is not None and terms.seats[self._seating.side] == self._client.seat:
            self._meet(terms)
            self._look(room, now_s)
            self._listen(entries, now_s)
            self._hold(not self._client.connected or now_s - self._heard_s > INTERRUPTION_S)
        else:
            self._listen(entries, now_s)
            self._meet(None)

    def leave(self) -> None:
        """Give up the side for good, so that the other player need not wait."""
        self._left = True
        self._seating.leave()

    def _meet(self, terms: Terms | None) -> None:
        if terms != self._terms:
            self._terms, self._clock, self._heard_s = terms, Clock(), -math.inf
            self.match.post(Meet(terms, self._seating.side or 0))

    def _speak(self, now_s: float) -> None:
        """A pose is sent only while the game runs, so a pause, a lost hand and a lost link all look alike."""
        game, client = self.match.game, self._client
        moved, self._ticks = game.ticks > self._ticks and game.tracked, game.ticks
        if now_s - self._played_s > INTERRUPTION_S and game.referee.score.in_play and not self._held:
            self.match.post(Hold(True))
            self.match.post(Hold(False))
            self._played_s = math.inf
        if moved and game.avatar and self.playing:
            self._played_s = now_s
            client.move(Avatar(game.avatar.body, game.avatar.racquet, now_s % WRAP_S))
        made = game.rival.referee.made if game.rival else []
        for move in made:
            if isinstance(move, Hit):
                tick = max(round(now_s % WRAP_S * TICK_HZ) - (game.ticks - move.tick), 0)
                move = replace(move, tick=tick, skew_s=self._clock.skew_s)
            if self._terms and move.match == self._terms.match:
                client.send(move, keep=KEYS[move.side])
        made.clear()

    def _look(self, room: Room, now_s: float) -> None:
        seat = self.opponent
        avatar = room.person(seat).avatar if seat in room.state.members else None
        if avatar and self._clock.hear(avatar.time_s, now_s):
            self._heard_s = now_s
            if self._seen < self.match.game.ticks:  # or they would pile up during a pause
                self._seen = self.match.game.ticks
                self.match.post(See(pack(avatar), self._clock.age_s(avatar.time_s, now_s)))

    def _listen(self, entries: Sequence[Entry], now_s: float) -> None:
        for move, fresh in entries:
            if not self._terms or move.match != self._terms.match:
                continue
            if not fresh:
                self.match.post(Hear(move, LONG_AGO_S))
            elif self._terms.seats[move.side] == self._client.seat:
                pass  # its own, come back
            elif isinstance(move, Hit):
                self._clock.compare(move.skew_s)
                self.match.post(Hear(move, self._clock.age_s(move.tick * TICK_S, now_s)))
            else:
                self.match.post(Hear(move))

    def _hold(self, held: bool) -> None:
        if held != self._held:
            self._held = held
            self.match.post(Hold(held))
