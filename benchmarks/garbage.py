"""Ten minutes of play through the game's own frame loop: the garbage collector's pauses, and memory.

python -m benchmarks.garbage [MINUTES]

The game has a live tracker, and is recorded. It runs as fast as it can. The Mesa driver that draws nothing
leaks, so the frames are really drawn, though small. Pauses are in CPU time, so other programs do not count.
"""

import gc
import os
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.frame import FRAME_S, backwall

SIZE = (64, 36)
MINUTE_FRAMES = round(60 / FRAME_S)


def main(minutes):
    os.environ["SDL_VIDEODRIVER"] = "offscreen"
    pauses_ms, sizes_mb, marks_s = [], [], []

    def note(phase, _):
        marks_s.append(time.thread_time())
        if phase == "stop":
            pauses_ms.append(1000 * (marks_s.pop() - marks_s.pop()))

    def watch():
        from OpenGL import GL  # only after engine.display has set it up

        gc.callbacks.append(note)
        for _ in range(minutes):
            for _ in range(MINUTE_FRAMES):
                yield GL.glFinish()  # as showing a real window does
            sizes_mb.append(psutil.Process().memory_info().rss / 1e6)
        gc.callbacks.remove(note)
        print(f"objects towards the next collection: {gc.get_count()[0]} of {gc.get_threshold()[0]}")
        while True:
            yield

    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder) / "long.mcap"
        result = backwall(watch().__next__, True, size=SIZE, seconds=60 * minutes + 1, recording=recording)
    print(result.as_text())
    print(f"collections: {len(pauses_ms)}, the longest {max(pauses_ms, default=0):.2f} ms")
    print("MB after each minute:", *(f"{size:.1f}" for size in sizes_mb))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
