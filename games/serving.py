"""Putting a ball in play: a toss, a drop, a feed, or a ball set in front of a swing."""

import math
import random

from engine.events import TICK_HZ
from engine.spatial.pose import Pose
from engine.spatial.rotation import rotate
from engine.spatial.vector import (
    FORWARD,
    UP,
    ZERO,
    Vector,
    across,
    add_scaled,
    clamp,
    dot,
    length,
    lerp,
    scale,
    sub,
    unit,
)
from games.arena import BREATHER_S, OPPONENT, PLAYER, Arena
from games.ballistics import feed_through
from games.referee.bodies import apart_m
from games.rules import Machine

TOSS_M = 1.0  # how high an upward game's serve rises
FEED_S = 0.55  # from the front wall to the bounce
DROP_REBOUND = 0.68  # of its height
SERVE_TOSS_M = 0.9
OPPONENT_WAITS_S = 2.0  # after a rally, so that the call can be read
IN_PLACE_M = 0.5  # a serve waits until both players are this near their stations,
PATIENCE_S = 3.5  # or until this long after the last rally
SWING_MPS = 3.0  # a racquet this fast, face first and the way the game is played, calls for a ball
HARD_SWING_MPS = 8.0  # faster than any backswing, so the way does not matter
TEE_S = 0.02  # how far ahead of the strings that ball appears
TEE_CLEAR_M = 0.04
SQUARENESS_POWER = 8  # a face that is 10 degrees from square costs a swing an eighth of its worth
PAST_ITS_BEST = 0.99
REBOUND, KEPT_RISE = 1.5, 0.55  # of the racquet's speed, and of the ball's own across the strings
MOST_LIFT_MPS = 8.0


class Server:
    def __init__(self, arena: Arena) -> None:
        self._arena, self._chance = arena, random.Random(arena.rules.seed)
        self._asked = False
        self._best_worth = 0.0  # of the swing under way

    def ask(self) -> None:
        """Playing alone, a ball can be had at any time. In a match or a drill, only when it is due."""
        arena = self._arena
        if arena.rules.full_court:
            self._asked |= arena.awaits_serve
        elif arena.rules.shot == "upward":
            self._toss()
        else:
            x, y, z = arena.rules.waist
            place = (x + 0.62 * arena.seats[PLAYER].side, arena.rules.heights.easiest_m, z - 0.1)
            self._feed(
                arena.rules.inside((x + 0.3 * arena.seats[PLAYER].side, y + 1.1, z - 4), 0.2), place, FEED_S
            )

    def attend(self) -> None:
        """Call in each tick between rallies."""
        arena, referee = self._arena, self._arena.referee
        if machine := arena.rules.machine:
            if self._asked or (referee.score.balls and arena.idle_s > machine.pause_s):
                self._feed_from(machine)
        elif referee.sport:
            if arena.stays_put(PLAYER):  # the boxes cannot alternate round someone who does not move
                players_half = math.copysign(1, arena.sweet_spot(PLAYER)[0] - arena.rules.middle_m)
                referee.tally.box = players_half if referee.server == PLAYER else -players_half
            due = self._asked or (referee.server == OPPONENT and arena.idle_s > OPPONENT_WAITS_S)
            if due and (arena.idle_s > PATIENCE_S or all(map(self._in_place, (PLAYER, OPPONENT)))):
                self._drop(referee.server)

    def meet_swing(self, before: Pose, racquet: Pose) -> None:
        """Put a ball in front of a swing, as it passes its best. It spares a player the keyboard."""
        arena, velocity = self._arena, scale(sub(racquet.position, before.position), TICK_HZ)
        face = rotate(racquet.rotation, UP)
        through_mps = abs(dot(velocity, face))
        face = unit(lerp(rotate(before.rotation, UP), face, 1 + TEE_S * TICK_HZ), face)  # as it will be
        face = scale(face, math.copysign(1, dot(velocity, face)))
        squareness = dot(face, UP if arena.rules.shot == "upward" else FORWARD)
        swinging = through_mps > max(
            SWING_MPS if squareness > 0.5 else HARD_SWING_MPS, 0.7 * length(velocity)
        )
        worth = through_mps * max(squareness, 0.5) ** SQUARENESS_POWER
        self._best_worth = max(self._best_worth, worth) if swinging else 0.0
        if worth < PAST_ITS_BEST * self._best_worth and arena.awaits_serve and arena.idle_s > BREATHER_S:
            self._tee(add_scaled(racquet.position, velocity, TEE_S), face, through_mps)

    def _tee(self, place: Vector, face: Vector, through_mps: float) -> None:
        arena = self._arena
        carried = arena.world.resting_on(arena.ball) == arena.racquet
        if arena.rules.inside(place, 0.05) != place or carried or arena.area.forbids(place):
            return
        rising = across(scale(UP, self._lift_mps(place, scale(face, REBOUND * through_mps))), face)
        start = add_scaled(add_scaled(place, face, TEE_CLEAR_M), rising, -TEE_S)
        self._launch(arena.rules.inside(start, 0.04), rising, teed=True)

    def _lift_mps(self, place: Vector, shot: Vector) -> float:
        """How fast the ball must be rising for a shot that is too flat to carry to the front wall."""
        rules = self._arena.rules
        if rules.shot == "upward" or shot[2] > -SWING_MPS:
            return 0.0
        flight_s = max((rules.low[2] - place[2]) / shot[2], 0.1)
        climb_mps = (rules.waist[1] + self._arena.referee.book.serve_height_m - place[1]) / flight_s
        lacking_mps = climb_mps + self._arena.world.gravity * flight_s / 2 - shot[1]
        return clamp(lacking_mps / KEPT_RISE, 0.0, MOST_LIFT_MPS)

    def _in_place(self, seat: int) -> bool:
        arena = self._arena
        return arena.stays_put(seat) or apart_m(arena.reach(seat).feet, arena.station(seat)) < IN_PLACE_M

    def _toss(self) -> None:
        arena = self._arena
        start = add_scaled(arena.world.position(arena.racquet), UP, 0.25)
        start = arena.area.drawn_in(start) if arena.is_tracked(PLAYER) else start
        self._launch(arena.rules.inside(start, 0.3), self._rising(TOSS_M))

    def _drop(self, seat: int) -> None:
        """So that the ball comes down through the sweet spot, after a bounce if the sport has one."""
        arena = self._arena
        x, y, z = arena.rules.inside(arena.sweet_spot(seat), 0.1)
        if arena.referee.book.drop_bounces:
            floor_m = arena.rules.low[1]
            self._launch((x, floor_m + (y + 0.1 - floor_m) / DROP_REBOUND, z), ZERO)
        else:
            self._launch((x, y, z), self._rising(SERVE_TOSS_M))

    def _feed_from(self, machine: Machine) -> None:
        fed = machine.balls - (self._arena.referee.score.balls or machine.balls)
        feed = machine.feeds[fed % len(machine.feeds)]
        place = add_scaled(feed.to, (feed.spread_m, 0.0, 0.0), self._chance.uniform(-1, 1))
        self._feed(machine.position, place, feed.flight_s)

    def _feed(self, start: Vector, place: Vector, flight_s: float) -> None:
        arena = self._arena
        if arena.stays_put(PLAYER) or (arena.is_tracked(PLAYER) and not arena.rules.full_court):
            place = arena.sweet_spot(PLAYER)
        empty, place = arena.world.without_racquets(), arena.rules.inside(place, 0.15)
        self._launch(start, feed_through(empty, arena.ball, start, place, arena.rules.low[1], flight_s))

    def _rising(self, height_m: float) -> Vector:
        return (0.0, math.sqrt(2 * max(self._arena.world.gravity, 0.0) * height_m), 0.0)

    def _launch(self, position: Vector, velocity: Vector, teed: bool = False) -> None:
        self._asked = False
        self._arena.world.launch(self._arena.ball, position, velocity)
        self._arena.referee.serve(teed)
