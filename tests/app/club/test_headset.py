"""The hall in a headset, against Monado, as somebody else in it sees the wearer."""

import math

import pytest
from pytest import approx

from app.agent import Agent
from engine.snapshot import Segment
from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION, heading
from tests.headset.rig import monado, why_not

pytestmark = pytest.mark.headset


def test_the_sticks_walk_and_turn(hub):
    if reason := why_not():
        pytest.skip(reason)
    options = ("--display", "hmd", "--size", "240x135", "--quality", 1)
    with (
        monado() as rig,
        rig.backwall("join", hub.invitation(1), *options),
        Agent(hub.invitation(2)) as agent,
    ):
        wearer = rig.wearer
        wearer.right.pose = Pose((0.25, 1.1, -0.3), NO_ROTATION)

        def head_when(condition):
            for _ in range(900):
                wearer.send()
                agent.wait(0.1)
                avatar = agent.room.person(1).avatar if 1 in agent.room.state.members else None
                if avatar and avatar.racquet and condition(head := avatar.body.poses[Segment.HEAD].tolist()):
                    return head
            pytest.fail("it never happened")

        start = head_when(lambda _: True)
        wearer.right.stick = (1.0, 0.0)
        turned = head_when(lambda head: heading(tuple(head[3:])) == approx(math.radians(-30), abs=0.02))
        assert turned[:3] == approx(start[:3], abs=0.02)
        wearer.right.stick, wearer.left.stick = (0.0, 0.0), (0.0, 1.0)
        walked = head_when(lambda head: math.dist(head[:3], start[:3]) > 0.5)
        assert math.degrees(math.atan2(walked[0] - start[0], start[2] - walked[2])) == approx(30, abs=3)
