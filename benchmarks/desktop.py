"""A virtual X screen that can be looked at, pointed at and typed on. Needs Xvfb and xdotool."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

BACKWALL = [sys.executable, str(Path(__file__).parents[1] / "main.py")]


class Desktop:
    def __init__(self, folder: Path, display: str, size: tuple[int, int]) -> None:
        self.size, self._file = size, folder / "Xvfb_screen0"
        self.environment = {
            **os.environ,
            "DISPLAY": display,
            "SDL_VIDEODRIVER": "x11",
            "SDL_VIDEO_WINDOW_POS": "0,0",
        }
        self.environment.setdefault("BACKWALL_HOME", str(folder / "home"))

    def look(self) -> np.ndarray:
        """The screen, as rows of red, green and blue."""
        width, height = self.size
        return np.fromfile(self._file, np.uint8)[-width * height * 4 :].reshape(height, width, 4)[:, :, 2::-1]

    def do(self, *action: object) -> str:
        command = ["xdotool", *map(str, action)]
        return subprocess.run(
            command, env=self.environment, check=True, capture_output=True, text=True, timeout=20
        ).stdout

    def wait_for(self, seen: Callable[[np.ndarray], object], seconds: float = 120) -> None:
        deadline = time.monotonic() + seconds
        while not seen(self.look()):
            if time.monotonic() > deadline:
                raise TimeoutError("it never appeared on the screen")
            time.sleep(0.01)

    @contextmanager
    def backwall(self, *arguments: object) -> Iterator[subprocess.Popen]:
        """Starts the real command, and waits for its first frame."""
        command = [*BACKWALL, *map(str, arguments)]
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True) as process:
            try:
                self.wait_for(lambda picture: picture[::8, ::8].std() > 5 or process.poll() is not None)
                yield process
            finally:
                process.kill()


def result_of(process: subprocess.Popen) -> dict:
    """Ends a game that was started with --json."""
    process.terminate()
    return json.loads(process.communicate(timeout=60)[0].splitlines()[-1])


@contextmanager
def virtual_desktop(size: tuple[int, int] = (960, 540)) -> Iterator[Desktop]:
    with tempfile.TemporaryDirectory() as folder:
        screen = ["-screen", "0", f"{size[0]}x{size[1]}x24", "-fbdir", folder]
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", *screen]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                yield Desktop(Path(folder), f":{server.stdout.readline().strip()}", size)
            finally:
                server.terminate()
