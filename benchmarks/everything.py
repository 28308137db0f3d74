"""Times every command, and a frame of every game on every display. Writes the tables in docs/performance.md.

uv run --group peers python -m benchmarks.everything
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks import frame, logs, physics, report
from benchmarks.desktop import BACKWALL
from benchmarks.hosting import hosted
from benchmarks.picture import SIZE
from engine.events import TICK_HZ
from games.file import DRILLS, GAMES, WORLDS

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
SMALL_S, LARGE_S = 10, 1200  # a game usually lasts about two minutes
BALLS = (10, 1000)  # the shipped worlds have up to a hundred
DISPLAYS = ("desktop", "side-by-side", "top-bottom", "interlaced", "anaglyph")
FRAMES, WARM_UP_FRAMES = 600, 60
MUJOCO_SETTING = (3, "elliptic")  # the cheapest that misses no hit, as benchmarks.physics finds
UNDRAWN = {"SDL_VIDEODRIVER": "offscreen", "GALLIUM_NOOP": "1", "OPENBLAS_NUM_THREADS": "1"}
SGCT = {"version": 1, "masteraddress": "127.0.0.1"}
SGCT_NODE = {
    "address": "127.0.0.1",
    "port": 20401,
    "windows": [{"size": {"x": 640, "y": 480}, "viewports": [{}]}],
}


def timed(*command: object) -> float:
    """Seconds by the clock, the start included. A quick command gets the best of three."""
    times_s: list[float] = []
    while len(times_s) < 3 and sum(times_s) < 2:
        began_s = time.perf_counter()
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        times_s.append(time.perf_counter() - began_s)
        if done.returncode and "doctor" not in command:
            sys.exit(f"{command} failed: {done.stderr}")
    return min(times_s)


def backwall(line: str) -> float:
    return timed(*BACKWALL, *line.split())


def court_of_balls(balls: int) -> Path:
    tables = ['[game]\ncourt = "racquetball"\n']
    for n in range(balls):
        place = [n % 10 / 2 - 2.25, 1 + n // 10 % 10 / 2.5, n // 100 - 4.5]
        speed = [20.0 - n % 7 * 5, 10.0 - n % 5 * 4, 30.0 - n % 11 * 6]
        tables.append(f'[[object]]\nname = "{n}"\ntype = "ball"\nposition = {place}\nvelocity = {speed}\n')
    path = Path(f"{balls}-balls.toml")
    path.write_text("\n".join(tables))
    return path


def commands_on(seconds: int, balls: int) -> Iterator[tuple[str, float, str, float | None]]:
    """Each command's name and time, and its peer's."""
    alone, python = ("", None), partial(timed, sys.executable, "-c")
    play = f"--headless --seconds {seconds} --force"
    three = "--autoplay 3 --sensors hand,back,elbow"
    yield "play racquetball", backwall(f"play racquetball --autoplay 3 {play}"), *alone
    yield "play squash --record", backwall(f"play squash {three} {play} --record a.mcap"), *alone
    yield "replay", backwall("replay a.mcap --headless"), *alone
    yield "replay --verify", backwall("replay a.mcap --verify"), *alone
    ours_s = backwall("report a.mcap --out a.html --force")
    with Path("a-samples.csv").open() as table:
        shape = (seconds * TICK_HZ, next(table).count(",") + 1)
    yield "report", ours_s, "mcap, `savetxt`", python(report.PEER, "a.mcap", "peer.csv", *shape)
    yield "convert a.mcap a.csv", backwall("convert a.mcap a.csv --force"), *alone
    peer = logs.LOADTXT.replace("skiprows=1", "skiprows=1, usecols=(0, *range(2, 9))")
    yield "convert a.csv b.mcap", backwall("convert a.csv b.mcap --force"), "`loadtxt`", python(peer, "a.csv")
    yield "play --tracker log:a.csv", backwall(f"play squash --tracker log:a.csv {play}"), *alone
    yield "solve", backwall("solve a.csv --out joints.csv --force"), *alone
    yield "calibrate --log", backwall("calibrate --log a.csv --out player.toml --force"), *alone
    world = court_of_balls(balls)
    peer_s = 60 * physics.contenders(balls, TICK_HZ, *MUJOCO_SETTING)[1]()
    yield "simulate", backwall(f"simulate {world} --seconds 60"), "MuJoCo's steps alone", peer_s


def commands_without_input() -> Iterator[tuple[str, float]]:
    Path("sgct.json").write_text(json.dumps(SGCT | {"nodes": [SGCT_NODE]}))
    for line in ("--help", "doctor", "site check cave", "site import sgct.json site.toml --force"):
        yield line, backwall(line)
    dry_run = "study seeing-the-arm --participant 1 --autoplay 3 --headless"
    yield dry_run, backwall(dry_run + " --out " + tempfile.mkdtemp(dir="."))
    yield "emulate flock --seconds 0", backwall("emulate flock --seconds 0")
    with subprocess.Popen([*BACKWALL, "emulate", "flock"], stdout=subprocess.PIPE, text=True) as emulator:
        port = emulator.stdout.readline().strip()
        yield "track flock:PORT --seconds 0.1", backwall(f"track flock:{port} --seconds 0.1")
        emulator.terminate()
    began_s = time.perf_counter()
    with hosted(Path("hub").absolute(), seats=8) as hub:
        yield "host, until it serves", time.perf_counter() - began_s
        yield "join --headless --seconds 0.1", backwall(f"join {hub.invitation(1)} --headless --seconds 0.1")


def frame_ms(run: object) -> float:
    """The game thread's CPU time. `run` is given a function to call once a frame."""
    times_s = []

    def each_frame() -> None:
        times_s.append(time.thread_time())
        if len(times_s) > WARM_UP_FRAMES + FRAMES:
            raise StopIteration

    with suppress(StopIteration):
        run(each_frame)
    return 1000 * (times_s[-1] - times_s[WARM_UP_FRAMES]) / FRAMES


def in_own_process(*case: object) -> str:
    command = [sys.executable, "-m", "benchmarks.everything", *map(str, case)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()[-1]


def frame_of(game: str, display: str = "") -> float:
    if not display:
        return frame_ms(frame.panda)
    return frame_ms(
        partial(frame.backwall, start=partial(frame.autoplayed, game), display=display, size=SIZE)
    )


def table(*rows: list[object]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def tables() -> Iterator[str]:
    sized = [["Command", "Small, s", "Large, s", "Peer", "Small, s", "Large, s"]]
    small, large = (list(commands_on(*size)) for size in zip((SMALL_S, LARGE_S), BALLS, strict=True))
    for (name, small_s, peer, *peer_small_s), (_, large_s, _, *peer_large_s) in zip(
        small, large, strict=True
    ):
        theirs = (f"{seconds:.2f}" if seconds else "" for seconds in (*peer_small_s, *peer_large_s))
        sized.append([f"`{name}`", f"{small_s:.2f}", f"{large_s:.2f}", peer, *theirs])
    yield table(*sized)
    yield table(["Command", "Seconds"], *([f"`{name}`", f"{s:.2f}"] for name, s in commands_without_input()))
    worlds = {f"`{name}`": name for name in (*GAMES, *DRILLS, *WORLDS)}
    worlds[f"a court with {BALLS[1]:,} balls"] = court_of_balls(BALLS[1])
    yield table(
        ["A frame, ms", *DISPLAYS],
        *(
            [label, *(in_own_process(name, display) for display in DISPLAYS)]
            for label, name in worlds.items()
        ),
        [f"`{frame.GAME}` in Panda3D with Bullet", in_own_process(frame.GAME), *[""] * (len(DISPLAYS) - 1)],
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= UNDRAWN | {"BACKWALL_HOME": folder, "PYTHONPATH": str(PAGE.parents[1])}
        os.chdir(folder)
        backwall("play squash --autoplay 1 --headless --seconds 1")  # compiles
        measured = tables()
        page = re.sub(r"(?m)^\|.*(\n\|.*)+", lambda _: next(measured), PAGE.read_text(), count=3)
        os.chdir(PAGE.parent)
    PAGE.write_text(page)
    print(page)


if __name__ == "__main__":
    print(f"{frame_of(*sys.argv[1:]):.2f}") if sys.argv[1:] else main()
