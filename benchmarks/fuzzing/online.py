"""What a client is sent: by its hub, and by the other player of a match."""

import zlib
from collections import defaultdict, deque
from types import SimpleNamespace
from unittest.mock import patch

import msgspec

from app.agent import standing
from benchmarks.fuzzing.files import WORLD
from benchmarks.fuzzing.mutations import as_bytes, as_msgpack
from benchmarks.fuzzing.reading import finite
from benchmarks.links import ROOM, Net, short_game
from engine.errors import UserError
from engine.events import RemoveObject
from engine.network import avatar, link
from engine.network import protocol as wire
from engine.network.certificates import Authority
from engine.network.client import Client
from engine.network.crowd import PLACE
from engine.network.invitation import Invitation
from engine.network.transfer import Shelf

WAYS = (as_msgpack, as_msgpack, as_msgpack, as_bytes)


class Post:
    """In place of a Zenoh session: it holds what a test has put under each key, and sends nothing."""

    def __init__(self):
        self.waiting = defaultdict(deque)

    def deliver(self, key, data):
        self.waiting[key].append(SimpleNamespace(payload=SimpleNamespace(to_bytes=lambda: data)))

    def declare_subscriber(self, key, _):
        queue = self.waiting[key]
        return SimpleNamespace(try_recv=lambda: queue.popleft() if queue else None, undeclare=queue.clear)

    def liveliness(self):
        return SimpleNamespace(declare_token=str)

    def put(self, key, data):
        pass


def replies():
    """A whole visit's messages from the hub, one of them spoilt."""
    from app.hub import inspector

    state = inspector.load(WORLD, 10, False)[0]["yard"]
    state.members[2], state.done[2], state.mark = wire.Member("Zoë", "#ff8800", 7), (7, 0), 0
    key = Invitation(hubs=("127.0.0.1:1",), identity=Authority.create().issue("seat-1.0"))
    events = (
        wire.Lock("blue", ""),
        wire.Post("a", b"b", None, "c"),
        wire.Changed(RemoveObject("blue"), {"gravity": 2.0}, {"object": (0, 1, [])}),
        wire.Unlock("blue", ""),
        wire.Ignored("no"),
    )
    entries = [wire.Entry(n, n, n - 1, 2, n, event) for n, event in enumerate(events, 1)]
    pose, own, order = avatar.pack(standing(0.0, 0.0)), wire.reply_key(1), wire.order_key("yard")
    script = [
        (wire.DIRECTORY_KEY, wire.Directory(wire.VERSION, 1, {"yard": 1}, {"yard": 1}, {})),
        (None, state),
        *((order, entry) for entry in entries[:3]),
        (own, wire.Missed("yard", entries[3:])),
        (order, wire.Entry(6, 6, 5, 1, 0, wire.Member("Me", "#000000", 9))),
        (order, wire.Beat(6, PLACE.pack(2, 0, 0))),
        (wire.nearby_key(1), wire.Nearby(avatar.RECORD.pack(2, pose), [(2, b"voice")])),
        (own, wire.Said(2, "hello")),
        (order, wire.Entry(7, 7, 6, 2, 0, wire.Gone())),
    ]

    def reader(spoilt):
        def read(data):
            with patch.object(link, "connect", return_value=(post := Post())):
                client = Client(key)
            client.enter()
            for number, (where, message) in enumerate(script):
                sent = data if number == spoilt else wire.encode(message)
                if where is None:
                    where, sent = (
                        own,
                        wire.encode(wire.Offer("yard", None, Shelf({}).offer(zlib.compress(sent)))),
                    )
                post.deliver(where, sent)
                client.poll(number / 10)
                for person in client.room.people() if client.room else ():
                    finite(person.position or 0.0)
            if not client.room or client.room.state.number != 7:
                raise UserError("it was dropped, or it never led anywhere")

        return read

    for number, (_, message) in enumerate(script):
        yield wire.encode(message), WAYS, reader(number)


def moves():
    """The other side's terms, hits and calls, each put in the order of a match that is under way."""
    from app.online.spectator import Spectator

    file = short_game("squash-match", difficulty="real")

    def played(spoilt=None, data=None):
        """The posts of a match's first rally, until soon after the spoilt one."""
        net, posts, order = Net(), [], Net.order

        def tampered(seat, event):
            if isinstance(event, wire.Post):
                posts.append(event.data)
                if len(posts) - 1 == spoilt:
                    event = msgspec.structs.replace(event, data=data)
            order(net, seat, event)

        net.order = tampered
        with patch("secrets.randbits", return_value=1):
            players = [net.play(1, file, 1), net.play(2, file, 1)]
            spectator = Spectator(watcher := net.join(3), ROOM, file)
            frames_left = 30
            while frames_left and not (spoilt is None and players[0].score.rallies):
                net.step()
                finite(spectator.poll(watcher.poll(), net.now_s).poses)
                finite(*(player.game.snapshot.poses for player in players))
                frames_left -= spoilt is not None and len(posts) > spoilt
        return posts

    for number, data in enumerate(played()):
        yield data, WAYS[:1], lambda data, number=number: played(number, data)


PARSERS = (replies, moves)
