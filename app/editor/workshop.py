"""One world being edited: its bench, the draft that outlives a crash, and saving."""

import itertools
import os
import shutil
import stat
import tomllib
import uuid
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from app.editor import drafts
from app.editor.changes import Change, applied, as_authored, between
from engine.errors import UserError
from engine.events import WorldEdit
from engine.files import written_whole
from engine.world.assets import named_files
from engine.world.editing import undoing
from engine.world.world import World
from games import file as game_files
from games.file import GameFile, load_game, parse_game, playable
from ui.editor.bench import Bench

SHIPPED = Path(game_files.__file__).resolve().parent / "worlds"


class Workshop:
    def __init__(self, world: World, post: Callable[[WorldEdit], object]) -> None:
        self.bench = Bench(world, post)
        self._opened = self._kept = self._saved = self._now
        self._last_read: tuple[str, GameFile] | None = None
        self.path = Path(self._opened.folder, self._opened.filename)  # where it was last saved
        self._draft = (
            drafts.drafts_folder() / f"{datetime.now():%Y-%m-%d %H.%M.%S} {uuid.uuid4().hex[:6]}.json"
        )

    @property
    def unsaved(self) -> bool:
        return self._saved is not self._now and bool(between(self._saved, self._now))

    @property
    def possible(self) -> tuple[bool, bool, bool]:
        """To undo, to redo and to save."""
        return bool(self.bench.done), bool(self.bench.undone), self.unsaved

    def earlier_drafts(self) -> list[Path]:
        """Of this world, newest first."""
        waiting = drafts.waiting().items()
        return [path for path, draft in waiting if draft.world == str(self.path) and path != self._draft]

    def keep(self) -> None:
        """Bring the draft up to date. Call it whenever there may have been an edit."""
        if self._kept is not (now := self._now) and self._opened.filename:
            self._kept = now
            try:
                if changes := self._changes():
                    drafts.keep(self._draft, drafts.Draft(str(self.path), now.name, changes))
                else:
                    self._draft.unlink(missing_ok=True)
            except (OSError, UserError) as error:
                raise UserError(f"these edits would not survive a crash: {error}") from None

    def take_up(self, path: Path) -> None:
        """Make an earlier draft's edits again, as one step."""
        if (draft := drafts.waiting().get(path)) is None:
            raise UserError(f"{path} has gone")
        now = self._now
        self.bench.do("bring back unsaved edits", undoing(applied(now, draft.changes), now))
        self.keep()
        path.unlink(missing_ok=True)

    def save(self, as_copy: bool = False) -> Path:
        """In its own place, or else among the user's worlds. After a UserError, that file is as it was."""
        from app.editor.document import rewritten

        try:
            changes, (typed, old) = self._changes(), self._read()
            new = applied(playable(old), changes)
            text = rewritten(typed, old, new)
            _check(text, new)
            stays = not (as_copy or self.path.is_relative_to(SHIPPED)) and _is_writable(self.path)
            path = self.path if stays else _new_home(self.path, new)
            with written_whole(path, overwrite=stays) as draft:
                draft.write_text(text, "utf-8", newline="\r\n" if "\r\n" in typed else "\n")
                if stays:
                    shutil.copymode(path, draft)
            self._draft.unlink(missing_ok=True)
        except (OSError, UserError) as error:
            raise UserError(f"not saved, and nothing was changed: {error}") from None
        self.path, self._saved, self._kept = path.resolve(), self._now, self._now
        self._last_read = text, new
        return path

    @property
    def _now(self) -> GameFile:
        return cast(GameFile, self.bench.world.file)

    @cached_property
    def _original(self) -> GameFile:
        return playable(self._read()[1])

    def _read(self) -> tuple[str, GameFile]:
        """The file as it is now, or as it last was if it has gone."""
        if not self._opened.filename:
            raise UserError("this world's file is on another computer")
        if self._last_read is None or self.path.exists():
            file = load_game(str(self.path))
            self._last_read = self.path.read_bytes().decode("utf-8-sig"), file
        return self._last_read

    def _changes(self) -> list[Change]:
        """Since the last save."""
        return between(
            *(as_authored(self._original, self._opened, file) for file in (self._saved, self._now))
        )


def _check(text: str, wanted: GameFile) -> None:
    try:
        tables = tomllib.loads(text) | {"folder": wanted.folder, "filename": wanted.filename}
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"the way that the file is laid out cannot take these edits ({error})") from None
    found = parse_game(tables, wanted.filename)
    if between(found, wanted) or replace(found.game, court=None) != replace(wanted.game, court=None):
        raise UserError("the way that the file is laid out cannot take these edits")


def _is_writable(path: Path) -> bool:
    allowed = all(os.access(each, os.W_OK) for each in (path, path.parent))
    return allowed and bool(path.stat().st_mode & stat.S_IWUSR)  # which the system does not hold root to


def _new_home(path: Path, file: GameFile) -> Path:
    """A folder of its own, with a copy of each model and sound that it names."""
    names = (path.stem if number == 1 else f"{path.stem} {number}" for number in itertools.count(1))
    folder = next(folder for name in names if not (folder := drafts.worlds_folder() / name).exists())
    folder.mkdir(parents=True)
    for name in (name.replace("\\", "/") for name in named_files(file)):
        source = (path.parent / name).resolve()
        beside = source.parent.glob("*") if source.suffix.lower() in (".gltf", ".obj") else ()
        for each in (source, *(each for each in beside if each.suffix.lower() in (".bin", ".mtl"))):
            copy = folder / each.relative_to(path.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(each, copy)
    return folder / f"{folder.name}.toml"
