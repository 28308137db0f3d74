"""A crowd in one room: delay of poses, traffic beside broadcast's, and what the hub uses.

Every walker is a real client with its own TLS connection, sending a whole avatar 30 times a second to a real
`backwall host`. They share one process, and to leave the hub its share of the machine they pack their limbs
only once. Five more, in this process, time every pose that they are sent,
from the sender's `move` to their own `poll`.
"""

import argparse
import multiprocessing
import random
import socket
import struct
import tempfile
import time
from contextlib import ExitStack

import numpy as np
import psutil

import engine.network.client
from app.agent import standing
from benchmarks.hosting import hall, hosted
from engine.network.avatar import RECORD, pack
from engine.network.client import Client
from engine.network.invitation import load_invitation
from engine.network.protocol import POSE_HZ

SIDE_M, CELL_M, WALK_MPS = 100, 10, 1.4
PROBES = 5
SETTLE_S = 2.0
TALKERS = 10  # when gathered
PACKET = bytes(65)  # as Opus at 24 kbit/s
HEADERS_BYTES = 52  # of IP and TCP
PLACE_AND_TIME = struct.Struct("<3fI")  # with which an avatar begins
STAMPS = np.dtype({"names": ["ms"], "formats": ["<u4"], "offsets": [14], "itemsize": RECORD.size})
engine.network.client.pack = bytes


class Walker:
    """Goes straight, and turns back at the walls, so that the crowd stays evenly spread."""

    def __init__(self, invitation, gathered):
        self.client = Client(load_invitation(invitation))
        self.client.enter()
        luck = random.Random(self.client.seat)
        self.low, self.side = (0.0, CELL_M) if gathered else (-SIDE_M / 2, SIDE_M)
        self.start, heading = (luck.uniform(0, self.side), luck.uniform(0, self.side)), luck.uniform(0, 6.283)
        self.velocity = (-WALK_MPS * np.sin(heading).item(), -WALK_MPS * np.cos(heading).item())
        self.limbs, self.began_s = pack(standing(0, 0, heading))[PLACE_AND_TIME.size :], time.monotonic()
        self.talks, self.spoken_s = gathered and PROBES < self.client.seat <= PROBES + TALKERS, None

    def step(self):
        self.client.poll(now_s := time.monotonic())
        x, z = (
            self.low + abs((start + speed * (now_s - self.began_s) + self.side) % (2 * self.side) - self.side)
            for start, speed in zip(self.start, self.velocity, strict=True)
        )
        self.client.move(
            PLACE_AND_TIME.pack(x, 1.4, z, round(time.monotonic() * 1000) % (1 << 32)) + self.limbs
        )
        while self.talks and (self.spoken_s or 0) < now_s:
            self.spoken_s = (self.spoken_s or now_s) + 0.02
            self.client.speak(PACKET)


def walk(invitations, gathered, ready, stop, counts):
    """Each has its own moment in the thirtieth of a second. `counts` gets poses sent and bytes heard."""
    walkers = [Walker(invitation, gathered) for invitation in invitations]
    due_s = time.monotonic()
    while not stop.is_set() and multiprocessing.parent_process().is_alive():
        for walker in walkers:
            due_s = max(due_s + 1 / POSE_HZ / len(walkers), time.monotonic() - 0.02)
            if (early_s := due_s - time.monotonic()) > 0.002:
                time.sleep(early_s)
            walker.step()
        counts[:] = counts[0] + len(walkers), sum(w.client.connection.received_bytes for w in walkers)
        if not ready.is_set() and all(walker.client.connected for walker in walkers):
            ready.set()


def wire_bytes():
    """What each of this process's connections has received, headers of every layer included."""
    received = {}
    for connection in psutil.Process().net_connections("tcp4"):
        with socket.fromfd(connection.fd, socket.AF_INET, socket.SOCK_STREAM) as twin:
            info = twin.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 144)
        payload, _, segments = struct.unpack_from("QII", info, 128)
        received[connection.fd] = payload + segments * HEADERS_BYTES
    return np.array([received[fd] for fd in sorted(received)])


def probe(probes, until, delays_ms=None):
    due_s = time.monotonic()
    for walker in probes if delays_ms is not None else ():

        def timed(records, see=walker.client.room.see, own=walker.client.seat):
            if RECORD.unpack_from(records.ljust(RECORD.size))[0] != own:
                stamps = np.frombuffer(records, STAMPS)["ms"]
                delays_ms.extend((time.monotonic() * 1000 % (1 << 32) - stamps).tolist())
            see(records)

        walker.client.room.see = timed
    while not until():
        if stepping := time.monotonic() > due_s:
            due_s = max(due_s + 1 / POSE_HZ, time.monotonic() - 0.02)
        for walker in probes:
            walker.step() if stepping else walker.client.poll(time.monotonic())
        time.sleep(0.002)


def used_s(*processes):
    return np.array([sum(psutil.Process(process.pid).cpu_times()[:2]) for process in processes])


def after(seconds):
    end_s = time.monotonic() + seconds
    return lambda: time.monotonic() > end_s


def measure(users, seconds, gathered=False, broadcast=False):
    """Prints a row. Returns the bytes that a walker hears for each pose that it sends."""
    context = multiprocessing.get_context("spawn")
    ready, stop, counts = context.Event(), context.Event(), context.Array("d", 2)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        hub = stack.enter_context(
            hosted(folder, hall(folder, SIDE_M), *["--broadcast"] * broadcast, seats=users)
        )
        invitations = [hub.invitation(seat) for seat in range(1, users + 1)]
        crowd = context.Process(target=walk, args=(invitations[PROBES:], gathered, ready, stop, counts))
        crowd.start()
        stack.callback(crowd.join)
        stack.callback(stop.set)
        probes = [Walker(invitation, gathered) for invitation in invitations[:PROBES]]
        for walker in probes:
            stack.enter_context(walker.client)
        late = after(60)
        probe(probes, lambda: ready.is_set() or late())
        assert ready.is_set(), "the crowd did not get in"
        probe(probes, after(SETTLE_S))

        process, delays_ms = psutil.Process(hub.process.pid), []
        before, wire, cpu_s = np.array(counts), wire_bytes(), used_s(hub.process, crowd)
        probe(probes, after(seconds), delays_ms)
        sent, heard = (np.array(counts) - before) / seconds / (users - PROBES)
        hub_share, crowd_share = (used_s(hub.process, crowd) - cpu_s) / seconds
        name = f"{users} {'in one cell' if gathered else 'spread out'}{', broadcast' * broadcast}"
        median, worst = np.percentile(delays_ms, (50, 99))
        memory = sum(each.memory_info().rss for each in (process, *process.children()))
        print(
            f"{name:26}{sent:8.1f}{median:8.1f}{worst:8.1f}{heard / 1e3:9.1f}"
            f"{max(wire_bytes() - wire) / seconds / 1e3:10.1f}"
            f"{hub_share:9.0%}{memory / 1e6:8.0f}{crowd_share:10.0%}",
            flush=True,
        )
        assert len(probes[0].client.room.people()) == users
    return heard / sent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    print(f"Load before starting: {psutil.getloadavg()[0]:.1f} on {psutil.cpu_count()} cores")
    print(f"{'':26} poses/s  delay, ms      kB/s to a client        hub        walkers")
    print(f"{'':26}    sent  median    p99     mean  top, wire      CPU      MB       CPU")
    crowd = measure(options.users, options.seconds)
    culled, broadcast = measure(100, options.seconds), measure(100, options.seconds, broadcast=True)
    measure(100, options.seconds, gathered=True)
    print(f"Culled traffic over broadcast's: {culled / broadcast:.3f} at 100 users, measured;", end=" ")
    print(
        f"{crowd / (broadcast * (options.users - 1) / 99):.3f} at {options.users}, with broadcast scaled up"
    )


if __name__ == "__main__":
    main()
