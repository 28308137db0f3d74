"""Sounds that move and change as they play. The sound thread feeds them to the device, a block at a time."""

import heapq
import math
import time
from typing import Protocol

import numpy as np

from engine.sound.output import LINES, RATE_HZ, Clip, Line, Output, Placing, Samples, placed, playable
from engine.spatial.pose import Pose
from engine.spatial.vector import Vector

INCUMBENT = 1.25  # a stream that has a line counts for this much more, so that two alike do not take turns


class Stream(Protocol):
    live: bool  # it is made as it plays, so cannot be read far ahead

    def placing(self, ear: Pose) -> Placing | None:
        """None once it is over."""

    def claim(self, placing: Placing, ear: Pose) -> float:
        """When there are too few lines, the highest claims get them."""

    def wait(self, seconds: float) -> None:
        """That long has passed with no line."""

    def read(self, count: int) -> Samples: ...


class Playing:
    """A clip under way. Set its position, gain and pitch at any time, from any thread."""

    live = False

    def __init__(self, clip: Clip, position: Vector | None, gain: float, pitch: float, loop: bool) -> None:
        self.position, self.gain, self.pitch = position, gain, pitch
        self.allowed_s = math.inf  # it pauses when it has played for this much longer
        self.over = False
        self._clip, self._loop = clip, loop
        self._cursor = 0.0  # in the clip's samples

    def stop(self) -> None:
        self.over = True

    def skip(self, seconds: float) -> None:
        self._move_to(self._cursor + seconds * RATE_HZ * self._step())

    def placing(self, ear: Pose) -> Placing | None:
        position, (gain, _) = self.position, playable(self.position, self.gain, self.pitch)
        return None if self.over else placed(position, gain if self.allowed_s > 0 else 0.0, ear)

    def claim(self, placing: Placing, ear: Pose) -> float:
        return placing.direct

    def wait(self, seconds: float) -> None:
        if self.allowed_s > 0:
            self.skip(seconds)
            self.allowed_s -= seconds

    def read(self, count: int) -> Samples:
        samples, step = self._clip.samples, self._step()
        places = self._cursor + step * np.arange(count)
        whole = places.astype(np.intp)
        before, after = samples[whole % len(samples)], samples[(whole + 1) % len(samples)]
        block: Samples = before + (after - before) * (places - whole).astype(np.float32)
        if not self._loop:
            block[places > len(samples) - 1] = 0.0
        self._move_to(self._cursor + step * count)
        self.allowed_s -= count / RATE_HZ
        return block

    def _step(self) -> float:
        return playable(None, 1.0, self.pitch)[1] * self._clip.rate_hz / RATE_HZ

    def _move_to(self, cursor: float) -> None:
        self._cursor = cursor % len(self._clip.samples) if self._loop else cursor
        self.over |= self._cursor >= len(self._clip.samples)


class Streams:
    """Gives the device's lines to streams, and keeps them fed."""

    def __init__(self) -> None:
        self._streams: list[Stream] = []
        self._lines: dict[Stream, Line] = {}
        self._placings: dict[Stream, Placing] = {}  # as last written to each line
        self._draining: list[Line] = []
        self._fed_s = 0.0

    @property
    def sounding(self) -> bool:
        return bool(self._lines or self._draining)

    def __len__(self) -> int:
        return len(self._streams)

    def add(self, stream: Stream) -> None:
        if not self._streams:
            self._fed_s = time.perf_counter()
        self._streams.append(stream)

    def feed(self, output: Output, ear: Pose) -> None:
        placings = {stream: placing for stream in self._streams if (placing := stream.placing(ear))}
        self._streams = list(placings)
        before_s, self._fed_s = self._fed_s, time.perf_counter()

        def claim(stream: Stream) -> float:
            return stream.claim(placings[stream], ear) * (INCUMBENT if stream in self._lines else 1.0)

        chosen = [stream for stream, placing in placings.items() if placing.direct > 0]
        if len(chosen) > LINES:
            chosen = heapq.nlargest(LINES, chosen, claim)
        for stream in self._lines.keys() - chosen:
            self._retire(stream, ear)
        for stream in placings.keys() - chosen:
            stream.wait(self._fed_s - before_s)
        for line in [line for line in self._draining if not line.busy()]:
            self._draining.remove(line)
            line.close()
        for stream in chosen:
            if stream in self._lines or len(self._lines) + len(self._draining) < 2 * LINES:
                self._fill(stream, output, placings[stream], ear)

    def close(self) -> None:
        for line in (*self._lines.values(), *self._draining):
            line.close()

    def _fill(self, stream: Stream, output: Output, placing: Placing, ear: Pose) -> None:
        if new := stream not in self._lines:
            self._lines[stream] = output.open_line(stream.live)
        line, self._placings[stream] = self._lines[stream], placing
        for _ in range(line.room()):
            # A live stream is read at the device's pace from its start: the line first fills with silence.
            block = np.zeros(line.block, np.float32) if new and stream.live else stream.read(line.block)
            line.write(block, placing, ear)

    def _retire(self, stream: Stream, ear: Pose) -> None:
        """What has been written plays to its end. A sound that is cut short fades out."""
        line, placing = self._lines.pop(stream), self._placings.pop(stream)
        fading = np.linspace(1.0, 0.0, line.block, dtype=np.float32)
        line.write(stream.read(line.block) * fading, placing, ear)
        self._draining.append(line)
