"""A whole frame's CPU time on the game's thread, beside Panda3D with Bullet; then ten minutes of play.

uv run --group peers python -m benchmarks.frame

Each measurement is a process of its own, offscreen. Frames are timed with a Mesa driver that draws nothing.
That driver leaks, so the ten minutes are really drawn, though small.
"""

import gc
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from app.court import Court
from app.feeds import LiveFeed, LogFeed, PuppetFeed
from app.match import Match
from app.memory import Memory
from app.screen import Screen
from app.source import Choice
from benchmarks.picture import SIZE, measured
from engine.display.pacing import without_collections
from engine.display.window import Window
from engine.events import TICK_HZ, Serve
from games.autoplay import AutoPlayer
from games.file import load_game
from games.game import Game
from tracking.player import Player
from tracking.table import to_samples, to_table

GAME = "enclosed"
ROLES = ("hand", "back", "elbow")
FRAME_S = 1 / 60
RALLY_S = 20
WARM_UP_FRAMES, FRAMES = 120, 1000
LONG_MINUTES, LONG_SIZE = 10, (160, 90)
ROUNDS = 7
OFFSCREEN = {"SDL_VIDEODRIVER": "offscreen"}


def rally():
    """The computer's play: the game, its snapshots, and a table of three sensors at 120 Hz."""

    game = Game(load_game(GAME), Player())
    match, samples, snapshots = Match(game, PuppetFeed(AutoPlayer(game, level=5, seed=0), ROLES)), [], []
    for _ in range(RALLY_S * TICK_HZ):
        match.tick()
        samples += match.samples
        snapshots.append(game.snapshot)
    return game, snapshots, to_table(samples)


class Tracker:
    """Stands in for a live one. It delivers a table over and over, by a clock that the benchmark winds."""

    def __init__(self, table):
        self.now_s, self._table, self._times_s, self._next = 0.0, table.copy(), table["time_s"].copy(), 0
        self._table["arrival_s"] = self._times_s

    def read(self):
        if self._next == len(self._table):
            self._next, self._times_s = 0, self._times_s + RALLY_S
            self._table["time_s"] = self._table["arrival_s"] = self._times_s
        first, self._next = self._next, int(self._times_s.searchsorted(self.now_s, "right"))
        return list(to_samples(self._table[first : self._next])) if self._next > first else []

    def health(self):
        return self

    message = title = ""


def backwall(live, display="desktop", size=SIZE, recording=None):
    """A function that plays and shows one frame, as the game's own loop does."""

    played, _, table = rally()
    game, tracker, roles = Game(played.file, played.rig.player), Tracker(table), {r: r for r in ROLES}

    class WoundFeed(LiveFeed):
        now_s = property(lambda _: tracker.now_s)

    match = Match(game, WoundFeed(game, tracker, lambda: roles) if live else LogFeed(game, table, ROLES))
    if recording:
        match.record(recording, Choice(), overwrite=True, essential=True)
    court, screen = Court(match, Memory(), ""), Screen(Window(size, False, display, quality=1))

    def frame():
        tracker.now_s += FRAME_S
        screen.events()
        if game.tracked and not game.referee.score.in_play:
            match.post(Serve())
        screen.show(court.advance(FRAME_S, FRAME_S))

    return frame


def panda():
    from benchmarks.panda_court import PandaCourt

    game, snapshots, _ = rally()
    return PandaCourt(game, snapshots[::2], SIZE, FRAME_S).frame


def cost(frame):
    for _ in range(WARM_UP_FRAMES):
        frame()
    began_s = time.thread_time()
    for _ in range(FRAMES):
        frame()
    return {"ms": 1000 * (time.thread_time() - began_s) / FRAMES}


def endurance(folder):
    """Recorded, as every game is. Pauses are in CPU time, so that other programs do not count."""
    from OpenGL import GL  # only after engine.display has set it up

    frame = backwall(True, size=LONG_SIZE, recording=folder / "long.mcap")

    for _ in range(WARM_UP_FRAMES):
        frame()
    gc.collect()
    pauses = {"count": 0, "longest": 0.0, "began": 0.0}

    def note(phase, _):
        if phase == "stop":
            pauses["count"] += 1
            pauses["longest"] = max(pauses["longest"], time.thread_time() - pauses["began"])
        pauses["began"] = time.thread_time()

    gc.callbacks.append(note)
    sizes_mb = []
    with without_collections():
        for _ in range(LONG_MINUTES):
            for _ in range(round(60 / FRAME_S)):
                frame()
                GL.glFinish()  # as showing a real window does
            sizes_mb.append(psutil.Process().memory_info().rss / 1e6)
        gc.callbacks.remove(note)
        garbage = gc.collect()
    return {
        "collections": pauses["count"],
        "longest pause ms": round(1000 * pauses["longest"], 2),
        "objects left for the collector": garbage,
        "MB after each minute": [round(size, 1) for size in sizes_mb],
    }


PEER, LOG, LIVE = "Panda3D with Bullet", "a log", "a live tracker, with prediction"
COSTS = {
    PEER: panda,
    LOG: lambda: backwall(live=False),
    LIVE: lambda: backwall(live=True),
    "a log, side by side": lambda: backwall(live=False, display="side-by-side"),
    "a log, interlaced": lambda: backwall(live=False, display="interlaced"),
}
LONG = "ten minutes"


def main():
    def run(name):
        return measured("benchmarks.frame", name, OFFSCREEN | {"GALLIUM_NOOP": "1"})

    rounds = [{name: run(name)["ms"] for name in COSTS} for _ in range(ROUNDS)]
    print(f"{'':35}{'ms':>6}{'of Panda3D':>12}{'of a log':>10}")
    for name in COSTS:
        ms = statistics.median(one[name] for one in rounds)
        of_peer, of_log = (statistics.median(one[name] / one[base] for one in rounds) for base in (PEER, LOG))
        print(f"{name:35}{ms:6.2f}{of_peer:12.2f}{of_log:10.2f}", flush=True)
    print(f"{LONG}:", measured("benchmarks.frame", LONG, OFFSCREEN))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        time.sleep = lambda _: None  # no side waits for a display
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            print(json.dumps(endurance(Path(folder)) if sys.argv[1] == LONG else cost(COSTS[sys.argv[1]]())))
    else:
        main()
