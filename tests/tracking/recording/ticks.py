"""A made-up game with a little of everything that a recording holds."""

import numpy as np

from engine.events import Recentre, Sample, Serve, SetProperty, UsePlayer, UseSensors
from engine.snapshot import Body, Contact, Evidence, Line, Rally, Score, Snapshot, Thing
from engine.spatial.pose import Pose
from tracking.recording.writer import Recorder

SETUP = {"seed": 7, "world": {"name": "Küche", "object": [{"name": "ball", "position": [0, 1.5, 0]}]}}
EDITS = {
    0: [UseSensors({"1": "hand", "2": "back"}, in_room=True), UsePlayer({"hand": "left"}), Recentre()],
    5: [Serve()],
    130: [SetProperty("ball", "colour", "#00ff00"), SetProperty("ball", "velocity", [0.1, 0.2, 1 / 3])],
}


def game(count, walls=1):
    """The racquet never stops, the ball lands at tick 100, turns green at 130 and gets company at 200."""
    stripe = Line((0.0, 0.0), (1.0, 0.0), 0.05, "#ff0000")
    court = tuple(
        Thing(f"wall {n}", "plate", (6.0, 0.0, 12.0), "#ffffff", "wood", (stripe,)) for n in range(walls)
    )
    racquet = Thing("racquet", "racquet", (0.3, 0.01, 0.3), "#000000")
    blue, green = (Thing("ball", "ball", (0.057,) * 3, colour) for colour in ("#0000ff", "#00ff00"))
    second = Thing("second", "ball", (0.04,) * 3, "#000000")
    scenes = {
        0: (racquet, blue, *court),
        130: (racquet, green, *court),
        200: (racquet, green, *court, second),
    }
    things, score = (), Score()
    for tick in range(count):
        things, time_s = scenes.get(tick, things), (tick + 1) / 120
        poses = np.arange(len(things) * 7).reshape(-1, 7) / 997
        poses[0] += tick / 7
        poses[1] += min(tick, 100) / 11
        if tick % 50 == 49:
            score = Score(True, 1, 2, tick, 3, Rally(4, "player", "two bounces"))
        contact = Contact(time_s, "racquet", "ball", (0.1, 0.2, 0.3), (0.0, 1.0, 0.0), np.float64(tick / 3))
        body = Body(
            np.arange(56).reshape(8, 7) / (tick + 3), tuple(Evidence((tick + n) % 3) for n in range(8)), True
        )
        pose = Pose((tick / 3, -0.0, 1e-300), (0.5, 0.5, -0.5, 0.5))
        samples = [
            Sample(time_s - 1 / 7, sensor, pose, time_s, tick % 4) for sensor in ("1", "offhand")[: tick % 3]
        ]
        bodies, contacts = (body,) * (1 + (tick > 150)), (contact,) * (tick % 50 == 49)
        yield (
            samples,
            EDITS.get(tick, []),
            Snapshot(time_s, things, poses, bodies, contacts, score, 2**32 - 1 - tick),
        )


def record(path, ticks):
    with Recorder(path, SETUP, overwrite=False) as recorder:
        for tick in ticks:
            recorder.add(*tick)
    return path


def assert_same(shown, played):
    assert shown.poses.dtype == np.float64
    assert np.array_equal(shown.poses, played.poses.astype(np.float32))
    for field in set(Snapshot.__struct_fields__) - {"poses", "bodies"}:
        assert getattr(shown, field) == getattr(played, field)
    for ours, theirs in zip(shown.bodies, played.bodies, strict=True):
        assert np.array_equal(ours.poses, theirs.poses)
        for field in set(Body.__struct_fields__) - {"poses"}:
            assert getattr(ours, field) == getattr(theirs, field)
