"""Ten minutes of play through the game's own frame loop: the garbage collector's pauses, and memory.

python -m benchmarks.garbage [match|tracker]

The computer plays itself at racquetball, or a tracker swings in the closed court. Either is recorded, and
runs as fast as it can. The Mesa driver that draws nothing leaks, so frames are really drawn, though small.
Pauses are in CPU time, so other programs do not count.
"""

import gc
import os
import sys
import tempfile
import time
from pathlib import Path

import psutil

from app.feeds import PuppetFeed
from benchmarks.frame import FRAME_S, backwall, live
from engine.display.pacing import MOST_NEW_OBJECTS
from games.autoplay import AutoPlayer
from games.file import load_game
from games.game import Game
from tracking.player import Player

SIZE = (64, 36)
MINUTES, MINUTE_FRAMES = 10, round(60 / FRAME_S)


def match():
    game = Game(load_game("racquetball"), Player())
    return game, PuppetFeed(AutoPlayer(game, level=5, seed=0), None)


def main(start):
    os.environ["SDL_VIDEODRIVER"] = "offscreen"
    pauses_ms, sizes_mb, objects, marks_s = [], [], [], []

    def note(phase, _):
        marks_s.append(time.thread_time())
        if phase == "stop":
            pauses_ms.append(1000 * (marks_s.pop() - marks_s.pop()))

    def watch():
        from OpenGL import GL  # only after engine.display has set it up

        gc.callbacks.append(note)
        for _ in range(MINUTES):
            for _ in range(MINUTE_FRAMES):
                yield GL.glFinish()  # as showing a real window does
            sizes_mb.append(psutil.Process().memory_info().rss / 1e6)
            objects.append(gc.get_count()[0])
        gc.callbacks.remove(note)
        while True:
            yield

    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder) / "long.mcap"
        result = backwall(watch().__next__, start, size=SIZE, seconds=60 * MINUTES + 1, recording=recording)
    print(result.as_text())
    print(f"collections: {len(pauses_ms)}, the longest {max(pauses_ms, default=0):.2f} ms")
    print("MB after each minute:", *(f"{size:.1f}" for size in sizes_mb))
    print(f"objects, of the {MOST_NEW_OBJECTS} that start a collection:", *objects)


if __name__ == "__main__":
    main(live if "tracker" in sys.argv else match)
