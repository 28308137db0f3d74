"""Members of a real hub's clubhouse, stepped in the test's own thread."""

import json
import math
import time
from contextlib import ExitStack, closing
from types import SimpleNamespace

import numpy as np
import pytest
from pygame import BUTTON_LEFT, MOUSEBUTTONDOWN, MOUSEBUTTONUP, Event
from pytest import approx

from app.club.dressing import Dressing
from app.club.hall import Arrival, Hall
from app.club.joining import Guest, staying
from app.club.on_court import OnCourt
from app.club.stay import Wishes
from app.club.steering import Steering, route
from app.memory import recall
from app.session import Session
from app.source import Choice
from backwall import Agent, Side, computer_match
from engine.display.overlay import Label
from engine.events import AddObject, RemoveObject, SetProperty
from engine.network.invitation import load_invitation
from engine.snapshot import Segment
from engine.spatial.vector import FORWARD, sub, unit
from tracking.recording.reader import Recording

MOUSE = Choice()


class Members(ExitStack):
    def __init__(self, hub):
        super().__init__()
        self.hub, self.frames, self._last_s = hub, {}, time.monotonic()

    def join(self, name, at=None, choice=MOUSE, seat=None, **wishes):
        session = self.enter_context(closing(Session(choice, None, recall())))
        guest = Guest(load_invitation(self.hub.invitation(seat or len(self.frames) + 1)), name)
        wishes = Wishes(arrival=None if at is None else Arrival(at), **wishes)
        stay = self.enter_context(staying(guest, session, None, wishes, live=False))
        self.frames[stay] = None
        self.until(lambda: stay.place)
        return stay

    def until(self, condition):
        give_up_s = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < give_up_s, "it never happened"
            time.sleep(0.01)
            before_s, self._last_s = self._last_s, time.monotonic()
            self.frames = {stay: stay.advance(self._last_s - before_s) for stay in self.frames}

    def words(self, stay):
        """All that is written in its picture."""
        frame = Dressing(stay).dress(self.frames[stay], (960, 540))
        items = (*frame.overlay, *(item for mark in frame.marks for item in mark.face))
        return " | ".join(item.text for item in items if isinstance(item, Label))


@pytest.fixture
def members(hub):
    with Members(hub) as present:
        yield present


def seen(stay):
    return {figure.person.name: figure for figure in stay.place.figures}


def test_near_people_are_exact_and_far_ones_are_faint_in_their_cell(members):
    me, _, far = members.join("Me", 1 + 2j), members.join("Near", 3 + 1j), members.join("Far", 25 + 9j)
    members.until(lambda: seen(me).keys() == {"Near", "Far"} and seen(me)["Near"].person.avatar)
    near_one, far_one = seen(me)["Near"], seen(me)["Far"]
    assert near_one.head[::2] == approx((3, 1), abs=0.01) and near_one.body.solidity == 1
    assert 24 < far_one.head[0] < 30 and 6 < far_one.head[2] < 12 and far_one.body.solidity < 0.5
    assert len({body.colour for body in members.frames[me].snapshot.bodies}) == 3
    assert "| Near" in members.words(me) and "~ Far ~" in members.words(me)

    far.place.put(Arrival(5 + 4j))
    members.until(lambda: seen(me)["Far"].head[::2] == approx((5, 4), abs=0.01))
    assert "~" not in members.words(me)


def test_chat_follows_the_aura_and_a_muted_person_is_neither_read_nor_heard(members):
    me, near, edge = members.join("Me", 1 + 2j), members.join("Near", 3 + 2j), members.join("Edge", 1 + 6.5j)
    members.until(lambda: all(len(seen(each)) == 2 for each in (me, near, edge)))
    near.visit.client.say("%s {0} <b>")
    edge.visit.client.say("a secret")
    members.until(lambda: len(me.outcome().facts["chat"]) == 2)
    assert sorted(me.outcome().facts["chat"]) == [
        "Edge is saying something, but is too far away to hear",
        "Near: %s {0} <b>",
    ]

    me.visit.toggle_mute(2)
    near.visit.client.say("again")
    members.until(lambda: "Near: again" in near.outcome().facts["chat"])

    def both_speak():
        for each in (near, edge):
            each.visit.client.speak(b"\0" * 8)
        return me.visit.packets_heard > 5 and me.visit.loudness(3)

    members.until(both_speak)
    assert me.visit.loudness(2) is None and me.visit.loudness(3) == approx(0.5, abs=0.01)
    assert "muted" in members.words(me) and "again" not in members.words(me)


def test_a_click_on_a_door_leads_to_a_match_that_is_seen_through_the_glass(members):
    computer = Choice(autoplay=3)
    one = members.join("One", choice=computer, game="racquetball")
    watcher, walker = members.join("Watcher", -4 - 3.6j), members.join("Two", -2 - 3.6j, computer)
    members.until(lambda: "One is waiting" in members.words(watcher))

    eye = walker.place.head
    door = walker.place.world.position("Racquetball 1 door")
    walker.place.walker.route = route(walker.place, eye, unit(sub(door, eye), FORWARD))
    members.until(lambda: isinstance(walker.place, OnCourt))
    assert walker.place.room.name == "Racquetball 1"

    def ball():
        snapshot = members.frames[watcher].snapshot
        return snapshot.poses[[thing.name for thing in snapshot.things].index("Racquetball 1/blue"), :3]

    members.until(lambda: "One 0 : 0 Two" in members.words(watcher))
    members.until(lambda: ball()[2] < -16)  # near the front wall, which is 12.2 m behind the glass
    assert abs(ball()[0] + 4) < 3.05
    assert all(abs(f.head[0] + 4) < 3.05 and -18.2 < f.head[2] < -6 for f in seen(watcher).values())

    watcher.go("Racquetball 1")
    members.until(lambda: isinstance(watcher.place, OnCourt) and "Both sides" in members.words(watcher))
    members.until(lambda: seen(watcher).keys() == {"One", "Two"})
    assert "Opp." not in members.words(watcher) and "swing" not in members.words(watcher)

    members.until(lambda: len(members.frames[one].snapshot.bodies) == 2)
    colours = [body.colour for body in members.frames[one].snapshot.bodies]
    walker.visit.client.close()
    del members.frames[walker]
    members.until(lambda: all("Two has dropped out" in members.words(each) for each in (one, watcher)))
    assert seen(watcher).keys() == {"One"}
    assert [body.colour for body in members.frames[one].snapshot.bodies] == colours
    walker = members.join("Two", choice=computer, seat=3)
    members.until(lambda: walker.place.side.opponent == 1)

    walker.go(None)
    members.until(lambda: isinstance(walker.place, Hall))
    assert abs(walker.place.walker.at - complex(door[0], door[2])) < 2
    members.until(lambda: watcher.place.side.opponent == 1)


def test_two_who_are_left_waiting_on_a_court_each_meet(members):
    one = members.join("One", game="squash-match")
    members.until(lambda: one.visit.client.rooms["Squash 1"] == 1)
    leaver = members.join("Leaver", game="squash-match")
    members.until(lambda: one.visit.client.rooms["Squash 1"] == 2)
    two = members.join("Two", game="squash-match")
    assert [stay.place.room.name for stay in (one, leaver, two)] == ["Squash 1", "Squash 1", "Squash 2"]
    leaver.go(None)
    members.until(lambda: two.place.side.opponent == 1)


def test_somebody_who_asks_for_a_game_takes_the_computers_side(members, hub):
    one = members.join("One", game="racquetball")
    with Agent(hub.invitation(6), room="Racquetball 1") as computer:
        side = Side(computer, computer_match("racquetball", 1), stand_in=True)

        def playing(condition):
            side.poll(computer.wait(0), time.perf_counter())
            return condition

        members.until(
            lambda: playing(one.place.side.opponent and one.visit.client.rooms["Racquetball 1"] == 2)
        )
        assert members.join("Two", game="racquetball").place.room.name == "Racquetball 1"
        members.until(lambda: playing(side.in_demand))
        assert members.join("Three", game="racquetball").place.room.name == "Racquetball 2"
        side.leave()


def test_edits_reach_everybody_and_one_that_loses_is_taken_back(members):
    one, two = members.join("One", 2j), members.join("Two", 1 + 2j)
    one.visit.client.edit(
        AddObject({"name": "crate", "type": "solid", "size": [1, 1, 1], "position": [1, 0.5, 0]})
    )
    one.visit.client.lock("crate")
    members.until(lambda: "crate" in two.place.world.leaves and two.place.room.owner("crate") == 1)
    two.place.velocity = -2j
    members.until(lambda: two.place.walker.at.imag < 0.81 and not two.place.walker.speed_mps > 0.01)
    assert two.place.walker.at == approx(1 + 0.8j, abs=0.01)

    two.visit.client.edit(SetProperty("crate", "colour", "#ff0000"))
    members.until(lambda: any(each.reason == 'One is holding "crate"' for each in two.refusals))
    members.until(lambda: two.place.world.leaves["crate"] == one.place.world.leaves["crate"])
    assert two.place.world.leaves["crate"].colour != "#ff0000"
    one.visit.client.edit(RemoveObject("crate"))
    members.until(lambda: "crate" not in two.place.world.leaves)


def test_only_a_click_that_began_in_the_hall_starts_a_walk(members, monkeypatch):
    """A menu closes as the button goes down, so its release comes to the hall."""
    hall, events = members.join("Me", 2j).place, []
    window = SimpleNamespace(size=(960, 540))
    steering = Steering(
        SimpleNamespace(events=lambda: events, visor=None, pointer=(0.5, 0.7), window=window), "right"
    )
    monkeypatch.setattr(steering, "velocity", lambda *_: 0j)  # there is no keyboard
    for kinds, walks in (([MOUSEBUTTONDOWN, MOUSEBUTTONUP], True), ([MOUSEBUTTONUP], False)):
        hall.walker.route, events[:] = [], [Event(kind, button=BUTTON_LEFT) for kind in kinds]
        steering.listen(hall, {}, 0.0)
        assert bool(hall.walker.route) == walks


def test_a_recording_of_the_hall_has_each_bounce_once(members, tmp_path):
    me, heard = members.join("Me", 2j, record=tmp_path / "hall.mcap"), []
    me.visit.client.edit(AddObject({"name": "dropped", "type": "ball", "position": [2, 0.3, 2]}))
    for _ in range(5):
        heard += me.advance(0.1).snapshot.contacts
    me.visit.client.edit(RemoveObject("dropped"))
    members.close()
    with Recording(tmp_path / "hall.mcap") as recording:
        recorded = [c for tick in range(recording.tick_count) for c in recording.snapshot(tick).contacts]
    assert 0 < sum(c.ball == "dropped" for c in heard) == sum(c.ball == "dropped" for c in recorded)


def test_a_tracker_moves_the_arm_that_others_see(members, tmp_path):
    times = np.arange(0, 120, 0.05)
    rows = "".join(f"{t:.2f},hand,0.2,{1.1 + 0.25 * math.sin(4 * t):.4f},-0.3,0,0,0,1\n" for t in times)
    (log := tmp_path / "wave.csv").write_text("time,sensor,x,y,z,qx,qy,qz,qw\n" + rows)
    waver, me = members.join("Waver", 10 + 2j, Choice(f"log:{log}")), members.join("Me", 8 + 2j)
    heights = []

    def waved():
        if (figure := seen(me).get("Waver")) and figure.racquet is not None:
            assert math.dist(figure.head[::2], (10, 2)) < 0.6
            heights.append(figure.body.poses[Segment.HAND, 1])
        return heights and np.ptp(heights) > 0.4

    members.until(waved)
    assert json.loads(waver.outcome().as_json())["sensors"]["hand"][0] == approx(0.2)


def test_a_lost_hub_is_said_so_and_found_again(members, hub):
    me, _ = members.join("Me", 2j), members.join("Other", 2 + 2j)
    hub.kill()
    try:
        members.until(lambda: me.notice)
        assert "Reconnecting" in members.words(me)
        me.place.put(Arrival(3 + 3j))
    finally:
        hub.start()
    members.until(lambda: not me.notice and "Other" in seen(me) and seen(me)["Other"].person.avatar)
    assert me.place.walker.at == 3 + 3j
