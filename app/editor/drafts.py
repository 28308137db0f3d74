"""Edits that have not been saved, kept on disk from the moment that they are made."""

import sys
from pathlib import Path
from typing import Literal

import msgspec

from app.editor.changes import Change
from engine.files import user_folder, written_whole


class Draft(msgspec.Struct, frozen=True):
    world: str  # the path of the file that was being edited
    title: str
    changes: list[Change]
    version: Literal[1] = 1


def worlds_folder() -> Path:
    """Where a world is saved if it cannot be saved in its own place."""
    return user_folder() / "worlds"


def drafts_folder() -> Path:
    return user_folder() / "unsaved"


def keep(path: Path, draft: Draft) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(path, overwrite=True) as file:
        file.write_bytes(msgspec.json.encode(draft))


def waiting() -> dict[Path, Draft]:
    """Newest first. One that cannot be read is named, and left where it is."""
    found = {}
    for path in sorted(drafts_folder().glob("[!.]*.json"), reverse=True):
        try:
            found[path] = msgspec.json.decode(path.read_bytes(), type=Draft)
        except (OSError, ValueError, msgspec.DecodeError, RecursionError) as error:
            print(f"backwall: {path} is damaged or from a newer Backwall ({error})", file=sys.stderr)
    return found


def when(path: Path) -> str:
    """A draft is named for the time at which its editing began."""
    return path.stem[:16].replace(".", ":")
