"""The state of a game: all that its players, human or not, may look at."""

import numpy as np

from engine.events import TICK_HZ, SetPlayArea
from engine.snapshot import Segment
from engine.spatial.vector import Vector, add, lerp
from engine.world.objects import Racquet
from engine.world.world import World
from games.area import PlayArea
from games.file import MATCH_BALL, GameFile, playable
from games.forecast import STANCE_M, Forecast, Reach, backhand_line_m
from games.referee.bodies import apart_m
from games.referee.referee import Referee
from games.referee.sports import Sport
from games.rules import FootworkKind
from tracking.player import Player
from tracking.rig import Avatar, Rig

PLAYER, OPPONENT = 0, 1
BREATHER_S = 0.5  # after a rally, before a swing can call for the next ball
AHEAD_M = 0.2  # a puppet meets the ball this far in front of its feet
STRETCH_M = 0.7  # a player who stays put can meet a ball this far from the ideal place
# The places, from the centre of the court, among which a player chooses where to wait.
WAITING_M = np.array([(x, z) for x in (0.0, -0.9, 0.9, -1.8, 1.8) for z in (0.0, 0.9, -0.9, 1.8)])
ELBOW_ROOM_M, LANE_M, BALL_ROOM_M = 1.7, 1.1, 0.9  # kept from the striker, from their shot, and from the ball


class Seat:
    """One player's body and racquet."""

    def __init__(self, rig: Rig, racquet: str) -> None:
        self.rig, self.racquet = rig, racquet
        self.avatar: Avatar | None = None  # as last tracked
        self.racquet_size = 1.0  # of that in the world file

    @property
    def side(self) -> float:
        """The sign of X on the forehand side."""
        return self.rig.player.side

    @property
    def chest(self) -> Vector:
        if self.avatar is None:
            return self.rig.spot
        x, y, z = self.avatar.body.poses[Segment.CHEST, :3].tolist()
        return (x, y, z)


class Arena:
    def __init__(self, file: GameFile, player: Player) -> None:
        self.file, self.rules = file, file.game
        self.world = World(playable(file))
        leaves = self.world.leaves
        self.ball = max(
            self.world.balls, key=lambda name: (name in self.world.free, MATCH_BALL in leaves[name].tags)
        )
        racquets = [name for name, leaf in leaves.items() if isinstance(leaf, Racquet)]
        bodies = (player, Player()) if self.rules.match else (player,)
        self.seats = [Seat(Rig(b, self.rules.waist), name) for b, name in zip(bodies, racquets, strict=False)]
        self.rig, self.racquet = self.seats[PLAYER].rig, racquets[PLAYER]
        self.referee = Referee(self.rules, self.world, self.ball, racquets[: len(bodies)])
        self.area = PlayArea(self.rig, SetPlayArea())
        self.ticks = 0
        self.idle_s = BREATHER_S  # since the ball was last in play
        self.forecast: Forecast | None = None  # the same object until the ball is hit; None between rallies
        self.unseen_s = 0.0  # online: how long the ball had flown when news of the last hit came
        self.waiting_place = self.rules.waist  # for whoever is not to hit the ball

    @property
    def time_s(self) -> float:
        return self.ticks / TICK_HZ

    @property
    def avatar(self) -> Avatar | None:
        return self.seats[PLAYER].avatar

    @property
    def footwork(self) -> FootworkKind:
        """A player who sees through their own eyes is never moved unasked, and never in full view."""
        if "head" in self.rig.roles.values() and not self.rig.in_room:
            return "none" if self.rules.footwork in (None, "none") else "blink"
        return self.rules.footwork or "glide"

    @property
    def awaits_serve(self) -> bool:
        """Whether nothing will happen until the player serves."""
        score = self.referee.score
        return not (score.in_play or score.balls or self.referee.server == OPPONENT or self.referee.halted)

    def racquet_radius_m(self, seat: int) -> float:
        return next(
            thing.size[0] / 2 for thing in self.world.things if thing.name == self.seats[seat].racquet
        )

    def size_racquet(self, number: int, size: float) -> None:
        seat = self.seats[number]
        if size != seat.racquet_size:
            leaf = self.world.leaves[seat.racquet]
            if isinstance(leaf, Racquet) and any(item is leaf for item in self.world.file.objects):
                self.world.set_property(leaf.name, "radius", leaf.radius * (size / seat.racquet_size))
            seat.racquet_size = size

    def stays_put(self, seat: int) -> bool:
        return seat == PLAYER and self.footwork == "none"

    def is_tracked(self, seat: int) -> bool:
        """Whether a person moves this body, rather than a puppet."""
        return seat == PLAYER and not self.rig.in_room

    def reach(self, seat: int) -> Reach:
        tracked, side = self.is_tracked(seat), self.seats[seat].side
        heights = self.area.heights(self.rules.heights) if tracked else self.rules.heights
        feet = self.rig.stands_at if tracked else self.seats[seat].chest
        return Reach(heights, feet, side, spot=self.sweet_spot(seat) if self.stays_put(seat) else None)

    def sweet_spot(self, seat: int) -> Vector:
        """Where a forehand meets the ball, for a person where they are or for a puppet at its station."""
        side, heights = self.seats[seat].side, self.rules.heights
        if self.is_tracked(seat):
            spot = self.area.sweet_spot(side, self.area.heights(heights).easiest_m)
            if self.rules.inside(spot, 0.2)[0] == spot[0] or not self.stays_put(seat):
                return spot
            return self.area.sweet_spot(-side, spot[1])
        x, _, z = self.station(seat)
        return (x + side * STANCE_M[0], heights.easiest_m, z - AHEAD_M)

    def stroke_side(self, seat: int, place: Vector) -> float:
        """The sign of X from the body to a ball that is met here."""
        side = self.seats[seat].side
        return side if side * (place[0] - backhand_line_m(self.rules, side)) >= 0 else -side

    def stance(self, seat: int, place: Vector) -> Vector:
        """Where to stand for a ball that is met here."""
        return add(place, (-self.stroke_side(seat, place) * STANCE_M[0], 0.0, AHEAD_M))

    def station(self, seat: int) -> Vector:
        """Where to stand for the next serve."""
        referee, sport = self.referee, self.referee.sport
        if sport is None or self.stays_put(seat):
            return self.rules.waist
        aside_m, depth_m = sport.station(seat == referee.server, referee.tally.box)
        return (self.rules.middle_m + aside_m, self.rules.waist[1], sport.front_m + depth_m)

    def look_ahead(self) -> None:
        """Call after each tick, to keep the forecast current."""
        world, referee = self.world, self.referee
        over = not referee.score.in_play or referee.play.verdict  # online, the call may be on its way
        if over or self.ball not in world.free or world.resting_on(self.ball):
            self.forecast = None
        elif self.forecast is None or not self.forecast.holds(world):
            reach = self.reach(referee.next_seat)
            forecast = Forecast(world.without_racquets(), self.ball, referee.book, referee.play, reach)
            if reach.spot and forecast.best and not self._within_stretch(forecast.best.ball.pose.position):
                forecast.best = None
            self.forecast = forecast
            if referee.sport:
                self.waiting_place = self._out_of_the_way(forecast, referee.sport)

    def _within_stretch(self, place: Vector) -> bool:
        if self.is_tracked(PLAYER):
            return self.area.holds(place)
        return apart_m(place, self.sweet_spot(PLAYER)) < STRETCH_M

    def _out_of_the_way(self, forecast: Forecast, sport: Sport) -> Vector:
        """As near the centre as leaves the other player the ball, room to swing and a shot at the wall."""
        waiting, rules = 1 - forecast.seat, self.rules
        if self.referee.play.stage == "dropped" or self.stays_put(waiting):
            return self.station(waiting)
        places = WAITING_M + np.array((rules.middle_m, sport.front_m + sport.centre_m))
        here, (x, z) = self.seats[waiting].chest, places.T
        cost = np.hypot(*WAITING_M.T) + 0.7 * np.hypot(x - here[0], z - here[2])
        cost += 12 * np.maximum(BALL_ROOM_M - forecast.clearances_m(places, "back"), 0.0)
        if forecast.best:
            ball = forecast.best.ball.pose.position
            feet = lerp(ball, self.stance(forecast.seat, ball), 0.6)
            cost += 12 * np.maximum(ELBOW_ROOM_M - np.hypot(x - feet[0], z - feet[2]), 0.0)
            cost += 6 * np.maximum(LANE_M - np.abs(x - ball[0]), 0.0) * (z < ball[2])
        best_x, best_z = places[cost.argmin()].tolist()
        return (best_x, rules.waist[1], best_z)
