"""What the editor costs: frames until an edit shows, and CPU time for a frame, an edit and a save.

python -m benchmarks.editor
"""

import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pygame

from games.file import load_game
from tests.app.editor.users import YARD, MouseUser

CROWDS = (10, 100, 1000)
COLOURS = ("#d8352a", "#1f9d62", "#ffb92e")


def cpu_ms(work: Callable[[int], object], times: int) -> list[float]:
    costs = []
    for turn in range(times):
        start_s = time.thread_time()
        work(turn)
        costs.append(1000 * (time.thread_time() - start_s))
    return costs


def measure(path: Path, balls: int) -> str:
    chance = random.Random(0)
    places = ([chance.uniform(-3, 3), 0.03, chance.uniform(-4.5, -3)] for _ in range(balls))
    path.write_text(
        YARD
        + "".join(f'[[object]]\nname = "b{n}"\ntype = "ball"\nposition = {p}\n' for n, p in enumerate(places))
    )
    with MouseUser(load_game(str(path))) as user:
        user.pick("blue")
        idle_ms = statistics.median(cpu_ms(lambda _: user.wait(), 60))
        user.press("Look")
        frames = []

        def paint(turn: int) -> None:
            user.point(user.place_of(COLOURS[turn % 3]))
            pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=user.pixel, button=1))
            frames.append(0)
            while user.frame.snapshot.things[1].colour != COLOURS[turn % 3]:
                user.wait()
                frames[-1] += 1

        edits_ms = [each - idle_ms for each in cpu_ms(paint, 12)]  # each took a frame more, to point
        (save_ms,) = cpu_ms(lambda _: user.court.workshop.save(), 1)
    edit = f"{statistics.median(edits_ms):17.1f} {max(edits_ms):10.1f}"
    return f"{balls:6} {max(frames):18} {idle_ms:12.1f} {edit} {save_ms:9.0f}"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"BACKWALL_HOME": folder, "SDL_VIDEODRIVER": "dummy"}
        pygame.display.init()
        print(" balls  frames to show it    frame, ms  with an edit, ms  worst, ms  save, ms")
        for balls in CROWDS:
            print(measure(Path(folder, "yard.toml"), balls), flush=True)


if __name__ == "__main__":
    main()
