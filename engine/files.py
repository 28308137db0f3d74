"""Writing files without ever losing one."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs

from engine.errors import UserError

Stored = TypeVar("Stored", bound=msgspec.Struct)


class FileInUse(UserError):
    pass


def is_file(path: Path) -> bool:
    """For a name that a user gave. Path's own fails on one that is too long."""
    return os.path.isfile(path)  # noqa: PTH113


def check_writable(path: Path, overwrite: bool) -> None:
    """Refuse a bad destination before the work that fills it. An empty file has nothing to lose."""
    if path.is_dir():
        raise UserError(f"{path} is a folder; give the name of a file")
    if not path.parent.is_dir():
        raise UserError(f"cannot write {path}: there is no folder {path.parent}; create it first")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UserError(f"cannot write {path}: permission denied; choose another place")
    if not overwrite and path.exists() and path.stat().st_size > 0:
        raise UserError(f"{path} already exists; choose another name, or add --force to replace it")


@contextmanager
def written_whole(path: Path, overwrite: bool) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only if the block succeeds."""
    check_writable(path, overwrite)
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        yield path
        return
    path = path.resolve()
    draft = path.with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        try:
            draft.replace(path)
        except PermissionError:  # Windows replaces no file that is open
            raise FileInUse(f"cannot replace {path}: close any program that has it open") from None
    finally:
        draft.unlink(missing_ok=True)


def read_json(path: Path, kind: type[Stored], way_out: str) -> Stored:
    """A file that Backwall keeps for itself."""
    try:
        return msgspec.json.decode(path.read_bytes().removeprefix(codecs.BOM_UTF8), type=kind)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is damaged or from a newer Backwall ({error}); {way_out}") from None


def user_folder() -> Path:
    """Where players, scores and settings are kept: `BACKWALL_HOME`, or the system's usual place."""
    return Path(os.environ.get("BACKWALL_HOME") or platformdirs.user_config_path("backwall"))
