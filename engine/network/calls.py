"""A question and its answer, between two programs that hold the same authority."""

import socket
import time
from collections.abc import Callable, Iterator

import zenoh

from engine.errors import UserError
from engine.network.certificates import Identity
from engine.network.link import Address, connect, serve

KEY = "call"
MOST_QUESTION_BYTES = 1 << 17
MOST_WAITING = 64  # questions; beyond that, the oldest go unanswered
KNOCK_S = 2.0
SILENT_S = 5.0  # a refusal comes at once, whereas Zenoh waits 10 s for a program that hangs
FIRST_ATTEMPTS, AGAIN_S = 20, 0.05  # an answerer that is just starting listens before it takes questions


class Unreachable(UserError):
    pass


class Refused(UserError):
    """Something listens, but it and the caller do not know each other."""


class Answerer:
    def __init__(self, address: Address, identity: Identity) -> None:
        self._session = serve(address, identity, receive_bytes=MOST_QUESTION_BYTES)
        self._questions = self._session.declare_queryable(KEY, zenoh.handlers.RingChannel(MOST_WAITING))

    def questions(self) -> Iterator[tuple[bytes, Callable[[bytes], None]]]:
        """Those that have come, each with the way to answer it, now or later. It never waits."""
        for _ in range(MOST_WAITING):
            if (query := self._questions.try_recv()) is None:
                return

            def answer(payload: bytes, query: zenoh.Query = query) -> None:
                with query:
                    query.reply(KEY, payload)

            yield query.payload.to_bytes() if query.payload else b"", answer

    def close(self) -> None:
        self._session.close()  # type: ignore[no-untyped-call]


class Caller:
    """It connects when it first calls, and again after a call that got no answer."""

    def __init__(self, address: Address, identity: Identity) -> None:
        self._address, self._identity = address, identity
        self._session: zenoh.Session | None = None

    def call(self, question: bytes, wait_s: float) -> bytes:
        if self._session and not self._session.info.routers_zid():
            self.close()
        attempts = 1 if self._session else FIRST_ATTEMPTS
        session = self._session = self._session or self._connect()
        for _ in range(attempts):
            if reply := next(iter(session.get(KEY, payload=question, timeout=wait_s)), None):
                if reply.ok:
                    return reply.ok.payload.to_bytes()
                break
            time.sleep(AGAIN_S)
        self.close()
        raise Unreachable(f"{self._address} does not answer")

    def close(self) -> None:
        session, self._session = self._session, None
        if session:
            session.close()  # type: ignore[no-untyped-call]

    def _connect(self) -> zenoh.Session:
        """Zenoh gives one error for every failure, so first see whether anything is there."""
        try:
            socket.create_connection(self._address, KNOCK_S).close()
        except (OSError, UnicodeError) as error:
            raise Unreachable(f"{self._address}: {getattr(error, 'strerror', None) or error}") from None
        began_s = time.monotonic()
        try:
            return connect(self._address, self._identity, wait_s=0)
        except UserError:
            if time.monotonic() > began_s + SILENT_S:
                raise Unreachable(f"{self._address} does not answer") from None
            raise Refused(f"{self._address} does not know this key") from None
