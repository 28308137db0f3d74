"""Keeping score from the contacts of each tick."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from engine.snapshot import Contact, Rally, Score
from engine.spatial.vector import Vector
from games.file import Rules

SAME_HIT_S = 0.15  # the strings may touch the ball more than once in a stroke
OUT_M = 0.1  # beyond the court's bounds


class Turn(NamedTuple):
    """What has become of the ball since it was last hit or served."""

    owes_wall: bool = False
    bounces: int = 0
    fault: str | None = None


class Referee:
    def __init__(self, rules: Rules, racquet: str, floors: Collection[str]) -> None:
        self.rules, self._racquet, self._floors = rules, racquet, floors
        self.score, self.turn = Score(), Turn()
        self._touched_s = -SAME_HIT_S
        self._may_pick_up = False

    def serve(self) -> None:
        self._end("served again")
        self.score, self.turn = replace(self.score, in_play=True, rally=0), Turn()

    def watch(self, contacts: Collection[Contact], position: Vector, resting_on: str | None) -> None:
        """Call after each tick, with the match ball's contacts."""
        for contact in contacts:
            if contact.surface == self._racquet:
                self._hit(contact.time_s)
            elif self.score.in_play:
                self.turn = self.after(self.turn, contact.surface)
                if self.turn.fault:
                    self._end(self.turn.fault)
        if resting_on in self._floors:
            self._end("rolling on the floor")
            self._may_pick_up = True
        elif self.score.in_play and self.is_out(position):
            self._end("out of court")

    def after(self, turn: Turn, surface: str) -> Turn:
        """The rules themselves. A forecast runs them over contacts that have not happened yet."""
        if surface == self.rules.wall and turn.owes_wall:
            return Turn()
        if surface not in self._floors:
            return turn
        if turn.owes_wall:
            return turn._replace(fault="missed the wall")
        if turn.bounces < self.rules.bounces:
            return turn._replace(bounces=turn.bounces + 1)
        faults = {0: "touched the floor", 1: "bounced twice"}
        return turn._replace(fault=faults.get(turn.bounces, "bounced too often"))

    def is_out(self, position: Vector) -> bool:
        """However high the ball goes, it may come down again."""
        (x, y, z), low, high = position, self.rules.low, self.rules.high
        return max(low[0] - x, x - high[0], low[1] - y, low[2] - z, z - high[2]) > OUT_M

    def _hit(self, time_s: float) -> None:
        same_hit, self._touched_s = time_s - self._touched_s < SAME_HIT_S, time_s
        if same_hit:
            return
        if self._may_pick_up and not self.score.in_play:
            self.serve()
        self.score = replace(self.score, hits=self.score.hits + 1)
        if self.score.in_play and not self.turn.owes_wall:
            rally = self.score.rally + 1
            self.score = replace(self.score, rally=rally, best=max(self.score.best, rally))
            self.turn = Turn(owes_wall=self.rules.wall is not None)

    def _end(self, reason: str) -> None:
        self._may_pick_up = False
        if self.score.in_play:
            last = Rally(self.score.rally, None, reason)
            self.score = replace(self.score, in_play=False, rallies=self.score.rallies + 1, last=last)
