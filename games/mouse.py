"""Playing with a pointer: it guides the racquet across the court, and the body finds the depth."""

import random
from collections.abc import Sequence

from engine.events import TICK_HZ, Edit, Role, Sample, Serve
from engine.spatial.vector import FORWARD, Vector, across, add_scaled, clamp, ease, length, scale, sub
from games.arena import PLAYER, Arena
from games.forecast import Forecast, Meeting
from games.planner import Planner
from games.puppet.puppet import HELD_BACK_M, LATEST_S, Puppet
from games.shots import Shot, eased, small_court_shot

REACH_M = (0.7, 0.3)  # how far from the ball the pointer may be, at the start of a rally and at its hardest
EARLIEST_S = (0.8, 0.5)  # how long before the ball arrives a click is taken as meant for it
AUTOMATIC_S = 0.25  # an automatic swing starts this long before the ball arrives
AIM_GAIN = 2.0  # a pointer beside the ball sends it that way, by this many times the distance
SERVE_AIM, DRILL_AIM = 0.1, 0.6  # of that gain
LOWEST_AIM_M = 0.55  # above the tin: on a full court, a pointer below the ball hits it lower, and harder
LOW_HASTE = 0.25  # the share of its time of flight that such a shot saves
LATE_CLICK_S = 0.3  # a click this soon after a lost rally was a late swing, not a serve


class MousePlayer:
    def __init__(self, game: Arena, seed: int) -> None:
        self.automatic = False
        self.pace = 1.0  # of game time. However slow that is, the racquet keeps up with the pointer
        self.game, self._puppet = game, Puppet(game, PLAYER)
        self._chance = random.Random(seed)
        self._sight: tuple[Vector, Vector] | None = None
        self._clicked = False
        self._met: Forecast | None = None  # the flight that a swing is already on its way to
        self._plan: tuple[Forecast, Planner] | None = None

    def point(self, eye: Vector, direction: Vector) -> None:
        self._sight = eye, direction

    def click(self) -> None:
        self._clicked = True

    @property
    def reach_m(self) -> float:
        return eased(REACH_M, self.game.referee.score.rally) * self.game.rules.assistance.racquet_size

    @property
    def earliest_s(self) -> float:
        return eased(EARLIEST_S, self.game.referee.score.rally)

    @property
    def pointed_at(self) -> Vector | None:
        """A point on the line of sight, about as far away as the player."""
        if self._sight is None:
            return None
        eye, direction = self._sight
        return add_scaled(eye, direction, length(sub(self._puppet.home, eye)))

    def coming(self) -> Meeting | None:
        """Where the ball is best met, until the player has swung for it or it has gone by."""
        forecast = self.game.forecast
        if (
            forecast
            and forecast.seat == PLAYER
            and forecast is not self._met
            and forecast.best
            and forecast.best.tick > self.game.world.tick
        ):
            return forecast.best
        return None

    def wait_s(self, meeting: Meeting) -> float:
        return (meeting.tick - self.game.world.tick) / TICK_HZ

    def is_on(self, meeting: Meeting) -> bool:
        """Whether the pointer is near enough for a swing to reach."""
        return self._sight is not None and length(self._beside(meeting)) < self.reach_m

    def inputs(self, roles: Sequence[Role]) -> tuple[list[Sample], list[Edit]]:
        """For the next tick."""
        clicked, self._clicked = self._clicked, False
        forecast, edits = self.game.forecast, list[Edit]()
        if forecast and self.game.rules.full_court and (meeting := self.coming()):
            self._planner(forecast, meeting).think()
        if not self.game.referee.score.in_play:
            if clicked and self.game.idle_s >= LATE_CLICK_S:
                edits.append(Serve())
        elif not self._puppet.swinging and (clicked or (self.automatic and self._is_time())):
            self._swing(forecast)
        return self._puppet.samples(self._goal(forecast), roles, 1 / self.pace), edits

    def _is_time(self) -> bool:
        meeting = self.coming()
        return bool(meeting and self.is_on(meeting) and 2 * LATEST_S < self.wait_s(meeting) < AUTOMATIC_S)

    def _swing(self, forecast: Forecast | None) -> None:
        game = self.game
        ticks = range(
            *(game.world.tick + round(ahead_s * TICK_HZ) for ahead_s in (LATEST_S, self.earliest_s))
        )
        if game.rules.full_court:  # the feet are already on their way to one place
            meeting = self.coming()
            meeting = meeting if meeting and meeting.tick in ticks and self.is_on(meeting) else None
        else:
            meeting = forecast.near(*self._sight, self.reach_m, ticks) if forecast and self._sight else None
        if meeting is None or forecast is None:
            self._puppet.swing_at_nothing()
            return
        aim = scale(self._beside(meeting), AIM_GAIN)
        if game.rules.full_court:
            shot = self._aimed(self._planner(forecast, meeting).shot(), aim)
        else:
            shot = small_court_shot(game, meeting.ball.pose.position, aim, self._chance)
        self._puppet.swing(meeting, shot)
        self._met = forecast

    def _planner(self, forecast: Forecast, meeting: Meeting) -> Planner:
        """Finds a plain, safe shot, which the pointer then bends."""
        if self._plan is None or self._plan[0] is not forecast:
            self._plan = forecast, Planner(self.game, PLAYER, meeting, ("rally",), 0.0, self._chance)
        return self._plan[1]

    def _aimed(self, shot: Shot, aim: Vector) -> Shot:
        game = self.game
        if game.rules.machine or shot.kind == "serve":
            return shot.shifted(scale((aim[0], aim[1], 0.0), DRILL_AIM if game.rules.machine else SERVE_AIM))
        low = ease(-aim[1] / (AIM_GAIN * self.reach_m))
        down_m = shot.target[1] - game.rules.low[1] - game.referee.book.tin_m - LOWEST_AIM_M
        return shot.shifted((aim[0], -low * down_m, 0.0))._replace(
            flight_s=shot.flight_s * (1 - LOW_HASTE * low)
        )

    def _beside(self, meeting: Meeting) -> Vector:
        """From the ball to the nearest point of the line of sight."""
        eye, direction = self._sight or (meeting.ball.pose.position, FORWARD)
        return across(sub(eye, meeting.ball.pose.position), direction)

    def _goal(self, forecast: Forecast | None) -> Vector:
        """Under the pointer, on a plane just behind or below the place where the ball will be met."""
        if self.game.rules.full_court:
            return self._footwork(forecast)
        if self._sight is None:
            return self._puppet.home
        place = forecast.best.ball.pose.position if forecast and forecast.best else self._puppet.home
        axis, level = (
            (1, place[1] - HELD_BACK_M / 2)
            if self.game.rules.shot == "upward"
            else (2, place[2] + HELD_BACK_M)
        )
        eye, direction = self._sight
        x, y, z = add_scaled(eye, direction, max((level - eye[axis]) / min(direction[axis], -0.02), 0.0))
        heights = self.game.rules.heights
        return (x, level if axis == 1 else clamp(y, heights.lowest_m, heights.highest_m), z)

    def _footwork(self, forecast: Forecast | None) -> Vector:
        """On a full court the body runs by itself, and the pointer is left to aim."""
        if forecast and forecast.seat != PLAYER:
            return self._puppet.standing_by()
        return self._puppet.behind(forecast.best) if forecast and forecast.best else self._puppet.home
