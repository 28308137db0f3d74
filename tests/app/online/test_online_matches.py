"""Whole matches between computer players, over simulated links with seeded faults."""

import json
import math
import random

import numpy as np
import pytest
from msgspec.structs import replace

from app.online import seating
from app.online.clock import Clock
from app.online.ledger import KEYS, Stand, is_alone
from app.online.spectator import Spectator
from app.replaying import replay_game
from app.source import Choice
from app.viewing import Viewing
from benchmarks.links import FRAME_S, ROOM, Net, short_game
from benchmarks.online import Log
from engine.errors import UserError
from engine.events import SetProperty
from engine.network import protocol as wire
from engine.online import Call, Hit, OnlineEdit, Standing
from games.arena import Arena
from games.file import load_game
from games.online.referee import OnlineReferee
from tests.games.person import Person
from tracking.player import Player
from ui.report.findings import Findings

BAD = {"delay_s": 0.05, "jitter_s": 0.01, "loss": 0.02}
SQUASH = short_game("squash-match", difficulty="real")


@pytest.fixture
def longest():
    return 4


@pytest.fixture(autouse=True)
def brief_rallies(longest, monkeypatch):
    """Everybody misses after the `longest` rally, since most tests wait for one to end."""
    may = OnlineReferee.may_touch
    monkeypatch.setattr(
        OnlineReferee,
        "may_touch",
        lambda it, seat, careless: it.score.rally < longest and may(it, seat, careless),
    )


def pair(file=SQUASH, level=4, **faults):
    net = Net(**faults)
    one = net.play(1, file, level)
    net.until(lambda: one.side.playing)
    return net, one, net.play(2, file, level)


def rallying(**faults):
    """The second player has just hit the ball, and the first has heard of it."""
    net, one, two = pair(**faults)
    net.until(lambda: one.score.in_play and one.score.rally == 2)
    assert one.game.referee.owns
    return net, one, two


def results(*players):
    return [json.loads(player.match.result.as_json()) for player in players]


def play_on(net, one, two):
    """Until a rally has been won, and both know it. Then they must agree on everything."""
    before = one.score.rallies
    net.until(
        lambda: (
            one.score.rallies > before
            and one.score.last.winner
            and one.game.referee.last.number == two.game.referee.number
        )
    )
    assert (one.score.points, one.score.games) == (two.score.points[::-1], two.score.games[::-1])
    assert one.score.server != two.score.server
    assert results(one)[0]["rallies"][-1] == results(two)[0]["rallies"][-1]


@pytest.mark.parametrize(
    ("name", "points", "level"), [("racquetball", (2,), 1), ("squash-match", (1, 1, 2), 1)]
)
def test_a_match_over_a_bad_link_ends_alike_and_verifies(name, points, level, tmp_path):
    net, one, two = pair(short_game(name, points, difficulty="real", seed=1), level, **BAD)
    two.match.record(tmp_path / "two.mcap", Choice(), False, True)
    logs = [Log(one.match), Log(two.match)]
    while not (one.score.winner and two.score.winner):
        net.step()
        assert not (one.game.referee.owns and two.game.referee.owns)
        assert net.now_s < 300
        for log in logs:
            log.look()
    assert logs[0].rallies == logs[1].rallies
    first, second = results(one, two)
    assert first["rallies"] == second["rallies"]
    assert first["winner"] == second["winner"] == first["rallies"][-1]["winner"] in ("seat-1", "seat-2")
    assert second["seats"] == {"player": "seat-2", "opponent": "seat-1"}

    net.run(0.5)
    two.match.close()
    again = replay_game(tmp_path / "two.mcap", Viewing(headless=True), verify=True, ghost=None)
    assert json.loads(again.as_json())["rallies"] == second["rallies"]
    strikers = [shot.by for shot in Findings(tmp_path / "two.mcap").shots]
    assert (strikers.count("player"), strikers.count("opponent")) == (two.score.hits, one.score.hits)

    net.until(lambda: one.score.in_play and two.score.in_play)
    assert {(p.score.points, p.score.games, p.score.winner) for p in (one, two)} == {((0, 0), (0, 0), None)}


def test_both_fly_the_very_same_ball_at_the_same_time():
    net, one, two = pair(delay_s=0.05)
    net.until(lambda: one.score.rally == 3 == two.score.rally)
    paths = [[], []]
    for _ in range(20):
        net.step()
        for path, player in zip(paths, (one, two), strict=True):
            ahead = player.game.world.without_racquets()
            for _ in range(2):
                ahead.step()
                path.append(tuple(np.round(ahead.position(player.game.ball), 9)))
    assert len(set(paths[0]) & set(paths[1])) >= 37  # of 40 ticks; the link is 12 ticks long


@pytest.mark.parametrize("longest", [99])
def test_the_drawn_ball_never_jumps_and_meets_the_drawn_racquet():
    net, one, _ = pair(short_game("racquetball", difficulty="real"), 4, delay_s=0.05, jitter_s=0.01)
    rows, gaps_m, steps_m = list(one.game.world.leaves), [], []
    ball, racquet = rows.index(one.game.ball), rows.index(one.game.seats[1].racquet)
    while len(gaps_m) < 4:
        net.step()
        *_, first, second, third = one.match.latest
        for before, now in ((first, second), (second, third)):
            if before.score.in_play and before.score.rally > 2:
                steps_m.append(math.dist(before.poses[ball, :3], now.poses[ball, :3]))
                touches = [contact for contact in now.contacts if contact.surface == rows[racquet]]
                gaps_m += [math.dist(touch.point, now.poses[racquet, :3]) for touch in touches]
    assert max(steps_m) < 0.5  # in the 0.1 s that a hit takes to come, the ball flies over 2 m
    assert max(gaps_m) < 0.5


def test_the_first_side_sets_the_pace_and_the_toss():
    net = Net(**BAD)
    one = net.play(1, short_game("racquetball", difficulty="medium", seed=7))
    net.run(1)
    assert one.side.notice == "Waiting for an opponent"
    assert is_alone(one.client.room)
    assert not one.score.in_play
    two = net.play(2, short_game("racquetball", difficulty="easy", seed=0))
    net.until(lambda: one.score.in_play)
    two.match.post(SetProperty("game", "pace", 0.3))
    net.step()
    assert one.game.world.pace == two.game.world.pace == 0.85
    assert (one.score.server, two.score.names) == ("opponent", ("Player 2", "Player 1"))
    assert (one.side.seats, two.side.seats, one.side.notice) == ((1, 2), (2, 1), "")
    radii_m = [player.game.racquet_radius_m(seat) for player in (one, two) for seat in (0, 1)]
    size = one.game.rules.assistance.racquet_size
    plain_m = Arena(one.game.file, Player()).racquet_radius_m(0)
    assert size > 1 and radii_m == pytest.approx([size * plain_m] * 4)


def test_a_tracked_arm_plays_the_computer():
    net, one, two = pair(short_game("racquetball"), 1, **BAD)
    arm, tick = Person(one.game, speed_mps=12, loft_rad=0.25), one.game.tick

    def swing(_, edits):
        """The person ticks the game themselves."""
        arm.edits, one.game.tick = [e for e in edits if isinstance(e, OnlineEdit)] + arm.edits, tick
        snapshot, one.game.tick = arm.tick(), swing
        return snapshot

    one.game.tick = swing
    net.until(lambda: one.score.rally >= 4 and one.score.hits >= 2)
    assert one.game.is_tracked(0)
    play_on(net, one, two)


def test_different_games_do_not_start():
    net = Net()
    one, two = net.play(1, SQUASH), net.play(2, short_game("racquetball"))
    net.run(2)
    assert "both need the same game" in two.side.notice
    assert not (one.score.in_play or two.score.in_play or one.side.opponent)
    with pytest.raises(UserError, match="played alone"):
        net.play(3, load_game("paddle"))


@pytest.mark.parametrize("who", [0, 1])
@pytest.mark.parametrize("trouble", ["paused", "frozen", "cut"])
def test_a_long_interruption_is_a_let(who, trouble):
    net, *players = rallying(**BAD)
    troubled = players[who].client if trouble == "cut" else players[who]
    setattr(troubled, trouble, True)
    net.run(3)
    assert players[1 - who].side.notice == f"Waiting for Player {who + 1}"
    setattr(troubled, trouble, False)
    play_on(net, *players)
    for result in results(*players):
        assert (result["rallies"][0]["winner"], result["rallies"][0]["reason"]) == (
            None,
            "play was interrupted",
        )


def test_the_ball_waits_through_a_slow_frame():
    net, one, two = rallying(**BAD)
    one.frozen = True
    net.run(0.8)
    one.frozen = False
    play_on(net, one, two)
    assert one.score.rallies == 1
    assert one.score.last.hits > 2


def test_a_lost_hand_is_a_let():
    net, one, two = rallying()
    feed, one.match.feed.take = one.match.feed.take, lambda: ([], [])
    net.run(3)
    assert two.score.last.reason == "play was interrupted"
    assert not two.score.in_play
    one.match.feed.take = feed
    play_on(net, one, two)


@pytest.mark.parametrize("rally", [1, 2])
def test_somebody_who_crashes_gets_their_side_and_score_back(rally):
    net, one, two = pair(level=1, **BAD)
    net.until(lambda: sum(one.score.points) == 1 and one.score.in_play and one.score.rally == rally)
    points = one.score.points
    net.kill(two)
    third = net.play(3, SQUASH)
    net.run(3)
    assert one.side.notice.startswith("Player 2 has dropped out")
    assert not third.side.playing
    two = net.play(2, SQUASH, level=1)
    net.until(lambda: two.score.names)
    assert two.score.points == points[::-1]
    play_on(net, one, two)
    assert sum(one.score.points) == 2


@pytest.mark.parametrize("politely", [True, False])
def test_the_next_in_line_takes_a_side_that_is_given_up(politely, monkeypatch):
    monkeypatch.setattr(seating, "RESERVED_S", 5.0)
    net, one, two = pair(level=1, **BAD)
    net.until(lambda: one.score.in_play)
    third = net.play(4, SQUASH)
    net.run(1)
    fourth = net.play(3, SQUASH)
    net.until(lambda: sum(one.score.points) == 1)
    assert one.side.in_demand
    assert third.side.notice.startswith("Both sides are taken")
    two.side.leave() if politely else net.kill(two)
    net.until(lambda: one.side.opponent == 4, most_s=3 if politely else 8)
    net.run(0.1)
    assert one.score.points == (0, 0)
    ball = list(one.game.world.leaves).index(one.game.ball)
    assert one.game.snapshot.poses[ball, :3] == pytest.approx(third.game.snapshot.poses[ball, :3], abs=1e-3)
    assert not fourth.side.playing
    play_on(net, one, third)


def test_malformed_and_impossible_moves_change_nothing():
    net, one, two = rallying()
    stranger, last = net.join(3), one.game.referee.last
    watcher = Spectator(stranger, ROOM, SQUASH)
    one.paused = two.paused = True
    ours = replace(last, number=last.number + 1, side=0, rally=3)  # as the first player's next will be
    won = Call(last.match, ours.number, 0, "out", "point", 0, 2, Standing(points=(1, 0)))
    for client, move in (
        (stranger, ours),
        (stranger, won),
        (two.client, ours),
        (two.client, replace(ours, side=1)),
        (two.client, replace(won, side=1)),
        (one.client, replace(ours, velocity=(math.nan, 0.0, 0.0))),
        (one.client, replace(ours, spin=(0.0, math.inf, 0.0))),
        (one.client, replace(ours, velocity=(0.0, 0.0, -1e6))),
        (one.client, replace(ours, position=(50.0, 1.0, 0.0))),
        (one.client, replace(ours, number=ours.number + 1)),
        (one.client, replace(ours, match=1)),
        (one.client, replace(ours, touch=None)),
        (one.client, replace(won, standing=Standing(points=(5, 0)))),
        (one.client, replace(won, winner=None)),
        (one.client, replace(won, reason="\x1b[2J")),
    ):
        client.send(move)
    stranger.act(wire.Post("hit", b"\xc1 not an event"))
    stranger.send(Stand(None), keep=KEYS[0])
    stranger.send(ours, keep=KEYS[1])
    net.run(0.1)
    one.paused = two.paused = False
    net.step()
    assert one.game.referee.number == two.game.referee.number == last.number
    assert stranger.poll() and stranger.room.kept(Hit)[KEYS[1]] == (2, last)
    assert watcher.poll([], net.now_s).score.rally == 2
    play_on(net, one, two)
    assert one.score.last.hits > 2


def test_a_ball_flung_faster_than_any_arm_is_a_let():
    net, one, two = rallying()
    while one.score.rally < 3:
        one.match.tick()
    one.game.world.launch(one.game.ball, (0.0, 2.0, 2.0), (0.0, 0.0, -200.0))
    play_on(net, one, two)
    assert results(two)[0]["rallies"][0]["reason"] == "impossible hit"


def test_a_late_spectator_follows_the_ball_and_the_score():
    net, one, two = pair(short_game("squash-match", (2,), difficulty="real"), 2, **BAD)
    net.until(lambda: sum(one.score.points) == 1)
    client = net.join(3)
    spectator, ball = Spectator(client, ROOM, SQUASH), list(one.game.world.leaves).index(one.game.ball)
    seen, true, strikers = [], [], []
    while (snapshot := spectator.poll(client.poll(), net.now_s)).score.winner is None:
        net.step()
        true += [player.game.world.position(one.game.ball) for player in (one, two)]
        seen += [snapshot.poses[ball, :3]] if snapshot.score.in_play else []
        strikers += [contact.surface for contact in snapshot.contacts if "racquet" in contact.surface]
        assert net.now_s < 300
    net.run(1)
    assert (snapshot.score.points, snapshot.score.winner) == (one.score.points, one.score.winner)
    assert snapshot.score.call.endswith(("match to Player 1", "match to Player 2"))
    assert (spectator.seats, len(snapshot.bodies)) == ((1, 2), 2)
    assert len(set(strikers)) == 2
    off_m = [np.linalg.norm(np.array(true) - place, axis=1).min() for place in seen[::20]]
    assert np.percentile(off_m, 90) < 10 * FRAME_S


@pytest.mark.parametrize("seed", range(5))
def test_two_clocks_find_the_age_of_a_hit(seed):
    chance = random.Random(seed)
    offset_s, delay_s, here, there = chance.uniform(1, 1e6), chance.uniform(0, 0.2), Clock(), Clock()
    for now_s in np.arange(0, 3, 1 / 30):
        here.hear(now_s + offset_s, now_s + delay_s + chance.expovariate(50))
        there.hear(now_s, now_s + offset_s + delay_s + chance.expovariate(50))
    here.compare(there.skew_s)
    assert here.age_s(3 + offset_s, 3.25) == pytest.approx(0.25, abs=0.002)


def mishaps(seed, count):
    """One thing after another goes wrong, at any moment and for any time."""
    chance, file = random.Random(seed), short_game("squash-match", (1, 2, 1), difficulty="real", seed=seed)
    net, *players = pair(file, 1, seed=seed, **BAD)
    for _ in range(count):
        net.run(chance.uniform(0, 4))
        who, trouble = chance.randrange(2), chance.choice(["paused", "frozen", "cut", "dropped", "killed"])
        player, seconds = players[who], chance.choice([0.1, 1.0, 1.5, 3.0])
        if trouble == "killed":
            net.kill(player)
            net.run(seconds)
            players[who] = net.play(who + 1, file, 1, seed=chance.randrange(100))
            continue
        troubled, flag = (player.client, "cut") if trouble in ("cut", "dropped") else (player, trouble)
        setattr(troubled, flag, True)
        if trouble == "dropped":  # the hub has noticed, and freed the locks
            net.order(who + 1, wire.Gone())
        net.run(seconds)
        if trouble == "dropped":
            net.admit(who + 1)
        setattr(troubled, flag, False)
    net.run(3)
    return net, *players


@pytest.mark.parametrize("seed", range(3))
def test_no_run_of_mishaps_stops_a_match_or_splits_its_score(seed):
    play_on(*mishaps(seed, 6))
