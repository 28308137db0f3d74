"""Late frames with the control panel busy, beside the same game with no panel. Needs Xvfb, xdotool, openbox.

The pointer makes the same movements in both, so the X server has the same work from it.
"""

import itertools
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.desktop import result_of
from benchmarks.panel_user import user_at_a_desktop
from engine.events import SetProperty
from ui.report.findings import Findings

GAME = ("squash", "--autoplay", 5, "--size", "320x180", "--quality", 3, "--json")
ROUNDS, SECONDS = 3, 8
WARM_UP_S = 1
PAGES = ("Tracker", "Recordings", "Player", "Game", "Scene")
WINDOWS = {"blue | ball": (850, 30), "racquet | racquet": (1380, 30), "tracking | settings": (340, 30)}


def prepare(user):
    """Opens two windows that follow moving objects and one with a slider. Returns the gestures to make."""
    user.click("Scene")
    for row, place in WINDOWS.items():
        user.click(row, times=2)
        user.move(row.split()[0], *place)
    tabs = [user.find(page, kinds=("TRadiobutton",)).middle for page in PAGES]
    prediction, slider = user.beside("Prediction", "tracking")[0], user.beside("Delay", "tracking")[1]
    x, y = slider.x + 9, slider.middle[1]
    there_and_back = [
        word for step in (20, 40, 60, 40, 20, -9) for word in ("mousemove", x + step, y, "sleep", 0.03)
    ]
    drag = ("mousemove", x, y, "mousedown", 1, *there_and_back, "mouseup", 1)
    switch = ("mousemove", *prediction.middle, "click", 1, "sleep", 0.1)
    return [("mousemove", *tab, "click", 1, "sleep", 0.1, *drag, *switch) for tab in tabs]


def keep_busy(user, game, gestures, path):
    """The frames of the last SECONDS, the edits made in all, and the CPU seconds of the game's own thread."""

    def cpu_s():
        thread = psutil.Process(game.pid).threads()[0]
        return thread.user_time + thread.system_time

    time.sleep(WARM_UP_S)
    start_s, start_cpu_s = time.perf_counter(), cpu_s()
    for gesture in itertools.cycle(gestures):
        user.desktop.do(*gesture)
        if (spent_s := time.perf_counter() - start_s) > SECONDS:
            break
    spent_cpu_s = cpu_s() - start_cpu_s
    result_of(game)
    findings = Findings(path)
    frames, edits = (
        findings.frames,
        [edit for _, edit in findings.history.edits if isinstance(edit, SetProperty)],
    )
    count = np.searchsorted(np.cumsum(frames.duration_s[::-1]), spent_s)
    return frames._replace(duration_s=frames.duration_s[-count:]), len(edits), spent_cpu_s


def main():
    runs = {"panel busy": [], "no panel": []}
    for _ in range(ROUNDS):
        with user_at_a_desktop() as user, tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "busy.mcap")
            with user.backwall(*GAME, "--record", path) as game:
                gestures = prepare(user)
                runs["panel busy"].append(keep_busy(user, game, gestures, path))
        with user_at_a_desktop() as user, tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "alone.mcap")
            with user.desktop.backwall("play", *GAME, "--record", path) as game:
                runs["no panel"].append(keep_busy(user, game, gestures, path))
    for name, rounds in runs.items():
        frames, edits, cpu_s = zip(*rounds, strict=True)
        durations_ms = np.concatenate([each.duration_s for each in frames]) * 1000
        print(
            f"{name:10} {sum(each.late for each in frames)} late of {len(durations_ms)} frames",
            f"({', '.join(str(each.late) for each in frames)});",
            f"median {statistics.median(durations_ms):.1f} ms, longest {durations_ms.max():.1f} ms;",
            f"game's thread {sum(cpu_s) / len(durations_ms) * 1000:.2f} ms of CPU a frame;",
            f"{sum(edits)} edits",
        )


if __name__ == "__main__":
    main()
