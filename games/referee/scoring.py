"""Points, games and the serve."""

from msgspec.structs import replace

from engine.snapshot import Score
from games.referee.sports import Sport
from games.rules import MatchRules

SEATS = ("player", "opponent")
SPOKEN = ("you", "the opponent")


class Tally:
    """Scores a match, and remembers what a `Score` does not show."""

    def __init__(self) -> None:
        self.box = 1.0  # the sign of X on the side of the next serve
        self.faults = 0  # on this serve
        self._totals = (0, 0)
        self._game_over = False

    def ready(self, score: Score) -> Score:
        """For a serve. The final score of a game stays up until then."""
        if score.winner:
            score, self._totals = replace(score, games=(0, 0), winner=None), (0, 0)
        if self._game_over:
            score, self._game_over = replace(score, points=(0, 0)), False
        return score

    def award(self, score: Score, seat: int, rules: MatchRules, sport: Sport) -> Score:
        """The score after this seat has won a rally, with the outcome as its `call`."""
        serving = score.server == SEATS[seat]
        self.box, self.faults = -self.box if serving else 1.0, 0
        score = replace(score, server=SEATS[seat])
        if rules.scoring == "side-out" and not serving:
            return replace(score, call=f"serve to {SPOKEN[seat]}")
        points, self._totals = _one_more(score.points, seat), _one_more(self._totals, seat)
        goal = rules.points[min(sum(score.games), len(rules.points) - 1)]
        if points[seat] < max(goal, points[1 - seat] + rules.win_by):
            return replace(score, points=points, call=f"point to {SPOKEN[seat]}")
        games, self._game_over, self.box = _one_more(score.games, seat), True, 1.0
        score = replace(score, points=points, games=games)
        if 2 * games[seat] > len(rules.points):
            return replace(score, winner=SEATS[seat], server=SEATS[0], call=f"match to {SPOKEN[seat]}")
        opener = sport.opener(sum(games), seat, self._totals)
        return replace(score, server=SEATS[opener], call=f"game to {SPOKEN[seat]}")


def _one_more(counts: tuple[int, int], seat: int) -> tuple[int, int]:
    return (counts[0] + 1 - seat, counts[1] + seat)
