"""The opponent's seat, filled by somebody elsewhere: their moves and poses come in, and ours go out."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from engine.events import TICK_HZ, TICK_S, Restart
from engine.network.avatar import chest_of, unpack
from engine.online import Hear, Hit, Hold, Meet, OnlineEdit, See, Touch
from engine.snapshot import Contact, Floats
from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION
from engine.spatial.vector import add_scaled, distance
from games.arena import OPPONENT, Arena
from games.online.figure import Figure
from games.online.referee import OnlineReferee
from games.online.shown import ShownBall, flight_of
from games.referee import SAME_HIT_S
from games.rules import Rules
from tracking.rig import Avatar

INTERRUPTION_S = 1.5  # the ball waits through a shorter one; after a longer one the rally is played again
MOST_FORWARD_S = 0.25  # of a later hit, the rest of the delay costs its receiver nothing
REMATCH_S = 5.0  # the result of a match stays up at least this long
IN_REACH_M = 1.6  # of the other player's chest


class Rival:
    def __init__(self, arena: Arena) -> None:
        self._arena, self._racquets = arena, [seat.racquet for seat in arena.seats]
        self.referee = arena.referee = OnlineReferee(arena.rules, arena.world, arena.ball, self._racquets)
        self._figure = Figure()
        self._shown: ShownBall | None = None  # None while the true ball is drawn
        self._held, self._interrupted = False, False
        self._touch: Contact | None = None  # the player's, until the ball has left the strings
        self._launched = 0  # the world's tick at the last hit

    def agreed(self, rules: Rules) -> Rules:
        """These rules, except where the two sides must have the same."""
        terms, own = self.referee.terms, self._arena.rules
        if terms is None:
            return rules
        fixed = {key: getattr(own, key) for key in ("match", "bounces", "wall", "low", "high")}
        return replace(rules, pace=terms.pace, racquet_size=terms.racquet_size, seed=terms.seed, **fixed)

    def apply(self, edit: OnlineEdit) -> None:
        arena, referee = self._arena, self.referee
        match edit:
            case Meet():
                referee.begin(edit.terms, edit.side)
                arena.rules, arena.idle_s = self.agreed(arena.rules), 0.0
                self._figure, self._shown, self._touch = Figure(), None, None
                if edit.terms:  # one side's ball may lie where an earlier match left it
                    arena.world.apply(Restart((arena.ball,)))
                arena.seats[OPPONENT].avatar = None
                arena.world.move(self._racquets[OPPONENT], put_away(arena.rules, OPPONENT), jump=True)
                arena.world.set_solid(self._racquets[OPPONENT], False)
            case See() if chest_of(edit.avatar):
                self._figure.add(unpack(edit.avatar), arena.time_s - edit.age_s)
            case Hold():
                self._held = edit.held
                self._interrupted |= edit.held
            case Hear(move) if move.number > referee.number:
                referee.take(move)
                self._interrupted |= edit.age_s > INTERRUPTION_S
                if isinstance(move, Hit):
                    self._run_forward(move, edit.age_s)

    def attend(self) -> None:
        """Call before each tick, whether or not the player is tracked."""
        arena, referee = self._arena, self.referee
        if self._interrupted and referee.owns:
            referee.let("play was interrupted")
        self._interrupted &= referee.score.in_play
        celebrating = referee.score.winner is not None and arena.idle_s < REMATCH_S
        referee.halted = self._held or celebrating or referee.terms is None

    def avatar(self) -> Avatar | None:
        """Call once a tick."""
        seen = self._figure.advance(self._arena.time_s, TICK_S)
        return seen and Avatar({}, *seen, jumped=True)

    def served(self) -> None:
        """The player's ball has just been dropped or tossed."""
        self._shown = None
        self._send(None)

    def follow(self, contacts: Sequence[Contact]) -> tuple[Contact, ...]:
        """Call after the referee has watched a step. Returns the contacts that are to be seen and heard."""
        arena, world = self._arena, self._arena.world
        touches = [c for c in contacts if c.ball == arena.ball and c.surface == arena.racquet]
        self._touch = (self._touch or next(iter(touches), None)) if self.referee.score.in_play else None
        if self._touch:
            self._shown = None
            on_strings = touches or world.resting_on(arena.ball) == arena.racquet
            if not on_strings or world.time_s - self._touch.time_s >= SAME_HIT_S - 2 * TICK_S:
                self._send(Touch(self._touch.point, self._touch.normal, self._touch.speed_mps))
        elif self._shown:
            met = [replace(contact, time_s=world.time_s) for contact in self._advance(self._shown)]
            return (*(contact for contact in contacts if contact.ball != arena.ball), *met)
        return tuple(contacts)

    def show(self, poses: Floats, ahead_s: float = 0.0) -> None:
        """Put the ball where it is to be drawn, so long after this tick."""
        arena, shown = self._arena, self._shown
        if shown:
            place = add_scaled(shown.position, shown.velocity, ahead_s)
            row = list(arena.world.leaves).index(arena.ball)
            poses[row, :3] = arena.rules.inside(place, 0.02) if ahead_s else place

    def _advance(self, shown: ShownBall) -> list[Contact]:
        """Beside the other player the ball keeps their time, and beside this one the game's."""
        arena, referee, figure, tick = self._arena, self.referee, self._figure, self._arena.world.tick
        if not referee.score.in_play:
            return shown.advance(None)
        if referee.owns:
            met = shown.advance(tick)
            self._shown = None if shown.shows(tick) else shown
            return met
        near = distance(shown.position, arena.seats[OPPONENT].chest) < IN_REACH_M
        wait = near and referee.play.stage != "struck" and figure.is_overdue(arena.time_s)
        return shown.advance(tick - figure.lag_s * TICK_HZ, wait=wait)

    def _send(self, touch: Touch | None) -> None:
        """This side too goes on from the state that it sends, so both fly the very same ball."""
        arena, world = self._arena, self._arena.world
        hit, self._touch = self.referee.describe(arena.ticks, world.tick - self._launched, touch), None
        try:
            msgspec.msgpack.decode(msgspec.msgpack.encode(hit), type=Hit)
        except msgspec.ValidationError:  # a tracker's glitch can fling a ball faster than any arm
            self.referee.let("impossible hit")
            return
        self.referee.make(hit)
        self._launch(hit)
        if touch:
            self._shown = ShownBall(arena.ball, flight_of(world, arena.ball, hit, arena.racquet, world.tick))

    def _launch(self, hit: Hit) -> None:
        world = self._arena.world
        world.launch(self._arena.ball, hit.position, hit.velocity, hit.spin)
        self._launched = world.tick

    def _run_forward(self, hit: Hit, age_s: float) -> None:
        """Never beyond the front wall, so that no ball is lost before it could be seen."""
        arena, world, referee = self._arena, self._arena.world, self.referee
        flight = flight_of(world, arena.ball, hit, self._racquets[hit.side ^ referee.side], world.tick)
        if self._shown and hit.touch:
            self._shown.add(flight)
        else:
            self._shown = ShownBall(arena.ball, flight)
        self._launch(hit)
        arena.forecast = None
        world.set_solid(arena.racquet, False)
        for _ in range(round(min(age_s, MOST_FORWARD_S) * TICK_HZ)):
            if referee.play.stage != "free" and referee.score.in_play:
                referee.watch([contact for contact in world.step() if contact.ball == arena.ball])
        arena.unseen_s = (world.tick - self._launched) * TICK_S


def put_away(rules: Rules, seat: int) -> Pose:
    """Where a racquet lies while nobody holds it: on the floor, in a back corner."""
    x, _, z = rules.inside(((rules.low, rules.high)[seat][0], 0.0, rules.high[2]), 0.6)
    return Pose((x, rules.low[1] + 0.02, z), NO_ROTATION)
