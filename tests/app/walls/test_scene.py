import warnings
from contextlib import ExitStack

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from app.court import Court
from app.match import demonstration
from app.memory import Memory
from app.walls.scene import Scene, Watching, changed, changes
from benchmarks.fuzzing.sites import FOLLOW, hidden_node
from engine.display.overlay import CENTRE, Box, Label, Mark
from engine.errors import UserError
from engine.events import AddObject, SetProperty
from engine.snapshot import Line
from engine.spatial.pose import ORIGIN
from games.file import load_game
from tests.engine.sound.studio import need_openal
from tracking.player import Player

SIGN = Mark(
    "sign",
    (0.0, 1.0, 0.0),
    0.01,
    "#ffffff",
    face=(Box(CENTRE, 9, 9, "#000000"), Label("é", CENTRE, 9, "#ffffff")),
)
EDITS = {40: AddObject({"name": "new", "type": "ball"}), 90: SetProperty("new", "colour", "#00ff00")}


def plain(snapshot):
    return msgspec.to_builtins(snapshot, enc_hook=lambda poses: poses.astype(np.float32).tolist())


def test_a_node_has_every_frame_of_a_match_from_its_changes():
    court = Court(demonstration(load_game("racquetball"), Player()), Memory(), "")
    sent = got = None
    sizes = []
    for number in range(240):
        if number in EDITS:
            court.match.post(EDITS[number])
        frame = court.advance(1 / 60)
        marks = (*frame.marks, SIGN) if number % 50 < 9 else tuple(frame.marks)
        overlay = () if number % 70 > 60 else frame.overlay
        before, sent = (
            sent,
            Scene(frame.snapshot, marks, overlay, Watching(ORIGIN, ORIGIN, fade=number / 240)),
        )
        message = changes(before, sent)
        earlier, got = got, changed(got, message)
        sizes.append(len(message))
        assert plain(got.snapshot) == plain(sent.snapshot) and got[1:] == sent[1:]
        if before and before.snapshot.score == sent.snapshot.score:
            assert got.snapshot.score is earlier.snapshot.score
    assert got.snapshot.score.hits and np.median(sizes) < sizes[0] / 3
    assert plain(changed(None, changes(None, sent)).snapshot) == plain(got.snapshot)


@pytest.mark.parametrize("message", [b"", b"\x96\x02", msgspec.msgpack.encode([2, {}, None, None, None, []])])
def test_a_frame_from_another_release_is_refused(message):
    with pytest.raises(ValueError):
        changed(None, message)


def test_a_node_refuses_frames_that_fit_only_their_types():
    """What `benchmarks.fuzz frames` has found."""
    need_openal("auto")
    match, watching = demonstration(load_game("squash"), Player()), Watching(ORIGIN, ORIGIN, volume=1.0)
    while not match.game.snapshot.score.hits:
        match.tick()
    good = match.game.snapshot

    def whole(watching=watching, **spoilt):
        return changes(None, Scene(replace(good, **spoilt), (), (), watching))

    def things(**spoilt):
        return tuple(replace(thing, **spoilt) for thing in good.things)

    moved = msgspec.msgpack.decode(changes(*[Scene(good, (), (), watching)] * 2))
    moved[1]["poses"], moved[2] = bytes(28), (1 << 20).to_bytes(4, "little")
    with ExitStack() as stack:
        node = hidden_node(stack)
        for messages in (
            [msgspec.msgpack.encode(moved)],
            [whole(), msgspec.msgpack.encode(moved)],
            [whole(poses=good.poses[:1])],
            [whole(bodies=(replace(good.bodies[0], evidence=()),))],
            [whole(things=things(colour="puce?"))],
            [whole(things=things(size=(0, 0, 0)))],
            [whole(watching._replace(eyes=ORIGIN._replace(position=(1e300, 0, 0)), pattern=True))],
        ):
            with pytest.raises(UserError, match="install the same Backwall"):
                node.show(messages, FOLLOW)
        with warnings.catch_warnings(action="error"):  # numbers that a graphics card cannot hold
            node.show([whole(things=things(lines=(Line((1e300, 0), (0, 0), 1, "#000000"),)))], FOLLOW)
        assert node.result.frames == 1
