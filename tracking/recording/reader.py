"""Reading a recording: any tick's snapshot, or the inputs that led to it. The file is never changed."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.events import Edit, Sample
from engine.snapshot import Body, Score, Snapshot
from tracking.recording.format import (
    FACTS,
    FRAME,
    FRAMES,
    SAMPLES,
    SCENE,
    SETUP,
    TICKS,
    VERSION,
    Batch,
    Header,
    Scene,
    Versioned,
    batch_poses,
    body_poses,
    log_time_ns,
)
from tracking.recording.history import History
from tracking.recording.input import Input
from tracking.table import ROW, SENSOR_CODES, Table, joined, to_samples


class Recording:
    def __init__(self, path: Path) -> None:
        self._input = Input(path)
        try:
            with self._decoding():
                self.header = self._read_header(path)
                self._codes = np.array([SENSOR_CODES[name] for name in self.header.sensors], np.uint8)
                self.setup: dict[str, Any] | None = self.header.setup
                last = self._input.latest(TICKS, math.inf) if self.setup is not None else None
                batch = msgspec.msgpack.decode(last, type=Batch) if last else Batch(0, 0, [], [])
        except UserError:
            self.close()
            raise
        self.tick_count = batch.first_tick + len(batch.ticks)
        self._snapshots: dict[int, Snapshot] = {}  # those of one batch, by tick
        self._scenes: dict[int, Scene] = {}  # the scene of that batch, by its tick
        self._score = Score()  # the latest that was unpacked, so that `is` tells whether there is news

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._input.close()

    def snapshot(self, tick: int) -> Snapshot:
        if not 0 <= tick < self.tick_count:
            raise IndexError(f"tick {tick} of a recording of {self.tick_count}")
        if tick not in self._snapshots:
            with self._decoding():
                batch = msgspec.msgpack.decode(self._message(TICKS, tick), type=Batch)
                self._snapshots = dict(enumerate(self._unpack(batch), batch.first_tick))
            if tick not in self._snapshots:
                raise self._input.damaged(f"tick {tick} is missing")
        return self._snapshots[tick]

    def inputs(self) -> Iterator[tuple[list[Sample], list[Edit]]]:
        """What each tick was given."""
        with self._decoding():
            for batch, samples in self._batches():
                for tick in batch.ticks:
                    yield list(itertools.islice(samples, tick.samples)), list(tick.edits)

    def ticks(self) -> Iterator[tuple[list[Sample], list[Edit], Snapshot]]:
        """What each tick was given, and what came of it."""
        with self._decoding():
            for batch, samples in self._batches():
                for tick, snapshot in zip(batch.ticks, self._unpack(batch), strict=True):
                    yield list(itertools.islice(samples, tick.samples)), list(tick.edits), snapshot

    def sample_blocks(self) -> Iterator[Table]:
        with self._decoding():
            for _, data in self._input.messages(SAMPLES):
                yield self._table(bytearray(data))

    def samples(self) -> Table:
        return joined(self.sample_blocks())

    def frames(self) -> NDArray[np.void]:
        """`time_s` and `duration_s` of each frame that was shown."""
        with self._decoding():
            return np.frombuffer(b"".join(data for _, data in self._input.messages(FRAMES)), FRAME)

    def history(self, names: Sequence[str] = ()) -> History:
        """Everything in one pass, with the poses of the named things."""
        history = History(self.tick_count, names)
        samples, frames, next_tick = bytearray(), bytearray(), 0
        with self._decoding():
            for topic, data in self._input.messages(SAMPLES, TICKS, FRAMES, FACTS):
                if topic == TICKS:
                    batch = self._batch_at(next_tick, data)
                    history.add(batch, self._scene(batch.scene_tick))
                    next_tick += len(batch.ticks)
                elif topic == SAMPLES:
                    samples += data
                elif topic == FRAMES:
                    frames += data
                else:
                    history.facts |= msgspec.json.decode(data, type=dict[str, Any])
            history.samples, history.frames = self._table(samples), np.frombuffer(frames, FRAME)
        if self.tick_count and history.sample_counts.sum() != len(history.samples):
            raise self._input.damaged("its ticks and its samples do not agree")
        return history

    def _batches(self) -> Iterator[tuple[Batch, Iterator[Sample]]]:
        samples: Iterator[Sample] = iter(())
        next_tick = 0
        for topic, data in self._input.messages(SAMPLES, TICKS):
            if topic == SAMPLES:
                samples = to_samples(self._table(bytearray(data)))
            else:
                batch = self._batch_at(next_tick, data)
                next_tick += len(batch.ticks)
                yield batch, samples

    def _batch_at(self, tick: int, data: memoryview) -> Batch:
        batch = msgspec.msgpack.decode(data, type=Batch)
        if batch.first_tick != tick:
            raise self._input.damaged(f"tick {tick} is missing")
        return batch

    def _read_header(self, path: Path) -> Header:
        if not self._input.has(SETUP):
            raise UserError(f"{path} is an MCAP file, but holds no Backwall recording; is it the right file?")
        _, data = next(self._input.messages(SETUP), (SETUP, b""))
        version = msgspec.json.decode(data, type=Versioned).format_version
        if version > VERSION:
            raise UserError(
                f"{path} has version {version}, but this Backwall reads up to {VERSION}; update Backwall"
            )
        return msgspec.json.decode(data, type=Header)

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except (msgspec.DecodeError, ValueError, LookupError) as error:
            raise self._input.damaged(f"a message cannot be read ({error})") from None

    def _message(self, topic: str, tick: int) -> memoryview:
        data = self._input.latest(topic, log_time_ns(tick))
        if data is None:
            raise self._input.damaged(f"tick {tick} is missing")
        return data

    def _table(self, data: bytearray) -> Table:
        table = np.frombuffer(data, ROW)
        if not (np.isfinite(table["time_s"]).all() and np.isfinite(table["arrival_s"]).all()):
            raise self._input.damaged("a sample's time is not a number")
        table["sensor"] = self._codes[table["sensor"]]
        return table

    def _scene(self, tick: int) -> Scene:
        if tick not in self._scenes:
            self._scenes = {tick: msgspec.msgpack.decode(self._message(SCENE, tick), type=Scene)}
        return self._scenes[tick]

    def _unpack(self, batch: Batch) -> list[Snapshot]:
        scene, snapshots = self._scene(batch.scene_tick), []
        figures = iter(body_poses([body for tick in batch.ticks for body in tick.bodies]))
        for tick, poses in zip(batch.ticks, batch_poses(batch, scene), strict=True):
            if tick.score is not None and tick.score != self._score:
                self._score = tick.score
            bodies = [
                Body(next(figures), b.evidence, b.left_handed, b.colour, b.solidity) for b in tick.bodies
            ]
            shown = tuple(bodies), tick.contacts, self._score, tick.state_hash, tick.effects, tick.board
            snapshots.append(Snapshot(tick.time_s, scene.things, poses, *shown))
        return snapshots
