"""A `backwall` command as a child process, which ends when its parent does, however that ends."""

import os
import signal
import subprocess
import threading
from typing import Any, BinaryIO

from engine import children


def attached(*arguments: object, **options: Any) -> "subprocess.Popen[bytes]":
    """Options are Popen's. Leaving it as a context ends the command, and waits for that."""
    return children.start(children.python(__name__, *map(str, arguments)), **options)


def _end_with(parent: BinaryIO) -> None:
    os.read(parent.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    from app import cli

    threading.Thread(target=_end_with, args=children.parents_pipes()[:1], daemon=True).start()
    cli.run()
