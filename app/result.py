"""What `play` and `replay` report when they end."""

import json
from collections.abc import Sequence

import msgspec

from engine.events import Edit, Role, Sample, UseSensors
from engine.snapshot import Rally, Score, Snapshot
from engine.spatial.pose import Pose


class Result:
    def __init__(self) -> None:
        self.frames = 0
        self._seconds, self._score, self._state_hash = 0.0, Score(), 0
        self._rallies: list[Rally] = []
        self._roles: dict[str, Role] = {}
        self._poses: dict[str, Pose] = {}

    def add(self, samples: Sequence[Sample], edits: Sequence[Edit], snapshot: Snapshot) -> None:
        """Take in a tick."""
        for edit in edits:
            if isinstance(edit, UseSensors):
                self._roles = edit.roles
        for sample in samples:
            self._poses[sample.sensor] = sample.pose
        if snapshot.score.last and snapshot.score.rallies > self._score.rallies:
            self._rallies.append(snapshot.score.last)
        self._seconds, self._score, self._state_hash = snapshot.time_s, snapshot.score, snapshot.state_hash

    def as_text(self) -> str:
        score = self._score
        played = f"{self._seconds:.1f} s played. Hits: {score.hits}."
        if score.balls is not None:
            return f"{played} Best score: {score.best}."
        standing = " Games: {}-{}. Points: {}-{}.".format(*score.games, *score.points) if score.server else ""
        won = f" The {score.winner} won the match." if score.winner else ""
        return f"{played} Best rally: {score.best}.{standing}{won}"

    def as_json(self) -> str:
        poses = {role: self._poses[sensor] for sensor, role in self._roles.items() if sensor in self._poses}
        return json.dumps(
            {
                "seconds": self._seconds,
                "frames": self.frames,
                "hits": self._score.hits,
                "best_rally": self._score.best,
                "points": self._score.points,
                "games": self._score.games,
                "winner": self._score.winner,
                "state_hash": f"{self._state_hash:08x}",
                "rallies": msgspec.to_builtins(self._rallies),
                "sensors": {role: [*pose.position, *pose.rotation] for role, pose in poses.items()},
            }
        )
