"""The line from a virtual tracker to its host: as slow as its baud rate, and as faulty as asked."""

import math
import random
from collections import deque

from tracking.devices.line import BITS_PER_BYTE


class Wire:
    def __init__(self, baud: int = 115200, damage: float = 0.0, batch_s: float = 0.0) -> None:
        self.baud = baud
        self.free_s = 0.0  # when all that has been sent so far will have gone
        self._damage = damage
        self._batch_s = batch_s
        self._random = random.Random(0)
        self._queue: deque[tuple[float, bytes]] = deque()

    def send(self, message: bytes, ready_s: float) -> None:
        self.free_s = due_s = max(self.free_s, ready_s) + len(message) * BITS_PER_BYTE / self.baud
        if self._batch_s:
            due_s = math.ceil(due_s / self._batch_s) * self._batch_s
        self._queue.append((due_s, message))

    def send_record(self, record: bytes, ready_s: float) -> None:
        self.send(damaged(record, self._random) if self._random.random() < self._damage else record, ready_s)

    def next_s(self) -> float:
        return self._queue[0][0] if self._queue else math.inf

    def delivered(self, now_s: float) -> bytes:
        messages = []
        while self.next_s() <= now_s:
            messages.append(self._queue.popleft()[1])
        return b"".join(messages)


def damaged(record: bytes, chance: random.Random) -> bytes:
    """With one byte lost, or one inserted."""
    at = chance.randrange(max(len(record), 1))
    return record[:at] + (record[at + 1 :] if chance.random() < 0.5 else chance.randbytes(1) + record[at:])
