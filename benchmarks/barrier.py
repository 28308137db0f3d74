"""What keeping four nodes in step costs, beside a bare Zenoh barrier. `benchmarks.walls` runs this.

Nothing is drawn. Real frames are compared, encoded, sent, decoded and acknowledged, and the swap is ordered.
The bare barrier sends 2 kB over plain TCP, and waits for four answers. They take turns.
"""

import itertools
import json
import random
import sys
import time
from pathlib import Path

import zenoh

from app.walls.scene import Scene, Watching, changed, changes
from engine.network.barrier import Follow, Lead
from engine.network.link import Address, connect, serve
from engine.spatial.pose import ORIGIN

NODES, TURNS, ROUNDS = 4, 8, 100
REST_S = 0.004  # between rounds, so that each starts with every process asleep, as a frame does
OURS, BARE = 7600, 7601
KINDS = ("bare", "racquetball", "1,000 balls")


def crowd(path: Path, balls: int = 1000) -> Path:
    """A racquetball court full of balls that never come to rest."""
    chance, lines = random.Random(1), ['name = "Crowd"\nair_density = 0\n[game]\ncourt = "racquetball"']
    for number in range(balls):
        place = [chance.uniform(-2.5, 2.5), chance.uniform(1, 5), chance.uniform(-5, 5)]
        velocity = [chance.uniform(-4, 4) for _ in range(3)]
        lines.append(
            f'[[object]]\nname = "b{number}"\ntype = "ball"\nrestitution = 1.0\nfriction = 0.0\n'
            f"position = {place}\nvelocity = {velocity}"
        )
    path.write_text("\n".join(lines))
    return path


def scenes(game: str) -> list[Scene]:
    from app.court import Court
    from app.match import demonstration
    from app.memory import Memory
    from games.file import load_game
    from tracking.player import Player

    court = Court(demonstration(load_game(game), Player()), Memory(), "")
    frames = [court.advance(1 / 60) for _ in range(TURNS * ROUNDS)]
    return [
        Scene(each.snapshot, tuple(each.marks), each.overlay, Watching(ORIGIN, ORIGIN)) for each in frames
    ]


def bare_session(host: str, listens: bool) -> zenoh.Session:
    config, endpoints = zenoh.Config(), [f"tcp/{host}:{BARE}"]
    for key, value in {
        "mode": "router" if listens else "client",
        "listen/endpoints": endpoints if listens else [],
        "connect/endpoints": [] if listens else endpoints,
        "connect/timeout_ms": 0 if listens else 100_000,
        "scouting/multicast/enabled": False,
        "scouting/gossip/enabled": False,
        "transport/shared_memory/enabled": False,
    }.items():
        config.insert_json5(key, json.dumps(value))
    return zenoh.open(config)


def primary(host: str, key, folder: Path) -> list:
    """For each round: its kind, frame, bytes, start, end, and the CPU time of all the primary's threads."""
    reels = dict(
        zip(KINDS[1:], (scenes("racquetball"), scenes(str(crowd(folder / "crowd.toml")))), strict=True)
    )
    rounds = []
    with (
        Lead(serve(Address(host, OURS), key.issue("primary", listens=True))) as lead,
        bare_session(host, True) as bare,
    ):
        answers, out = bare.declare_subscriber("up"), bare.declare_publisher("down", express=True)
        for turn in range(TURNS):
            for kind, reel in reels.items():
                part = reel[turn * ROUNDS : (turn + 1) * ROUNDS]
                for _ in range(5000):
                    lead.send(changes(None, part[0]), whole=True)
                    lead.meet()
                    time.sleep(0.02)
                    lead.wants_whole()
                    if len(lead.in_step) == NODES:
                        break
                for before, scene in itertools.pairwise(part):
                    time.sleep(REST_S)
                    start_s, cpu_s = time.monotonic(), time.process_time()
                    lead.wants_whole()
                    lead.send(message := changes(before, scene), whole=False)
                    lead.meet()
                    rounds.append(
                        (
                            kind,
                            lead.frame,
                            len(message),
                            start_s,
                            time.monotonic(),
                            time.process_time() - cpu_s,
                        )
                    )
            lead.send(b"bare", whole=False)
            for _ in range(NODES):
                answers.recv()
            for left in reversed(range(ROUNDS)):
                time.sleep(REST_S)
                start_s, cpu_s = time.monotonic(), time.process_time()
                out.put(bytes([left]) * 2048)
                for _ in range(NODES):
                    answers.recv()
                rounds.append(("bare", 0, 2048, start_s, time.monotonic(), time.process_time() - cpu_s))
    return rounds


def node(host: str, key, number: int) -> dict:
    """When each frame was to be swapped."""
    swaps, scene = {}, None
    with (
        bare_session(host, False) as bare,
        Follow(connect(Address(host, OURS), key.issue("node"), 100), number) as follow,
    ):
        states, out = bare.declare_subscriber("down"), bare.declare_publisher("up", express=True)
        while not follow.ended:
            messages = follow.frames()
            if b"bare" in messages:
                out.put(b"here")
                while True:
                    left = states.recv().payload.to_bytes()[0]
                    out.put(b"done")
                    if not left:
                        break
            elif messages:
                for message in messages:
                    scene = changed(scene, message)
                frame = follow.frame
                follow.meet()
                swaps[frame] = time.monotonic()
    return swaps


if __name__ == "__main__":
    from app.site.key import load_key
    from app.site.loading import load_site

    site, part = load_site(sys.argv[1]), int(sys.argv[2])
    at, authority = site.computers[0].address, load_key(site)
    print(json.dumps(node(at, authority, part) if part else primary(at, authority, site.path.parent)))
