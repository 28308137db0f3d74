"""The computer opponent as a child of `backwall host`, in a process of its own."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from engine import children
from engine.errors import UserError


@contextmanager
def resident(invitation: Path, level: int) -> Iterator[None]:
    print(f"The computer has {invitation.stem}, and plays whoever is alone on a court.", file=sys.stderr)
    with children.start(children.python(__name__, str(invitation), str(level))) as child:
        try:
            yield
        finally:
            child.kill()


def _stay(invitation: str, level: int) -> None:
    threading.Thread(target=_end_with_parent, args=children.parents_pipes()[:1], daemon=True).start()
    from app.online.opponent import keep_company

    try:
        keep_company(invitation, level)
    except UserError as error:
        print(f"The computer has left: {error}", file=sys.stderr)


def _end_with_parent(pipe: BinaryIO) -> None:
    os.read(pipe.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    _stay(sys.argv[1], int(sys.argv[2]))
