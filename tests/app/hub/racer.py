"""Clients that race for the locks of three balls: python -m tests.app.hub.racer FOLDER SEAT...

Whoever holds a ball adds one to its colour, as a number. So two owners at once would lose a count.
Each client logs, for every entry of the order that it saw, who then held what. It races until FOLDER/stop
exists, and then keeps writing out its whole state.
"""

import json
import os
import random
import sys
import time
from pathlib import Path

from engine.events import SetProperty
from engine.network import news
from engine.network.client import Client
from engine.network.invitation import load_invitation
from engine.network.protocol import Change, Changed, digest_of, encode

BALLS = ("red", "green", "blue")


def count(world, ball):
    return int(next(item for item in world["object"] if item["name"] == ball)["colour"][1:], 16)


class Racer:
    def __init__(self, folder, seat):
        self.client = Client(load_invitation(folder / "invitations" / f"seat-{seat}.toml"))
        self.client.enter()
        self.luck, self.ball, self.digest = random.Random(seat), None, None
        self.result = folder / f"{seat}.state"
        self.log = (folder / f"{seat}.{os.getpid()}.log").open("w", buffering=1)

    def step(self, racing):
        client = self.client
        if (here := client._here) and "_tell" not in vars(here):
            here._tell = lambda entry, *rest, tell=here._tell: (self.note(entry), tell(entry, *rest))
        for item in client.poll(time.monotonic()):
            if isinstance(item, news.Refused) and isinstance(item.action, Change):
                self.log.write('{"corrected": true}\n')
        if not client.connected or client.waiting:
            return
        if self.ball and client.holds(self.ball):
            client.edit(SetProperty(self.ball, "colour", f"#{count(client.room.world, self.ball) + 1:06x}"))
            client.unlock(self.ball)
            self.ball = None
        elif racing and self.luck.random() < 0.2:
            self.ball = self.luck.choice(BALLS)
            client.lock(self.ball)
            if client.room.owner(self.ball):  # act before the grant, though it will seldom come
                client.edit(SetProperty(self.ball, "mass", client.seat))
        elif not racing and (digest := digest_of(encode(client.room.state))) != self.digest:
            self.result.write_text(digest)
            self.digest = digest

    def note(self, entry):
        state = self.client.room.state
        line = {"number": entry.number, "seat": entry.seat, "kind": type(entry.event).__name__}
        line["owners"] = {held.object: seat for held, seat in state.locks.items()}
        if isinstance(entry.event, Changed):
            line["ball"], line["key"] = entry.event.edit.name, entry.event.edit.key
        elif line["kind"] in ("Lock", "Unlock"):
            line["ball"] = entry.event.object
        self.log.write(json.dumps(line) + "\n")


if __name__ == "__main__":
    folder, end_s = Path(sys.argv[1]), time.monotonic() + 600
    racers = [Racer(folder, int(seat)) for seat in sys.argv[2:]]
    while time.monotonic() < end_s:
        racing = not (folder / "stop").exists()
        for racer in racers:
            racer.step(racing)
        time.sleep(0.02)
