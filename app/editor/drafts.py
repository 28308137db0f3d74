"""Edits that have not been saved, kept on disk from the moment that they are made."""

import sys
from pathlib import Path
from typing import Literal

import msgspec

from app.editor.changes import Change
from engine.errors import UserError
from engine.files import read_json, user_folder, written_whole
from games.file import SHIPPED


class Draft(msgspec.Struct, frozen=True):
    world: str  # the file that was being edited. A shipped one has no folder, which an upgrade may move
    title: str
    changes: list[Change]
    version: Literal[1] = 1

    @property
    def path(self) -> Path:
        return SHIPPED / self.world


def drafts_folder() -> Path:
    return user_folder() / "unsaved"


def keep(path: Path, world: Path, title: str, changes: list[Change]) -> None:
    draft = Draft(world.name if world.parent == SHIPPED else str(world), title, changes)
    path.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(path, overwrite=True) as file:
        file.write_bytes(msgspec.json.encode(draft))


def discard(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"cannot remove {path}: {error.strerror}") from None


def waiting() -> dict[Path, Draft]:
    """Newest first. One that cannot be read is named, and left where it is."""
    found = {}
    for path in sorted(drafts_folder().glob("[!.]*.json"), reverse=True):
        try:
            found[path] = read_json(path, Draft, "its edits are not offered")
        except (OSError, UserError) as error:
            print(f"backwall: {error}", file=sys.stderr)
    return found


def when(path: Path) -> str:
    """A draft is named for the time at which its editing began."""
    return path.stem[:16].replace(".", ":")
