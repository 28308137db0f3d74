import json
import time

import numpy as np
import pytest

from app.ghost import BESIDE_M, Ghost
from benchmarks.desktop import result_of
from engine.errors import UserError
from engine.snapshot import Segment
from tracking.recording.reader import Recording


@pytest.fixture
def recorded(backwall, tmp_path):
    options = ("--sensors", "hand,back,elbow", "--seconds", 20, "--record", "a.mcap")
    backwall("play", "squash", "--autoplay", 5, "--headless", *options)
    return tmp_path / "a.mcap"


def test_a_ghost_with_the_same_sensors_is_the_same_body_and_with_fewer_is_not(recorded):
    with Recording(recorded) as recording:
        apart = []
        for roles in (("hand", "back", "elbow"), ("hand",)):
            original, ghost = Ghost(recording, roles, "a").beside(recording.snapshot(200), 200).bodies
            apart.append(
                np.linalg.norm(ghost.poses[:, :3] + (BESIDE_M, 0, 0) - original.poses[:, :3], axis=1)
            )
        with pytest.raises(UserError, match="no head sensor"):
            Ghost(recording, ("hand", "head"), "a").beside(recording.snapshot(0), 0)
    assert apart[0].max() < 1e-3 and apart[1][Segment.HAND] < 1e-3 and apart[1][Segment.CHEST] > 0.01


@pytest.mark.window
def test_scrubbing_then_a_jump_to_a_hit_then_a_step(desktop, backwall, recorded):
    with Recording(recorded) as recording:
        snapshots = (recording.snapshot(tick) for tick in range(1210, recording.tick_count))
        hit_s = next(s.time_s for s in snapshots if any(c.surface == "racquet" for c in s.contacts))
        assert not any(
            c.surface == "racquet" for t in range(1195, 1210) for c in recording.snapshot(t).contacts
        )
    with desktop.backwall("replay", recorded, "--json") as process:
        desktop.do(
            "mousemove", 480, 100, "key", "space", "mousemove", 480, 468, "click", 1, "key", "n", "t", "Right"
        )
        time.sleep(2)
        watched = result_of(process)
    assert watched["seconds"] == pytest.approx(hit_s + 1 / 120)
    assert (
        watched["hits"]
        == json.loads(
            backwall("replay", recorded, "--verify", "--json", "--seconds", watched["seconds"]).stdout
        )["hits"]
    )
