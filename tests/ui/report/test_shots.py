import math

import pytest

from engine.events import Sample, UseSensors
from engine.properties import as_tables
from engine.snapshot import Score, Snapshot
from engine.spatial.pose import Pose
from engine.spatial.vector import length
from engine.world.world import World
from games.file import parse_game
from tests.ui.report.games import played
from tracking.player import Player
from tracking.recording.writer import Recorder
from ui.report.findings import Findings

FACING_THE_WALL = (-math.sqrt(0.5), 0.0, 0.0, math.sqrt(0.5))  # +Y to -Z, and +Z to +Y


@pytest.mark.parametrize("wall_m", [0.12, 0.5, 30])
@pytest.mark.parametrize("ball_z", [-0.101, -0.165, -0.2, -0.245])
def test_a_hit_anywhere_in_a_tick_has_the_speeds_of_the_textbook(tmp_path, ball_z, wall_m):
    """A racquet at 25 m/s sends a still ball off at (1 + e) times that, though it may meet a wall at once."""
    objects = [
        {"name": "bat", "type": "racquet", "rotation": FACING_THE_WALL, "restitution": 0.6},
        {"name": "ball", "type": "ball", "position": [0.05, -0.03, ball_z]},
        {"name": "front", "type": "wall", "size": [9, 9], "position": [0, 0, ball_z - wall_m]}
        | {"rotation": [1, 0, 0, 1]},
    ]
    file = parse_game({"gravity": 0, "game": {"wall": "front"}, "object": objects}, "test")
    world = World(file)
    with Recorder(tmp_path / "a.mcap", {"world": as_tables(file)}, False) as recorder:
        for tick in range(8):
            if tick == 1:
                world.move("bat", Pose((0, 0, -25 / 120), FACING_THE_WALL))
            elif tick == 2:
                world.set_solid("bat", False)
            contacts = tuple(world.step())
            snapshot = Snapshot(world.time_s, world.things, world.poses(), (), contacts, Score(), 0)
            recorder.add(
                [Sample(world.time_s, "1", Pose((0, 0, 0), (0, 0, 0, 1)), 0)], [UseSensors({})], snapshot
            )
    shots = Findings(tmp_path / "a.mcap").shots
    if ball_z < -25 / 120 - 0.0336:
        assert shots == []
        return
    shot = shots[0]
    assert (shot.racquet_speed_mps, shot.approach_speed_mps) == pytest.approx((25, 25), rel=1e-4)
    assert shot.ball_speed_mps == pytest.approx(40, rel=0.005)
    assert (shot.strings_tip_m, shot.strings_thumb_m) == pytest.approx((0.05, 0.03), abs=1e-4)
    assert shot.face == "backhand"


@pytest.mark.parametrize("name", ["paddle", "squash", "racquetball"])
def test_shots_agree_with_the_engine_and_the_referee(tmp_path, name):
    """The engine's velocity at the tick's end is traced back to the hit by what the next tick adds."""
    states = []

    def look(match):
        world, game = match.game.world, match.game
        racquets = {seat.racquet: world.state(seat.racquet).velocity for seat in game.seats}
        states.append((game.snapshot, world.state(game.ball).velocity, racquets))

    match = played(tmp_path / "a.mcap", name, 25, each_tick=look)
    findings, score = Findings(tmp_path / "a.mcap"), match.game.snapshot.score
    assert len(findings.own_shots) == score.hits > 2
    assert (len(findings.shots) > score.hits) == (name == "racquetball")
    assert len(findings.rallies) == score.rallies
    for rally in findings.rallies:
        shots = [shot for shot in findings.shots if shot.rally == rally.rally]
        assert len(shots) >= rally.hits
        assert [shot.outcome for shot in shots] == ([""] * len(shots) + [rally.reason])[1:]
    compared = 0
    for shot in findings.shots:
        tick = next(tick for tick, (snapshot, *_) in enumerate(states) if snapshot.time_s >= shot.time_s)
        (snapshot, now, racquets), later = states[tick], states[tick + 1 : tick + 18]
        assert shot.racquet_speed_mps == pytest.approx(
            length(racquets[snapshot.contacts[0].surface]), abs=1e-3
        )
        if len(snapshot.contacts) == 1 and later and not any(each.contacts for each, *_ in later):
            share = (snapshot.time_s - shot.time_s) * 120
            leaving = [a - (b - a) * share for a, b in zip(now, later[0][1], strict=True)]
            assert shot.ball_speed_mps == pytest.approx(length(leaving), rel=0.001)
            compared += 1
    assert compared > len(findings.shots) / 2


def test_a_left_hander_has_forehands_on_the_left(tmp_path):
    played(tmp_path / "a.mcap", seconds=40, player=Player(hand="left"))
    findings = Findings(tmp_path / "a.mcap")
    chest_x = findings.history.body[:, 0, 0]
    left = [shot.face for shot in findings.shots if shot.x < chest_x[round(shot.time_s * 120)] - 0.3]
    assert len(left) > 5 and set(left) == {"forehand"}
