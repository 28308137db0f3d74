"""The rooms that hubs serve, and the checking of edits to them, both by `inspector` in a child process."""

import os
import pickle
import subprocess
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from engine import children
from engine.errors import UserError
from engine.events import WorldEdit
from engine.network.hub import Premises
from engine.network.protocol import Changed, Tables

CLUBHOUSE = str(Path(__file__).parents[1] / "club" / "clubhouse.toml")


@contextmanager
def open_premises(world: str | None, cells: int, broadcast: bool) -> Iterator[Premises]:
    with ThreadPoolExecutor(1) as waiter, _Inspector() as inspector:
        rooms, folder = inspector.call("load", world or CLUBHOUSE, cells, broadcast)
        files = next(iter(rooms.values())).files

        def check(tables: Tables, edit: WorldEdit) -> Any:
            try:
                return inspector.call("edit", tables, edit, folder, set(files))
            except UserError as error:
                raise UserError(str(error).replace(folder + os.sep, "")) from None

        def editor(tables: Tables, edit: WorldEdit) -> Future[Changed]:
            return waiter.submit(check, tables, edit)

        yield Premises(rooms, {digest: Path(folder, name) for name, digest in files.items()}, editor)


class _Inspector:
    """The child. If it dies, the next call starts another."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "_Inspector":
        return self

    def __exit__(self, *_: object) -> None:
        if child := self._child:
            self._child = None
            with suppress(OSError), child:
                child.kill()

    def call(self, job: str, *arguments: object) -> Any:
        child = self._child = self._child or children.start(children.python("app.hub.inspector"))
        assert child.stdin and child.stdout
        try:
            child.stdin.write(pickle.dumps((job, arguments)))
            child.stdin.flush()
            answer = pickle.load(child.stdout)
        except Exception as error:  # the child died, or the edit was too odd to hand over
            self.__exit__()
            raise UserError(f"the hub could not {job} this world: {error!r:.200}") from None
        if isinstance(answer, UserError):
            raise answer
        return answer
