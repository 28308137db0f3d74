"""The computer plays, with a reaction time and an unsteady hand."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from engine.events import TICK_HZ, Edit, Role, Sample, Serve
from engine.spatial.vector import FORWARD, UP, Vector, add_scaled
from games.forecast import Forecast, Lookout
from games.game import Game
from games.mouse import HELD_BACK_M, LATEST_S
from games.puppet import Puppet
from games.shots import choose_shot

SERVE_AFTER_S = 0.8
SWING_AHEAD_S = 0.35


class Skill(NamedTuple):
    reaction_s: float
    hand_error_m: float  # on each axis, as is the next
    aim_error_m: float


SKILLS = {
    1: Skill(0.40, 0.090, 0.50),
    2: Skill(0.32, 0.075, 0.40),
    3: Skill(0.25, 0.063, 0.30),
    4: Skill(0.20, 0.052, 0.20),
    5: Skill(0.15, 0.030, 0.10),
}


class AutoPlayer:
    def __init__(self, game: Game, level: int, seed: int) -> None:
        self._game, self._lookout, self._puppet = game, Lookout(game), Puppet(game)
        self._skill, self._chance = SKILLS[level], random.Random(seed)
        self._goal = self._puppet.home
        self._watched: Forecast | None = None
        self._reacts_s, self._swung = 0.0, False

    def inputs(self, roles: Sequence[Role]) -> tuple[list[Sample], list[Edit]]:
        """For the next tick."""
        game, forecast = self._game, self._lookout.forecast()
        if forecast is not self._watched:
            self._watched, self._reacts_s, self._swung = forecast, game.time_s + self._skill.reaction_s, False
        if forecast is None:
            self._goal = self._puppet.home
        elif forecast.best and game.time_s >= self._reacts_s and not self._swung:
            place = forecast.best.ball.pose.position
            self._goal = add_scaled(place, UP if game.rules.shot == "upward" else FORWARD, -HELD_BACK_M)
            if LATEST_S <= (forecast.best.tick - game.world.tick) / TICK_HZ < SWING_AHEAD_S:
                leaving = choose_shot(game, place, self._wobble(self._skill.aim_error_m), self._chance)
                self._puppet.swing(forecast.best, leaving, self._wobble(self._skill.hand_error_m))
                self._swung = True
        serves: list[Edit] = [Serve()] if forecast is None and game.idle_s > SERVE_AFTER_S else []
        return self._puppet.samples(self._goal, roles), serves

    def _wobble(self, spread_m: float) -> Vector:
        gauss = self._chance.gauss
        return (gauss(0, spread_m), gauss(0, spread_m), gauss(0, spread_m))
