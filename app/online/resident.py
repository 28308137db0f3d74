"""The computer opponent as a child of `backwall host`, in a process of its own."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.errors import UserError


@contextmanager
def resident(invitation: Path, level: int) -> Iterator[None]:
    print(f"The computer has {invitation.stem}, and plays whoever is alone on a court.", file=sys.stderr)
    child = multiprocessing.get_context("spawn").Process(target=_stay, args=(str(invitation), level))
    child.start()
    try:
        yield
    finally:
        child.kill()
        child.join()


def _stay(invitation: str, level: int) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(KeyboardInterrupt):
        from app.online.opponent import keep_company

        try:
            keep_company(invitation, level)
        except UserError as error:
            print(f"The computer has left: {error}", file=sys.stderr)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
