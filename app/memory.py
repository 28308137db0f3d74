"""What is kept between runs, besides players: best rallies, and choices made in the menu."""

import sys
from pathlib import Path
from typing import Literal

import msgspec

from app.headset.settings import HeadsetSettings
from engine.errors import UserError
from engine.events import Role
from engine.files import read_json, user_folder, written_whole
from engine.spatial.pose import Pose


class Memory(msgspec.Struct):
    version: Literal[1] = 1
    automatic_swings: bool = False
    muted: bool = False
    worn: dict[str, dict[str, Role]] = {}  # by tracker, as waving found it
    placements: dict[str, Pose] = {}  # room_from_tracker by tracker, as calibration found it
    headset: HeadsetSettings = msgspec.field(default_factory=HeadsetSettings)
    best_rallies: dict[str, dict[str, int]] = {}  # by player, then by game

    def best(self, player: str, game: str) -> int:
        return self.best_rallies.get(player, {}).get(game, 0)

    def note_rally(self, player: str, game: str, hits: int) -> None:
        if hits > self.best(player, game):
            self.best_rallies.setdefault(player, {})[game] = hits
            self.save()

    def save(self) -> None:
        """A game goes on even where nothing can be saved."""
        try:
            for player, games in recall().best_rallies.items():  # another game may have been played meanwhile
                for game, hits in games.items():
                    self.best_rallies.setdefault(player, {})[game] = max(hits, self.best(player, game))
            user_folder().mkdir(parents=True, exist_ok=True)
            with written_whole(_path(), overwrite=True) as draft:
                draft.write_bytes(msgspec.json.format(msgspec.json.encode(self)))
        except (OSError, UserError) as error:
            print(f"backwall: scores and settings are not being saved: {error}", file=sys.stderr)


def recall() -> Memory:
    return read_json(_path(), Memory, "move it away to start afresh") if _path().exists() else Memory()


def _path() -> Path:
    return user_folder() / "memory.json"
