"""The computer is a body, with a body's limits."""

import functools
import json
import math
import random
from itertools import pairwise

import numpy as np
import pytest

from app.feeds import PuppetFeed
from app.match import Match
from benchmarks.matches import MATCHES, autoplay, new_game
from engine.events import TICK_HZ
from engine.snapshot import Segment
from engine.spatial.pose import Pose, apply, invert
from engine.spatial.rotation import rotate
from engine.spatial.vector import FORWARD, RIGHT, add, dot, sub, unit
from games.arena import OPPONENT
from games.autoplay import SKILLS
from games.forecast import LUNGE_M
from games.mouse import MousePlayer
from games.planner import Planner
from tests.games.umpired import Umpired


@functools.cache
def watched(name, level, seconds=45):
    """The snapshots of equals who play in real time, under strict rules."""
    match = autoplay(name, level, difficulty="real", **{"opponent": level} if name in MATCHES else {})
    return [match.game.snapshot for _ in range(seconds * TICK_HZ) if match.tick()]


def track(snapshots, seat, segment):
    return np.array([snapshot.bodies[seat].poses[segment, :3] for snapshot in snapshots])


GAMES = [("racquetball", 1), ("racquetball", 5), ("squash-match", 4)]


@pytest.mark.parametrize(("name", "level"), GAMES)
def test_it_never_teleports_nor_outruns_its_legs(name, level):
    snapshots = watched(name, level)
    chest, hand = (track(snapshots, OPPONENT, segment) for segment in (Segment.CHEST, Segment.HAND))
    assert np.hypot(*np.diff(chest, axis=0).T[::2]).max() * TICK_HZ < 1.8 * SKILLS[level].run_mps
    assert np.linalg.norm(np.diff(hand, axis=0), axis=1).max() < 0.25
    for ticks in (30, 60, 120):
        run_m = np.hypot(*(chest[ticks:] - chest[:-ticks]).T[::2]).max()
        assert 0.5 < run_m / (SKILLS[level].run_mps * ticks / TICK_HZ + 2 * LUNGE_M) <= 1


@pytest.mark.parametrize(("name", "level"), GAMES)
def test_the_ball_changes_course_only_at_a_contact(name, level):
    snapshots = watched(name, level)
    row = next(row for row, thing in enumerate(snapshots[0].things) if thing.shape == "ball")
    hits = sum(contact.surface == "opponent's racquet" for now in snapshots for contact in now.contacts)
    for ticks in zip(snapshots, snapshots[1:], snapshots[2:], strict=False):
        if all(now.score.in_play and not now.contacts for now in ticks):
            first, second, third = (now.poses[row, :3] for now in ticks)
            assert np.linalg.norm(first - 2 * second + third) * TICK_HZ**2 < 80  # gravity and air
    assert hits >= 5


@pytest.mark.parametrize(("name", "level"), GAMES)
def test_it_keeps_out_of_the_way(name, level):
    snapshots = watched(name, level)
    apart_m = np.hypot(*(track(snapshots, 0, Segment.CHEST) - track(snapshots, 1, Segment.CHEST)).T[::2])
    hits = np.flatnonzero(np.diff([now.score.rally for now in snapshots]) > 0)
    assert np.mean(apart_m[hits] > 1.0) >= 0.9 and np.mean(apart_m < 0.4) < 0.02
    reasons = {now.score.rallies: now.score.last.reason for now in snapshots if now.score.last}
    assert sum(r.startswith(("hit the other", "blocked", "players")) for r in reasons.values()) <= 1


@pytest.mark.parametrize("level", [1, 5])
def test_it_waits_out_its_reaction_time(level):
    match = autoplay("racquetball", 5, opponent=level, difficulty="real")
    while match.game.snapshot.score.rally == 0:
        match.tick()
    start, ticks = match.game.seats[OPPONENT].chest, 0
    while math.dist(start, match.game.seats[OPPONENT].chest) < 0.02 and match.tick():
        ticks += 1
    assert 0 < ticks / TICK_HZ - SKILLS[level].reaction_s < 0.2


@pytest.mark.parametrize("name", ["paddle", "squash", "racquetball"])
def test_the_wrist_stays_clear_of_the_body_and_is_not_wrung(name):
    bends_deg = []
    for snapshot in watched(name, 5, *[15] * (name not in MATCHES))[TICK_HZ::4]:
        chest, _, shoulder, elbow, hand, *_ = (Pose(p[:3], p[3:]) for p in snapshot.bodies[0].poses.tolist())
        x, y, z = apply(invert(chest), hand.position)
        assert math.dist(hand.position, shoulder.position) > 0.18
        assert math.hypot(x / 0.19, z / 0.13) > 1 or y > 0.3
        forearm = unit(sub(hand.position, elbow.position), RIGHT)
        bends_deg.append(math.degrees(math.acos(min(dot(forearm, rotate(hand.rotation, RIGHT)), 1))))
    assert np.median(bends_deg) < 45


@pytest.mark.parametrize("kind", ["drive", "pass", "pinch", "ceiling", "kill"])
@pytest.mark.parametrize("name", MATCHES)
def test_each_kind_of_shot_is_what_its_name_says(name, kind):
    """It is planned from the right of mid-court, and then played on another court."""
    game = new_game(name, difficulty="real")
    game.world.launch(game.ball, (1.6, 1.2, game.rules.low[2] + 5))
    game.referee.serve()
    game.referee.play = game.referee.play._replace(stage="free", bounces=0)
    game.look_ahead()
    meeting = game.forecast.best
    game.waiting_place = (-2.5, 1, game.rules.high[2] - 0.5)
    planner = Planner(game, OPPONENT, meeting, [kind], 30, random.Random(1))
    for _ in range(100):
        planner.think()
    shot, start = planner.shot(), meeting.ball.pose.position
    court = Umpired(name, strict=False).serve()
    court.world.launch(court.ball, start)
    court.hit(1, shot.velocity(court.world, court.ball, start))
    front = court.until(lambda: "front" in court.touched).ball_at
    before, landing = list(court.touched), court.until(lambda: "floor" in court.touched).ball_at
    assert shot.kind == kind and court.ending() == ("bounced twice", "opponent")
    match kind:
        case "drive":
            assert before == ["front"] and landing[0] > 1
        case "pass":
            assert before == ["front"] and front[0] < 1.1 and court.ball_at[0] < 0
        case "pinch":
            assert before == ["left", "front"] and front[0] < -1.5
        case "ceiling":
            assert before == ["ceiling", "front"] if name == "racquetball" else front[1] > 3.1
        case "kill":
            assert front[1] - game.referee.book.tin_m < 0.5 and landing[2] < 5


@pytest.mark.parametrize("name", MATCHES)
def test_a_pointer_that_wanders_wins_some_and_loses_some_against_level_1(name):
    game, chance = new_game(name), random.Random(0)
    mouse = MousePlayer(game, seed=0)
    match, eye, winners = Match(game, PuppetFeed(mouse, None), seconds=400), game.rules.camera, set()
    mouse.automatic = True
    while len(winners) < 2 and match.tick():
        if game.ticks % 60 == 0 and (meeting := mouse.coming()):
            place = add(meeting.ball.pose.position, (chance.gauss(0, 0.6), chance.gauss(0, 0.6), 0))
            mouse.point(eye, unit(sub(place, eye), FORWARD))
        if game.awaits_serve:
            mouse.click()
        if (last := game.snapshot.score.last) and last.winner and last.hits > 1:
            winners.add(last.winner)
    assert winners == {"player", "opponent"}


def test_each_level_is_better_in_every_way():
    for worse, better in pairwise(SKILLS.values()):
        assert better.reaction_s < worse.reaction_s and better.run_mps > worse.run_mps
        assert better.hand_error < worse.hand_error and better.aim_error_m < worse.aim_error_m


def test_a_match_through_the_command_is_recorded_exactly(backwall):
    options = "--headless --autoplay 5 --opponent 1 --seconds 30 --json --record m.mcap"
    result = json.loads(backwall("play", "squash-match", *options.split()).stdout)
    assert result["points"][0] == sum(rally["winner"] == "player" for rally in result["rallies"]) > 0
    backwall("replay", "m.mcap", "--verify")
