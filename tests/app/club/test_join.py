"""`backwall join`, as it is typed."""

import json

import pytest

from app.agent import Agent
from benchmarks.desktop import result_of
from benchmarks.voice import recite
from engine.network.news import Chat
from tests.engine.sound.studio import levels_db, need_openal


def test_speech_comes_from_the_speakers_side_and_not_at_all_outside_the_aura(hub, tmp_path):
    need_openal("stereo")
    _, (near, outside) = recite(hub, tmp_path, ["-2,2", "7,2"])
    left_db, right_db = levels_db(near.samples)
    assert right_db > left_db + 10 and abs(near.samples).max() > 0.02
    assert len(outside.samples) and not outside.samples.any() and outside.report["voice_packets"] == 0


@pytest.mark.window
def test_a_visit_by_keys_is_seen_by_others_and_can_be_replayed(hub, desktop, tmp_path, backwall):
    options = ("--name", "Typist", "--json", "--size", "480x270", "--record", tmp_path / "hall.mcap")
    with desktop.backwall("join", hub.invitation(1), *options) as game:
        with Agent(hub.invitation(2), "Agent") as agent:

            def until(condition):
                assert any(condition(agent.wait(0.1)) for _ in range(600)), "it never happened"

            agent.stand(1, 1)
            until(lambda _: 1 in agent.room.state.members and agent.room.person(1).avatar)
            desktop.do("mousemove", 400, 250, "keydown", "d")
            until(lambda _: agent.room.person(1).position[0] > 0.3)
            desktop.do("keyup", "d", "key", "Return")
            until(lambda _: (desktop.look() == (255, 197, 61)).all(axis=2).sum(axis=1).max() > 150)
            agent.wait(0.6)  # for the last pose
            agent.stand(*agent.room.person(1).position[::2])
            agent.wait(0.1)
            desktop.do("type", "wasd tb!\r")
            until(lambda heard: Chat(1, "wasd tb!") in heard)
        report = result_of(game)
    assert report["at"][1] == pytest.approx(2.0)
    assert report["spoke_at"] is None
    replayed = json.loads(backwall("replay", "hall.mcap", "--headless", "--json").stdout)
    assert replayed["seconds"] > 0


@pytest.mark.parametrize(
    ("option", "message"),
    [("--game=paddle", "only racquetball or squash-match"), ("--at=1", "such as 2,-1.5")],
)
def test_a_mistake_is_named(hub, backwall, option, message):
    assert message in backwall("join", hub.invitation(1), option, "--headless", fails=True).stderr
