"""What `play` and `replay` report when they end."""

import json
from collections.abc import Sequence

import msgspec

from engine.events import Edit, Role, Sample, UseSensors
from engine.online import Meet
from engine.snapshot import Rally, Score, Snapshot
from engine.spatial.pose import Pose
from games.referee.scoring import SEATS


class Result:
    def __init__(self) -> None:
        self.frames = 0
        self._seconds, self._score, self._state_hash = 0.0, Score(), 0
        self._rallies: list[Rally] = []
        self._roles: dict[str, Role] = {}
        self._poses: dict[str, Pose] = {}
        self._seats: dict[str | None, str] = {}  # online, what the player and the opponent go by

    def add(self, samples: Sequence[Sample], edits: Sequence[Edit], snapshot: Snapshot) -> None:
        """Take in a tick."""
        for edit in edits:
            if isinstance(edit, UseSensors):
                self._roles = edit.roles
            elif isinstance(edit, Meet) and edit.terms:
                from engine.network.invitation import seat_name  # it brings cryptography

                self._seats = {
                    SEATS[side ^ edit.side]: seat_name(n) for side, n in enumerate(edit.terms.seats)
                }
        for sample in samples:
            self._poses[sample.sensor] = sample.pose
        if (last := snapshot.score.last) and snapshot.score.rallies > self._score.rallies:
            self._rallies.append(
                msgspec.structs.replace(last, winner=self._seats.get(last.winner, last.winner))
            )
        self._seconds, self._score, self._state_hash = snapshot.time_s, snapshot.score, snapshot.state_hash

    def as_text(self) -> str:
        score = self._score
        played = f"{self._seconds:.1f} s played. Hits: {score.hits}."
        if score.balls is not None:
            return f"{played} Best score: {score.best}."
        standing = " Games: {}-{}. Points: {}-{}.".format(*score.games, *score.points) if score.server else ""
        names = score.names or ("The player", "The opponent")
        won = f" {names[SEATS.index(score.winner)]} won the match." if score.winner else ""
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
                "winner": self._seats.get(self._score.winner, self._score.winner),
                **({"seats": self._seats} if self._seats else {}),
                "state_hash": f"{self._state_hash:08x}",
                "rallies": msgspec.to_builtins(self._rallies),
                "sensors": {role: [*pose.position, *pose.rotation] for role, pose in poses.items()},
            }
        )
