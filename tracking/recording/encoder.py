"""Turning ticks, or a log's samples, into a recording's messages."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.events import Edit, Sample
from engine.snapshot import Floats, Score, Segment, Snapshot, Thing
from tracking.recording import foxglove
from tracking.recording.format import (
    BODY_FLOAT,
    FACTS,
    FRAME,
    FRAMES,
    NS_PER_S,
    SAMPLES,
    SCENE,
    THING_FLOAT,
    THING_INDEX,
    TICKS,
    TRANSFORMS,
    Batch,
    Movement,
    Scene,
    StoredBody,
    Tick,
    log_time_ns,
)
from tracking.recording.output import Output
from tracking.table import SENSORS, Table, to_table

TICKS_PER_VIEW = 6  # viewers get 20 poses a second, and blend between them
MAX_VIEWED_THINGS = 32  # a pose costs seven times as much in JSON
SAMPLES_PER_CHUNK = 16384
LAST_TIME_S = 2.0**31  # viewers keep seconds in 32 bits
QUICK_ZSTD_LEVEL = -5
SENSOR_FRAMES = np.array([f"sensor/{sensor}" for sensor in SENSORS], object)

Played = tuple[Sequence[Sample], Sequence[Edit], Snapshot]


class TickEncoder:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._msgpack = msgspec.msgpack.Encoder(enc_hook=_from_numpy)
        self._next_tick = 0
        self._scene_tick = 0
        self._things: tuple[Thing, ...] | None = None
        self._scene_poses = np.empty((0, 7), THING_FLOAT)

    def write(self, played: Iterable[Played], frames: list[tuple[float, float]], facts: list[bytes]) -> None:
        time_ns = log_time_ns(self._next_tick)
        for learnt in facts:
            self._output.add(FACTS, time_ns, learnt)
        if frames:
            self._output.add(FRAMES, time_ns, np.array(frames, FRAME).tobytes())
        for _, same_scene in itertools.groupby(played, key=lambda tick: tick[2].things):
            self._write_batch(list(same_scene))
            self._output.flush()
        self._output.flush()  # frames go on while a game waits

    def _write_batch(self, played: list[Played]) -> None:
        snapshots = [snapshot for _, _, snapshot in played]
        poses = np.array([snapshot.poses for snapshot in snapshots], THING_FLOAT).reshape(len(played), -1, 7)
        time_ns, things = log_time_ns(self._next_tick), snapshots[0].things
        if things is not self._things and things != self._things:
            self._scene_tick, self._scene_poses = self._next_tick, poses[0].copy()
            self._output.add(SCENE, time_ns, self._msgpack.encode(Scene(things, poses[0].tobytes())))
        self._things = things
        moving = (poses != poses[0]).any(axis=(0, 2))
        displaced = (poses[0] != self._scene_poses).any(axis=1)
        movements = [
            Movement(np.flatnonzero(which).astype(THING_INDEX).tobytes(), when[:, which].tobytes())
            for which, when in ((moving, poses), (displaced & ~moving, poses[:1]))
            if which.any()
        ]
        batch = Batch(self._next_tick, self._scene_tick, movements, _stored(played))
        samples = to_table(sample for used, _, _ in played for sample in used)
        self._output.add(SAMPLES, time_ns, samples.tobytes())
        self._output.add(TICKS, time_ns, self._msgpack.encode(batch))
        self._write_views(snapshots, np.flatnonzero(moving | displaced)[:MAX_VIEWED_THINGS])
        self._next_tick += len(played)

    def _write_views(self, snapshots: list[Snapshot], viewed: NDArray[np.intp]) -> None:
        things = [snapshots[0].things[index].name for index in viewed]
        times_ns, counts, names, poses = [], [], [], [np.empty((0, 7))]
        for offset in range(-self._next_tick % TICKS_PER_VIEW, len(snapshots), TICKS_PER_VIEW):
            snapshot = snapshots[offset]
            shown = things + _segment_frames(len(snapshot.bodies))
            times_ns.append(log_time_ns(self._next_tick + offset))
            counts.append(len(shown))
            names += shown
            poses += [snapshot.poses[viewed], *(body.poses for body in snapshot.bodies)]
        _add_views(self._output, times_ns, counts, names, np.concatenate(poses))


@functools.lru_cache(maxsize=8)
def _segment_frames(bodies: int) -> list[str]:
    return [f"body{number + 1}/{segment.name.lower()}" for number in range(bodies) for segment in Segment]


def _add_views(
    output: Output, times_ns: list[int], counts: list[int], names: list[str], poses: Floats
) -> None:
    for time_ns, view in zip(times_ns, foxglove.messages(times_ns, counts, names, poses), strict=True):
        output.add(TRANSFORMS, time_ns, view)


def _stored(played: list[Played]) -> list[Tick]:
    ticks = []
    score: Score | None = None
    for samples, edits, now in played:
        bodies = [
            StoredBody(
                np.asarray(b.poses, BODY_FLOAT).tobytes(), b.evidence, b.left_handed, b.colour, b.solidity
            )
            for b in now.bodies
        ]
        shown = tuple(bodies), now.contacts, None if now.score is score else now.score, now.effects, now.board
        ticks.append(Tick(now.time_s, now.state_hash, len(samples), tuple(edits), *shown))
        score = now.score
    return ticks


def _from_numpy(value: np.generic | NDArray[Any]) -> Any:
    return value.tolist()


def write_samples(file: BinaryIO, tables: Iterable[Table]) -> None:
    """A recording of samples alone. Messages are stamped from the first sample, and never go back in time."""
    output = Output(file, None)
    start_s, elapsed_s = None, 0.0
    for table in tables:
        for first in range(0, len(table), SAMPLES_PER_CHUNK):
            rows = table[first : first + SAMPLES_PER_CHUNK]
            start_s = rows["time_s"][0] if start_s is None else start_s
            times_s = np.maximum.accumulate(np.clip(rows["time_s"] - start_s, elapsed_s, LAST_TIME_S))
            times_ns, elapsed_s = (times_s * NS_PER_S).astype(np.int64), times_s[-1]
            output.add(SAMPLES, int(times_ns[0]), np.ascontiguousarray(rows).view(np.uint8).data)
            output.flush(zstd_level=None)  # noisy floats would shrink by a tenth, and take a fifth longer
            _write_sensor_views(output, rows, times_ns)
            output.flush(QUICK_ZSTD_LEVEL)
    output.finish()


def _write_sensor_views(output: Output, rows: Table, times_ns: NDArray[np.int64]) -> None:
    """The first sample of each sensor in each of the viewer's periods."""
    periods = times_ns // log_time_ns(TICKS_PER_VIEW)
    order = np.argsort(rows["sensor"], kind="stable")  # of bytes, so in linear time
    keys = (periods * len(SENSORS) + rows["sensor"])[order]
    chosen = np.sort(order[np.diff(keys, prepend=-1) != 0])
    starts = np.flatnonzero(np.diff(periods[chosen], prepend=-1))
    counts = np.diff(starts, append=len(chosen))
    names = SENSOR_FRAMES[rows["sensor"][chosen]].tolist()
    poses = np.hstack([rows["position"][chosen], rows["rotation"][chosen]])
    _add_views(output, times_ns[chosen[starts]].tolist(), counts.tolist(), names, poses)
