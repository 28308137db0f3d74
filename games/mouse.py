"""Playing with a pointer: it guides the racquet across the court, and the body finds the depth."""

import random
from collections.abc import Sequence

from engine.events import TICK_HZ, Edit, Role, Sample, Serve
from engine.spatial.vector import FORWARD, Vector, across, add_scaled, clamp, length, scale, sub
from games.forecast import HIGHEST_M, LOWEST_M, Forecast, Lookout, Meeting
from games.game import Game
from games.puppet import Puppet
from games.shots import choose_shot, eased

REACH_M = (0.7, 0.3)  # how far from the ball the pointer may be, at the start of a rally and at its hardest
EARLIEST_S = (0.8, 0.5)  # how long before the ball arrives a click is taken as meant for it
LATEST_S = 0.05  # the quickest swing
AUTOMATIC_S = 0.25  # an automatic swing starts this long before the ball arrives
AIM_GAIN = 2.0  # a pointer beside the ball sends it that way, by this many times the distance
HELD_BACK_M = 0.25  # the racquet waits this far behind the place where it will meet the ball
BREATHER_S = 0.3  # a click this soon after a lost rally was a late swing, not a serve


class MousePlayer:
    def __init__(self, game: Game, seed: int) -> None:
        self.automatic = False
        self.pace = 1.0  # of game time. However slow that is, the racquet keeps up with the pointer
        self._game, self._lookout, self._puppet = game, Lookout(game), Puppet(game)
        self._chance = random.Random(seed)
        self._sight: tuple[Vector, Vector] | None = None
        self._clicked = False
        self._met: Forecast | None = None  # the flight that a swing is already on its way to

    def point(self, eye: Vector, direction: Vector) -> None:
        self._sight = eye, direction

    def click(self) -> None:
        self._clicked = True

    @property
    def reach_m(self) -> float:
        return eased(REACH_M, self._game.referee.score.rally)

    @property
    def earliest_s(self) -> float:
        return eased(EARLIEST_S, self._game.referee.score.rally)

    @property
    def pointed_at(self) -> Vector | None:
        """A point on the line of sight, about as far away as the player."""
        if self._sight is None:
            return None
        eye, direction = self._sight
        return add_scaled(eye, direction, length(sub(self._puppet.home, eye)))

    def coming(self) -> Meeting | None:
        """Where the ball is best met, until the player has swung for it or it has gone by."""
        forecast = self._lookout.forecast()
        if (
            forecast
            and forecast is not self._met
            and forecast.best
            and forecast.best.tick > self._game.world.tick
        ):
            return forecast.best
        return None

    def wait_s(self, meeting: Meeting) -> float:
        return (meeting.tick - self._game.world.tick) / TICK_HZ

    def is_on(self, meeting: Meeting) -> bool:
        """Whether the pointer is near enough for a swing to reach."""
        return self._sight is not None and length(self._beside(meeting)) < self.reach_m

    def inputs(self, roles: Sequence[Role]) -> tuple[list[Sample], list[Edit]]:
        """For the next tick."""
        clicked, self._clicked = self._clicked, False
        forecast, edits = self._lookout.forecast(), list[Edit]()
        if forecast is None:
            if clicked and self._game.idle_s >= BREATHER_S:
                edits.append(Serve())
        elif not self._puppet.swinging and (clicked or (self.automatic and self._is_time())):
            self._swing(forecast)
        return self._puppet.samples(self._goal(forecast), roles, 1 / self.pace), edits

    def _is_time(self) -> bool:
        meeting = self.coming()
        return bool(meeting and self.is_on(meeting) and 2 * LATEST_S < self.wait_s(meeting) < AUTOMATIC_S)

    def _swing(self, forecast: Forecast) -> None:
        game = self._game
        ticks = range(
            *(game.world.tick + round(ahead_s * TICK_HZ) for ahead_s in (LATEST_S, self.earliest_s))
        )
        meeting = forecast.near(*self._sight, self.reach_m, ticks) if self._sight else None
        if meeting is None:
            self._puppet.swing_at_nothing()
            return
        aim = scale(self._beside(meeting), AIM_GAIN)
        self._puppet.swing(meeting, choose_shot(game, meeting.ball.pose.position, aim, self._chance))
        self._met = forecast

    def _beside(self, meeting: Meeting) -> Vector:
        """From the ball to the nearest point of the line of sight."""
        eye, direction = self._sight or (meeting.ball.pose.position, FORWARD)
        return across(sub(eye, meeting.ball.pose.position), direction)

    def _goal(self, forecast: Forecast | None) -> Vector:
        """Under the pointer, on a plane just behind or below the place where the ball will be met."""
        if self._sight is None:
            return self._puppet.home
        place = forecast.best.ball.pose.position if forecast and forecast.best else self._puppet.home
        axis, level = (
            (1, place[1] - HELD_BACK_M / 2)
            if self._game.rules.shot == "upward"
            else (2, place[2] + HELD_BACK_M)
        )
        eye, direction = self._sight
        x, y, z = add_scaled(eye, direction, max((level - eye[axis]) / min(direction[axis], -0.02), 0.0))
        waist_m = self._game.rules.waist[1]
        return (x, level if axis == 1 else clamp(y, waist_m + LOWEST_M, waist_m + HIGHEST_M), z)
