"""The hall in a headset, against Monado. The hub runs inside the rig's own network."""

import math

import pytest
from pytest import approx

from engine.snapshot import Segment
from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION, heading
from tests.headset.rig import BLIND, monado, until, why_not
from tests.headset.sitting import Sitting

pytestmark = pytest.mark.headset


def test_the_sticks_walk_and_turn(tmp_path):
    if reason := why_not():
        pytest.skip(reason)
    invitation, log, recording = tmp_path / "seats" / "seat-1.toml", tmp_path / "log", tmp_path / "hall.mcap"
    options = ("--display", "hmd", "--size", "240x135", "--quality", 1, "--record", recording)
    with (
        monado(BLIND) as rig,
        log.open("w") as errors,
        rig.backwall(
            "host", "--invitations", invitation.parent, "--state", tmp_path / "state", stderr=errors
        ),
    ):
        until(invitation.exists, "the invitation")
        wearer = rig.wearer
        wearer.right.pose = Pose((0.25, 1.1, -0.3), NO_ROTATION)
        with rig.backwall("join", invitation, *options, stderr=errors) as process:
            game = Sitting(rig, process, log, recording)

            def head_when(condition, what):
                def head(snapshot):
                    return snapshot.bodies[0].poses[Segment.HEAD].tolist()

                wearer.send()
                return head(
                    game.when(
                        lambda now: now.things[-1].name.startswith("/racquet") and condition(head(now)), what
                    )
                )

            start = head_when(lambda _: True, "the racquet")
            wearer.right.stick = (1.0, 0.0)
            turned = head_when(lambda head: heading(tuple(head[3:])) < -0.1, "the turn")
            assert heading(tuple(turned[3:])) == approx(math.radians(-30), abs=0.02)
            assert turned[:3] == approx(start[:3], abs=0.02)
            wearer.right.stick, wearer.left.stick = (0.0, 0.0), (0.0, 1.0)
            walked = head_when(lambda head: math.dist(head[:3], start[:3]) > 0.5, "the walk")
    assert math.degrees(math.atan2(walked[0] - start[0], start[2] - walked[2])) == approx(30, abs=3)
