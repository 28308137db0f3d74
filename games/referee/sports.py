"""The lines and faults of racquetball and squash singles. Lines are measured from the court's bounds."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from engine.snapshot import Contact
from engine.spatial.vector import Vector
from engine.world.world import World
from games.referee.book import Book, Face, Play, Verdict
from games.rules import Rules

SEAM_M = 0.04  # a ball that meets one face this near to another has met both
FOOT_M = 0.35  # feet are not tracked: they are taken to be within this of the chest


class Stance(NamedTuple):
    chest: Vector
    racquet: Vector


class Sport(Book, ABC):
    short_line_m: float  # its back edge, from the front wall
    centre_m: float  # from the front wall: the best place to wait
    direct_hinder: Verdict  # for hitting the other player with a good ball that is going straight to the wall

    def __init__(self, rules: Rules, world: World, strict: bool) -> None:
        super().__init__(rules, world, strict)
        self.front_m = rules.low[2]

    def after(self, play: Play, contact: Contact) -> Play:
        face, point = self.face(contact), contact.point
        if play.stage == "dropped":
            return self.after_drop(play, face, point)
        if reason := self.line_fault(play, face, point):
            return play.ended("let", "bounced out of court") if play.bounces else play.ended("lost", reason)
        if play.serve and play.stage == "struck":
            (x, y, _), low, high = point, self.rules.low, self.rules.high
            if face != "front":
                return play.ended("lost", "serve missed the front wall")
            if min(x - low[0], high[0] - x, y - low[1], high[1] - y) < SEAM_M:
                return play.ended("lost", "serve into the seam")
        if play.serve and (reason := self.serve_fault(play, face, point)):
            return play.ended("fault", reason)
        return super().after(play._replace(side_walls=play.side_walls + (face == "side")), contact)

    def line_fault(self, play: Play, face: Face, point: Vector) -> str | None:
        return None

    def watch_serve(self, play: Play, ball: Vector, server: Stance, receiver: Stance) -> Play:
        """Where the players stand while a serve is in the air."""
        return play

    @abstractmethod
    def after_drop(self, play: Play, face: Face, point: Vector) -> Play: ...

    @abstractmethod
    def serve_fault(self, play: Play, face: Face, point: Vector) -> str | None: ...

    @abstractmethod
    def may_serve_from(self, chest: Vector, box: float) -> bool: ...

    @abstractmethod
    def station(self, serving: bool, box: float) -> tuple[float, float]:
        """Where to stand for a serve: from the centre line, and from the front wall."""

    @abstractmethod
    def opener(self, games_played: int, last_winner: int, totals: tuple[int, int]) -> int:
        """Who serves first in the next game. Here 0 is whoever opened the match."""


class Racquetball(Sport):
    drop_bounces = 1
    short_line_m, centre_m, direct_hinder = 6.096, 7.6, "let"
    SERVICE_LINE_M, RECEIVING_LINE_M, DRIVE_LINE_M = 4.572, 7.62, 0.914
    SCREEN_M = 0.45  # a serve that passes this close to the server is hidden from the receiver

    def __init__(self, rules: Rules, world: World, strict: bool) -> None:
        super().__init__(rules, world, strict)
        self.returns_from_m = self.front_m + self.RECEIVING_LINE_M + 0.5

    def struck(self, play: Play, seat: int) -> Play:
        if self.strict and play.stage == "dropped" and not play.bounces:
            return play.ended("lost", "served without a bounce")
        return super().struck(play, seat)

    def after_drop(self, play: Play, face: Face, point: Vector) -> Play:
        if face != "floor" or play.bounces:
            return play.ended("lost", "missed the drop")
        if self.strict and not self._in_zone(point, 0.0):
            return play.ended("fault", "dropped outside the service zone")
        return play._replace(bounces=1)

    def serve_fault(self, play: Play, face: Face, point: Vector) -> str | None:
        past_short = point[2] - self.front_m > self.short_line_m
        if face == "floor":
            return None if past_short else "short serve"
        if past_short and point[1] - self.rules.low[1] < SEAM_M:
            return None
        if face == "side":
            return "three-wall serve" if play.side_walls else None
        return {"ceiling": "ceiling serve", "back": "long serve"}.get(face)

    def watch_serve(self, play: Play, ball: Vector, server: Stance, receiver: Stance) -> Play:
        depth_m, (x, y, z) = ball[2] - self.front_m, server.chest
        if depth_m < self.short_line_m and z - self.front_m < self.SERVICE_LINE_M - FOOT_M:
            return play.ended("fault", "foot fault")
        nearest_m = min(receiver.chest[2], receiver.racquet[2]) - self.front_m
        if max(depth_m, nearest_m) < self.RECEIVING_LINE_M:
            return play.ended("won", "receiver over the line")
        if play.stage == "free" and 0 < ball[2] - z < 1 and ball[1] < y + FOOT_M:
            aside_m, middle_m = ball[0] - x, self.rules.middle_m
            if abs(aside_m) < self.SCREEN_M:
                return play.ended("fault", "screen serve")
            in_strip = abs(x - middle_m) > self.rules.high[0] - middle_m - self.DRIVE_LINE_M
            if in_strip and aside_m * (x - middle_m) > 0:
                return play.ended("fault", "illegal drive serve")
        return play

    def may_serve_from(self, chest: Vector, box: float) -> bool:
        return self._in_zone(chest, FOOT_M)

    def station(self, serving: bool, box: float) -> tuple[float, float]:
        return (0.0, 5.45) if serving else (0.0, 10.2)

    def opener(self, games_played: int, last_winner: int, totals: tuple[int, int]) -> int:
        deciding = self.rules.match and games_played == len(self.rules.match.points) - 1
        return int(totals[1] > totals[0]) if deciding else games_played % 2

    def _in_zone(self, point: Vector, slack_m: float) -> bool:
        return self.SERVICE_LINE_M - slack_m < point[2] - self.front_m < self.short_line_m + slack_m


class Squash(Sport):
    ceiling_in_play, tin_m, serve_height_m, rebound_slant = False, 0.48, 2.8, 1.4
    short_line_m, centre_m, drive_mps, direct_hinder = 5.49, 6.0, 32.0, "won"
    FRONT_OUT_M, BACK_OUT_M, SERVICE_LINE_M = 4.57, 2.13, 1.83  # the edges that a good ball stays clear of
    BOX_M, HALF_LINE_M = 1.6, 0.025

    def line_fault(self, play: Play, face: Face, point: Vector) -> str | None:
        height_m = point[1] - self.rules.low[1]
        along = (point[2] - self.front_m) / (self.rules.high[2] - self.front_m)
        if height_m >= self.FRONT_OUT_M + (self.BACK_OUT_M - self.FRONT_OUT_M) * along:
            return "out"
        return (
            "hit the tin" if face == "front" and play.stage == "struck" and height_m <= self.tin_m else None
        )

    def after_drop(self, play: Play, face: Face, point: Vector) -> Play:
        return play.ended("lost", "missed the toss")

    def serve_fault(self, play: Play, face: Face, point: Vector) -> str | None:
        if face == "front" and point[1] - self.rules.low[1] <= self.SERVICE_LINE_M:
            return "serve below the service line"
        if face == "floor" and point[2] - self.front_m <= self.short_line_m:
            return "short serve"
        if face == "floor" and (point[0] - self.rules.middle_m) * play.box > -self.HALF_LINE_M:
            return "serve into the wrong quarter"
        return None

    def may_serve_from(self, chest: Vector, box: float) -> bool:
        from_side_m = abs((self.rules.high if box > 0 else self.rules.low)[0] - chest[0])
        behind_m = chest[2] - self.front_m - self.short_line_m
        return from_side_m < self.BOX_M + FOOT_M and -FOOT_M < behind_m < self.BOX_M + FOOT_M

    def station(self, serving: bool, box: float) -> tuple[float, float]:
        return (1.85 * box, 6.1) if serving else (-1.3 * box, 7.7)

    def opener(self, games_played: int, last_winner: int, totals: tuple[int, int]) -> int:
        return last_winner
