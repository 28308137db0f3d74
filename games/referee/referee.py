"""Following the ball from tick to tick, and keeping score."""

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from engine.events import TICK_HZ
from engine.online import Outcome
from engine.snapshot import Contact, Rally, Score
from engine.spatial.vector import Vector
from engine.world.world import World
from games.referee import SAME_HIT_S
from games.referee.bodies import in_the_way, interference, is_hit
from games.referee.book import Book, Drill, Play
from games.referee.scoring import SEATS, Tally
from games.referee.sports import Racquetball, Sport, Squash, Stance
from games.rules import MatchRules, Rules

CLEAR_S = 0.3  # a ball that is tossed or dropped passes through the racquet at first, wherever that is held
UNTOUCHED_S = 15.0  # at full pace. A ball that nobody has had for so long is afloat, or has flown away
AT_REST_M = 1e-9  # in a tick. One that only turns back on a slope moves further
LOOK_AHEAD_TICKS = 2 * TICK_HZ
SPORTS: dict[str, type[Sport]] = {"racquetball": Racquetball, "squash": Squash}


class Referee:
    def __init__(self, rules: Rules, world: World, ball: str, racquets: Sequence[str]) -> None:
        """There is a racquet for each seat."""
        self._world, self._ball, self._racquets = world, ball, racquets
        self.score = Score(server=SEATS[0] if rules.match else None, balls=0 if rules.machine else None)
        self.play, self.tally = Play(), Tally()
        self._touched_s, self._hit_s = [-SAME_HIT_S] * len(racquets), -SAME_HIT_S
        self.spoken = ("you", "the opponent")
        self.halted = False  # nobody may serve for now
        self._may_pick_up, self._clear_s = False, 0.0
        self._had_s = 0.0  # when the ball was last served, hit or carried
        self._hindered: Play | None = None
        self._position = world.position(ball)
        self.use(rules, strict=False)

    def use(self, rules: Rules, strict: bool) -> None:
        self.sport = SPORTS[rules.match.sport](rules, self._world, strict) if rules.match else None
        self.book = self.sport or (Drill if rules.machine else Book)(rules, self._world, strict)

    @property
    def server(self) -> int:
        return int(self.score.server == SEATS[1])

    @property
    def next_seat(self) -> int:
        return self.book.next_seat(self.play)

    def may_touch(self, seat: int, careless: bool) -> bool:
        """Whether this seat's racquet meets the ball. Out of turn, only a careless one under strict rules."""
        if not self.book.rules.full_court or self._world.time_s - self._touched_s[seat] < SAME_HIT_S:
            return True
        if not self.score.in_play:
            return False
        strict = careless and self.book.strict and self.sport is not None
        if self.play.stage == "dropped":
            clear = self._world.time_s >= self._clear_s
            return seat == self.next_seat and clear and (strict or self.book.can_be_hit(self.play))
        return strict or (seat == self.next_seat and self.play.stage == "free")

    def serve(self, teed: bool = False) -> None:
        """A ball has been launched. One that is `teed` in front of a swing counts as properly dropped."""
        self._end(self.play.ended("let", "served again"))
        score, machine = self.tally.ready(self.score), self.book.rules.machine
        if machine:
            points = score.points if score.balls else (0, 0)
            score = replace(score, points=points, balls=(score.balls or machine.balls) - 1)
        self.score, self.play = replace(score, in_play=True, rally=0, call=""), Play()
        if self.sport:
            self.play = Play(
                "dropped", self.server, box=self.tally.box, bounces=teed * self.book.drop_bounces
            )
        self._had_s = self._world.time_s
        self._clear_s = self._had_s + CLEAR_S * (not teed)
        self._position, self._hindered = self._world.position(self._ball), None

    def watch(self, contacts: Sequence[Contact], stances: Sequence[Stance] = ()) -> None:
        """Call after each tick, with the match ball's contacts. Strict rules need each seat's stance."""
        for contact in contacts:
            if contact.surface in self._racquets:
                self._touch(self._racquets.index(contact.surface), contact.time_s, stances)
            elif self.score.in_play:
                self._rule(self.book.after(self.play, contact))
        resting_on = self._world.resting_on(self._ball)
        if resting_on in self.book.floors:
            self._end_dead("rolling on the floor")
            self._may_pick_up = not self.book.rules.full_court
        elif self.score.in_play:
            position = self._world.position(self._ball)
            if self.book.is_out(position):
                self._end(self.book.left_court(self.play))
            elif self._is_stranded(position, resting_on):
                self._end_dead("out of reach")
            elif self.sport and stances and self.play.stage != "dropped":
                self._rule(self._among_players(self.sport, stances, resting_on))
            self._position = position

    def _is_stranded(self, position: Vector, resting_on: str | None) -> bool:
        """As on a shelf, or where there is no gravity. A match's hits may be made elsewhere, unseen here."""
        if resting_on in self._racquets:
            self._had_s = self._world.time_s
        elif resting_on and math.dist(position, self._position) < AT_REST_M:
            return True
        return not self.sport and (self._world.time_s - self._had_s) * self._world.pace > UNTOUCHED_S

    def _end_dead(self, reason: str) -> None:
        self._end(self.play.ended("won" if self.play.stage == "free" else "lost", reason))

    def _among_players(self, sport: Sport, stances: Sequence[Stance], resting_on: str | None) -> Play:
        play, ball = self.play, self._world.position(self._ball)
        if resting_on in self._racquets and self._world.time_s - self._hit_s > SAME_HIT_S:
            return play.ended("lost", "carried")
        for seat, stance in enumerate(stances):
            if is_hit(stance, self._position, ball):
                return in_the_way(sport, play, seat, self._ahead())
        if play.stage == "free":
            self._hindered = interference(play, ball, stances) or self._hindered
        if play.serve:
            return sport.watch_serve(play, ball, stances[play.striker], stances[1 - play.striker])
        return play

    def _ahead(self) -> Iterator[Contact]:
        world = self._world.without_racquets()
        return (contact for contact in world.step(LOOK_AHEAD_TICKS) if contact.ball == self._ball)

    def _touch(self, seat: int, time_s: float, stances: Sequence[Stance]) -> None:
        same_hit, self._touched_s[seat] = time_s - self._touched_s[seat] < SAME_HIT_S, time_s
        self._had_s = time_s
        if same_hit:
            return
        if self._may_pick_up and not self.score.in_play:
            self.serve()
        if seat == 0:
            self.score = replace(self.score, hits=self.score.hits + 1)
        play = self.play
        if not self.score.in_play:
            return
        if seat == self.next_seat and play.stage in ("dropped", "free"):
            self._hit(seat, time_s, stances)
        elif self.sport and seat == play.striker:
            self._end(play.ended("lost", "double hit"))
        elif self.sport:
            self._end(play.ended("let", "hit the other racquet"))

    def _hit(self, seat: int, time_s: float, stances: Sequence[Stance]) -> None:
        rally = self.score.rally + 1
        best = self.score.best if self.book.rules.machine else max(self.score.best, rally)
        self.score, self._hit_s, self._hindered = replace(self.score, rally=rally, best=best), time_s, None
        play = self.book.struck(self.play, seat)
        if (
            self.sport
            and stances
            and play.serve
            and not self.sport.may_serve_from(stances[seat].chest, play.box)
        ):
            play = play.ended("fault", "foot fault")
        self._rule(play)

    def _rule(self, play: Play) -> None:
        self.play = play
        if play.verdict:
            self._end(self._hindered if self._hindered and play.verdict == "won" else play)

    def _end(self, play: Play) -> None:
        self._may_pick_up = False
        if not self.score.in_play:
            return
        score, rules = self.score, self.book.rules
        if rules.match and self.sport:
            self._decide(play, rules.match, self.sport)
            return
        if rules.machine:
            points, reason = score.points[0] + play.points, play.reason.capitalize()
            call = f"{reason}: +{play.points}" if play.points else reason
            score = replace(score, points=(points, 0), best=max(score.best, points), call=call)
        self.score = _ended(score, None, play.reason)

    def _decide(self, play: Play, rules: MatchRules, sport: Sport) -> None:
        if play.stage == "dropped" and not self.book.strict:
            self._announce(self.score, play.reason, "serve again", None)
        elif play.verdict == "fault" and self.tally.faults + 1 < rules.serves:
            self.tally.faults += 1
            self._announce(self.score, play.reason, "second serve", None)
        elif play.verdict == "let":
            self.tally.faults = 0
            self._announce(self.score, play.reason, "let", None)
        else:
            seat = play.striker if play.verdict == "won" else 1 - play.striker
            score, outcome = self.tally.award(self.score, seat, rules, sport)
            self._announce(score, play.reason, outcome, seat)

    def _announce(self, score: Score, reason: str, outcome: Outcome, seat: int | None) -> None:
        """`seat` has won the rally."""
        gainer = "" if seat is None else f" to {self.spoken[seat]}"
        self.score = replace(score, in_play=False, call=f"{reason.capitalize()}: {outcome}{gainer}")
        if outcome not in ("serve again", "second serve"):
            self.score = _ended(self.score, None if seat is None else SEATS[seat], reason)


def _ended(score: Score, winner: str | None, reason: str) -> Score:
    return replace(score, in_play=False, rallies=score.rallies + 1, last=Rally(score.rally, winner, reason))
