"""Each rule of singles, from a ball that is hit by a racquet and flies through the physics."""

import pytest

from games.rules import MatchRules
from tests.games.umpired import Umpired


@pytest.fixture
def court():
    return Umpired("squash-match")


def test_a_good_serve_lands_in_the_opposite_back_quarter(court):
    x, _, depth_m = court.serve().ball_at
    assert court.score.in_play and x < 0 and depth_m > 5.49 and court.touched[0] == "front"


@pytest.mark.parametrize(
    ("target", "speed_mps", "reason"),
    [
        ((-0.3, 1.75, 0), 40, "serve below the service line"),
        ((-0.3, 4.62, 0), 24, "out"),
        ((-0.3, 2.4, 0), 15, "short serve"),
        ((1.0, 3.4, 0), 24, "serve into the wrong quarter"),
        ((3.2, 3, 1), 24, "serve missed the front wall"),
    ],
)
def test_any_fault_loses_the_rally(court, target, speed_mps, reason):
    assert court.serve(target, speed_mps).ending() == (reason, "opponent")


@pytest.mark.parametrize(
    ("place", "reason"), [((-0.02, 7), "serve into the wrong quarter"), ((-1, 5.47), "short serve")]
)
def test_a_serve_on_a_line_is_a_fault(court, place, reason):
    court.drop().strike(0, (-0.3, 3.4, 0), 24).until(lambda: court.touched)
    court.world.launch(court.ball, court.at((place[0], 0.5, place[1])))
    assert court.ending() == (reason, "opponent")


def test_a_serve_into_the_seam(court):
    court.drop((3.17, 1.3, 5.8))
    assert court.deliver((3.17, 3, 0), 24).ending() == ("serve into the seam", "opponent")


def test_the_toss_is_hit_before_it_touches_anything(court):
    assert court.drop().ending() == ("missed the toss", "opponent")


@pytest.mark.parametrize("feet", [(1.0, 6.1), (2.4, 5.0), (2.4, 7.6), (-2.4, 6.1)])
def test_a_foot_is_in_the_box(court, feet):
    court.drop().stand(0, *feet)
    assert court.deliver().ending() == ("foot fault", "opponent")


def test_a_serve_that_would_be_short_may_be_volleyed(court):
    court.drop().strike(0, (-0.3, 2.4, 0), 15).until(lambda: court.touched and court.ball_at[1] < 1)
    assert court.strike(1, (-1, 1.2, 0), 15).ending() == ("bounced twice", "opponent")


def test_the_server_changes_box_while_winning_but_not_after_a_let(court):
    boxes = []
    for winner in (0, None, 0, 0, 1, 1):
        if winner is None:
            assert court.returned((3.2, 1.6, 2), 30, other=(1.28, 5)).ending()[1] is None
        else:
            court.won_by(winner)
        boxes.append((court.score.server[0], court.referee.tally.box))
    assert boxes == [("p", -1), ("p", -1), ("p", 1), ("p", -1), ("o", 1), ("o", -1)]


@pytest.mark.parametrize(
    ("target", "first", "reason", "winner"),
    [
        ((0, 0.55, 0), "front", "bounced twice", "opponent"),
        ((0, 0.42, 0), "front", "hit the tin", "player"),
        ((0, 0, 0.5), "floor", "missed the wall", "player"),
        ((0.3, 4.45, 0), "front", "bounced twice", "opponent"),
        ((0.3, 4.65, 0), "front", "out", "player"),
        ((3.2, 2, 2), "right", "bounced twice", "opponent"),
        ((3.2, 4.2, 2), "right", "out", "player"),
        ((0, 5.64, 2), "ceiling", "out", "player"),
    ],
)
def test_returns(court, target, first, reason, winner):
    assert court.returned(target, 19).ending() == (reason, winner) and court.touched[0] == first


@pytest.mark.parametrize(
    ("start", "velocity", "out"),
    [
        ((2.9, 3.28, 4.875), (20, 0, 0), False),  # the sloping line is at 3.35 m there
        ((2.9, 3.40, 4.875), (20, 0, 0), True),
        ((0, 2.08, 9.5), (0, 0, 20), False),
        ((0, 2.16, 9.5), (0, 0, 20), True),
        ((0, 2.6, 9.5), (0, 0, 20), True),
    ],
)
def test_the_out_lines_of_the_side_and_back_walls(court, start, velocity, out):
    court.returned((0, 3, 0), 22).until(lambda: court.touched)
    court.world.launch(court.ball, court.at(start), velocity)
    reason, winner = court.ending()
    assert (reason.startswith("out"), winner) == (out, "player" if out else "opponent")


def test_hitting_the_other_player_is_a_stroke_if_direct_and_a_let_by_way_of_a_wall(court):
    assert court.returned((3.2, 1.6, 2), 30, other=(1.28, 5)).ending() == ("hit the other player", None)
    assert court.returned((0, 1, 0), 30, other=(0, 5)).ending() == ("hit the other player", "opponent")


@pytest.mark.parametrize(
    ("blocker", "outcome"),
    [((0, 1.6), ("blocked the shot", "player")), ((-0.9, 2.4), ("players collided", None))],
)
def test_interference_gives_a_stroke_or_a_let(court, blocker, outcome):
    court.returned((0, 1.2, 0), 22).until(lambda: court.ball_at[2] > 1.9 and court.touched)
    court.stand(0, -0.7, 2.2)
    court.stand(1, *blocker)
    assert court.ending() == outcome


def test_every_rally_scores_its_winner_serves_and_three_games_win(court):
    assert (court.won_by(1).points, court.score.server) == ((0, 1), "opponent")
    for _ in range(10):
        score = court.won_by(1)
    assert (score.points, score.games, score.server) == ((0, 11), (0, 1), "opponent")
    assert [court.won_by(1).winner for _ in range(22)] == [None] * 21 + ["opponent"]


def test_the_older_scoring_to_nine():
    court = Umpired("squash-match", match=MatchRules("squash", "side-out", (9,), win_by=1))
    assert court.won_by(1).points == (0, 0)
    assert [court.won_by(1).winner for _ in range(9)] == [None] * 8 + ["opponent"]
