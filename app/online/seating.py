"""Getting a side of a court, and coming to terms with whoever has the other."""

import secrets
import zlib

import msgspec

from app.online.ledger import COURT, KEYS, NEXT, Stand, holders, stand_of
from engine.network.client import Client
from engine.network.room import Room, stream_of
from engine.online import Call, Hit, SideNumber, Terms
from games.game import Game
from games.online.referee import SIDES

GUARDED = (stream_of(Hit), stream_of(Call))  # locked too, so that nobody else can replace a kept move
RESERVED_S = 30.0  # for a player who has dropped out of a match


class Seating:
    def __init__(self, client: Client, game: Game, stand_in: bool) -> None:
        self._client, self._game, self._stand_in = client, game, stand_in
        self.side: SideNumber | None = None
        self.differs = False  # whether the other side has proposed another court or another scoring
        self._together_s: float | None = None
        self._assistance = game.rules.assistance  # its own, whatever an earlier opponent's was

    def attend(self, room: Room, terms: Terms | None, now_s: float) -> None:
        """Ask for whatever is lacking. It goes by the room's state alone, so no lost link can confuse it."""
        client, seats = self._client, holders(room)
        kept = [side for side in SIDES if terms and seats[side] is None and terms.seats[side] == client.seat]
        self.side = next((side for side in SIDES if seats[side] == client.seat), kept[0] if kept else None)
        if all(seats) or self._together_s is None or not client.connected:
            self._together_s = now_s
        if client.waiting or not client.connected:
            return
        if self.side is None:
            self._queue(room, reserved=terms is not None and any(seats))
        elif seats[self.side] is None:
            client.lock(COURT, KEYS[self.side])
        else:
            self._settle_in(room, self.side)
            patient = now_s - self._together_s < RESERVED_S
            wanted = self._wanted(room, self.side, terms if patient else None)
            if stand_of(room, self.side) != (client.seat, wanted):
                client.send(Stand(wanted, self._stand_in), keep=KEYS[self.side])

    def leave(self) -> None:
        client = self._client
        if self.side is not None:
            client.send(Stand(None), keep=KEYS[self.side])
            for stream in (*GUARDED, COURT):
                client.unlock(stream, KEYS[self.side])
        client.unlock(COURT, NEXT)
        self.side = None

    def _queue(self, room: Room, reserved: bool) -> None:
        client, first = self._client, room.owner(COURT, NEXT)
        free = [key for key, seat in zip(KEYS, holders(room), strict=True) if seat is None and not reserved]
        if free and first in (None, client.seat):
            client.lock(COURT, free[0])
        elif first is None:
            client.lock(COURT, NEXT)

    def _settle_in(self, room: Room, side: SideNumber) -> None:
        for stream in GUARDED:
            if room.owner(stream, KEYS[side]) is None:
                self._client.lock(stream, KEYS[side])
        if room.owner(COURT, NEXT) == self._client.seat:
            self._client.unlock(COURT, NEXT)

    def _wanted(self, room: Room, side: SideNumber, terms: Terms | None) -> Terms | None:
        (first, second), (proposer, proposal) = holders(room), stand_of(room, 0)
        self.differs = False
        if (
            terms
            and terms.court == self._court()
            and (first or terms.seats[0], second or terms.seats[1]) == terms.seats
        ):
            return terms
        if first is None or second is None:
            return None
        if proposal and proposer == first and proposal.seats == (first, second):
            self.differs = proposal.court != self._court()
            if not self.differs:
                return proposal
        if side == 1:
            return None
        names = (room.person(first).name, room.person(second).name)
        pace, racquet_size, _ = self._assistance
        seed = self._game.file.game.seed % (1 << 31)
        return Terms(secrets.randbits(62), (first, second), names, self._court(), pace, racquet_size, seed)

    def _court(self) -> int:
        """Looks are left out: a site may change those."""
        file, rules = self._game.file, self._game.rules
        shared = (file.gravity, file.air_density, rules.match, rules.bounces, rules.low, rules.high)
        return zlib.crc32(msgspec.json.encode(shared))
