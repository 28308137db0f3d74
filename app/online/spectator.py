"""Watching an online match, in its court or through the glass, from the players' own events."""

from collections.abc import Sequence

from msgspec.structs import replace

from app.online.clock import Clock
from app.online.ledger import Entry, Ledger, holders
from engine.events import TICK_HZ, TICK_S
from engine.network.client import Client
from engine.network.news import News
from engine.network.room import Room
from engine.online import Hit
from engine.snapshot import Body, Contact, Snapshot
from games.arena import Arena
from games.file import GameFile
from games.online.figure import Figure
from games.online.referee import SIDES, OnlineReferee
from games.online.rival import put_away
from games.online.shown import ShownBall, flight_of
from tracking.player import Player

LONGEST_FRAME_S = 0.25
MARGIN_S = 0.03  # a hit leaves a moment after the strings meet the ball


class Spectator:
    def __init__(self, client: Client, room: str, file: GameFile) -> None:
        """The client enters or watches the room. The first side is the score's player."""
        self._client, self._name, self._ledger = client, room, Ledger(client, file.game)
        self._arena = arena = Arena(file, Player())
        self._rules, self._world, self._ball = arena.rules, arena.world, arena.ball
        self._racquets = [seat.racquet for seat in arena.seats]
        self._referee = OnlineReferee(self._rules, self._world, self._ball, self._racquets)
        self._people: dict[int, tuple[Clock, Figure]] = {}
        self._shown: ShownBall | None = None
        self._now_s: float | None = None
        self.seats: tuple[int, ...] = ()  # of the bodies in the last snapshot

    @property
    def on(self) -> bool:
        return self._ledger.terms is not None

    def poll(self, news: Sequence[News], now_s: float) -> Snapshot:
        """Call every frame, with all that the client's `poll` returned."""
        span_s = 0.0 if self._now_s is None else min(now_s - self._now_s, LONGEST_FRAME_S)
        self._now_s, room = now_s, self._client.watched(self._name)
        seats = holders(room) if room else (None, None)
        self._people = {seat: self._people.get(seat) or (Clock(), Figure()) for seat in seats if seat}
        if room:
            self._look(room, now_s)
            self._listen(self._ledger.read(room, news), now_s)
        poses, rows, bodies = self._world.poses(), list(self._world.leaves), dict[int, Body]()
        for side, seat in enumerate(seats):
            racquet = put_away(self._rules, side)
            if seat and (seen := self._people[seat][1].advance(now_s, span_s)):
                bodies[seat], racquet = seen
            poses[rows.index(self._racquets[side])] = (*racquet.position, *racquet.rotation)
        contacts: list[Contact] = []
        if self._shown:
            lag_s = MARGIN_S + max((figure.lag_s for _, figure in self._people.values()), default=0.0)
            towards = (now_s - lag_s) * TICK_HZ if self._referee.score.in_play else None
            contacts = [replace(c, time_s=now_s) for c in self._shown.advance(towards, span_s * TICK_HZ)]
            poses[rows.index(self._ball), :3] = self._shown.position
        self.seats = tuple(bodies)
        return Snapshot(
            now_s, self._world.things, poses, (*bodies.values(),), (*contacts,), self._referee.score, 0
        )

    def _look(self, room: Room, now_s: float) -> None:
        for seat, (clock, figure) in self._people.items():
            if (avatar := room.person(seat).avatar) and clock.hear(avatar.time_s, now_s):
                figure.add(avatar, now_s - clock.age_s(avatar.time_s, now_s))

    def _listen(self, entries: Sequence[Entry], now_s: float) -> None:
        referee, terms = self._referee, self._ledger.terms
        if terms and terms != referee.terms:
            referee.begin(terms, SIDES[0])
            referee.spoken, self._shown = terms.names, None
            self._world.set_pace(terms.pace)
            for side in SIDES:
                self._arena.size_racquet(side, terms.racquet_size)
        for move, fresh in entries:
            referee.take(move)
            if isinstance(move, Hit) and fresh and referee.terms:
                clock, _ = self._people.get(referee.terms.seats[move.side]) or (Clock(), None)
                start = (now_s - clock.age_s(move.tick * TICK_S, now_s)) * TICK_HZ
                flight = flight_of(self._world, self._ball, move, self._racquets[move.side], start)
                if self._shown and move.touch:
                    self._shown.add(flight)
                else:
                    self._shown = ShownBall(self._ball, flight)
        if terms is None and referee.terms:
            referee.begin(None, SIDES[0])
