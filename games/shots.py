"""Where a mouse or computer player sends the ball. Shots grow wider and faster as a rally goes on."""

import math
import random

from engine.spatial.vector import Vector, add, clamp, distance, lerp
from games.ballistics import velocity_to, without_racquet
from games.game import Game

HARDEST_RALLY = 40  # hits after which the game gets no harder
PACE_MPS = (7.0, 9.5)  # of a forward shot, at the start of a rally and at its hardest
BANKED_PACE = 1.5  # two walls take more out of a ball than one
WALL_HEIGHT_M = (1.45, 1.15)  # above the waist
POP_S = (1.15, 0.85)  # how long an upward shot stays in the air
DRIFT_M = (0.3, 1.0)  # how far a shot may stray from its aim


def eased(limits: tuple[float, float], rally: int) -> float:
    """A setting that moves from its easy value to its hard one as the rally grows."""
    return limits[0] + (limits[1] - limits[0]) * min(rally / HARDEST_RALLY, 1.0)


def choose_shot(game: Game, start: Vector, aim: Vector, chance: random.Random) -> Vector:
    """The velocity for a ball met at `start`. `aim` shifts its target from the middle of the court."""
    rules, rally = game.rules, game.referee.score.rally
    x, y, z = rules.waist
    angle, drift_m = chance.uniform(0, math.tau), eased(DRIFT_M, rally) * chance.uniform(0.5, 1)
    if rules.shot == "upward":
        home = lerp(start, (x + 0.3 * game.side, start[1], z - 0.5), 0.6)
        shift = (aim[0] + drift_m * math.cos(angle), 0.0, aim[2] + drift_m * math.sin(angle) / 2)
        target, flight_s = rules.inside(add(home, shift), 0.4), eased(POP_S, rally)
    else:
        across_m = x + 0.3 * (start[0] - x) + aim[0] + drift_m * math.cos(angle)
        up_m = y + eased(WALL_HEIGHT_M, rally) + clamp(aim[1] / 3, -0.2, 0.2)
        target = rules.inside((across_m, up_m, rules.low[2]), 0.12)
        pace_mps = eased(PACE_MPS, rally) * (z - rules.low[2]) / 4.2
        if rally > 1 and chance.random() < rules.banked:  # at the target's mirror image in the further wall
            mirror_m = (rules.low if start[0] > x else rules.high)[0]
            target, pace_mps = (2 * mirror_m - target[0], target[1] + 0.3, target[2]), BANKED_PACE * pace_mps
        flight_s = distance(start, target) / pace_mps
    return velocity_to(without_racquet(game.world, game.racquet), game.ball, start, target, flight_s)
