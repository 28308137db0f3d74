"""Aiming a ball."""

from engine.events import TICK_HZ
from engine.spatial.vector import UP, Vector, add_scaled, scale, sub
from engine.world.world import World

AWAY_M = 1e4


def without_racquet(world: World, racquet: str) -> World:
    """A copy in which to see what the ball will do if left alone."""
    twin = world.copy()
    twin.move(racquet, world.state(racquet).pose._replace(position=(0.0, -AWAY_M, 0.0)), jump=True)
    return twin


def velocity_to(empty: World, ball: str, start: Vector, target: Vector, flight_s: float) -> Vector:
    """A parabola's velocity, corrected for the air by two trial flights in a world without a racquet."""
    ticks = max(1, round(flight_s * TICK_HZ))
    per_s = TICK_HZ / ticks
    velocity = add_scaled(scale(sub(target, start), per_s), UP, empty.file.gravity / (2 * per_s))
    for _ in range(2):
        trial = empty.copy()
        trial.launch(ball, start, velocity)
        if any(contact.ball == ball for contact in trial.step(ticks)):
            break
        velocity = add_scaled(velocity, sub(target, trial.state(ball).pose.position), per_s)
    return velocity
