"""What a site's computers are sent: a render node by its primary, and `site node` by a controller."""

import atexit
import os
import time
from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import patch

import msgspec
from msgspec.structs import replace

from app.court import Court
from app.match import demonstration
from app.memory import Memory
from app.site.loading import load_site
from app.site.node import hear
from app.site.runner import Runner
from app.site.supervisor import MOST_ORDER_BYTES, Supervisor
from app.viewing import Viewing
from app.walls.node import Node
from app.walls.post import Post
from app.walls.scene import Scene, Watching, changes
from app.walls.where import Where
from benchmarks.fuzzing.files import WORLD
from benchmarks.fuzzing.mutations import JSON, as_bytes, as_msgpack
from benchmarks.fuzzing.reading import finite
from engine import children
from engine.display.overlay import CENTRE, Box, Label, Mark
from engine.errors import UserError
from engine.network.calls import MOST_QUESTION_BYTES
from engine.sound.openal import OpenAL
from engine.sound.sound import Sound
from engine.spatial.pose import ORIGIN
from games.file import load_game
from tracking.player import Player
from ui.control import messages
from ui.panel.link import Link

MARKS = (
    Mark(
        "sign",
        (0, 1, -1),
        0.01,
        "#ffffff",
        face=(Box(CENTRE, 9, 9, "#000000"), Label("é", CENTRE, 9, "#ffffff")),
    ),
    Mark("line", (0, 1, -1), 0.01, "#ffffff"),
    Mark("fence", (0, 1, -1), 0.2, "#ffffff"),
)
PATIENCE_S = 20.0
FOLLOW = SimpleNamespace(frame=1, meet=lambda: None)


def hidden_node(stack):
    """One of the CAVE's, with a tiny screen and an offline mix. It connects to nothing."""
    site = load_site("cave")
    site = replace(site, screens=tuple(replace(screen, pixels=(32, 32)) for screen in site.screens))
    post = Post(site, Where(None, "cluster", "front"), Viewing(headless=True, quality=1), None)
    node = Node(post, stack)
    node.walls = stack.enter_context(post.drawn.open())
    node.sound = stack.enter_context(Sound(opener=lambda layout: OpenAL(layout, offline=True)))
    assert node.sound.available, "it needs OpenAL Soft"
    return node


def frames():
    """A whole frame and the changes after it, one spoilt. A real node draws them and mixes their sound."""
    node = hidden_node(stack := ExitStack())
    atexit.register(stack.close)

    def reader(script, spoilt):
        def read(data):
            node.scene = None
            for number, message in enumerate(script):
                node.show([data if number == spoilt else message], FOLLOW)
            node.sound.flush()
            assert node.sound.available, "the sound's thread has died"

        return read

    for game, pattern in (("racquetball", False), (WORLD, False), ("paddle", True)):
        court, scenes = Court(demonstration(load_game(game), Player()), Memory(), ""), []
        watching = Watching(ORIGIN, ORIGIN._replace(position=(0.0, 1.6, 0.0)), ORIGIN, 0.1, pattern, 1.0)
        while len(scenes) < 300 and not (len(scenes) > 2 and scenes[-2].snapshot.contacts):
            frame = court.advance(1 / 60)
            scenes.append(Scene(frame.snapshot, (*frame.marks, *MARKS), frame.overlay, watching))
        script = [changes(*pair) for pair in zip((None, *scenes[-3:-1]), scenes[-3:], strict=True)]
        for spoilt in (0, 1):
            yield script[spoilt], (as_msgpack, as_msgpack, as_msgpack, as_bytes), reader(script, spoilt)


def pipe():
    reader, writer = os.pipe()
    return os.fdopen(reader, "rb"), os.fdopen(writer, "wb")


def swollen(data, chance):
    """The last value is nested or repeated, up to the limits of the parser and of a message."""
    head, _, value = data[:-1].rpartition(b":")
    count, value = int(10 ** chance.uniform(1, 4.5)), value[:20]
    nested, repeated = b"[" * count + value + b"]" * count, b"[%s]" % b",".join([value] * count)
    return b"%s:%s}" % (head, chance.choice([nested, repeated]))


def orders():
    """Each reaches a node whose application is a real game, at the end of real pipes but in this process."""
    site, file = load_site("desktop"), load_game(WORLD)

    def read(data):
        (from_node, to_game), (from_game, to_node), (errors, no_more) = pipe(), pipe(), pipe()
        no_more.close()
        supervisor = Supervisor(Link(from_node, to_node, messages.AnyOrder, MOST_ORDER_BYTES))
        process = SimpleNamespace(stdin=to_game, stdout=from_game, stderr=errors, pid=0, poll=lambda: None)
        runner, match, answers = Runner(site, site.computers[0]), demonstration(file, Player()), []

        def until(done):
            deadline_s = time.monotonic() + PATIENCE_S
            while not done():
                assert time.monotonic() < deadline_s, "no answer came"
                runner.tick()
                try:
                    supervisor.poll(match)
                except KeyboardInterrupt:
                    raise AssertionError("the order ended the game") from None
                time.sleep(1e-4)

        try:
            with patch.object(children, "start", return_value=process):
                runner.take(messages.Start(site.applications[0].name), lambda _: None)
                until(lambda: runner.phase == "running")
                hear(runner, data[:MOST_QUESTION_BYTES], answers.append)
                until(lambda: answers)
        finally:
            runner.stop()
        match.tick()
        finite(match.game.snapshot.poses)
        if refusal := msgspec.json.decode(answers[0], type=messages.Status).refusal:
            raise UserError(refusal)

    for order in (
        messages.Start(site.applications[0].name),
        messages.Stop(),
        messages.Look(),
        messages.Pause(True),
        messages.Do("serve"),
        messages.Set("room", "gravity", "1.6"),
        messages.Set("game", "pace", 0.5),
        messages.Set("tracking", "delay_s", 0),
        messages.Set("blue", "spin", [0, 1, 0]),
        messages.Set("blue", "colour", "#00ff00"),
        messages.Set("blue", "tags", ["a", "b"]),
    ):
        yield msgspec.json.encode(order), (*JSON, swollen), read


PARSERS = (frames, orders)
