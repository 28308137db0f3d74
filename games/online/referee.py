"""A referee who rules only while the player owns the ball, and otherwise takes the other side's word."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from engine.online import Box, Call, Hit, Outcome, SideNumber, Standing, Terms, Touch
from engine.snapshot import Score
from engine.world.world import World
from games.arena import PLAYER
from games.referee.book import Play
from games.referee.referee import Referee
from games.referee.scoring import SEATS, Tally
from games.rules import Rules

Item = TypeVar("Item")
SIDES: tuple[SideNumber, SideNumber] = (0, 1)


def owner_after(move: Hit | Call | None, terms: Terms) -> SideNumber:
    """Whoever hits next. The seed is the toss for the first serve."""
    if move is None:
        return SIDES[terms.seed % 2]
    if isinstance(move, Call):
        return move.standing.server
    return SIDES[1 - move.side] if move.touch else move.side


class OnlineReferee(Referee):
    def __init__(self, rules: Rules, world: World, ball: str, racquets: Sequence[str]) -> None:
        super().__init__(rules, world, ball, racquets)
        self.terms: Terms | None = None
        self.side: SideNumber = 0  # that of the player, who is in seat 0 on both machines
        self.last: Hit | Call | None = None
        self.made: list[Hit | Call] = []  # for whoever sends them

    @property
    def owns(self) -> bool:
        return self.terms is not None and owner_after(self.last, self.terms) == self.side

    @property
    def number(self) -> int:
        return self.last.number if self.last else 0

    def begin(self, terms: Terms | None, side: SideNumber) -> None:
        """With no terms the match is over, and its score stays up."""
        self.terms, self.side, self.last, score = terms, side, None, self.score
        if terms is None:
            self.score = replace(score, in_play=False, call=score.call if score.winner else "")
            return
        self.tally, names = Tally(first=owner_after(None, terms) ^ side), self._turned(terms.names)
        self.spoken = (self.spoken[0], names[1])
        self.score = Score(
            best=score.best,
            hits=score.hits,
            rallies=score.rallies,
            server=SEATS[self.tally.first],
            names=names,
        )

    def use(self, rules: Rules, strict: bool) -> None:
        """Never strict: the other body is seen too late to be judged fairly."""
        super().use(rules, strict=False)

    def may_touch(self, seat: int, careless: bool) -> bool:
        return seat == PLAYER and self.owns and super().may_touch(seat, careless)

    def describe(self, tick: int, flown: int, touch: Touch | None) -> Hit:
        """The ball and the play as they are now, as the next move."""
        assert self.terms and self.play.stage != "spent"
        ball, play = self._world.state(self._ball), self.play
        return Hit(
            self.terms.match,
            self.number + 1,
            self.side,
            tick,
            flown,
            ball.pose.position,
            ball.velocity,
            ball.spin,
            touch,
            self.score.rally,
            _box(play.box),
            self.play.stage,
            play.serve,
            play.bounces,
            play.side_walls,
        )

    def make(self, move: Hit | Call) -> None:
        self.last = move
        self.made.append(move)

    def let(self, reason: str) -> None:
        self._end(self.play.ended("let", reason))

    def take(self, move: Hit | Call) -> None:
        """Go on from a move that was made elsewhere. None depends on an earlier one but the last call."""
        self.last = move
        score = self.score if self.score.in_play else self.tally.ready(self.score)
        self.score = score = replace(score, rally=move.rally, best=max(score.best, move.rally))
        if isinstance(move, Hit):
            self.score = replace(score, in_play=True, call="")
            self.play = Play(
                move.stage, move.side ^ self.side, move.serve, move.box, move.bounces, move.side_walls
            )
            return
        standing, tally = move.standing, self.tally
        tally.box, tally.faults, tally.game_over = standing.box, standing.faults, standing.game_over
        tally.totals = self._turned(standing.totals)
        score = replace(
            score,
            points=self._turned(standing.points),
            games=self._turned(standing.games),
            server=SEATS[standing.server ^ self.side],
            winner=None if standing.winner is None else SEATS[standing.winner ^ self.side],
        )
        super()._announce(
            score, move.reason, move.outcome, None if move.winner is None else move.winner ^ self.side
        )

    def _end(self, play: Play) -> None:
        if self.owns:
            super()._end(play)

    def _announce(self, score: Score, reason: str, outcome: Outcome, seat: int | None) -> None:
        assert self.terms
        super()._announce(score, reason, outcome, seat)
        tally, winner = self.tally, None if seat is None else SIDES[seat ^ self.side]
        standing = Standing(
            self._turned(score.points),
            self._turned(score.games),
            self._turned(tally.totals),
            SIDES[self.server ^ self.side],
            winner if score.winner else None,
            _box(tally.box),
            tally.faults,
            tally.game_over,
        )
        self.make(
            Call(self.terms.match, self.number + 1, self.side, reason, outcome, winner, score.rally, standing)
        )

    def _turned(self, pair: tuple[Item, Item]) -> tuple[Item, Item]:
        """From the order of sides to that of seats, or back."""
        return (pair[self.side], pair[1 - self.side])


def _box(sign: float) -> Box:
    return 1 if sign > 0 else -1
