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
from engine.snapshot import Body, Score, Segment, Snapshot
from tracking.recording.container import Input, is_mcap
from tracking.recording.format import (
    BODY_FLOAT,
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
    log_time_ns,
    unpacked,
)
from tracking.recording.history import History
from tracking.table import ROW, SENSOR_CODES, Table, joined, to_samples


def is_recording(path: Path) -> bool:
    """Judged by how the file starts, not by its name. Opening it tells whether it is Backwall's."""
    return is_mcap(path)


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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._input.close()

    def snapshot(self, tick: int) -> Snapshot:
        if not 0 <= tick < self.tick_count:
            raise IndexError(f"tick {tick} of a recording of {self.tick_count}")
        with self._decoding():
            if tick not in self._snapshots:
                batch = msgspec.msgpack.decode(self._message(TICKS, tick), type=Batch)
                self._snapshots = dict(enumerate(self._unpack(batch), batch.first_tick))
            return self._snapshots[tick]

    def inputs(self) -> Iterator[tuple[list[Sample], list[Edit]]]:
        """What each tick was given."""
        samples: Iterator[Sample] = iter(())
        next_tick = 0
        with self._decoding():
            for topic, data in self._input.messages(SAMPLES, TICKS):
                if topic == SAMPLES:
                    samples = to_samples(self._table(bytearray(data)))
                    continue
                batch = self._batch_at(next_tick, data)
                next_tick += len(batch.ticks)
                for tick in batch.ticks:
                    yield list(itertools.islice(samples, tick.samples)), list(tick.edits)

    def sample_blocks(self) -> Iterator[Table]:
        with self._decoding():
            for _, data in self._input.messages(SAMPLES):
                yield self._table(bytearray(data))

    def samples(self) -> Table:
        return joined(self.sample_blocks())

    def frames(self) -> NDArray[np.void]:
        """`time_s` and `duration_s` of each frame that was shown."""
        return self._gather(History(0, ()), FRAMES).frames

    def history(self, names: Sequence[str] = ()) -> History:
        """Everything in one pass, with the poses of the named things."""
        history = self._gather(History(self.tick_count, names), SAMPLES, TICKS, FRAMES, FACTS)
        if self.tick_count and history.sample_counts.sum() != len(history.samples):
            raise self._input.damaged("its ticks and its samples do not agree")
        return history

    def _gather(self, history: History, *topics: str) -> History:
        samples, frames, next_tick = bytearray(), bytearray(), 0
        with self._decoding():
            for topic, data in self._input.messages(*topics):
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
        return history

    def _batch_at(self, tick: int, data: bytes) -> Batch:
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

    def _message(self, topic: str, tick: int) -> bytes:
        data = self._input.latest(topic, log_time_ns(tick))
        if data is None:
            raise self._input.damaged(f"tick {tick} is missing")
        return data

    def _table(self, data: bytearray) -> Table:
        table = np.frombuffer(data, ROW)
        table["sensor"] = self._codes[table["sensor"]]
        return table

    def _scene(self, tick: int) -> Scene:
        if tick not in self._scenes:
            self._scenes = {tick: msgspec.msgpack.decode(self._message(SCENE, tick), type=Scene)}
        return self._scenes[tick]

    def _unpack(self, batch: Batch) -> Iterator[Snapshot]:
        scene = self._scene(batch.scene_tick)
        poses = batch_poses(batch, scene)
        score = next((shown.score for shown in reversed(self._snapshots.values())), Score())
        for tick, its_poses in zip(batch.ticks, poses, strict=True):
            if tick.score is not None and tick.score != score:
                score = tick.score
            bodies = tuple(
                Body(unpacked(body.poses, BODY_FLOAT, len(Segment))[0], body.evidence, body.left_handed)
                for body in tick.bodies
            )
            yield Snapshot(
                tick.time_s,
                scene.things,
                its_poses,
                bodies,
                tick.contacts,
                score,
                tick.state_hash,
                tick.effects,
            )
