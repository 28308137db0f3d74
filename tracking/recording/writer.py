"""Recording a game as it is played, on a thread of its own."""

import collections
import contextlib
import os
import queue
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import msgspec

from engine.errors import UserError
from engine.events import TICK_HZ, Edit, Sample
from engine.files import check_writable
from engine.snapshot import Snapshot
from tracking.recording.encoder import Played, TickEncoder
from tracking.recording.output import Output

WRITE_EVERY_S = 0.5  # what a killed game can lose; more often compresses worse
MAX_WAITING_TICKS = TICK_HZ  # only a game that runs faster than real time gets this far ahead
MAX_WAITING_POSES = 1 << 18  # 15 MB, for worlds of thousands of balls


class Recorder:
    def __init__(self, path: Path, setup: dict[str, Any], overwrite: bool) -> None:
        check_writable(path, overwrite)
        self._path = path
        self._file = path.open("wb")
        self._waiting: collections.deque[Played] = collections.deque()
        self._frames: collections.deque[tuple[float, float]] = collections.deque()
        self._facts: collections.deque[bytes] = collections.deque()
        self._requests: queue.SimpleQueue[threading.Event] = queue.SimpleQueue()
        self._closing = False
        self._failure: Exception | None = None
        try:
            self._output = Output(self._file, setup)
        except OSError as error:
            self._fail(error)
            self._raise_failure()
        self._thread = threading.Thread(target=self._keep_writing, name="recorder", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(self, samples: Sequence[Sample], edits: Sequence[Edit], snapshot: Snapshot) -> None:
        """One tick: what went in, and what came out."""
        if self._failure:
            self._raise_failure()
        self._waiting.append((tuple(samples), tuple(edits), snapshot))
        waiting = len(self._waiting)
        if waiting >= MAX_WAITING_TICKS or waiting * len(snapshot.things) >= MAX_WAITING_POSES:
            taken = threading.Event()
            self._requests.put(taken)
            taken.wait()

    def add_frame(self, game_time_s: float, duration_s: float) -> None:
        """A frame was shown, this long after the one before."""
        self._frames.append((game_time_s, duration_s))

    def add_facts(self, facts: dict[str, Any]) -> None:
        """Things learnt after the start. A key that is given again replaces the earlier one."""
        self._facts.append(msgspec.json.encode(facts))

    def close(self) -> None:
        if self._closing:
            return
        self._closing = True
        self._requests.put(threading.Event())
        self._thread.join()
        self._raise_failure()

    def _keep_writing(self) -> None:
        """Goes on taking ticks after a failure, so that the game never waits for it in vain."""
        encoder, last = TickEncoder(self._output), False
        while not last:
            try:
                taken = self._requests.get(timeout=WRITE_EVERY_S)
            except queue.Empty:
                taken = threading.Event()
            last = self._closing
            played, frames, facts = _taken(self._waiting), _taken(self._frames), _taken(self._facts)
            taken.set()
            if self._failure:
                continue
            try:
                encoder.write(played, frames, facts)
                if last:
                    self._finish()
            except Exception as error:  # raised again on the game's thread
                self._fail(error)

    def _finish(self) -> None:
        self._output.finish()
        if self._path.is_file():  # a study counts a trial as done once this returns
            os.fsync(self._file.fileno())
        self._file.close()

    def _fail(self, error: Exception) -> None:
        with contextlib.suppress(OSError):
            self._file.close()
        self._failure = error

    def _raise_failure(self) -> None:
        if isinstance(self._failure, OSError):
            raise UserError(
                f"cannot go on recording to {self._path}: {self._failure.strerror}. "
                "What was written is kept; make room, or record somewhere else"
            )
        if self._failure:
            raise self._failure


def _taken(waiting: collections.deque[Any]) -> list[Any]:
    """What another thread has added so far."""
    return [waiting.popleft() for _ in range(len(waiting))]
