"""`backwall host` as a child of the game, which ends when the game does, however that ends."""

import os
import signal
import sys
import threading
from typing import BinaryIO

from app import cli
from engine.children import parents_pipes


def _end_with(parent: BinaryIO) -> None:
    parent.read()
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_end_with, args=parents_pipes()[:1], daemon=True).start()
    sys.argv.insert(1, "host")
    cli.run()
