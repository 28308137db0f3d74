"""Where a served ball starts, and how fast."""

import math

from engine.spatial.pose import Pose
from engine.spatial.rotation import rotate
from engine.spatial.vector import FORWARD, UP, ZERO, Vector, add_scaled, dot, length, unit
from engine.world.world import World
from games.ballistics import velocity_to
from games.file import Rules

TOSS_M = 1.0  # how high an upward game's serve rises
FEED_S = 0.55  # from the front wall to the bounce
SWING_MPS = 3.0  # a racquet this fast, face first and the way the game is played, calls for a ball
HARD_SWING_MPS = 8.0  # faster than any backswing, so the way does not matter
TEE_S = 0.02  # how far ahead of the strings that ball appears
TEE_CLEAR_M = 0.04


def serve(empty: World, ball: str, rules: Rules, racquet: Pose, side: float) -> tuple[Vector, Vector]:
    """A toss over the racquet, or a feed from the front wall that bounces up to the forehand."""
    if rules.shot == "upward":
        start = rules.inside(add_scaled(racquet.position, UP, 0.25), 0.3)
        return start, (0.0, math.sqrt(2 * max(empty.file.gravity, 0.0) * TOSS_M), 0.0)
    x, y, z = rules.waist
    start = rules.inside((x + 0.3 * side, y + 1.1, z - 4.0), 0.2)
    bounce = rules.inside((x + 0.55 * side, rules.low[1], z - 1.7), 0.05)
    return start, velocity_to(empty, ball, start, bounce, FEED_S)


def tee(rules: Rules, racquet: Pose, velocity: Vector) -> Vector | None:
    """Where to put a ball for a swing that is under way, if this is one. It spares a player the keyboard."""
    face = rotate(racquet.rotation, UP)
    through = dot(velocity, face)
    if abs(through) < max(SWING_MPS, 0.7 * length(velocity)):
        return None
    if (
        dot(unit(velocity, ZERO), UP if rules.shot == "upward" else FORWARD) < 0.5
        and abs(through) < HARD_SWING_MPS
    ):
        return None
    place = add_scaled(
        add_scaled(racquet.position, velocity, TEE_S), face, math.copysign(TEE_CLEAR_M, through)
    )
    return place if rules.inside(place, 0.05) == place else None
