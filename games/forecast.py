"""What the ball in play will do if left alone: where it lands, and where it is best met."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.events import TICK_HZ
from engine.spatial.vector import Vector
from engine.world.objects import Floor
from engine.world.world import State
from games.ballistics import without_racquet
from games.game import Game

HORIZON_TICKS = 4 * TICK_HZ
MOST_BALL_TICKS = 100_000  # bounds the work in a world of many balls
LOWEST_M, EASIEST_M, HIGHEST_M = 0.17, 0.5, 1.25  # above the waist
WALL_CLEARANCE_M = 0.06
VOLLEY_COST = 4.0


class Meeting(NamedTuple):
    tick: int  # the world's
    ball: State


class Forecast:
    def __init__(self, game: Game) -> None:
        world, rules = without_racquet(game.world, game.racquet), game.rules
        self._first_tick = world.tick + 1
        self._start = world.state(game.ball).pose.position
        trail = world.new_trail(max(2, min(HORIZON_TICKS, MOST_BALL_TICKS // len(world.balls))))
        contacts = [contact for contact in world.step(len(trail), trail) if contact.ball == game.ball]
        self._path = trail[:, world.balls.index(game.ball)]
        self._landings = [c for c in contacts if isinstance(world.leaves[c.surface], Floor)]
        position, velocity = self._path[:, :3], self._path[:, 7:10]

        turn = game.referee.turn
        playable, bounced = np.full(len(trail), not turn.owes_wall), np.full(len(trail), turn.bounces > 0)
        for contact in contacts:
            turn, index = game.referee.after(turn, contact.surface), self._index(contact.time_s)
            playable[index:], bounced[index:] = not (turn.owes_wall or turn.fault), turn.bounces > 0
            playable[max(index - 3, 0) : index + 4] = False  # no stroke fits in so near a surface
            if turn.fault:
                break
        height = position[:, 1] - rules.waist[1]
        playable &= (height > LOWEST_M) & (height < HIGHEST_M)
        playable &= np.minimum(position - rules.low, rules.high - position).min(axis=1) > WALL_CLEARANCE_M
        cost = ((height - EASIEST_M) / 0.3) ** 2
        if rules.shot == "upward":
            playable &= velocity[:, 1] < 0
        else:
            playable &= velocity[:, 2] > 0
            cost += (position[:, 2] - rules.waist[2]) ** 2 + VOLLEY_COST * ~bounced
        self._cost = np.where(playable, cost, np.inf)
        self.best = self._cheapest(self._cost)

    def holds(self, game: Game) -> bool:
        """Whether the ball is still on this path."""
        index, position = game.world.tick - self._first_tick, game.world.state(game.ball).pose.position
        if index < 0:
            return position == self._start
        return index < len(self._path) and position == State.of(self._path[index]).pose.position

    def landing(self, tick: int) -> Vector | None:
        """Where the ball next meets the floor."""
        return next((contact.point for contact in self._landings if contact.time_s * TICK_HZ > tick), None)

    def near(self, origin: Vector, direction: Vector, within_m: float, ticks: range) -> Meeting | None:
        """The best meeting during these ticks that is this close to a line of sight."""
        offset = self._path[:, :3] - origin
        aside_m = np.linalg.norm(offset - np.outer(offset @ direction, direction), axis=1)
        tick = self._first_tick + np.arange(len(offset))
        allowed = (aside_m < within_m) & (tick >= ticks.start) & (tick < ticks.stop)
        return self._cheapest(np.where(allowed, self._cost, np.inf))

    def _index(self, time_s: float) -> int:
        return max(int(time_s * TICK_HZ) + 1 - self._first_tick, 0)

    def _cheapest(self, cost: NDArray[np.floating]) -> Meeting | None:
        index = int(cost.argmin())
        return (
            Meeting(self._first_tick + index, State.of(self._path[index])) if cost[index] < np.inf else None
        )


class Lookout:
    """Keeps a game's forecast current."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._forecast: Forecast | None = None

    def forecast(self) -> Forecast | None:
        """None between rallies. It is the same object until the ball is hit or served."""
        game = self._game
        if not game.referee.score.in_play or game.ball not in game.world.free:
            self._forecast = None
        elif self._forecast is None or not self._forecast.holds(game):
            self._forecast = Forecast(game)
        return self._forecast
