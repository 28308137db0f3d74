"""Putting a ball in play: a toss, a drop, a feed, or a ball set in front of a swing."""

import math
import random

from engine.spatial.pose import Pose
from engine.spatial.rotation import rotate
from engine.spatial.vector import FORWARD, UP, ZERO, Vector, add_scaled, dot, length, unit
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


class Server:
    def __init__(self, arena: Arena) -> None:
        self._arena, self._chance = arena, random.Random(arena.rules.seed)
        self._asked = False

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

    def meet_swing(self, racquet: Pose, velocity: Vector) -> None:
        """Put a ball in front of a swing, if this is one. It spares a player the keyboard."""
        arena, face = self._arena, rotate(racquet.rotation, UP)
        through = dot(velocity, face)
        if abs(through) < max(SWING_MPS, 0.7 * length(velocity)):
            return
        way = UP if arena.rules.shot == "upward" else FORWARD
        if dot(unit(velocity, ZERO), way) < 0.5 and abs(through) < HARD_SWING_MPS:
            return
        if not arena.awaits_serve or arena.idle_s <= BREATHER_S:
            return
        place = add_scaled(racquet.position, velocity, TEE_S)
        place = add_scaled(place, face, math.copysign(TEE_CLEAR_M, through))
        carried = arena.world.resting_on(arena.ball) == arena.racquet
        if arena.rules.inside(place, 0.05) == place and not carried and not arena.area.forbids(place):
            self._launch(place, ZERO, teed=True)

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
