"""A real `backwall host` on loopback, for tests and benchmarks."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from engine.network.link import free_address

MAIN = Path(__file__).parent.parent / "main.py"
HALL = """
name = "Hall"
object = [
    {{ name = "floor", type = "floor", size = [{side_m}, {side_m}] }},
    {{ name = "red", type = "ball", position = [-1, 1, 0] }},
    {{ name = "green", type = "ball", position = [0, 1, 0] }},
    {{ name = "blue", type = "ball", position = [1, 1, 0] }},
]
"""


def hall(folder, side_m=100):
    """Writes a world of one square room, centred on the origin, with three balls."""
    path = Path(folder) / "hall.toml"
    path.write_text(HALL.format(side_m=side_m))
    return path


class HubProcess:
    def __init__(self, folder, options):
        self.folder, self.address = Path(folder), free_address()
        self.folder.mkdir(exist_ok=True)
        self.log = self.folder / "hub.log"
        self.command = [sys.executable, MAIN, "host", "--state", self.folder / "state", "--seconds", 900]
        if "--hub-key" not in options:
            self.command += ["--listen", self.address, "--invitations", self.folder / "invitations"]
        self.command += options

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(list(map(str, self.command)), stderr=log)
        while "Serving" not in self.log.read_text():
            assert self.process.poll() is None, self.log.read_text()
            time.sleep(0.05)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def invitation(self, seat):
        return self.folder / "invitations" / f"seat-{seat}.toml"


@contextmanager
def hosted(folder, *options, seats=None):
    hub = HubProcess(folder, [*options, *(["--seats", seats] if seats else [])])
    try:
        hub.start()
        yield hub
    finally:
        hub.kill()
    assert "Traceback" not in hub.log.read_text(), hub.log.read_text()
