"""A whole frame's CPU time on the game's thread, beside Panda3D with Bullet.

uv run --group peers python -m benchmarks.frame

Each case is a process of its own, offscreen, with a Mesa driver that draws nothing. They take turns, a
hundred frames at a time, so that other programs slow them alike.
"""

import itertools
import os
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack

from app.court import Court
from app.feeds import LiveFeed, LogFeed, PuppetFeed
from app.match import Match
from app.memory import Memory
from app.screen import Screen
from app.source import Choice
from benchmarks.picture import SIZE
from engine.display.window import Window
from engine.events import TICK_HZ, Serve
from games.autoplay import AutoPlayer
from games.file import load_game
from games.game import Game
from tracking.live.tracker import Health
from tracking.player import Player
from tracking.table import to_samples, to_table

GAME = "enclosed"
ROLES = ("hand", "back", "elbow")
FRAME_S = 1 / 60
TURN_FRAMES, WARM_UP_TURNS, TURNS = 100, 2, 30
RALLY_S = 60  # longer than all the turns


def rally():
    """The computer's play: the game, its snapshots, and a table of three sensors at 120 Hz."""
    game = Game(load_game(GAME), Player())
    match, samples, snapshots = Match(game, PuppetFeed(AutoPlayer(game, level=5, seed=0), ROLES)), [], []
    for _ in range(RALLY_S * TICK_HZ):
        match.tick()
        samples += match.samples
        snapshots.append(game.snapshot)
    return game, snapshots, to_table(samples)


def stop_the_clock():
    """From now on, time passes only by sleeping, which takes none. So every frame is in time."""
    now_s = 0.0

    def sleep(seconds):
        nonlocal now_s
        now_s += seconds

    time.perf_counter, time.sleep = lambda: now_s, sleep


class Tracker:
    """Stands in for a live one, whose driver is in another process. It delivers a table over and over."""

    title = ""

    def __init__(self, table):
        self._table, self._next = table.copy(), 0
        self._delay(0.0)

    def read(self):
        if self._next == len(self._table):
            self._delay(RALLY_S)
        first, self._next = self._next, int(self._times_s.searchsorted(time.perf_counter(), "right"))
        return list(to_samples(self._table[first : self._next])) if self._next > first else []

    def health(self):
        return Health("streaming", "")

    def _delay(self, seconds):
        self._times_s, self._next = self._table["time_s"] + seconds, 0
        self._table["time_s"] = self._table["arrival_s"] = self._times_s


def logged():
    game = Game(load_game(GAME), Player())
    return game, LogFeed(game, rally()[2], ROLES)


def live():
    game = Game(load_game(GAME), Player())
    return game, LiveFeed(game, Tracker(rally()[2]), lambda: {role: role for role in ROLES})


def autoplayed(name):
    game = Game(load_game(name), Player())
    return game, PuppetFeed(AutoPlayer(game, level=3, seed=0), ROLES)


def backwall(each_frame, start, display="desktop", size=SIZE, seconds=None, recording=None):
    """The game's own frame loop, for the game and feed that `start` gives. A ball is always in play."""
    stop_the_clock()
    game, feed = start()
    match, screen = Match(game, feed, seconds), Screen(Window(size, False, display, quality=1))
    if recording:
        match.record(recording, Choice(), overwrite=True, essential=True)

    def between_frames():
        if game.tracked and not game.referee.score.in_play:
            match.post(Serve())
        each_frame()

    screen.between_frames, memory = between_frames, Memory(best_rallies={"": {game.file.name: 999}})
    Court(match, memory, "").play(screen)
    match.close()
    return match.result


def panda(each_frame):
    from benchmarks.panda_court import PandaCourt

    game, snapshots, _ = rally()
    court = PandaCourt(game, snapshots[::2], SIZE, FRAME_S)
    while True:
        each_frame()
        court.frame()


PEER, LOG = "Panda3D with Bullet", "a log"
CASES = {
    PEER: panda,
    LOG: lambda each: backwall(each, logged),
    "a live tracker, with prediction": lambda each: backwall(each, live),
    "a log, side by side": lambda each: backwall(each, logged, display="side-by-side"),
    "a log, interlaced": lambda each: backwall(each, logged, display="interlaced"),
}


def turns():
    """Advance it once a frame. It waits for a line before each turn, and prints a frame's mean cost after."""
    while sys.stdin.readline():
        began_s = time.thread_time()
        yield from itertools.repeat(None, TURN_FRAMES)
        print("ms", 1000 * (time.thread_time() - began_s) / TURN_FRAMES, flush=True)
    sys.exit()


def take_turn(process):
    print(file=process.stdin, flush=True)
    return next(float(line[2:]) for line in process.stdout if line.startswith("ms "))


def main():
    variables = {"SDL_VIDEODRIVER": "offscreen", "GALLIUM_NOOP": "1", "OPENBLAS_NUM_THREADS": "1"}
    options = {
        "env": os.environ | variables,
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "text": True,
    }
    with ExitStack() as running:
        processes = {
            name: running.enter_context(
                subprocess.Popen([sys.executable, "-m", "benchmarks.frame", name], **options)
            )
            for name in CASES
        }
        rounds = [{name: take_turn(processes[name]) for name in CASES} for _ in range(WARM_UP_TURNS + TURNS)]
        for process in processes.values():
            process.communicate()
    del rounds[:WARM_UP_TURNS]
    print(f"{'':35}{'ms':>6}{'of Panda3D':>12}{'of a log':>10}")
    for name in CASES:
        ms = statistics.median(one[name] for one in rounds)
        of_peer, of_log = (statistics.median(one[name] / one[base] for one in rounds) for base in (PEER, LOG))
        print(f"{name:35}{ms:6.2f}{of_peer:12.2f}{of_log:10.2f}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        CASES[sys.argv[1]](turns().__next__)
    else:
        main()
