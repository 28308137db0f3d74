"""Choosing a shot on a full court, by flying candidates through the real physics and the real rules."""

import random
from collections.abc import Sequence

import numpy as np

from engine.events import TICK_HZ
from engine.spatial.vector import Vector, distance
from games.arena import Arena
from games.forecast import LATE, Forecast, Meeting
from games.referee.book import Drill
from games.shots import Kind, Shot, full_court_shot, wall_share

TRIALS = 8  # or more, while none of them is good
MOST_TRIALS = 24
TICKS_PER_TRIAL = 3  # so that no frame has more than one, even beside a new forecast
REFINED_FROM = 12  # for a player who stays put, trials from this one on improve the best so far
WINNER = 1.5 * LATE  # the strain of a ball that cannot be met at all
BAD = 1e6  # the regret of a shot that loses the rally
IMPATIENCE = 1.5  # regret for each second that the other player is given
CLEAR_M = 0.6  # a shot should pass both players by this much


class Planner:
    """Does the same work in the same ticks on any machine, so a recording comes out the same."""

    def __init__(
        self,
        arena: Arena,
        seat: int,
        meeting: Meeting,
        kinds: Sequence[Kind],
        strain: float,
        chance: random.Random,
    ) -> None:
        """It looks for a shot of these kinds that puts the other player under this much strain."""
        self._arena, self._seat, self._chance = arena, seat, chance
        self._start = meeting.ball.pose.position
        self._play = arena.referee.book.struck(arena.referee.play._replace(bounces=1), seat)
        self._reach = arena.reach(arena.referee.book.next_seat(self._play))
        if arena.rules.match:
            self._reach = self._reach._replace(feet=arena.waiting_place)
        # The ball has to go just where it is sent, to a player who cannot go after it.
        self.feeds = arena.rules.match is not None and self._reach.spot is not None
        self._kinds: Sequence[Kind] = ("serve",) if self._play.serve else ("rally",) if self.feeds else kinds
        self._strain = 0.0 if self.feeds else strain
        self._ticks = self._trials = 0
        self._best: tuple[float, Shot, Meeting | None] | None = None

    def think(self) -> None:
        """Call once a tick."""
        self._ticks += 1
        if self._ticks % TICKS_PER_TRIAL or self._trials >= MOST_TRIALS:
            return
        if self._trials < TRIALS or self.feeds or (self._best and self._best[0] >= BAD):
            self._try()

    def shot(self) -> Shot:
        """The best so far."""
        return (self._best or self._try())[1]

    def _try(self) -> tuple[float, Shot, Meeting | None]:
        arena, shot = self._arena, self._candidate()
        self._trials += 1
        trial = arena.world.without_racquets()
        trial.set_pace(1.0)  # the same flight, in fewer ticks
        trial.launch(arena.ball, self._start, shot.velocity(trial, arena.ball, self._start))
        forecast = Forecast(trial, arena.ball, arena.referee.book, self._play, self._reach)
        regret = self._regret(forecast)
        if self._best is None or regret < self._best[0]:
            self._best = (regret, shot, forecast.best)
        return self._best

    def _candidate(self) -> Shot:
        arena, chance, book = self._arena, self._chance, self._arena.referee.book
        if isinstance(book, Drill) and book.targets:  # the editor may have deleted them
            return self._at_target(book)
        spot = self._reach.spot
        if spot and self._trials >= REFINED_FROM and self._best and (meeting := self._best[2]):
            shot = self._best[1]
            across_m = (spot[0] - meeting.ball.pose.position[0]) * wall_share(book, self._start, spot)
            shot = shot.shifted((across_m, chance.gauss(0, 0.15), 0.0))
            return shot._replace(flight_s=shot.flight_s * chance.uniform(0.94, 1.06))
        kind = self._kinds[self._trials % len(self._kinds)]
        return full_court_shot(arena, kind, self._start, spot or self._destination(), chance)

    def _destination(self) -> Vector:
        rules, chance = self._arena.rules, self._chance
        across_m = chance.uniform(-1.5, 1.8) * self._reach.side
        if self._play.serve:
            side = -self._play.box if self._arena.referee.book.tin_m else chance.choice((-1, 1))
            across_m = side * chance.uniform(1.2, 2.4)
        return (rules.middle_m + across_m, 0.0, rules.high[2] - 2.5)

    def _at_target(self, drill: Drill) -> Shot:
        name = self._chance.choices(list(drill.targets), list(drill.targets.values()))[0]
        place = self._arena.world.position(name)
        if name in drill.floors:
            return full_court_shot(self._arena, "rally", self._start, place, self._chance)
        return Shot(place, distance(self._start, place) / drill.drive_mps, "target")

    def _regret(self, forecast: Forecast) -> float:
        if self._arena.rules.machine:
            return -forecast.outcome.points if forecast.outcome.points else BAD
        if forecast.outcome.verdict in ("lost", "fault", "let"):
            return 2 * BAD
        if self.feeds:
            return forecast.best.strain if forecast.best else BAD
        strain = min(forecast.best.strain, WINNER) if forecast.best else WINNER
        wait_s = (forecast.best.tick - self._arena.world.tick) / TICK_HZ if forecast.best else 0.0
        return abs(strain - self._strain) + IMPATIENCE * wait_s + WINNER * self._is_dangerous(forecast)

    def _is_dangerous(self, forecast: Forecast) -> bool:
        """Whether the ball would brush the other player on its way out, or its striker on its way back."""
        other, own = self._reach.feet, self._arena.stance(self._seat, self._start)
        if forecast.clearances_m(np.array([(other[0], other[2])]), "out")[0] < CLEAR_M:
            return True
        return bool(forecast.clearances_m(np.array([(own[0], own[2])]), "back")[0] < CLEAR_M)
