"""The shots that a mouse or a computer player can try."""

import math
import random
from typing import Literal, NamedTuple

from engine.spatial.vector import Vector, add, clamp, distance, lerp
from engine.world.world import World
from games.arena import PLAYER, Arena
from games.ballistics import velocity_to
from games.referee.book import Book

Kind = Literal["rally", "drive", "pass", "ceiling", "pinch", "kill", "serve", "target"]

# On a small court, shots grow wider and faster as a rally goes on.
HARDEST_RALLY = 40  # hits after which the game gets no harder
PACE_MPS = (7.0, 9.5)  # of a forward shot, at the start of a rally and at its hardest
BANKED_PACE = 1.5  # two walls take more out of a ball than one
WALL_HEIGHT_M = (1.45, 1.15)  # above the waist
POP_S = (1.15, 0.85)  # how long an upward shot stays in the air
DRIFT_M = (0.3, 1.0)  # how far a shot may stray from its aim

# On a full court: the range of a shot's height above the tin, and of its speed over a firm drive's.
RANGES: dict[Kind, tuple[tuple[float, float], tuple[float, float]]] = {
    "rally": ((1.4, 3.2), (0.55, 0.85)),
    "serve": ((1.6, 3.3), (0.6, 0.95)),
    "drive": ((0.7, 1.8), (0.9, 1.4)),
    "pass": ((0.7, 1.8), (0.9, 1.4)),
    "ceiling": ((2.7, 3.4), (0.55, 0.7)),  # a lob, where the ceiling is out
    "pinch": ((0.4, 0.9), (0.9, 1.2)),
    "kill": ((0.15, 0.45), (0.9, 1.4)),
}


class Shot(NamedTuple):
    target: Vector
    flight_s: float  # at full pace
    kind: Kind = "rally"

    def velocity(self, empty: World, ball: str, start: Vector) -> Vector:
        return velocity_to(empty, ball, start, self.target, self.flight_s)

    def shifted(self, by: Vector) -> "Shot":
        return self._replace(target=add(self.target, by))


def eased(limits: tuple[float, float], rally: int) -> float:
    """A setting that moves from its easy value to its hard one as the rally grows."""
    return limits[0] + (limits[1] - limits[0]) * min(rally / HARDEST_RALLY, 1.0)


def small_court_shot(arena: Arena, start: Vector, aim: Vector, chance: random.Random) -> Shot:
    """For a ball met at `start`. `aim` shifts its target from the middle of the court."""
    rules, rally = arena.rules, arena.referee.score.rally
    x, y, z = rules.waist
    angle, drift_m = chance.uniform(0, math.tau), eased(DRIFT_M, rally) * chance.uniform(0.5, 1)
    if rules.shot == "upward":
        home = lerp(start, (x + 0.3 * arena.seats[PLAYER].side, start[1], z - 0.5), 0.6)
        shift = (aim[0] + drift_m * math.cos(angle), 0.0, aim[2] + drift_m * math.sin(angle) / 2)
        return Shot(rules.inside(add(home, shift), 0.4), eased(POP_S, rally))
    across_m = x + 0.3 * (start[0] - x) + aim[0] + drift_m * math.cos(angle)
    up_m = y + eased(WALL_HEIGHT_M, rally) + clamp(aim[1] / 3, -0.2, 0.2)
    target = rules.inside((across_m, up_m, rules.low[2]), 0.12)
    pace_mps = eased(PACE_MPS, rally)
    if rally > 1 and chance.random() < rules.banked:  # at the target's mirror image in the further wall
        mirror_m = (rules.low if start[0] > x else rules.high)[0]
        target, pace_mps = (2 * mirror_m - target[0], target[1] + 0.3, target[2]), BANKED_PACE * pace_mps
    return Shot(target, distance(start, target) / pace_mps)


def wall_share(book: Book, start: Vector, end: Vector) -> float:
    """How much of its way across the court a ball has made when it meets the front wall."""
    front_m = book.rules.low[2]
    out_m = max(start[2] - front_m, 0.1)
    return out_m / (out_m + book.rebound_slant * max(end[2] - front_m, 0.1))


def full_court_shot(arena: Arena, kind: Kind, start: Vector, end: Vector, chance: random.Random) -> Shot:
    """One of its kind, drawn by chance. A rally shot or a serve heads for `end`; others find their own."""
    rules, book = arena.rules, arena.referee.book
    middle_m, half_m, front_m = rules.middle_m, rules.high[0] - rules.middle_m, rules.low[2]
    own_side = math.copysign(1, start[0] - middle_m)
    if kind not in ("rally", "serve"):
        side = {"drive": own_side, "pass": -own_side}.get(kind) or chance.choice((-1, 1))
        width = chance.uniform(0.2, 0.55) if kind == "ceiling" else chance.uniform(0.55, 0.9)
        end = (middle_m + side * half_m * width, 0.0, rules.high[2] - 2.0)
    heights_m, speeds = RANGES[kind]
    x = start[0] + (end[0] - start[0]) * wall_share(book, start, end)
    target = (x, rules.low[1] + book.tin_m + chance.uniform(*heights_m), front_m)
    if kind == "pinch":
        target = (middle_m - own_side * half_m, target[1], front_m + chance.uniform(0.5, 1.2))
    elif kind == "ceiling" and book.ceiling_in_play:
        target, speeds = (x, rules.high[1], front_m + chance.uniform(0.6, 1.6)), (0.75, 0.95)
    return Shot(target, distance(start, target) / (book.drive_mps * chance.uniform(*speeds)), kind)
