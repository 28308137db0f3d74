"""Aiming a ball. `empty` is a world without racquets, and is left as it was."""

import math

from engine.events import TICK_HZ
from engine.spatial.vector import FORWARD, UP, Vector, across, add_scaled, length, scale, sub, unit
from engine.world.world import World

BOUNCES_BEFORE_M = (1.7, 2.4, 1.1, 3.2)  # tried for a feed's bounce, ahead of where it is to be met
NEAR_ENOUGH_M = 0.15  # in height


def velocity_to(empty: World, ball: str, start: Vector, target: Vector, flight_s: float) -> Vector:
    """A parabola's velocity, corrected for the air by two trial flights. The time is that at full pace."""
    ticks = max(1, round(flight_s / empty.pace * TICK_HZ))
    per_s = TICK_HZ / ticks
    velocity = add_scaled(scale(sub(target, start), per_s), UP, empty.gravity / (2 * per_s))
    for _ in range(2):
        trial = empty.copy()
        trial.launch(ball, start, velocity)
        if any(contact.ball == ball for contact in trial.step(ticks)):
            break
        velocity = add_scaled(velocity, sub(target, trial.position(ball)), per_s)
    return velocity


def feed_through(
    empty: World, ball: str, start: Vector, place: Vector, floor_m: float, flight_s: float
) -> Vector:
    """A velocity that bounces once, after `flight_s`, and passes over `place` at about its height."""
    way = across(sub(place, start), UP)
    direction, best = unit(way, scale(FORWARD, -1)), (math.inf, way)
    for before_m in BOUNCES_BEFORE_M:
        x, _, z = add_scaled(place, direction, -min(before_m, 0.7 * length(way)))
        velocity = velocity_to(empty, ball, start, (x, floor_m + 0.05, z), flight_s)
        trial = empty.copy()
        trial.launch(ball, start, velocity)
        trail = trial.new_trail(round((flight_s + 1) / empty.pace * TICK_HZ))
        trial.step(len(trail), trail)
        miss_m = math.sqrt(((trail[:, trial.balls.index(ball), :3] - place) ** 2).sum(axis=1).min())
        best = min(best, (miss_m, velocity))
        if miss_m < NEAR_ENOUGH_M:
            break
    return best[1]
