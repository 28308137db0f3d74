"""An hour of recorded play in a window, from an emulated Flock, while things go wrong.

python -m benchmarks.endurance [MINUTES]      as root, to mount the small disk that it fills

One record in twenty is damaged, the cable is pulled and a sensor unplugged every five minutes, the control
panel and the driver are killed, and at the end the disk is filled. The recording must then replay exactly.
"""

import contextlib
import errno
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from benchmarks.desktop import BACKWALL, virtual_desktop

SAMPLES = 60  # of memory
FAULTS_EVERY_S = 300
MB_A_MINUTE = 10  # of disk: over twice what is recorded


@contextlib.contextmanager
def small_disk(megabytes: float) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes:.0f}m", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", folder], check=True)


@contextlib.contextmanager
def started(*arguments: object, **options: object) -> Iterator[subprocess.Popen]:
    command = [*BACKWALL, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def fill(disk: Path) -> None:
    with (disk / "filler").open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(1 << 20))
        except OSError as error:
            assert error.errno == errno.ENOSPC


def kill_child(game: psutil.Process, module: str) -> None:
    (child,) = (child for child in game.children() if module in child.cmdline())
    child.kill()


def watch(game: psutil.Process, seconds: float) -> list[float]:
    """The game's own memory in MB, at even intervals: not its libraries' pages, which the system reclaims."""
    memory_mb = []
    for sample in range(SAMPLES):
        time.sleep(seconds / SAMPLES)
        assert game.status() != psutil.STATUS_ZOMBIE, "the game ended early"
        memory = game.memory_info()
        memory_mb.append((memory.rss - memory.shared) / 1e6)
        if sample == SAMPLES // 2:
            kill_child(game, "ui.panel")
        if sample == 2 * SAMPLES // 3:
            kill_child(game, "tracking.live.driver")
    return memory_mb


def main(minutes: float = 60) -> None:
    seconds = 60 * minutes
    faults = [
        f"--fault={kind}@{start + later}+3"
        for start in range(0, int(seconds), FAULTS_EVERY_S)
        for kind, later in (("cable", 15), ("unplug:2", 30))
    ]
    with (
        small_disk(MB_A_MINUTE * (minutes + 1)) as disk,
        virtual_desktop() as desktop,
        tempfile.TemporaryFile("w+") as messages,
        started("emulate", "flock", "--stations=3", "--damage=0.05", "--noise-mm=1", *faults) as emulator,
    ):
        recording, tracker = disk / "play.mcap", f"flock:{emulator.stdout.readline().strip()}"
        # Small, rather than undrawn: Mesa's GALLIUM_NOOP driver leaks 2 kB at each swap of a window.
        options = ("--tracker", tracker, "--panel", "--record", recording, "--size", "160x90")
        with started("play", "squash", *options, env=desktop.environment, stderr=messages) as game:
            while not recording.exists() and game.poll() is None:
                time.sleep(0.1)
            memory_mb = watch(psutil.Process(game.pid), seconds)
            written = recording.stat().st_size
            fill(disk)
            game.wait(60)
        messages.seek(0)
        print(f"on the full disk it ended with status {game.returncode}: {messages.read().strip()}")
        assert recording.stat().st_size >= written
        with started("replay", recording, "--verify", "--json") as replay:
            result = json.loads(replay.communicate()[0].splitlines()[-1])
    print(f"{written / 1e6:.0f} MB replay exactly: {result['seconds']:.0f} s of play, {result['hits']} hits")
    sixths = np.reshape(memory_mb, (6, -1)).mean(axis=1)
    print("memory in each sixth, MB:", ", ".join(f"{mb:.1f}" for mb in sixths))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
