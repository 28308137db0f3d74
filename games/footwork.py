"""Carrying a tracked player to the ball, so that a whole court fits within the reach of their arm."""

from engine.events import TICK_HZ, TICK_S
from engine.spatial.vector import UP, ZERO, Vector, across, ease, length, scale, sub
from games.arena import PLAYER, Arena
from games.forecast import RUN_MPS, Forecast

FOLLOW_THROUGH_S = 0.15  # the court stays still this long after a hit
SET_S = 0.45  # a glide tries to end this long before the ball arrives, so that the swing is the player's own
GLIDE_S = (0.25, 1.0)  # the shortest, and the longest unless the way is long
DARKEN_S, BRIGHTEN_S = 0.08, 0.14
NEAR_ENOUGH_M = {"glide": 0.02, "blink": 0.2}


class Footwork:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self.blink = 0.0
        self._occasion: Forecast | tuple[Vector, str] | None = None
        self._step, self._span_s, self._age_s = ZERO, 0.0, 0.0

    def cancel(self) -> None:
        """The player has moved themselves."""
        self._step = ZERO

    def reconsider(self) -> None:
        """The player has been put somewhere else."""
        self._occasion, self._step = None, ZERO

    def move(self, tracked: bool) -> None:
        """Call before each tick. While the hand is lost the ball waits, and so does the player."""
        arena = self._arena
        self.blink = max(self.blink - TICK_S / BRIGHTEN_S, 0.0)
        if not arena.is_tracked(PLAYER) or arena.rig.room_from_tracker is None or arena.stays_put(PLAYER):
            self.reconsider()
            return
        in_play = arena.referee.score.in_play
        occasion = arena.forecast if in_play else (arena.station(PLAYER), arena.footwork)
        if occasion != self._occasion:
            self._occasion = occasion
            self._plan()
        if self._step is not ZERO and tracked:
            self._advance()

    def _plan(self) -> None:
        arena = self._arena
        step, within_s = self._wanted()
        step = across(step, UP)
        self._step = step if length(step) > NEAR_ENOUGH_M[arena.footwork] else ZERO
        running_s = length(step) / (RUN_MPS * arena.world.pace) if arena.rules.full_court else 0.0
        self._span_s = max(min(within_s - FOLLOW_THROUGH_S - SET_S, GLIDE_S[1]), GLIDE_S[0], running_s)
        self._age_s = -FOLLOW_THROUGH_S

    def _wanted(self) -> tuple[Vector, float]:
        """The step to take, and the time that there is for it."""
        arena, forecast, at_leisure_s = self._arena, self._arena.forecast, 2 * GLIDE_S[1]
        if not arena.referee.score.in_play:
            here = arena.rig.stands_at if arena.rules.match else arena.rig.spot
            return sub(arena.station(PLAYER), here), at_leisure_s
        if forecast is None or arena.referee.play.stage == "dropped":
            return ZERO, 0.0
        if forecast.seat != PLAYER:
            clears = arena.footwork == "glide" or arena.referee.book.strict
            return sub(arena.waiting_place, arena.rig.stands_at) if clears else ZERO, at_leisure_s
        if forecast.best is None:
            return ZERO, 0.0
        place = forecast.best.ball.pose.position
        if arena.rules.shot == "upward":
            spot = arena.area.drawn_in(place)
        else:
            spot = arena.area.sweet_spot(arena.stroke_side(PLAYER, place), place[1])
        return sub(place, spot), (forecast.best.tick - arena.world.tick) / TICK_HZ

    def _advance(self) -> None:
        rig, before_s = self._arena.rig, self._age_s
        self._age_s += TICK_S
        if self._arena.footwork == "blink":
            self.blink = min(max(self.blink, self._age_s / DARKEN_S), 1.0)
            if self.blink == 1.0:
                rig.carry(self._step, jump=True)
                self._step = ZERO
        elif self._age_s > 0:
            rig.carry(scale(self._step, ease(self._age_s / self._span_s) - ease(before_s / self._span_s)))
            if self._age_s >= self._span_s:
                self._step = ZERO
