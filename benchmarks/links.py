"""Online matches in one thread, on a clock of their own: the hub's real state behind simulated links."""

import random
from collections import deque

import msgspec
from msgspec.structs import replace

from app.online.headless import Pacer, computer_match
from app.online.side import Side
from engine.network import news
from engine.network import protocol as wire
from engine.network.avatar import RECORD, pack
from engine.network.grid import Grid
from engine.network.room import Room, read_event, stream_of
from engine.network.state import RoomState
from games.file import load_game

ROOM = "Court"
FRAME_S = 1 / 60
RESEND_S = 0.1  # what TCP takes to notice a loss, beyond a round trip


def short_game(name, points=(3,), **rules):
    file = load_game(name)
    match = replace(file.game.match, points=points, win_by=1)
    return replace(file, game=replace(file.game, match=match, **rules))


class Link:
    """One way, and in order, as TCP is: a lost packet is late, and holds up all behind it."""

    def __init__(self, net):
        self._net, self._queue, self._last_s = net, deque(), 0.0

    def put(self, item):
        net = self._net
        delay_s = net.delay_s + net.chance.uniform(-net.jitter_s, net.jitter_s)
        while net.chance.random() < net.loss:
            delay_s += 2 * net.delay_s + RESEND_S
        self._last_s = max(self._last_s, net.now_s + delay_s)
        self._queue.append((self._last_s, item))

    def arrived(self):
        while self._queue and self._queue[0][0] <= self._net.now_s:
            yield self._queue.popleft()[1]


class Seat:
    """As much of a `Client` as a match uses."""

    def __init__(self, net, seat):
        self.seat, self.up, self.down = seat, Link(net), Link(net)
        self.room = Room(ROOM, msgspec.msgpack.decode(wire.encode(net.state), type=RoomState))
        self.waiting, self.cut = 0, False  # nothing passes a link while it is cut, and nothing is lost
        self._streams, self._moves, self._news = {}, 0, [news.Reset(ROOM, {})]

    @property
    def connected(self):
        return self.seat in self.room.state.members and not self.cut

    def watched(self, _):
        return self.room

    def subscribe(self, *kinds):
        self._streams.update((stream_of(kind), kind) for kind in kinds)

    def send(self, event, keep=None):
        self.act(wire.Post(stream_of(type(event)), wire.encode(event), None, keep))

    def lock(self, *component):
        self.act(wire.Lock(*component))

    def unlock(self, *component):
        self.act(wire.Unlock(*component))

    def act(self, action):
        self.waiting += 1
        self.up.put(action)

    def move(self, avatar):
        self._moves += 1
        if self._moves % 2:
            self.up.put(RECORD.pack(self.seat, pack(avatar)))

    def poll(self):
        for item in () if self.cut else self.down.arrived():
            if isinstance(item, bytes):
                self.room.see(item)
                continue
            self.room.state.advance(item)
            self.waiting -= item.seat == self.seat and not isinstance(item.event, wire.Member | wire.Gone)
            kind = isinstance(post := item.event, wire.Post) and self._streams.get(post.stream)
            if kind and (event := read_event(post.data, kind)) is not None:
                self._news.append(news.Received(ROOM, item.seat, event, post.keep))
        heard, self._news = self._news, []
        return heard


class Contender:
    """A computer player. Its machine's clock is hours away from the others'."""

    def __init__(self, net, seat, file, level, seed):
        self.client, self.match = net.join(seat), computer_match(file, level, seed)
        self.game, self.side, self.pacer = self.match.game, Side(self.client, self.match), Pacer(self.match)
        self.paused = self.frozen = False  # a paused one still polls
        self._offset_s = 12345.678 * seat

    @property
    def score(self):
        return self.game.referee.score

    def step(self, now_s):
        if not (self.paused or self.frozen):
            self.pacer.run(now_s + self._offset_s)
        if not self.frozen:
            self.side.poll(self.client.poll(), now_s + self._offset_s)


class Net:
    def __init__(self, delay_s=0.0, jitter_s=0.0, loss=0.0, seed=0):
        """The faults are those of each way of each link to the hub."""
        self.delay_s, self.jitter_s, self.loss, self.chance = delay_s, jitter_s, loss, random.Random(seed)
        self.state = RoomState({}, {}, Grid.over((-4, -7), (4, 7), 10, False), 0)
        self.now_s, self.seats, self.members = 0.0, {}, []

    def join(self, seat):
        self.seats[seat] = client = Seat(self, seat)
        self.admit(seat)
        return client

    def admit(self, seat):
        self.order(seat, wire.Member(f"Player {seat}", "#2050ff", seat))

    def play(self, seat, file, level=3, seed=None):
        self.members.append(Contender(self, seat, file, level, seat if seed is None else seed))
        return self.members[-1]

    def kill(self, member):
        self.members.remove(member)
        del self.seats[member.client.seat]
        self.order(member.client.seat, wire.Gone())

    def order(self, seat, event):
        self.state.advance(entry := wire.Entry(self.state.number + 1, 0, 0, seat, 0, event))
        for client in self.seats.values():
            client.down.put(entry)

    def step(self):
        self.now_s += FRAME_S
        for member in self.members:
            member.step(self.now_s)
            self._serve()
        self._serve()

    def run(self, seconds):
        for _ in range(round(seconds / FRAME_S)):
            self.step()

    def until(self, condition, most_s=300):
        end_s = self.now_s + most_s
        while not condition():
            assert self.now_s < end_s, "it never happened"
            self.step()

    def _serve(self):
        for seat, client in self.seats.items():
            for item in () if client.cut else client.up.arrived():
                if isinstance(item, bytes):
                    for other in self.seats.values():
                        if other is not client:
                            other.down.put(item)
                else:
                    objection = self.state.objection(seat, item)
                    self.order(seat, wire.Ignored(objection) if objection else item)
