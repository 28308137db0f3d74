"""The rooms that hubs serve, and the checking of edits to them, both by `inspector` in a child process."""

import os
import pickle
import subprocess
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from engine import children
from engine.errors import UserError
from engine.events import WorldEdit
from engine.network.hub import Premises
from engine.network.protocol import Changed, Tables

CLUBHOUSE = str(Path(__file__).parents[1] / "club" / "clubhouse.toml")
IDLE_S = 120.0  # without an edit, after which the child is ended


def load_premises(world: str | None, cells: int, broadcast: bool) -> Premises:
    with _inspector() as child:
        rooms, folder = _call(child, "load", world or CLUBHOUSE, cells, broadcast)
    files = next(iter(rooms.values())).files
    return Premises(
        rooms, {digest: Path(folder, name) for name, digest in files.items()}, _Editor(folder, set(files))
    )


class _Editor:
    """A thread does the waiting. The child is started by an edit, and lasts while they keep coming."""

    def __init__(self, folder: str, files: set[str]) -> None:
        self._folder, self._files = folder, files
        self._jobs: SimpleQueue[tuple[Future[Changed], Tables, WorldEdit]] = SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    def __call__(self, tables: Tables, edit: WorldEdit) -> Future[Changed]:
        self._jobs.put((outcome := Future[Changed](), tables, edit))
        return outcome

    def _work(self) -> None:
        while True:
            outcome, tables, edit = self._jobs.get()
            try:
                with _inspector() as child, suppress(Empty):
                    while True:
                        try:
                            outcome.set_result(_call(child, "edit", tables, edit, self._folder, self._files))
                        except UserError as error:
                            outcome.set_exception(UserError(str(error).replace(self._folder + os.sep, "")))
                        outcome, tables, edit = self._jobs.get(timeout=IDLE_S)
            except Exception as error:  # the child died, or the edit was too odd to hand over
                outcome.set_exception(UserError(f"the hub could not check this edit: {error!r:.200}"))


@contextmanager
def _inspector() -> Iterator["subprocess.Popen[bytes]"]:
    with children.start(children.python("app.hub.inspector")) as child:
        try:
            yield child
        finally:
            child.kill()


def _call(child: "subprocess.Popen[bytes]", job: str, *arguments: object) -> Any:
    assert child.stdin and child.stdout
    child.stdin.write(pickle.dumps((job, arguments)))
    child.stdin.flush()
    if isinstance(answer := pickle.load(child.stdout), UserError):
        raise answer
    return answer
