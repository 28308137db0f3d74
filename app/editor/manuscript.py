"""A world's file on disk: what it said when it was opened, and writing it in its own place or as a copy."""

import itertools
import os
import re
import shutil
import stat
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from app.editor.changes import between
from engine.errors import UserError
from engine.files import written_whole
from engine.properties import lowered
from engine.world.belongings import belongings, parts_of
from games.file import SHIPPED, GameFile, parse_game, worlds_folder

Revision = Callable[[GameFile], GameFile]


class Manuscript:
    def __init__(self, file: GameFile) -> None:
        """Make it as the game starts, since the file may be moved or spoilt at any time after."""
        self.path = Path(file.folder, file.filename)  # where it was last saved
        self._first_folder = Path(file.folder)  # where the running world finds its models and sounds
        self._known = ""  # the text as it was opened or last saved
        with suppress(OSError, ValueError):
            self._known = _text(self.path) if file.filename else ""

    def as_known(self) -> GameFile:
        if not self._known:
            raise UserError("this world's file is not on this computer")
        return _parsed(self._known, self.path)

    def save(self, revised: Revision, as_copy: bool) -> None:
        """In place, keeping what others wrote meanwhile; or else in a new folder among the user's worlds."""
        if not as_copy and self._is_writable():
            try:
                self._write(self.path, text := _text(self.path), _parsed(text, self.path), revised)
            except (UserError, UnicodeError) as error:
                raise UserError(f'{error}. Mend that, or choose "Save a copy"') from None
            return
        old, path = self.as_known(), _new_home(self.path)
        try:
            self._write(path, self._known, old, revised)
        except (OSError, UserError):
            shutil.rmtree(path.parent, ignore_errors=True)
            raise

    def _write(self, path: Path, typed: str, old: GameFile, revised: Revision) -> None:
        """`old` is what the typed text says. If its layout cannot take the edits, a copy gets a plain one."""
        new = revised(old)
        self._copy_belongings(new, path.parent)
        try:
            text = _rewritten(typed, old, new, path)
        except UserError:
            if path == self.path:
                raise
            text = _rewritten(typed, old, new, path, plainly=True)
        text = text.replace("\n", "\r\n") if "\r\n" in typed else text
        with written_whole(path, overwrite=path == self.path) as draft:
            draft.write_bytes(text.encode())
            if path == self.path:
                shutil.copymode(path, draft)
        self.path, self._known = path.resolve(), text

    def _copy_belongings(self, file: GameFile, to: Path) -> None:
        for name in belongings(file):
            homes = [folder for folder in (self.path.parent, self._first_folder) if (folder / name).is_file()]
            for part in parts_of(name, homes[0]) if homes else ():
                if not (to / part).exists():
                    (to / part).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(homes[0] / part, to / part)

    def _is_writable(self) -> bool:
        path = self.path
        if not self._known or path.is_relative_to(SHIPPED):
            return False
        allowed = all(os.access(each, os.W_OK) for each in (path, path.parent))
        return allowed and bool(path.stat().st_mode & stat.S_IWUSR)  # which the system does not hold root to


def _text(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig")


def _parsed(text: str, path: Path) -> GameFile:
    try:
        tables = lowered(tomllib.loads(text), path.name)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path.name} is not valid TOML: {error}") from None
    return parse_game(tables | {"folder": str(path.parent), "filename": path.name}, path.name)


def _rewritten(typed: str, old: GameFile, new: GameFile, path: Path, plainly: bool = False) -> str:
    """The new text is loaded and compared, as if it were at this path."""
    from app.editor.document import plain, rewritten

    text = rewritten(plain(typed) if plainly else typed, old, new)
    found = _parsed(text, path)
    if between(found, new) or replace(found.game, court=None) != replace(new.game, court=None):
        raise UserError("the way that the file is laid out cannot take these edits")
    return text


def _new_home(path: Path) -> Path:
    """In a new folder. A copy of "yard 2" is "yard 3", and of the shipped "orbits" "my-orbits"."""
    first = f"my-{path.stem.removeprefix('new-')}" if path.is_relative_to(SHIPPED) else path.stem
    stem = re.sub(r"(?<=.) \d+$", "", first)
    worlds_folder().mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        folder = worlds_folder() / (first if number == 1 else f"{stem} {number}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder / f"{folder.name}.toml"
