"""Keeping a wall's computers on the same frame. A frame is bytes here, and may build on the one before.

    primary:  lead.send(frame), draw, lead.meet(), swap
    node:     follow.frames(), draw, follow.meet(), swap

The primary waits only for nodes that are keeping up. One that dies or hangs drops out, and is waited for
again once it has drawn a frame.
"""

import struct
import threading
import time
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Self

import zenoh

PATIENCE_S = 0.12  # for a node that is alive but silent; with the wake-ups, the others go on within 0.2 s
NODES_PATIENCE_S = 1.0  # for the word to swap, which also waits for the primary's own drawing
WAKE_S = 0.02
ASK_AGAIN_S = 0.25
BACKLOG = 256  # messages; a node that is further behind starts again from a whole frame
DOWN, UP, ALIVE = "walls/down", "walls/up", "walls/alive"
PRIMARY = 255  # in place of a node's number
HEAD = struct.Struct("<BBQ")  # a Word, who says it, and the frame's number


class Word(IntEnum):
    WAKE = 0  # from oneself: Zenoh has no receiving with a time limit
    WHOLE = 1  # a frame that builds on none
    CHANGES = 2
    SWAP = 3
    END = 4
    READY = 5
    ASK = 6  # for a whole frame


class _End:
    """One computer's end. It owns the session."""

    def __init__(self, session: zenoh.Session, number: int, hears: str, says: str) -> None:
        self._session, self._number = session, number
        self._inbox = session.declare_subscriber(hears, zenoh.handlers.RingChannel(BACKLOG))
        self._outbox = session.declare_publisher(
            says, congestion_control=zenoh.CongestionControl.DROP, express=True
        )
        self._token = session.liveliness().declare_token(f"{ALIVE}/{number}")
        self._lives = session.liveliness().declare_subscriber(
            f"{ALIVE}/*", zenoh.handlers.RingChannel(BACKLOG), history=True
        )
        self._closed = threading.Event()
        self._waker = threading.Thread(target=self._wake, args=(hears,), name="barrier", daemon=True)
        self._waker.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._waker.join()
        self._session.close()  # type: ignore[no-untyped-call]

    def _say(self, word: Word, frame: int, body: bytes = b"") -> None:
        self._outbox.put(HEAD.pack(word, self._number, frame) + body)

    def _deaths_and_births(self) -> Iterator[tuple[int, bool]]:
        while sample := self._lives.try_recv():
            yield int(str(sample.key_expr).rpartition("/")[2]), sample.kind == zenoh.SampleKind.PUT

    def _wake(self, key: str) -> None:
        message = HEAD.pack(Word.WAKE, self._number, 0)
        while not self._closed.wait(WAKE_S):
            self._session.put(key, message, allowed_destination=zenoh.Locality.SESSION_LOCAL)


class Lead(_End):
    """The primary's end."""

    def __init__(self, session: zenoh.Session) -> None:
        super().__init__(session, PRIMARY, UP, DOWN)
        self.frame = 0  # the number of the last one sent
        self._drawn: dict[int, int] = {}  # the last frame that each node in step has drawn
        self._asked = True

    def __exit__(self, *_: object) -> None:
        self._session.put(DOWN, HEAD.pack(Word.END, PRIMARY, self.frame), express=True)
        super().__exit__()

    @property
    def in_step(self) -> Sequence[int]:
        return sorted(self._drawn)

    def wants_whole(self) -> bool:
        """Whether a node has asked for a frame that builds on none."""
        while sample := self._inbox.try_recv():
            self._hear(sample)
        return self._asked

    def send(self, frame: bytes, whole: bool) -> None:
        self.frame += 1
        self._asked &= not whole
        self._say(Word.WHOLE if whole else Word.CHANGES, self.frame, frame)

    def meet(self) -> None:
        """Wait until every node in step has drawn the frame, and tell them all to show it."""
        deadline_s = time.monotonic() + PATIENCE_S
        while late := [node for node, frame in self._drawn.items() if frame < self.frame]:
            sample = self._inbox.try_recv()
            if sample is None and time.monotonic() > deadline_s:
                self._drawn = {node: frame for node, frame in self._drawn.items() if node not in late}
            else:
                self._hear(sample or self._inbox.recv())
        self._say(Word.SWAP, self.frame)

    def _hear(self, sample: zenoh.Sample) -> None:
        word, node, frame, _ = _parts(sample)
        if word == Word.READY:
            self._drawn[node] = frame
        elif word == Word.ASK:
            self._asked = True
            self._drawn.pop(node, None)
        else:
            for node, alive in self._deaths_and_births():
                if not alive:
                    self._drawn.pop(node, None)


class Follow(_End):
    """A node's end."""

    def __init__(self, session: zenoh.Session, number: int) -> None:
        """Each node has its own `number`, below 255."""
        super().__init__(session, number, DOWN, UP)
        self.frame = 0  # the number of the last one taken; 0 while a whole one is awaited
        self.led = False  # whether the primary is there
        self.ended = False
        self._frames: list[bytes] = []
        self._swapped, self._asked_s = 0, -ASK_AGAIN_S

    def frames(self) -> list[bytes]:
        """Those that have come, in order, with no gap since a whole one. It waits WAKE_S at most."""
        if not self.frame and time.monotonic() > self._asked_s + ASK_AGAIN_S:
            self._asked_s = time.monotonic()
            self._say(Word.ASK, 0)
        if not self._frames:
            self._hear(self._inbox.recv())
        while sample := self._inbox.try_recv():
            self._hear(sample)
        frames, self._frames = self._frames, []
        return frames

    def meet(self) -> None:
        """Say that the last frame is drawn, and wait for the word to show it."""
        drawn, deadline_s = self.frame, time.monotonic() + NODES_PATIENCE_S
        if not drawn:
            return
        self._say(Word.READY, drawn)
        while self.frame == drawn and self._swapped != drawn and time.monotonic() < deadline_s:
            self._hear(self._inbox.recv())

    def _hear(self, sample: zenoh.Sample) -> None:
        word, _, frame, body = _parts(sample)
        if word == Word.SWAP:
            self._swapped = frame
            self.frame = self.frame if frame == self.frame else 0
        elif word == Word.WHOLE or (word == Word.CHANGES and frame - 1 == self.frame > 0):
            self.frame = frame
            self._frames.append(body)
        elif word == Word.WAKE:
            for who, alive in self._deaths_and_births():
                if who == PRIMARY:
                    self.led, self.frame = alive, self.frame if alive else 0  # another would count afresh
        else:
            self.frame, self.ended = 0, self.ended or word == Word.END


def _parts(sample: zenoh.Sample) -> tuple[int, int, int, bytes]:
    """Those of HEAD, and the rest. A message with no whole head only wakes."""
    message = sample.payload.to_bytes()
    word, who, frame = HEAD.unpack_from(message) if len(message) >= HEAD.size else (Word.WAKE, 0, 0)
    return word, who, frame, message[HEAD.size :]
