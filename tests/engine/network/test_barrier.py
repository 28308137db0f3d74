import threading
import time
from contextlib import ExitStack

import pytest
import zenoh

from engine.network import barrier
from engine.network.barrier import Follow, Lead, Word
from engine.network.certificates import Authority
from engine.network.link import connect, free_address, serve


class Node(threading.Thread):
    def __init__(self, session, number):
        super().__init__(daemon=True)
        self.follow, self.taken, self.drawn, self.shown = Follow(session, number), [], [], []
        self.awake, self.leaving = threading.Event(), False
        self.awake.set()
        self.start()

    def run(self):
        with self.follow as follow:
            while not (follow.ended or self.leaving):
                if frames := follow.frames():
                    self.taken += frames
                    self.awake.wait(60)
                    self.drawn.append(frames[-1])
                    if not self.leaving:
                        follow.meet()
                        self.shown.append(frames[-1])


class Wall:
    def __init__(self, stack):
        self._key, self._address, self.nodes = Authority.create(), free_address(), []
        self.lead = stack.enter_context(Lead(serve(self._address, self._key.issue("primary", listens=True))))

    def join(self, number):
        self.nodes.append(Node(connect(self._address, self._key.issue("node"), 30), number))
        return self.nodes[-1]

    def frame(self):
        whole = self.lead.wants_whole()
        self.lead.send(frame := b"%s %d" % (b"whole" if whole else b"changes", self.lead.frame + 1), whole)
        self.lead.meet()
        return frame

    def until_in_step(self, *numbers):
        deadline_s = time.monotonic() + 60
        while self.frame() and self.lead.in_step != list(numbers):
            assert time.monotonic() < deadline_s
            time.sleep(0.005)


@pytest.fixture
def wall(monkeypatch):
    monkeypatch.setattr(barrier, "PATIENCE_S", 60)  # no node drops out because the machine is busy
    monkeypatch.setattr(barrier, "NODES_PATIENCE_S", 60)
    with ExitStack() as stack:
        wall = Wall(stack)
        wall.join(0), wall.join(1)
        wall.until_in_step(0, 1)
        yield wall
    for node in wall.nodes:
        node.join(60)
        assert not node.is_alive()  # told that the primary has ended


def test_every_node_has_drawn_a_frame_before_the_primary_shows_it(wall):
    frames = []
    for _ in range(200):
        frames.append(wall.frame())
        assert [node.drawn[-1] for node in wall.nodes] == [frames[-1]] * 2
    assert all(node.drawn[-200:] == frames and node.taken[0].startswith(b"whole") for node in wall.nodes)


def test_no_node_shows_a_frame_until_the_slowest_has_drawn_it(wall):
    quick, slow = wall.nodes
    slow.awake.clear()
    wall.lead.send(b"next", whole=True)
    meeting = threading.Thread(target=wall.lead.meet)
    meeting.start()
    meeting.join(0.2)
    assert meeting.is_alive() and b"next" not in quick.shown
    slow.awake.set()
    meeting.join(60)
    wall.frame()
    assert b"next" in quick.shown and b"next" in slow.shown


def test_a_dead_node_is_not_waited_for_and_its_successor_starts_from_a_whole_frame(wall):
    wall.nodes[1].leaving = True
    wall.until_in_step(0)
    successor = wall.join(1)
    wall.until_in_step(0, 1)
    assert successor.taken[0].startswith(b"whole")


def test_a_hung_node_drops_out_and_catches_up_even_past_its_backlog(wall, monkeypatch):
    hung = wall.nodes[1]
    hung.awake.clear()
    monkeypatch.setattr(barrier, "PATIENCE_S", 0.1)
    wall.until_in_step(0)
    for _ in range(barrier.BACKLOG):
        wall.frame()
    monkeypatch.setattr(barrier, "PATIENCE_S", 60)
    hung.awake.set()
    deadline_s = time.monotonic() + 60
    while wall.frame() != hung.drawn[-1]:
        assert time.monotonic() < deadline_s
    numbers = [(int(frame.split()[1]), frame.startswith(b"whole")) for frame in hung.taken]
    assert len(numbers) < numbers[-1][0] - numbers[0][0]
    assert all(whole or number == numbers[n][0] + 1 for n, (number, whole) in enumerate(numbers[1:]))


def test_a_node_whose_primary_has_died_waits_for_a_whole_frame(wall):
    follow, deadline_s = wall.nodes[0].follow, time.monotonic() + 60
    for led in (True, False):
        while follow.led != led:
            assert time.monotonic() < deadline_s
            time.sleep(0.005)
        if led:
            wall.lead._token.undeclare()
    assert follow.frame == 0 and not follow.ended


def test_a_frame_that_never_arrives_is_made_good_though_no_other_follows(wall):
    wall.lead.frame += 1
    wall.lead._say(Word.SWAP, wall.lead.frame)
    deadline_s = time.monotonic() + 60
    while not wall.lead.wants_whole():
        assert time.monotonic() < deadline_s
        time.sleep(0.005)


def test_a_message_that_is_cut_short_stops_nobody(wall):
    for end in (wall.lead, wall.nodes[0].follow):  # by a queue of its own, or it might crowd out a frame
        end._session.put(end._outbox.key_expr, b"\x03", priority=zenoh.Priority.DATA_HIGH)
    frames = [wall.frame() for _ in range(20)]
    assert all(node.drawn[-20:] == frames for node in wall.nodes)
