"""A scripted player that has only the screen and the mouse, reacts in 250 ms, and aims unsteadily.

python -m benchmarks.mouse      also times the first frame, and weighs the processes
"""

import random
import statistics
import time
from collections import deque

import numpy as np
import psutil

from benchmarks.desktop import Desktop, result_of, virtual_desktop
from games.file import GAMES, load_game

SOLO_GAMES = [name for name in GAMES if not load_game(name).game.match]
REACTION_S = 0.25
AIM_ERROR_PX = 25  # on each axis, drawn afresh at every movement; the ring's radius is about 18
CLICK_SPREAD_S = 0.08  # a click comes up to this much later still
LOST_AFTER_S = 2.0  # with no ring for this long, the rally is over


def find_ring(picture: np.ndarray) -> tuple[float, float, bool] | None:
    """Where the ring is, and whether it is green."""
    red, green, blue = np.moveaxis(picture[::2, ::2].astype(np.int16), 2, 0)
    for ready, found in (
        (True, (green > 200) & (red < 90) & (blue < 125)),
        (False, (red > 220) & (blue > 170) & (green < 100)),
    ):
        rows, columns = np.nonzero(found)
        if len(rows) > 5:
            return 2 * float(np.median(columns)), 2 * float(np.median(rows)), ready
    return None


def rally(desktop: Desktop, swings: int, seconds: float, seed: int) -> None:
    """Serve and play, until one rally has had this many swings or the time is up."""
    chance, seen = random.Random(seed), deque()
    deadline, ring_s, clicked_s, run = time.monotonic() + seconds, 0.0, 0.0, 0
    while run < swings and (now_s := time.monotonic()) < deadline:
        seen.append((now_s + REACTION_S, find_ring(desktop.look())))
        time.sleep(0.03)
        ring = None
        while seen and seen[0][0] <= time.monotonic():
            ring = seen.popleft()[1]
        if ring:
            x, y, ready = ring
            desktop.do("mousemove", *(max(0, round(chance.gauss(at, AIM_ERROR_PX))) for at in (x, y)))
            ring_s = now_s
            if ready and now_s > clicked_s + 2 * REACTION_S:
                time.sleep(chance.uniform(0, CLICK_SPREAD_S))
                desktop.do("click", 1)
                clicked_s, run = now_s, run + 1
        elif now_s > ring_s + LOST_AFTER_S:
            desktop.do("mousemove", *(side // 2 for side in desktop.size), "click", 1)
            ring_s, run = now_s, 0


def main() -> None:
    for game in SOLO_GAMES:
        with virtual_desktop() as desktop, desktop.backwall("play", game, "--json") as process:
            rally(desktop, swings=1000, seconds=60, seed=1)
            memory_mb = psutil.Process(process.pid).memory_info().rss / 1e6
            result = result_of(process)
        print(
            f"{game}: best rally {result['best_rally']} in a minute, after rallies of "
            f"{[ended['hits'] for ended in result['rallies']]}; {memory_mb:.0f} MB"
        )
    starts_s = []
    for _ in range(5):
        with virtual_desktop() as desktop:
            began_s = time.monotonic()
            with desktop.backwall():
                starts_s.append(time.monotonic() - began_s)
    print(f"from the command to the first frame: {statistics.median(starts_s):.2f} s")


if __name__ == "__main__":
    main()
