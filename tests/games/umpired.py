"""A court with a referee, and two players who stand where they are told and swing real racquets."""

from benchmarks.matches import new_game
from engine.events import TICK_HZ, TICK_S
from engine.spatial.pose import Pose
from engine.spatial.rotation import from_axes
from engine.spatial.vector import RIGHT, ZERO, across, add_scaled, distance, unit
from games.ballistics import velocity_to
from games.referee.sports import Stance

CHEST_M = 1.4


class Umpired:
    """Places are (across, up, from the front wall), as the rules give them."""

    def __init__(self, name, strict=True, **rules):
        game = new_game(name, difficulty="real", strict=strict, **rules)
        self.world, self.referee, self.ball = game.world, game.referee, game.ball
        self.racquets, self.front_m = [seat.racquet for seat in game.seats], game.rules.low[2]
        self.squash, self.touched, self.chests = name == "squash-match", [], [ZERO, ZERO]
        for racquet in self.racquets:
            self.world.set_solid(racquet, False)

    @property
    def score(self):
        return self.referee.score

    @property
    def ball_at(self):
        x, y, z = self.world.position(self.ball)
        return (x, y, z - self.front_m)

    def at(self, place):
        return (place[0], place[1], place[2] + self.front_m)

    def stand(self, seat, across_m, depth_m):
        self.chests[seat] = self.at((across_m, CHEST_M, depth_m))

    def tick(self):
        contacts = list(self.world.step())
        self.touched += [contact.surface for contact in contacts]
        stances = [Stance(chest, chest) for chest in self.chests]
        self.referee.watch(contacts, stances if self.referee.book.strict else ())

    def until(self, happened=lambda: False):
        """Or until the referee stops play."""
        for _ in range(10 * TICK_HZ):
            if happened() or not self.score.in_play:
                return self
            self.tick()
        raise AssertionError(f"play never ended, after {self.touched}")

    def ending(self):
        last = self.until().score.last
        return last.reason, last.winner

    def drop(self, place=None):
        """From where a server should, with both players at their stations."""
        sport, server, box = self.referee.sport, self.referee.server, self.referee.tally.box
        for seat in (0, 1):
            self.stand(seat, *sport.station(seat == server, box))
        self.world.launch(
            self.ball, self.at(place or ((1.2 * box, 1.3, 5.8) if self.squash else (1, 1.5, 5.3)))
        )
        self.referee.serve()
        return self

    def rebound(self):
        return self.until(lambda: self.referee.play.bounces and self.world.state(self.ball).velocity[1] < 0)

    def strike(self, seat, target, speed_mps, start=None):
        """The ball is first put at `start`."""
        world = self.world
        if start:
            world.launch(self.ball, self.at(start))
        place, target = world.position(self.ball), self.at(target)
        return self.hit(
            seat, velocity_to(world, self.ball, place, target, distance(place, target) / speed_mps)
        )

    def hit(self, seat, leaving):
        """Sweeps a racquet through the ball, so that it leaves at this velocity."""
        world, racquet, ball = self.world, self.racquets[seat], self.world.state(self.ball)
        place = ball.pose.position
        stroke = world.stroke_for(self.ball, racquet, ball, leaving)
        centre = add_scaled(place, stroke.normal, -stroke.clearance_m - 0.001)
        facing = from_axes(unit(across(RIGHT, stroke.normal), RIGHT), stroke.normal)
        world.move(racquet, Pose(centre, facing), jump=True)
        world.move(racquet, Pose(add_scaled(centre, stroke.velocity, TICK_S), facing))
        world.set_solid(racquet, True)
        self.tick()
        assert self.touched[-1] == racquet
        world.set_solid(racquet, False)
        self.touched = []
        return self

    def serve(self, target=None, speed_mps=None):
        """A good one, unless told otherwise. It runs until it has landed."""
        self.drop()
        return (self if self.squash else self.rebound()).deliver(target, speed_mps)

    def deliver(self, target=None, speed_mps=None):
        good = ((0.2 * self.referee.tally.box, 3.4, 0), 24) if self.squash else ((1.4, 2.6, 0), 15)
        self.strike(self.referee.server, target or good[0], speed_mps or good[1])
        return self.until(lambda: self.referee.play.bounces)

    def returned(self, target, speed_mps, start=(0, 1, 7), other=(-2.7, 9.3)):
        """The receiver's shot at a good serve. They step aside, and the other player stands at `other`."""
        server = self.serve().referee.server
        self.stand(server, *other)
        self.stand(1 - server, 2.7, 9.3)
        return self.strike(1 - server, target, speed_mps, start)

    def won_by(self, seat):
        """One rally: an ace, or a return that drops dead."""
        if seat == self.referee.server:
            self.serve()
            self.chests = [self.at((0, -5, 0))] * 2
            return self.until().score
        return self.returned((0, 1.2, 0), 22).until().score
