"""What the ball in play will do if left alone: how the referee will call it, and where it is best met."""

import math
from typing import Literal, NamedTuple

import numpy as np

from engine.events import TICK_HZ
from engine.snapshot import Contact, Floats
from engine.spatial.vector import Vector
from engine.world.world import State, World
from games.referee.book import Book, Play
from games.rules import Heights, Rules

HORIZON_S = 5.0  # at full pace
CHUNK_TICKS = 100  # the ball is flown this far at a time, until the rally would be over
MOST_BALL_TICKS = 100_000  # bounds the work in a world of many balls
WALL_CLEARANCE_M = 0.06
RUN_MPS, REACTION_S = 4.5, 0.2  # of a player who is carried to the ball
STANCE_M = (0.8, -0.7)  # from the feet to a forehand, and to a backhand, towards the forehand side
BACKHAND_SHARE = 0.28  # of the court's width
OVERHEAD_M = 1.0  # above the waist
LUNGE_M = 0.45
# A meeting's strain is 1 for being this far from ideal, and has these added.
HEIGHT_M, RUN_M, SPOT_M = 0.3, 1.5, 0.2
VOLLEY, CHASE, CRAMPED, JAMMED, LATE = 4.0, 4.0, 3.0, 4.0, 20.0
CRAMPED_M = 0.35  # from a wall


class Reach(NamedTuple):
    """What a player can get to. Speeds and times are those at full pace."""

    heights: Heights
    feet: Vector
    side: float  # the sign of X on the forehand side
    run_mps: float = RUN_MPS
    reaction_s: float = REACTION_S
    spot: Vector | None = None  # for a player who stays put: where the ball must come


class Meeting(NamedTuple):
    tick: int  # the world's
    ball: State
    strain: float  # 0 for a ball that sits up, and over LATE for one that cannot be reached in time


def backhand_line_m(rules: Rules, side: float) -> float:
    """The X beyond which there is no room for a forehand."""
    return rules.middle_m - side * (0.5 - BACKHAND_SHARE) * (rules.high[0] - rules.low[0])


class Forecast:
    def __init__(self, empty: World, ball: str, book: Book, play: Play, reach: Reach) -> None:
        """Runs `empty` on. `reach` is that of whoever is to hit the ball."""
        self.seat, self._book, self._ball, self._pace = book.next_seat(play), book, ball, empty.pace
        self._first_tick, self._start = empty.tick + 1, empty.position(ball)
        self._landings: list[Contact] = []
        plays = self._fly(empty, play)
        self.outcome = plays[-1][1]
        self._at_wall = next((index for index, play in plays if play.stage != "struck"), None)
        self._awkward = self._awkwardness(plays)
        self._strain = self._strain_for(reach)
        self.best = self._easiest(self._strain)

    def meeting_for(self, reach: Reach) -> Meeting | None:
        return self._easiest(self._strain_for(reach))

    def holds(self, world: World) -> bool:
        """Whether the ball is still on this path."""
        index, position = world.tick - self._first_tick, world.position(self._ball)
        if index < 0:
            return position == self._start
        return index < len(self._path) and position == tuple(self._path[index, :3].tolist())

    def landing(self, tick: int) -> Vector | None:
        """Where the ball next meets the floor."""
        return next((contact.point for contact in self._landings if contact.time_s * TICK_HZ > tick), None)

    def near(self, origin: Vector, direction: Vector, within_m: float, ticks: range) -> Meeting | None:
        """The best meeting during these ticks that is this close to a line of sight."""
        offset = self._path[:, :3] - origin
        aside_m = np.linalg.norm(offset - np.outer(offset @ direction, direction), axis=1)
        tick = self._first_tick + np.arange(len(offset))
        allowed = (aside_m < within_m) & (tick >= ticks.start) & (tick < ticks.stop)
        return self._easiest(np.where(allowed, self._strain, np.inf))

    def passing(self, place: Vector, ticks: range, within_m: float) -> State | None:
        """The ball as it is nearest to a player at this place, unless it is then overhead or further off."""
        path = self._path[max(ticks.start - self._first_tick, 0) : max(ticks.stop - self._first_tick, 1)]
        if not len(path):
            return None
        apart_m = np.hypot(path[:, 0] - place[0], path[:, 2] - place[2])
        index = apart_m.argmin()
        near = apart_m[index] < within_m and path[index, 1] < self._book.rules.waist[1] + OVERHEAD_M
        return State.of(path[index]) if near else None

    def clearances_m(self, places: Floats, leg: Literal["out", "back"]) -> Floats:
        """How near the ball comes to players at these rows of X and Z, before or after the front wall."""
        end = self.best.tick - self._first_tick + 1 if self.best else None
        path = self._path[: self._at_wall : 2] if leg == "out" else self._path[self._at_wall : end : 2]
        path = path[path[:, 1] < self._book.rules.waist[1] + OVERHEAD_M]
        squares = (path[:, 0] - places[:, :1]) ** 2 + (path[:, 2] - places[:, 1:]) ** 2
        nearest: Floats = np.sqrt(squares.min(axis=1, initial=np.inf))
        return nearest

    def _fly(self, world: World, play: Play) -> list[tuple[int, Play]]:
        """Fills the path, and gives the state of play from each index on."""
        book, column = self._book, world.balls.index(self._ball)
        ticks = max(2, min(round(HORIZON_S * TICK_HZ / world.pace), MOST_BALL_TICKS // len(world.balls)))
        trail, plays, end = world.new_trail(ticks), [(0, play)], 0
        while end < ticks and not play.verdict:
            chunk = trail[end : end + CHUNK_TICKS]
            end += len(chunk)
            for contact in world.step(len(chunk), chunk):
                if contact.ball == self._ball:
                    play = book.after(play, contact)
                    plays.append((max(int(contact.time_s * TICK_HZ) + 1 - self._first_tick, 0), play))
                    if contact.surface in book.floors:
                        self._landings.append(contact)
                    if play.verdict:
                        break
            if not play.verdict and book.is_out(world.position(self._ball)):
                play = book.left_court(play)
                plays.append((end - 1, play))
        self._path = trail[:end, column]
        return plays

    def _awkwardness(self, plays: list[tuple[int, Play]]) -> Floats:
        """The strain at each tick that is the same for any player; infinite where there is no stroke."""
        book, rules, path = self._book, self._book.rules, self._path
        awkward, first = np.full(len(path), np.inf), plays[0][1]
        if first.stage != "dropped" and self.outcome.verdict in ("lost", "fault"):
            return awkward  # a ball that is going out is left alone
        for index, play in plays:
            volley = rules.shot == "forward" and play.stage == "free" and not play.bounces
            awkward[index:] = VOLLEY * volley if book.can_be_hit(play) else np.inf
            if index:  # no stroke fits in so near a surface
                awkward[max(index - 3, 0) : index + 4] = np.inf
        x, z = path[:, 0], path[:, 2]
        room_m = np.minimum(
            np.minimum(x - rules.low[0], rules.high[0] - x), np.minimum(z - rules.low[2], rules.high[2] - z)
        )
        awkward[room_m <= WALL_CLEARANCE_M] = np.inf
        if rules.shot == "upward" or first.stage == "dropped":
            awkward[path[:, 8] >= 0] = np.inf
        elif rules.full_court:
            awkward += CHASE * (path[:, 9] <= 0) + CRAMPED * (room_m < CRAMPED_M)
        else:
            awkward[path[:, 9] <= 0] = np.inf
        if first.serve:
            awkward[z < book.returns_from_m] = np.inf
        return awkward

    def _strain_for(self, reach: Reach) -> Floats:
        rules, (x, y, z) = self._book.rules, self._path[:, :3].T
        strain: Floats = self._awkward + ((y - reach.heights.easiest_m) / HEIGHT_M) ** 2
        strain[(y <= reach.heights.lowest_m) | (y >= reach.heights.highest_m)] = np.inf
        if reach.spot:
            strain += ((x - reach.spot[0]) ** 2 + (z - reach.spot[2]) ** 2) / SPOT_M**2
        elif rules.full_court:
            backhand = reach.side * (x - backhand_line_m(rules, reach.side)) < 0
            stance_m = x - reach.side * np.where(backhand, STANCE_M[1], STANCE_M[0])
            run_m = np.hypot(stance_m - reach.feet[0], z - reach.feet[2])
            running_s = np.arange(len(x)) * (self._pace / TICK_HZ) - reach.reaction_s
            short_m = run_m - reach.run_mps * (running_s - 0.15)  # it takes a moment to set up a stroke
            vx, vz = self._path[:, 7], self._path[:, 9]
            strain += JAMMED * (vx * (x - stance_m) > 0.6 * np.abs(vz))  # it comes by way of the body
            strain += (run_m / RUN_M) ** 2 + LATE * np.maximum(short_m / LUNGE_M, 0.0)
        elif rules.shot == "forward":
            strain += (z - rules.waist[2]) ** 2
        return strain

    def _easiest(self, strain: Floats) -> Meeting | None:
        index = int(strain.argmin())
        if strain[index] == math.inf:
            return None
        return Meeting(self._first_tick + index, State.of(self._path[index]), float(strain[index]))
