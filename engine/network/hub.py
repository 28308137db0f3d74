"""A hub: Zenoh's router, and a sequencer for each of its rooms.

Nothing here waits for anybody. Each seat has its own ring of requests, so a flood drowns only its sender.
Whatever a slow reader cannot take is dropped, and it asks again for what it missed of a room's order.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec
import zenoh

from engine.errors import UserError
from engine.network import link
from engine.network import protocol as wire
from engine.network.invitation import Invitation, holder_name, hub_name
from engine.network.journal import Journal
from engine.network.limits import Limits
from engine.network.sequencer import Editor, Sequencer
from engine.network.state import RoomState
from engine.network.transfer import Shelf

RING = 256  # requests of one seat that may wait
FIRST_HUB = 1  # it issues and revokes the seats

_decode_request = msgspec.msgpack.Decoder(wire.Request).decode


class Premises(NamedTuple):
    """What the hubs serve between them."""

    rooms: dict[str, RoomState]  # as new; people arrive in the first
    files: dict[str, Path]  # by digest
    editor: Editor


@dataclass(slots=True)
class _Guest:
    seat: int
    receive: Callable[[], zenoh.Sample | None]
    room: Sequencer | None  # where its poses and words belong
    limits: Limits = field(default_factory=Limits)


class Hub:
    def __init__(
        self, listen: link.Address, key: Invitation, revoked: list[int], premises: Premises, journal: Journal
    ) -> None:
        """`revoked` has an entry for each seat: how many times it has been."""
        self._listen, self._key, self._number = listen, key, key.number
        self._hubs = {room: FIRST_HUB + i % len(key.hubs) for i, room in enumerate(premises.rooms)}
        self._courts = {name: room.game for name, room in premises.rooms.items() if room.game}
        self._shelf, self._beat_s = Shelf(premises.files), -math.inf
        self.rooms = {
            name: Sequencer(name, fresh, journal, premises.editor, self._send)
            for name, fresh in premises.rooms.items()
            if self._hubs[name] == self._number
        }
        self._open(revoked)

    @property
    def people(self) -> int:
        return sum(len(room.state.members) for room in self.rooms.values())

    def step(self, now_s: float) -> None:
        for guest in self._guests:
            while (sample := guest.receive()) is not None and guest.limits.requests.spend(1, now_s):
                self._read(guest, sample.payload.to_bytes(), now_s)
        while (sample := self._alive.try_recv()) is not None:
            self._notice(sample)
        for room in self.rooms.values():
            room.check_edits()
            room.deal(now_s)
        if now_s - self._beat_s >= wire.BEAT_S:
            self._beat_s = now_s
            self._beat(now_s)

    def reseat(self, revoked: list[int]) -> None:
        """A router's rights are fixed, so it is opened anew. Everybody who still has a seat reconnects."""
        if revoked == self.revoked:
            return
        for seat, before in enumerate(self.revoked, 1):
            if revoked[seat - 1 : seat] != [before]:
                self._send(wire.reply_key(seat), wire.Revoked())
                for room in self.rooms.values():
                    room.dismiss(seat)
        self.close()
        self._open(revoked)

    def close(self) -> None:
        self._session.close()  # type: ignore[no-untyped-call]

    def _open(self, revoked: list[int]) -> None:
        rights = {hub_name(FIRST_HUB + i): link.ALL_RIGHTS for i in range(len(self._key.hubs))}
        rights |= {holder_name(seat, times): _rights(seat) for seat, times in enumerate(revoked, 1)}
        earlier = self._key.addresses[: self._number - FIRST_HUB]
        self._session = session = link.serve(
            self._listen, self._key.identity, rights, earlier, wire.MAX_SENT_BYTES, crowded=True
        )
        self.revoked = revoked
        self._publishers: dict[str, zenoh.Publisher] = {}
        self._guests = []
        for seat in range(1, len(revoked) + 1):
            requests = session.declare_subscriber(
                wire.request_key(self._number, seat), zenoh.handlers.RingChannel(RING)
            )
            self._guests.append(_Guest(seat, requests.try_recv, None))
        self._seats = session.declare_subscriber(wire.SEATS_KEY, zenoh.handlers.RingChannel(1))
        self._alive = session.liveliness().declare_subscriber(
            wire.alive_key("*", "*"), zenoh.handlers.RingChannel(wire.MAX_SEATS)
        )

    def _read(self, guest: _Guest, data: bytes, now_s: float) -> None:
        try:
            request = _decode_request(data) if len(data) <= wire.MAX_REQUEST_BYTES else None
        except wire.MALFORMED:
            return
        seat, limits = guest.seat, guest.limits
        inside = guest.room if guest.room and seat in guest.room.state.members else None
        match request:
            case wire.Move() if inside and limits.poses.spend(1, now_s):
                inside.crowd.move(seat, request.avatar)
            case wire.Speak() if inside and limits.voice_bytes.spend(len(data) + 8, now_s):
                inside.crowd.speak(seat, request.packet, now_s)
            case wire.Say() if inside and limits.lines.spend(1, now_s):
                inside.say(seat, request.text)
            case wire.Hello() if request.room in self.rooms:
                self._greet(guest, request, now_s)
            case wire.Bye() if request.room in self.rooms and self.rooms[request.room].state.has(
                seat, request.visit
            ):
                self.rooms[request.room].dismiss(seat)
            case wire.Want() if limits.sent_bytes.spend(wire.PIECE_BYTES, now_s):
                self._send(wire.reply_key(seat), self._shelf.piece(request.digest, request.offset))
            case wire.Submit() if (room := self.rooms.get(request.room)) and room.expects(seat, request):
                if limits.actions.spend(1 + len(data) // 400, now_s):
                    room.submit(seat, request)
            case wire.Fetch() if request.room in self.rooms and limits.work_s.open(now_s):
                started_s = time.thread_time()
                self._catch_up(guest, request, now_s)
                limits.work_s.spend(time.thread_time() - started_s, now_s)

    def _greet(self, guest: _Guest, hello: wire.Hello, now_s: float) -> None:
        room, before = self.rooms[hello.room], guest.room
        holder = before.state.members.get(guest.seat) if before else None
        if holder and holder.visit != hello.visit and not hello.first:
            self._send(wire.reply_key(guest.seat), wire.Displaced(hello.visit))
        elif not room.state.has(guest.seat, hello.visit) and guest.limits.actions.spend(10, now_s):
            for other in self.rooms.values():  # after a restart, any may remember the seat
                if other is not room:
                    other.dismiss(guest.seat)
            room.admit(guest.seat, hello)
        if room.state.has(guest.seat, hello.visit):
            room.stay(guest.seat, now_s)
            guest.room = room

    def _catch_up(self, guest: _Guest, fetch: wire.Fetch, now_s: float) -> None:
        if guest.limits.sent_bytes.spend(wire.PIECE_BYTES, now_s):
            room = self.rooms[fetch.room]
            missed = None if fetch.mark is None else room.missed(guest.seat, fetch.mark)
            reply = missed or wire.Offer(room.name, fetch.mark, self._shelf.offer(room.snapshot()))
            self._send(wire.reply_key(guest.seat), reply)

    def _notice(self, token: zenoh.Sample) -> None:
        """A connection has been made or lost. The router has checked the seat; the visit may be any text."""
        _, seat, visit = str(token.key_expr).split("/")
        if token.kind == zenoh.SampleKind.PUT:
            self._send(wire.reply_key(int(seat)), self._directory())
            return
        for room in self.rooms.values():
            if (member := room.state.members.get(int(seat))) and str(member.visit) == visit:
                room.dismiss(int(seat))

    def _beat(self, now_s: float) -> None:
        for room in self.rooms.values():
            room.beat(now_s)
        self._send(wire.DIRECTORY_KEY, self._directory())
        if self._number == FIRST_HUB:
            self._send(wire.SEATS_KEY, wire.Seats(self.revoked, list(self._hubs)))
        elif (sample := self._seats.try_recv()) is not None:
            seats = msgspec.msgpack.decode(sample.payload.to_bytes(), type=wire.Seats)
            if seats.rooms != list(self._hubs):
                raise UserError(
                    f"the first hub has the rooms {', '.join(seats.rooms)}; host the same world here"
                )
            self.reseat(seats.revoked)

    def _directory(self) -> wire.Directory:
        people = {name: len(room.state.members) for name, room in self.rooms.items()}
        return wire.Directory(wire.VERSION, self._number, self._hubs, people, self._courts)

    def _send(self, key: str, message: wire.Message) -> None:
        if key not in self._publishers:
            priority = zenoh.Priority.DATA if isinstance(message, wire.Nearby) else zenoh.Priority.DATA_HIGH
            self._publishers[key] = self._session.declare_publisher(
                key, congestion_control=zenoh.CongestionControl.DROP, priority=priority
            )
        if len(data := wire.encode(message)) < wire.MAX_SENT_BYTES - 1000:
            self._publishers[key].put(data)  # a larger entry is a gap, which clients mend with a snapshot


def _rights(seat: int) -> link.Rights:
    heard = [wire.DIRECTORY_KEY, "order/*", "glass/*", wire.reply_key(seat), wire.nearby_key(seat)]
    return {
        "put": [wire.request_key("*", seat)],
        "liveliness_token": [wire.alive_key(seat, "*")],
        "declare_subscriber": heard,
    }
