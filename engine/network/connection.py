"""A seat's link to the hubs: requests out, and rings of messages in. Neither direction ever waits."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
import zenoh

from engine.errors import UserError
from engine.network import link
from engine.network import protocol as wire
from engine.network.invitation import Invitation

RING = 1024  # messages of one key that may wait to be read; older ones are dropped
ELSEWHERE = ". It is for the host's own computer; to join from another, ask them to host for the network"

Ring = Any  # a subscriber; Zenoh's classes cannot be subscripted at run time


class Connection:
    def __init__(self, invitation: Invitation, visit: int) -> None:
        self._seat, self.received_bytes = invitation.number, 0
        first, *spares = invitation.addresses
        try:
            self._session = link.connect(first, invitation.identity, spares=spares)
        except UserError as error:
            raise UserError(f"{error}{ELSEWHERE if first.is_loopback else ''}") from None
        self._directory, self._replies = map(self.listen, (wire.DIRECTORY_KEY, wire.reply_key(self._seat)))
        self._token = self._session.liveliness().declare_token(wire.alive_key(self._seat, visit))

    def send(self, hub: int, request: wire.Request) -> None:
        self._session.put(wire.request_key(hub, self._seat), wire.encode(request))

    def listen(self, key: str) -> Ring:
        return self._session.declare_subscriber(key, zenoh.handlers.RingChannel(RING))

    def replies(self) -> list[wire.Reply]:
        return [*self._read(self._directory, _REPLIES), *self._read(self._replies, _REPLIES)]

    def order(self, ring: Ring) -> Iterator[wire.Entry | wire.Beat]:
        return self._read(ring, _ORDER)

    def nearby(self, ring: Ring) -> Iterator[wire.Nearby]:
        return self._read(ring, _NEARBY)

    def close(self) -> None:
        self._session.close()  # type: ignore[no-untyped-call]

    def _read(self, ring: Ring, decoder: "msgspec.msgpack.Decoder[Any]") -> Iterator[Any]:
        while (sample := ring.try_recv()) is not None:
            data = sample.payload.to_bytes()
            self.received_bytes += len(data)
            with suppress(*wire.MALFORMED):  # it is a gap like any other
                yield decoder.decode(data)


_REPLIES = msgspec.msgpack.Decoder(wire.Reply)
_ORDER = msgspec.msgpack.Decoder(wire.Entry | wire.Beat)
_NEARBY = msgspec.msgpack.Decoder(wire.Nearby)
