import json

import numpy as np
import pytest

from app.ghost import BESIDE_M, Ghost
from engine.errors import UserError
from engine.snapshot import Segment
from tests.ui.report.games import played
from tracking.recording.reader import Recording


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("theatre") / "a.mcap"
    played(path, seconds=20, roles=("hand", "back", "elbow"))
    return path


def test_a_ghost_with_the_same_sensors_is_the_same_body_and_with_fewer_is_not(recorded):
    with Recording(recorded) as recording:
        apart = []
        for roles in (("hand", "back", "elbow"), ("hand",)):
            original, ghost = Ghost(recording, roles, "a").beside(recording.snapshot(200), 200).bodies
            apart.append(
                np.linalg.norm(ghost.poses[:, :3] + (BESIDE_M, 0, 0) - original.poses[:, :3], axis=1)
            )
        with pytest.raises(UserError, match="no head sensor"):
            Ghost(recording, ("hand", "head"), "a")
    assert apart[0].max() < 1e-3 and apart[1][Segment.HAND] < 1e-3 and apart[1][Segment.CHEST] > 0.01


def test_a_ghost_goes_round_the_sets_of_sensors_and_catches_up_a_little_at_a_time(recorded):
    with Recording(recorded) as recording:
        ghost, sets = Ghost(recording, (), "a"), []
        assert not ghost.is_behind(1000)
        for _ in range(4):
            ghost.next_roles()
            sets.append(ghost.roles)
        ghost.next_roles()
        ghost.catch_up(1000)
        assert ghost.is_behind(1000) and not ghost.is_behind(400)
    assert sets == [("hand",), ("hand", "back"), ("hand", "back", "elbow"), ()]


@pytest.mark.window
def test_scrubbing_then_a_jump_to_a_hit_then_a_step(desktop, recorded):
    with Recording(recorded) as recording:
        snapshots = (recording.snapshot(tick) for tick in range(1201, recording.tick_count))
        hit = next(s for s in snapshots if any(c.surface == "racquet" for c in s.contacts))
    with desktop.backwall("replay", recorded, "--json") as process:
        desktop.do("mousemove", 480, 100, "key", "space", "mousemove", 480, 468, "click", 1)
        desktop.do("key", "n", "t", "Tab", "Right", "Escape")
        watched = json.loads(process.communicate(timeout=120)[0].splitlines()[-1])
    assert watched["seconds"] == pytest.approx(hit.time_s + 1 / 120) and watched["hits"] == hit.score.hits
