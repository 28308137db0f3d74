"""The computer's levels against each other, what a match costs, and the scripted mouse against level 1.

python -m benchmarks.matches [speed]
python -m benchmarks.matches ladder [--game squash-match] [--difficulty real] [--rallies 200]
python -m benchmarks.matches equals, or mouse, with the same options
"""

import argparse
import gc
import statistics
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
import psutil
from msgspec.structs import replace

from app.feeds import PuppetFeed
from app.match import Match
from benchmarks.desktop import BACKWALL, result_of, virtual_desktop
from benchmarks.mouse import rally
from engine.events import TICK_HZ
from engine.snapshot import Rally
from games.autoplay import SKILLS, AutoPlayer
from games.file import load_game
from games.game import Game
from games.rules import DIFFICULTIES
from tracking.player import Player

MATCHES = ("racquetball", "squash-match")
TIMED_S, COMMAND_S, MOUSE_S = 120, 600, 100


def new_game(name: str, player: Player | None = None, **rules: object) -> Game:
    file = load_game(name)
    return Game(replace(file, game=replace(file.game, **rules)), player or Player())


def autoplay(name: str, level: int, **rules: object) -> Match:
    game = new_game(name, **rules)
    return Match(game, PuppetFeed(AutoPlayer(game, level, game.rules.seed), None))


def decided_rallies(options: argparse.Namespace, levels: tuple[int, int]) -> list[Rally]:
    """The player has the second level. Lets are played again."""
    match = autoplay(options.game, levels[1], opponent=levels[0], difficulty=options.difficulty)
    decided, ended = [], 0
    while len(decided) < options.rallies and match.tick():
        score = match.game.snapshot.score
        if ended < (ended := score.rallies) and score.last.winner:
            decided.append(score.last)
    return decided


def compare(options: argparse.Namespace, pairs: list[tuple[int, int]]) -> None:
    with ProcessPoolExecutor(options.jobs) as pool:
        for pair, played in zip(pairs, pool.map(partial(decided_rallies, options), pairs), strict=True):
            won = statistics.mean(ended.winner == "player" for ended in played)
            hits = statistics.mean(ended.hits for ended in played)
            print(f"level {pair[1]} against {pair[0]}: won {won:.1%}, {hits:.1f} hits a rally", flush=True)


def tick_times_s(name: str) -> list[float]:
    """Of two players of level 5, with no collector, as in a window."""
    match, times_s = autoplay(name, 5, opponent=5), []
    gc.disable()
    for _ in range(TIMED_S * TICK_HZ):
        began_s = time.thread_time()
        match.tick()
        times_s.append(time.thread_time() - began_s)
    gc.enable()
    return times_s


def speed(name: str) -> None:
    """A tick does the same work in every run, so its least time is the one free of other programs' doings."""
    ticks_s = np.min([tick_times_s(name) for _ in range(3)], axis=0)
    frames_ms = 1e3 * (ticks_s[:-1] + ticks_s[1:])
    print(
        f"{name}: both ticks of a 60 Hz frame, with both players' planning: "
        f"median {np.median(frames_ms):.2f} ms, worst {frames_ms.max():.2f} ms"
    )
    options = f"--headless --autoplay 5 --opponent 5 --seconds {COMMAND_S}".split()
    before = psutil.Process().cpu_times()
    subprocess.run([*BACKWALL, "play", name, *options], check=True, capture_output=True)
    after = psutil.Process().cpu_times()
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{name}: the headless command, with its start, runs {COMMAND_S / cpu_s:.0f} times real time")


def mouse(options: argparse.Namespace) -> None:
    arguments = ("play", options.game, "--opponent", 1, "--difficulty", options.difficulty, "--json")
    with virtual_desktop() as desktop, desktop.backwall(*arguments) as process:
        rally(desktop, swings=1000, seconds=options.seconds, seed=1)
        played = result_of(process)["rallies"]
    for winner in ("player", "opponent"):
        print(f"won by the {winner}: rallies of {[r['hits'] for r in played if r['winner'] == winner]} hits")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("part", nargs="?", default="speed", choices=("speed", "ladder", "equals", "mouse"))
    parser.add_argument("--game", default=MATCHES[0], choices=MATCHES)
    parser.add_argument("--difficulty", default="easy", choices=DIFFICULTIES)
    parser.add_argument("--rallies", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=MOUSE_S, help="for the mouse")
    options = parser.parse_args()
    if options.part == "speed":
        for name in MATCHES:
            speed(name)
    elif options.part == "mouse":
        mouse(options)
    else:
        compare(options, list(pairwise(SKILLS)) if options.part == "ladder" else [(n, n) for n in SKILLS])


if __name__ == "__main__":
    main()
