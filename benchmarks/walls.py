"""A CAVE's primary and four nodes, each in a network namespace, started from the real control window.

    python -m benchmarks.walls [--frames 10000] [--balls]

The windows are real, but OpenGL is told to draw nothing: five computers' pictures would swamp one machine.
"""

import argparse
import csv
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import numpy as np
import psutil
import tomlkit

from app.site.key import make_key
from app.site.loading import SHIPPED_FOLDER
from benchmarks import barrier
from benchmarks.cluster import address, switched
from benchmarks.desktop import BACKWALL, virtual_desktop

COMPUTERS = ("primary", "left", "front", "right", "floor")
KILLS = 3


def write_site(folder: Path, world: str) -> Path:
    """The CAVE that ships, with an address for each computer, small windows and no projectors."""
    site = tomlkit.parse((SHIPPED_FOLDER / "cave.toml").read_text()).unwrap()
    for number, computer in enumerate(site["computer"]):
        computer["address"] = address(number)
    for number, screen in enumerate(site["screen"]):
        screen |= {"pixels": [64, 48], "window": [1200, 60 * number]}
    del site["projector"], site["switch"], site["speaker"]
    arguments = ["--autoplay", "4", "--size", "64x48", "--swap-log", "swaps.csv"]
    site["application"] = [
        {"name": "Rally", "world": world, "configuration": "cluster", "arguments": arguments}
    ]
    make_key(folder / "site.key", overwrite=False)
    (folder / "site.toml").write_text(tomlkit.dumps({"key": "site.key"} | site))
    return folder / "site.toml"


@contextmanager
def running(command: list, **options) -> Iterator[subprocess.Popen]:
    with subprocess.Popen([*map(str, command)], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def until(condition: Callable[[], object], seconds: float, pause_s: float = 0.5) -> None:
    deadline_s = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline_s:
            raise SystemExit(f"gave up after {seconds:.0f} s")
        time.sleep(pause_s)


def swaps(folder: Path, computer: str) -> dict[int, tuple[float, str, str]]:
    """By frame: when it was swapped, the game's time and the checksum of its poses."""
    path = folder / f"swaps-{computer}.csv"
    rows = csv.reader(path.read_text().split("\n")[1:-1] if path.exists() else ())
    return {int(frame): (float(clock_s), time_s, poses) for frame, clock_s, time_s, poses in rows}


def same_frames(folder: Path, frames: int) -> None:
    until(lambda: all(len(swaps(folder, name)) > 60 for name in COMPUTERS), 120)
    first = max(swaps(folder, "primary")) + 1
    wanted = range(first, first + frames)
    time.sleep(frames / 60)
    until(lambda: max(swaps(folder, "primary")) > wanted.stop + 10, 30 + frames / 20, pause_s=2)
    logs = [swaps(folder, name) for name in COMPUTERS]
    same = [n for n in wanted if all(n in log and log[n][1:] == logs[0][n][1:] for log in logs)]
    clocks_s = np.array([[log[frame][0] for log in logs] for frame in same])
    apart_ms = 1000 * np.ptp(clocks_s, axis=1)
    rate_hz = (frames - 1) / (logs[0][wanted[-1]][0] - logs[0][first][0])
    print(f"The same frame on all five: {len(same)} of {frames}, at {rate_hz:.0f} a second")
    median_ms, p99_ms = np.percentile(apart_ms, (50, 99))
    print(f"From the first swap to the last: median {median_ms:.2f} ms, p99 {p99_ms:.2f} ms")


def mishap(folder: Path, victim: str, process: int, frozen: bool) -> None:
    parent = psutil.Process(process).parent()
    others, began_s = [name for name in COMPUTERS if name != victim], time.time()
    os.kill(process, signal.SIGSTOP if frozen else signal.SIGKILL)
    time.sleep(1.0)
    if frozen:
        os.kill(process, signal.SIGCONT)
    since_s = began_s + (1.0 if frozen else 0.0)

    def back_s() -> float | None:
        """When it first swapped a frame before the primary swapped the next, which is being in step."""
        own, primary = swaps(folder, victim), swaps(folder, "primary")
        again = (
            own[n][0]
            for n in own
            if n + 1 in primary and since_s + 0.02 * (not frozen) < own[n][0] < primary[n + 1][0]
        )
        return min(again, default=None)

    until(back_s, 60, pause_s=0.3)
    times_ns = Path(f"/proc/{parent.children()[0].pid}/schedstat").read_text().split()
    ran_s, queued_s = (int(each) / 1e9 for each in times_ns[:2])
    times_s = [np.array([row[0] for row in swaps(folder, name).values()]) for name in others]
    gap_s = max(np.diff(each[(each > began_s - 0.1) & (each < began_s + 0.9)]).max() for each in times_s)
    print(
        f"{victim} {'frozen for 1 s' if frozen else 'killed'}: the others' longest frame {gap_s:.3f} s; "
        f"in step again {back_s() - since_s:.2f} s after {'waking' if frozen else 'the kill'}"
        + f" (by then it had run for {ran_s:.1f} s, and queued for a core for {queued_s:.1f} s)"
        * (not frozen)
    )


def from_the_control_window(site: Path, switch: list[str], places: list[list[str]], frames: int) -> None:
    with virtual_desktop((1280, 800)) as desktop, ExitStack() as stack:
        environment = desktop.environment | {"GALLIUM_NOOP": "1", "ALSOFT_DRIVERS": "null"}
        for place in places:  # each finds its own role, by its address
            node = [*place, *BACKWALL, "site", "node", "--site", site]
            stack.enter_context(running(node, env=environment, stderr=subprocess.DEVNULL))
        control = [*switch, *BACKWALL, "site", "control", "--site", str(site)]

        def computers() -> dict:
            answer = subprocess.run(
                [*control, "status", "--json"], env=environment, capture_output=True, text=True
            )
            return json.loads(answer.stdout.splitlines()[-1])["computers"]

        stack.enter_context(running(control, env=environment))
        desktop.wait_for(lambda picture: picture[::8, ::8].std() > 5)
        until(lambda: all(each["phase"] == "idle" for each in computers().values()), 60)
        desktop.do("mousemove", 200, 30, "key", "F5")
        same_frames(site.parent, frames)
        for victim in COMPUTERS[1:]:
            mishap(
                site.parent, victim, computers()[victim]["process"], frozen=COMPUTERS.index(victim) > KILLS
            )


def cost(site: Path, places: list[list[str]]) -> None:
    with ExitStack() as stack:
        commands = [
            [*place, sys.executable, "-m", "benchmarks.barrier", site, n] for n, place in enumerate(places)
        ]
        workers = [stack.enter_context(running(command, stdout=subprocess.PIPE)) for command in commands]
        rounds, *nodes = (json.loads(each.communicate(timeout=300)[0].splitlines()[-1]) for each in workers)
    print("| Barrier | Bytes | Median, ms | p99 | Times bare | Primary's CPU | Until the last node swaps |")
    print("|---|---|---|---|---|---|---|")
    for kind in barrier.KINDS:
        frames, sizes, starts_s, ends_s, cpus_s = np.array([row[1:] for row in rounds if row[0] == kind]).T
        median_ms, p99_ms = 1000 * np.percentile(ends_s - starts_s, (50, 99))
        if kind == "bare":
            bare_ms, last = median_ms, ""
        else:
            lasts_s = [max(node.get(str(int(frame)), np.inf) for node in nodes) for frame in frames]
            last = f"{1000 * np.median(lasts_s - starts_s):.2f}"
        costs = " | ".join(
            f"{figure:.2f}" for figure in (median_ms, p99_ms, median_ms / bare_ms, 1000 * np.median(cpus_s))
        )
        print(f"| {kind} | {np.median(sizes):.0f} | {costs} | {last} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--frames", type=int, default=2000, help="0 measures only the cost")
    parser.add_argument("--balls", action="store_true", help="play among 1,000 moving balls")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as name, switched(len(COMPUTERS)) as (switch, places):
        folder = Path(name)
        site = write_site(
            folder, barrier.crowd(folder / "crowd.toml").name if options.balls else "racquetball"
        )
        if options.frames:
            from_the_control_window(site, switch, places, options.frames)
        cost(site, places)


if __name__ == "__main__":
    main()
