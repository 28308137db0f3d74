"""Hubs and clients over real encrypted links, all stepped by the test's own thread on a clock of its own."""

import time
from collections import defaultdict
from concurrent.futures import Future
from contextlib import ExitStack, closing

from app.agent import standing
from app.hub.keys import hub_key
from engine.errors import UserError
from engine.network.certificates import Authority
from engine.network.client import Client
from engine.network.grid import Grid
from engine.network.hub import Hub, Premises
from engine.network.invitation import Invitation, holder_name
from engine.network.journal import Journal
from engine.network.link import free_address
from engine.network.protocol import Changed, digest_of, encode
from engine.network.sequencer import new_mark
from engine.network.state import RoomState, difference
from engine.network.transfer import file_digest

STEP_S = 0.005
OBJECTS = [{"name": name, "colour": "#000000", "mass": 1} for name in ("red", "green", "blue")]


def set_property(tables, edit):
    if edit.value == "bad":
        raise UserError("that is a bad value")
    return tables | {
        "object": [o | {edit.key: edit.value} if o["name"] == edit.name else o for o in tables["object"]]
    }


def editor(tables, edit):
    outcome = Future()
    try:
        outcome.set_result(Changed(edit, *difference(tables, set_property(tables, edit))))
    except UserError as error:
        outcome.set_exception(error)
    return outcome


def two_rooms(files=(), broadcast=False, objects=OBJECTS):
    """A hall of ten by ten cells of 10 m, from the origin, and a court."""
    digests = {f"models/{path.name}": file_digest(path) for path in files}
    grids = {
        "hall": Grid.over((0, 0), (100, 100), 10, broadcast),
        "court": Grid.over((0, 0), (6, 12), 10, broadcast),
    }
    world, origin = {"object": objects}, digest_of(encode(objects))
    rooms = {name: RoomState(world, digests, grid, new_mark(), origin=origin) for name, grid in grids.items()}
    return Premises(rooms, {file_digest(path): path for path in files}, editor)


class Club(ExitStack):
    def __init__(self, folder, premises=two_rooms, seats=6, hubs=1):
        super().__init__()
        self.folder, self.premises, self.revoked = folder, premises, [0] * seats
        self.authority, self.addresses = Authority.create(), [free_address() for _ in range(hubs)]
        self.now_s, self.hubs, self.clients, self.news = 0.0, {}, [], defaultdict(list)
        self._running = {}
        for number in range(1, hubs + 1):
            self.start(number)

    def start(self, number=1):
        stack = self._running[number] = self.enter_context(ExitStack())
        journal = stack.enter_context(closing(Journal(self.folder / f"{number}.sqlite")))
        key, revoked = hub_key(self.authority, self.addresses, number), self.revoked if number == 1 else []
        hub = Hub(self.addresses[number - 1], key, revoked, self.premises(), journal)
        self.hubs[number] = stack.enter_context(closing(hub))

    def stop(self, number=1):
        del self.hubs[number]
        self._running.pop(number).close()

    def invitation(self, seat, hub=1, revoked=0):
        identity = self.authority.issue(holder_name(seat, revoked))
        return Invitation(
            hubs=tuple(map(str, self.addresses[hub - 1 :] + self.addresses[: hub - 1])), identity=identity
        )

    def join(self, seat, room=None, at=None, hub=1, revoked=0, **options):
        client = self.enter_context(Client(self.invitation(seat, hub, revoked), **options))
        self.clients.append(client)
        client.enter(room)
        self.until(lambda: client.connected)
        if at:
            self.stand(client, *at)
        return client

    def stand(self, client, x, z):
        """Returns once the hub has it there."""
        client.move(standing(x, z))
        crowd = self.hubs_room(client).crowd
        self.until(
            lambda: client.seat in crowd._walkers and crowd._walkers[client.seat].position[::2] == (x, z)
        )

    def step(self):
        self.now_s += STEP_S
        for hub in self.hubs.values():
            hub.step(self.now_s)
        for client in self.clients:
            self.news[client] += client.poll(self.now_s)
        time.sleep(0.001)

    def run(self, seconds):
        end_s = self.now_s + seconds
        self.until(lambda: self.now_s > end_s)

    def until(self, condition):
        give_up_s = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < give_up_s, "it never happened"
            self.step()

    def settle(self):
        """Until every client's actions are ordered, and all have seen them."""

        def settled(client):
            return (
                client.connected and not client.waiting and client.room.state == self.hubs_room(client).state
            )

        self.until(lambda: all(map(settled, self.clients)))

    def hubs_room(self, client):
        return next(
            hub.rooms[client.room.name] for hub in self.hubs.values() if client.room.name in hub.rooms
        )

    def heard(self, client, kind):
        return [item for item in self.news[client] if isinstance(item, kind)]
