"""The rules that every game shares. They are functions of a `Play`, so a forecast can run them ahead."""

from typing import Literal, NamedTuple

from engine.snapshot import Contact
from engine.spatial.vector import Vector
from engine.world.objects import Floor
from engine.world.world import World
from games.rules import Rules

Face = Literal["floor", "front", "side", "back", "ceiling"]
Verdict = Literal["won", "lost", "fault", "let"]  # for whoever struck the ball last, or is serving it

OUT_M = 0.1  # beyond the court's bounds


class Play(NamedTuple):
    """What has become of the ball since it was last hit or served."""

    # In the server's hands; on its way to the wall; there to be hit; or, in a drill, not to be hit again.
    stage: Literal["dropped", "struck", "free", "spent"] = "free"
    striker: int = 0  # a seat
    serve: bool = False  # until it lands or is returned
    box: float = 1.0  # the sign of X on the side that it was served from
    bounces: int = 0
    side_walls: int = 0
    points: int = 0  # in a drill
    verdict: Verdict | None = None
    reason: str = ""

    def ended(self, verdict: Verdict, reason: str) -> "Play":
        return self._replace(verdict=verdict, reason=reason)


class Book:
    """So many bounces between hits, and perhaps a wall to reach first."""

    drop_bounces = 0  # before a server may hit the ball
    ceiling_in_play = True
    tin_m = 0.0
    drive_mps = 20.0  # a firm shot
    rebound_slant = 0.75  # a ball leaves the front wall at this many times the slant that a mirror would give
    serve_height_m = 1.5  # of a gentle serve on the front wall, above the waist

    def __init__(self, rules: Rules, world: World, strict: bool) -> None:
        self.rules, self.strict = rules, strict
        self.floors = {name for name, leaf in world.leaves.items() if isinstance(leaf, Floor)}
        self.returns_from_m = rules.low[2]  # a serve is met behind this Z

    def next_seat(self, play: Play) -> int:
        """Who is to hit the ball."""
        return 1 - play.striker if self.rules.match and play.stage != "dropped" else play.striker

    def can_be_hit(self, play: Play) -> bool:
        waiting = play.stage == "dropped" and play.bounces >= self.drop_bounces
        return play.verdict is None and (play.stage == "free" or waiting)

    def struck(self, play: Play, seat: int) -> Play:
        return Play("struck" if self.rules.wall else "free", seat, play.stage == "dropped", play.box)

    def after(self, play: Play, contact: Contact) -> Play:
        face = self.face(contact)
        if face == "front" and play.stage == "struck":
            return play._replace(stage="free")
        if face != "floor":
            return play
        if play.stage == "struck":
            return play.ended("lost", "missed the wall")
        if play.bounces < self.rules.bounces:
            return play._replace(bounces=play.bounces + 1, serve=False)
        reasons = {0: "touched the floor", 1: "bounced twice"}
        return play.ended("won", reasons.get(play.bounces, "bounced too often"))

    def left_court(self, play: Play) -> Play:
        if self.rules.match and play.bounces:
            return play.ended("let", "bounced out of court")
        return play.ended("lost" if self.rules.match else "won", "out of court")

    def is_out(self, position: Vector) -> bool:
        """However high the ball goes, it may come down again."""
        (x, y, z), low, high = position, self.rules.low, self.rules.high
        return max(low[0] - x, x - high[0], low[1] - y, low[2] - z, z - high[2]) > OUT_M

    def face(self, contact: Contact) -> Face:
        if contact.surface in self.floors:
            return "floor"
        if contact.surface == self.rules.wall:
            return "front"
        x, y, _ = contact.normal
        return "side" if abs(x) > 0.7 else "ceiling" if y < -0.7 else "back"


class Drill(Book):
    """Each ball is hit once, and scores if it reaches a target. One on the floor counts after the wall."""

    def __init__(self, rules: Rules, world: World, strict: bool) -> None:
        super().__init__(rules, world, strict)
        self.targets = {
            name: target.points
            for target in (rules.machine.targets if rules.machine else ())
            for name, leaf in world.leaves.items()
            if target.tag in leaf.tags
        }

    def after(self, play: Play, contact: Contact) -> Play:
        face, points = self.face(contact), self.targets.get(contact.surface)
        if points and (play.stage == "spent" or (play.stage == "struck" and face != "floor")):
            return play._replace(points=points).ended("won", "on target")
        if play.stage == "struck" and face == "front":
            return play._replace(stage="spent")
        if play.stage == "spent" and face == "floor":
            return play.ended("won", "off target")
        return super().after(play, contact)
