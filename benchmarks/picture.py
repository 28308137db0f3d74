"""What the picture costs: starting, a frame at each quality, and the frame rate of a real window.

python -m benchmarks.picture

Each measurement is a process of its own. It needs Xvfb.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZE = (960, 540)
ROUNDS = 3
FRAMES = 120
PLAY_S = 5
WARM_UP_FRAMES = 30


def rally(balls=1):
    """A function that draws frame N of a closed court with a player, a flying ball, marks and the score."""
    import msgspec
    import numpy as np

    from engine.display.overlay import Mark
    from engine.snapshot import Contact, Score
    from tests.engine.display.scenes import CONTROLS, VIEW, ball, court, player, snapshot
    from ui.hud import hud

    body, racquet = player()
    places = np.random.default_rng(0).uniform((-1.7, 0.1, -4.1), (1.7, 2.5, 0.0), (balls, 3))
    still = snapshot([*map(ball, places), racquet, *court()], [body])
    marks = (
        Mark("landing", (0.7, 0.0, -1.0), 0.12, "#ffffff"),
        Mark("target", (0.9, 0.5, -0.3), 0.15, "#ffc53d"),
    )

    def draw(window, frame):
        time_s = frame / 60
        still.poses[0, :3] = (0.5, 1.0, -2.2 + 2 * math.sin(4 * time_s))
        hits = (
            () if frame % 30 else (Contact(time_s, "front", "ball", (0.5, 1.0, -4.2), (0.0, 0.0, 1.0), 8.0),)
        )
        overlay = hud("Squash", Score(True, frame // 60), 14, CONTROLS, "Keep it going")
        window.draw(msgspec.structs.replace(still, time_s=time_s, contacts=hits), VIEW, marks, overlay)

    return draw


def start():
    began_s = time.process_time()
    from engine.display.window import Window

    with Window(SIZE, visible=False, quality=1) as window:
        rally()(window, 0)
        window.picture()
        took_s = time.process_time() - began_s
        import psutil

        return {"CPU s": took_s, "MB": psutil.Process().memory_info().rss / 1e6}


def cost(level, balls):
    from engine.display.window import Window

    draw = rally(balls)
    from OpenGL import GL  # only after engine.display has set it up

    clocks = {"CPU ms": time.process_time, "game thread ms": time.thread_time, "wall ms": time.perf_counter}
    with Window(SIZE, visible=False, quality=level) as window:
        for frame in range(-WARM_UP_FRAMES, FRAMES):
            if frame == 0:
                began = {name: clock() for name, clock in clocks.items()}
            draw(window, frame)
            GL.glFinish()
        return {name: 1000 * (clock() - began[name]) / FRAMES for name, clock in clocks.items()}


def played(*arguments):
    """The real command in its default window, on a virtual screen. Its recording has each frame's time."""
    from benchmarks.desktop import virtual_desktop
    from tracking.recording.reader import Recording

    with virtual_desktop(SIZE) as desktop, tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "game.mcap"
        with desktop.backwall(
            "play", *arguments, "--autoplay=5", "--seconds", PLAY_S, "--record", path
        ) as game:
            game.wait()
        with Recording(path) as recording:
            times_s = recording.frames()["duration_s"][WARM_UP_FRAMES:].tolist()
    return {
        "frames a second": 1 / statistics.mean(times_s),
        "ms at the 99th percentile": 1000 * statistics.quantiles(times_s, n=100)[-1],
    }


CASES = {
    "imports to first frame": (start, {}),
    "the same, with no shaders in Mesa's cache": (start, {"MESA_SHADER_CACHE_DISABLE": "true"}),
    "frame, plain": (lambda: cost(1, 1), {}),
    "frame, multisampled": (lambda: cost(0, 1), {}),
    "frame, plain, 10,000 balls": (lambda: cost(1, 10_000), {}),
    "frame, with a driver that draws nothing": (lambda: cost(0, 1), {"GALLIUM_NOOP": "1"}),
    "play squash": (lambda: played("squash"), {}),
    "play racquetball": (lambda: played("racquetball"), {}),
    "play squash, side by side": (lambda: played("squash", "--display=side-by-side"), {}),
}


def measured(case, variables):
    """What this prints for one case, in a process of its own."""
    environment = os.environ | variables | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "benchmarks.picture", case]
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(output.stdout.splitlines()[-1])


def main():
    results = {name: [] for name in CASES}
    for _ in range(ROUNDS):
        for name, (_, variables) in CASES.items():
            results[name].append(measured(name, variables))
    for name, runs in results.items():
        medians = (f"{statistics.median(run[key] for run in runs):.2f} {key}" for key in runs[0])
        print(f"{name:45}{', '.join(medians)}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(CASES[sys.argv[1]][0]()))
    else:
        main()
