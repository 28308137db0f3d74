"""Points, games and the serve."""

from msgspec.structs import replace

from engine.online import Outcome
from engine.snapshot import Score
from games.referee.sports import Sport
from games.rules import MatchRules

SEATS = ("player", "opponent")


class Tally:
    """Scores a match, and remembers what a `Score` does not show."""

    def __init__(self, first: int = 0) -> None:
        self.first = first  # the seat that opens a match
        self.box = 1.0  # the sign of X on the side of the next serve
        self.faults = 0  # on this serve
        self.totals = (0, 0)
        self.game_over = False

    def ready(self, score: Score) -> Score:
        """For a serve. The final score of a game stays up until then."""
        if score.winner:
            score, self.totals = replace(score, games=(0, 0), winner=None), (0, 0)
        if self.game_over:
            score, self.game_over = replace(score, points=(0, 0)), False
        return score

    def award(self, score: Score, seat: int, rules: MatchRules, sport: Sport) -> tuple[Score, Outcome]:
        """The score after this seat has won a rally, and what that has gained them."""
        serving = score.server == SEATS[seat]
        self.box, self.faults = -self.box if serving else 1.0, 0
        score = replace(score, server=SEATS[seat])
        if rules.scoring == "side-out" and not serving:
            return score, "serve"
        points, self.totals = _one_more(score.points, seat), _one_more(self.totals, seat)
        goal = rules.points[min(sum(score.games), len(rules.points) - 1)]
        if points[seat] < max(goal, points[1 - seat] + rules.win_by):
            return replace(score, points=points), "point"
        games, self.game_over, self.box = _one_more(score.games, seat), True, 1.0
        score = replace(score, points=points, games=games)
        if 2 * games[seat] > len(rules.points):
            return replace(score, winner=SEATS[seat], server=SEATS[self.first]), "match"
        totals = (self.totals[self.first], self.totals[1 - self.first])
        opener = sport.opener(sum(games), seat ^ self.first, totals) ^ self.first
        return replace(score, server=SEATS[opener]), "game"


def _one_more(counts: tuple[int, int], seat: int) -> tuple[int, int]:
    return (counts[0] + 1 - seat, counts[1] + seat)
