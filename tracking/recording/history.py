"""A whole recording as arrays, for analysis: many times quicker than a snapshot for each tick."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.events import Edit
from engine.snapshot import Contact, Score, Segment
from tracking.recording.format import FRAME, Batch, Scene, batch_poses, body_poses
from tracking.table import ROW, Table


class History:
    """The named things and the local player. Arrays are indexed by tick, and are NaN for what is absent."""

    def __init__(self, tick_count: int, names: Sequence[str]) -> None:
        self.time_s = np.zeros(tick_count)
        self.poses = {name: np.full((tick_count, 7), np.nan, np.float32) for name in names}
        self.body = np.full((tick_count, len(Segment), 7), np.nan, np.float32)
        self.left_handed = np.zeros(tick_count, bool)
        self.sample_counts = np.zeros(tick_count, int)  # how many of `samples` each tick used
        self.contacts: list[tuple[int, Contact]] = []  # of the named balls. Each list gives the tick too
        self.edits: list[tuple[int, Edit]] = []
        self.scores: list[tuple[int, Score]] = [(-1, Score())]  # only when it changes
        self.scenes: list[tuple[int, Scene]] = []
        self.samples: Table = np.empty(0, ROW)
        self.frames = np.empty(0, FRAME)
        self.facts: dict[str, Any] = {}
        self._places: dict[str, int] = {}

    def add(self, batch: Batch, scene: Scene) -> None:
        if not self.scenes or self.scenes[-1][1] is not scene:
            self.scenes.append((batch.scene_tick, scene))
            self._places = {
                thing.name: at for at, thing in enumerate(scene.things) if thing.name in self.poses
            }
        ticks, span = batch.ticks, slice(batch.first_tick, batch.first_tick + len(batch.ticks))
        self.time_s[span] = [tick.time_s for tick in ticks]
        self.sample_counts[span] = [tick.samples for tick in ticks]
        poses = batch_poses(batch, scene)
        for name, place in self._places.items():
            self.poses[name][span] = poses[:, place]
        bodies = [tick.bodies[0] for tick in ticks if tick.bodies]
        embodied = [number for number, tick in enumerate(ticks, span.start) if tick.bodies]
        where = span if len(bodies) == len(ticks) else embodied
        self.body[where] = body_poses(bodies)
        self.left_handed[where] = [body.left_handed for body in bodies]
        for number, tick in enumerate(ticks, span.start):
            if tick.contacts:
                self.contacts += [(number, each) for each in tick.contacts if each.ball in self.poses]
            if tick.edits:
                self.edits += [(number, edit) for edit in tick.edits]
            if tick.score is not None and tick.score != self.scores[-1][1]:
                self.scores.append((number, tick.score))
