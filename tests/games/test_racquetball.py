"""Each rule of singles, from a ball that is hit by a racquet and flies through the physics."""

import pytest

from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION
from games.rules import MatchRules
from tests.games.umpired import Umpired


@pytest.fixture
def court():
    return Umpired("racquetball")


@pytest.mark.parametrize(
    ("target", "speed_mps", "path"),
    [
        ((1.4, 2.6, 0), 15, ["front", "floor"]),
        ((2.4, 2.6, 0), 17, ["front", "right", "floor"]),
    ],
)
def test_good_serves(court, target, speed_mps, path):
    court.serve(target, speed_mps)
    assert court.touched == path and court.score.in_play and court.ball_at[2] > 6.096
    assert court.ending() == ("bounced twice", "player")


@pytest.mark.parametrize(
    ("target", "speed_mps", "path", "call"),
    [
        ((1.4, 1.0, 0), 13, ["front", "floor"], "Short serve"),
        ((1.4, 5.2, 0), 20, ["front", "ceiling"], "Ceiling serve"),
        ((1.2, 2.2, 0), 32, ["front", "back"], "Long serve"),
        ((0.6, 1.2, 0), 25, ["front"], "Screen serve"),
    ],
)
def test_a_fault_gives_a_second_serve_and_two_lose_it(court, target, speed_mps, path, call):
    score = court.serve(target, speed_mps).score
    assert (court.touched, score.call, score.rallies) == (path, f"{call}: second serve", 0)
    score = court.serve(target, speed_mps).score
    assert (score.last.reason, score.points, score.server) == (call.lower(), (0, 1), "opponent")


def test_a_three_wall_serve(court):
    court.drop((2.8, 1.5, 4.7)).rebound().deliver((-2.95, 2.4, 0), 28)
    assert (court.touched, court.score.call) == (["front", "left", "right"], "Three-wall serve: second serve")


def test_faults_are_counted_afresh_for_each_rally(court):
    court.serve((1.4, 1.0, 0), 13).serve().until()
    assert court.serve((1.4, 1.0, 0), 13).score.call == "Short serve: second serve"


def test_with_one_serve_one_fault_loses_it():
    court = Umpired("racquetball", match=MatchRules("racquetball", serves=1))
    assert court.serve((1.4, 1.0, 0), 13).ending() == ("short serve", "opponent")


@pytest.mark.parametrize(("depth_m", "good"), [(6.05, False), (6.09, False), (6.11, True)])
def test_a_serve_on_the_short_line_is_short(court, depth_m, good):
    court.drop().rebound().strike(0, (1.4, 2.6, 0), 15).until(lambda: court.touched)
    court.world.launch(court.ball, court.at((2, 0.5, depth_m)))
    assert court.until(lambda: "floor" in court.touched).score.in_play == good


@pytest.mark.parametrize(
    ("start", "velocity", "path"),
    [((2, 0.09, 12.06), (0, -3, 6), ["back", "floor"]), ((2.92, 0.09, 9), (6, -3, 0), ["right", "floor"])],
)
def test_the_seams_of_the_floor_behind_the_short_line_are_good(court, start, velocity, path):
    court.drop().rebound().strike(0, (-2, 2.6, 0), 17).until(lambda: "left" in court.touched)
    court.world.launch(court.ball, court.at(start), velocity)
    assert court.until(lambda: "floor" in court.touched).score.in_play and court.touched[2:] == path


def test_foot_faults(court):
    court.drop().rebound().stand(0, 0, 6.6)
    assert court.deliver().score.call == "Foot fault: second serve"
    court.drop().rebound().strike(0, (1.4, 2.6, 0), 15).stand(0, 0, 4.1)
    assert court.ending() == ("foot fault", "opponent")


def test_a_drop_outside_the_service_zone(court):
    assert court.drop((1, 1.5, 6.3)).until().score.call == "Dropped outside the service zone: second serve"


@pytest.mark.parametrize(("server_m", "call"), [(2.2, "Illegal drive serve: second serve"), (2.0, "")])
def test_a_drive_down_the_servers_own_side(court, server_m, call):
    court.drop((2.8, 1.5, 5.3)).rebound().stand(0, server_m, 5.4)
    assert court.deliver((2.8, 1.2, 0), 25).score.call == call


@pytest.mark.parametrize(
    ("target", "path", "reason"),
    [
        ((3.048, 2, 2), ["right"], "serve missed the front wall"),
        ((1, 6.096, 2), ["ceiling"], "serve missed the front wall"),
        ((1, 0, 2), ["floor"], "serve missed the front wall"),
    ],
)
def test_an_out_serve_is_lost_at_once(court, target, path, reason):
    assert court.serve(target, 18).ending() == (reason, "opponent") and court.touched == path


@pytest.mark.parametrize("place", [(3.013, 2), (0, 0.036), (0, 6.062)])
def test_a_serve_into_a_seam_of_the_front_wall_is_out(court, place):
    court.drop().rebound().strike(0, (1.4, 2.6, 0), 15)
    court.world.launch(court.ball, court.at((*place, 0.3)), (0, 0, -20))
    assert court.ending() == ("serve into the seam", "opponent")


def test_a_serve_that_leaves_the_court_is_out(court):
    court.serve((1.1, 3.0, 0), 42)
    assert court.ending() == ("out of court", "opponent") and court.touched == ["front"]


def test_the_drop_bounces_exactly_once(court):
    assert court.drop().ending() == ("missed the drop", "opponent")
    assert court.drop().deliver().ending() == ("served without a bounce", "player")


def test_a_serve_that_comes_back_at_the_server_is_out(court):
    court.drop().rebound().strike(0, (1, 1.2, 0), 25).until(lambda: court.touched).stand(0, 1, 5.4)
    assert court.ending() == ("hit by own serve", "opponent")


def test_the_receiver_waits_behind_the_line_and_may_then_volley(court):
    court.drop().rebound().stand(1, -2, 7.4)
    assert court.deliver().ending() == ("receiver over the line", "player")
    court.drop().rebound().strike(0, (1.4, 2.6, 0), 20).until(lambda: court.ball_at[2] > 8)
    assert court.touched == ["front"]
    court.stand(1, -2, 7.4)
    assert court.strike(1, (2, 1, 0), 18).ending() == ("bounced twice", "opponent")


@pytest.mark.parametrize(
    ("target", "path"),
    [
        ((0.5, 1, 0), ["front"]),
        ((3.048, 1.5, 1.5), ["right", "front"]),
        ((0.3, 6.096, 1.5), ["ceiling", "front"]),
        ((0.1, 3.6, 12.192), ["back", "front"]),
    ],
)
def test_a_return_may_reach_the_front_wall_by_any_way(court, target, path):
    court.returned(target, 40 if "back" in path else 18, start=(0, 2 if "back" in path else 1, 7))
    court.until(lambda: "front" in court.touched)
    assert court.touched == path and court.referee.book.can_be_hit(court.referee.play)


def test_a_return_that_skips_loses(court):
    assert court.returned((0, 0, 0.4), 25).ending() == ("missed the wall", "player")


def test_a_ball_may_be_played_until_its_second_bounce_however_many_swings_miss(court):
    racquet = court.serve().racquets[1]
    court.world.set_solid(racquet, True)
    court.world.move(racquet, Pose(court.at((0, 1, 9)), NO_ROTATION), jump=True)
    court.world.move(racquet, Pose(court.at((0, 1, 8)), NO_ROTATION), ticks=10)
    court.until(lambda: court.ball_at[1] > 0.8).world.set_solid(racquet, False)
    assert court.strike(1, (2, 1, 0), 18).score.rally == 2
    assert court.ending() == ("bounced twice", "opponent") and court.touched.count("floor") == 2


def test_a_double_hit(court):
    court.returned((0, 2, 6.9), 2).until(lambda: court.world.state(court.ball).velocity[1] < -1)
    assert court.strike(1, (0, 2, 0), 18).ending() == ("double hit", "player")


def test_a_carry(court):
    racquet = court.serve().racquets[1]
    court.world.move(racquet, Pose(court.at((2, 1, 9)), NO_ROTATION), jump=True)
    court.world.set_solid(racquet, True)
    court.world.launch(court.ball, court.at((2, 1.05, 9)))
    assert court.ending() == ("carried", "player")


@pytest.mark.parametrize(
    ("seat", "reason", "winner"), [(1, "hit by own ball", "player"), (0, "hit by the ball", "opponent")]
)
def test_whoever_the_rebound_hits_loses(court, seat, reason, winner):
    court.returned((0, 1.2, 0), 22).until(lambda: court.touched).stand(seat, 0, 4)
    assert court.ending() == (reason, winner)


def test_hitting_the_other_player_is_replayed_only_if_the_ball_was_good(court):
    assert court.returned((0, 1, 0), 22, other=(0, 5)).ending() == ("hit the other player", None)
    assert (court.score.points, court.score.server) == ((0, 0), "player")
    bad = ("hit the other player with a bad ball", "player")
    assert court.returned((0, 0, 2), 22, other=(0, 5)).ending() == bad


@pytest.mark.parametrize(
    ("blocker", "outcome"),
    [
        ((0, 2.3), ("blocked the shot", "player")),
        ((-0.9, 3.2), ("players collided", None)),
        ((2, 5), ("bounced twice", "opponent")),
    ],
)
def test_hinders(court, blocker, outcome):
    court.returned((0, 0.6, 0), 14).until(lambda: court.ball_at[2] > 2.6 and court.touched)
    court.stand(0, -0.7, 3)
    court.stand(1, *blocker)
    assert court.ending() == outcome


def test_without_strict_rules_only_the_ball_is_judged():
    court = Umpired("racquetball", strict=False)
    assert court.drop().until().score.call == "Missed the drop: serve again"
    assert court.serve((1.4, 1.0, 0), 13).score.call == "Short serve: second serve"
    assert court.returned((0, 1, 0), 22, other=(0, 5)).ending() == ("bounced twice", "opponent")


def test_rally_scoring_to_eleven_by_two(court):
    for seat in [0, 1] * 10 + [0]:
        score = court.won_by(seat)
    assert (score.points, score.games, score.server) == ((11, 10), (0, 0), "player")
    score = court.won_by(0)
    assert (score.points, score.games, score.call) == ((12, 10), (1, 0), "Bounced twice: game to you")


def test_side_out_scoring_and_who_opens_each_game():
    court = Umpired("racquetball", match=MatchRules("racquetball", "side-out", (3, 3, 2), 1, 2))
    score = court.won_by(1)
    assert (score.points, score.server) == ((0, 0), "opponent")
    for seat in (1, 1, 0, 0, 0, 0):
        score = court.won_by(seat)
    assert (score.points, score.games, score.server) == ((3, 2), (1, 0), "opponent")
    for _ in range(3):
        score = court.won_by(1)
    assert (score.points, score.games, score.server) == ((0, 3), (1, 1), "opponent")  # 5 in all, against 3
    assert court.won_by(1).winner is None
    assert court.won_by(1).winner == "opponent"
    assert court.won_by(0).games == (0, 0)
