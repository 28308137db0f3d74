"""What the menu remembers of the clubhouse: one's name there, and the invitations that one has used."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from engine.errors import UserError
from engine.files import read_json, user_folder, written_whole


class Card(msgspec.Struct, kw_only=True):
    version: Literal[1] = 1
    name: str = ""
    invitations: list[str] = []  # their paths, the latest first

    def save(self) -> None:
        _path().parent.mkdir(parents=True, exist_ok=True)
        with written_whole(_path(), overwrite=True) as draft:
            draft.write_bytes(msgspec.json.encode(self))


def recall_card() -> Card:
    with suppress(OSError, UserError):
        return read_json(_path(), Card, "")
    return Card()


def _path() -> Path:
    return user_folder() / "clubhouse.json"
