"""One end of a pair of pipes, over which two processes take turns to send a line of JSON."""

import queue
import threading
from contextlib import suppress
from typing import IO, Generic, TypeVar

import msgspec

Heard = TypeVar("Heard")


class Link(Generic[Heard]):
    """A thread does all the waiting. It reads one line for each that it sends, so nothing can pile up."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes], heard: type[Heard], most_bytes: int) -> None:
        self.open = True  # until the other end goes, or says something that is no message
        self._decoder, self._most_bytes = msgspec.json.Decoder(heard), most_bytes
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._heard: Heard | None = None
        threading.Thread(target=self._exchange, args=(reader, writer), daemon=True).start()

    def send(self, message: msgspec.Struct) -> None:
        self._outbox.put(msgspec.json.encode(message) + b"\n")

    def listen(self) -> None:
        """Give the other end the first turn."""
        self._outbox.put(b"")

    def receive(self) -> Heard | None:
        """The answer, once. It is then this end's turn."""
        heard = self._heard
        if heard is not None:
            self._heard = None
        return heard

    def close(self) -> None:
        self._outbox.put(None)

    def _exchange(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        with suppress(OSError, ValueError, RecursionError, msgspec.DecodeError), reader, writer:
            while (line := self._outbox.get()) is not None:
                writer.write(line)
                writer.flush()
                self._heard = self._decoder.decode(reader.readline(self._most_bytes))
        self.open = False
