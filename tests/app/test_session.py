import math
import subprocess
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

from app import library
from app.court import Court
from app.feeds import LiveFeed
from app.memory import Memory, recall
from app.session import Session
from app.source import Choice
from benchmarks.follower import Follower
from calibration.guide import Guide
from engine.errors import UserError
from engine.snapshot import Evidence, Segment
from games.file import load_game
from tracking.live.tracker import Health
from tracking.logs.pose_table import PoseTableWriter
from tracking.player import Player, load_player

LOOKING = Health("starting", "Looking for the tracker")


@contextmanager
def emulated(command, *options):
    pytest.importorskip("termios", reason="needs a pseudo-terminal")
    with subprocess.Popen(
        [*command, "emulate", "fastrak", *options], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield f"fastrak:{process.stdout.readline().strip()}"
        finally:
            process.terminate()


def run_for(match, seconds):
    """The elbow and the wrist at each tick."""
    joints, until_s, deadline = [], match.game.time_s + seconds, time.monotonic() + 60
    while match.game.time_s < until_s and time.monotonic() < deadline:
        if not match.tick():
            time.sleep(0.005)
        elif match.game.snapshot.bodies:
            joints.append(match.game.snapshot.bodies[0].poses[Segment.FOREARM : Segment.HAND + 1, :3])
    return joints


def test_sensors_and_source_are_swapped_in_play_with_no_jump(backwall, command, tmp_path):
    with (
        emulated(command, "--stations", "3") as tracker,
        closing(Session(Choice(), None, Memory())) as session,
    ):
        match = session.start(load_game("squash"))
        session.record(match, tmp_path / "a.mcap")
        joints, backs = run_for(match, 0.3), []
        session.use_source(Choice(tracker))
        for _ in range(4):
            joints += run_for(match, 0.7)
            backs.append(match.game.snapshot.bodies[0].evidence[Segment.CHEST] == Evidence.MEASURED)
            session.next_roles()
        session.swap_source()
        joints += run_for(match, 0.7)
    assert backs == [True, False, True, True] and session.source.is_mouse
    assert np.linalg.norm(np.diff(joints, axis=0), axis=2).max() < 0.08  # the swing itself moves 4 cm a tick
    assert "the same" in backwall("replay", "a.mcap", "--verify").stderr


def test_the_mouse_takes_over_from_a_source_that_cannot_be_opened():
    with closing(Session(Choice(), None, Memory())) as session:
        match = session.start(load_game("paddle"))
        with pytest.raises(UserError, match="cannot read nothing"):
            session.use_source(Choice("log:nothing.csv"))
        assert len(run_for(match, 0.1)) >= 12


def test_the_body_stays_as_it_was_until_a_new_tracker_answers():
    with closing(Session(Choice(), None, Memory())) as session:
        match = session.start(load_game("squash"))
        court = Court(match, session.memory, "")
        court.advance(0.1)
        match.feed = LiveFeed(match.game, SimpleNamespace(read=list, health=lambda: LOOKING), dict)
        frame = court.advance(0.1)
    assert np.array_equal(frame.snapshot.bodies[0].poses, match.game.snapshot.bodies[0].poses)
    assert "Press T to play without it" in [getattr(item, "text", "") for item in frame.overlay]


def test_the_guide_calibrates_a_player_through_the_real_command(backwall, command, tmp_path):
    roles, person = ("hand", "back"), Follower()
    with (tmp_path / "poses.csv").open("w") as file:
        PoseTableWriter(file).add(person.follow(Guide(Player(), roles), roles))
    with emulated(command, "--stations", "2", "--log", str(tmp_path / "poses.csv")) as tracker:
        result = backwall("calibrate", "--tracker", tracker, "--headless", "--name", "Kim")
    assert "thumbs up" in result.stderr and "Upper arm" in result.stdout
    assert load_player(None).upper_arm_m == pytest.approx(0.29, abs=0.04)
    assert math.isclose(recall().placements[tracker].position[1], 1.3, abs_tol=0.3)


def test_only_old_unkept_recordings_are_pruned(monkeypatch):
    monkeypatch.setattr(library, "RECENT_BYTES", 25)
    folder = library.new_recent("Squash").parent
    for day in range(1, 6):
        (folder / f"2020-01-0{day} 10.00.00 Squash.mcap").write_bytes(bytes(10))
    (folder / "0 mine.mcap").write_bytes(bytes(10))
    library.keep(folder / "2020-01-01 10.00.00 Squash.mcap")
    assert library.new_recent("../../x").parent == folder
    assert [path.name[:10] for path in library.recordings()] == [
        "2020-01-05",
        "2020-01-04",
        "2020-01-01",
        "0 mine.mca",
    ]


def test_a_best_rally_is_kept_for_each_player():
    one, other = recall(), recall()
    one.note_rally("Kim", "Squash", 7)
    other.note_rally("Sam", "Squash", 3)
    other.note_rally("Kim", "Squash", 5)
    one.save()  # as for a setting, in a game that has not heard of Sam
    assert [recall().best(name, "Squash") for name in ("Kim", "Sam", "Lee")] == [7, 3, 0]
