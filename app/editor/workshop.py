"""One world being edited: its bench, the draft that outlives a crash, and saving."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from app.editor import drafts
from app.editor.changes import applied, as_authored, between, free_names, missing, renamed
from app.editor.manuscript import Manuscript
from engine.errors import UserError
from engine.events import WorldEdit
from engine.world.editing import undoing
from engine.world.objects import Racquet
from engine.world.world import World
from games.file import GameFile, playable
from ui.editor.bench import Bench


class Workshop:
    def __init__(
        self,
        world: World,
        post: Callable[[WorldEdit], object],
        manuscript: Manuscript | None = None,
        enlarged: Callable[[], dict[str, float]] = dict,
    ) -> None:
        """`enlarged` names the racquet that the difficulty has made larger, with the factor."""
        self.bench, self._enlarged = Bench(world, post), enlarged
        self._latest: tuple[object, GameFile] | None = None  # the world's file, and it at its own size
        self._opened = self._saved = self._now
        self._kept: GameFile | None = None  # so that the slow first `keep` is no edit's
        self._manuscript = manuscript or Manuscript(self._opened)
        self._aliases: dict[str, str] = {}  # objects' names in the file, where another game took theirs first
        self._drafted = False
        self._draft = (
            drafts.drafts_folder() / f"{datetime.now():%Y-%m-%d %H.%M.%S} {uuid.uuid4().hex[:6]}.json"
        )

    @property
    def path(self) -> Path:
        """Where it was last saved."""
        return self._manuscript.path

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
        return [path for path, draft in waiting if draft.path == self.path and path != self._draft]

    def keep(self) -> None:
        """Bring the draft up to date. Call it whenever there may have been an edit."""
        now, taken_away = self._now, self._drafted and not self._draft.exists()  # by another game
        if not self._opened.filename or (self._kept is now and not taken_away):
            return
        self._kept, self._drafted = now, False
        try:
            if changes := renamed(between(*self._authored()), self._aliases):
                drafts.keep(self._draft, self.path, now.name, changes)
                self._drafted = True
            else:
                drafts.discard(self._draft)
        except (OSError, UserError) as error:
            raise UserError(f"these edits would not survive a crash: {error}") from None

    def take_up(self, path: Path) -> list[str]:
        """Make an earlier draft's edits again, as one step. Returns the edited objects that have gone."""
        if (draft := drafts.waiting().get(path)) is None:
            raise UserError(f"{path} has gone")
        now = self._now
        gone = missing(now, draft.changes)
        changes = [each for each in draft.changes if not missing(now, [each]) & gone]
        wanted = applied(now, renamed(changes, free_names(now, changes, {})))
        before, after = (_resized(file, self._enlarged(), 1) for file in (now, wanted))
        self.bench.do("bring back unsaved edits", undoing(after, before))
        self.keep()
        drafts.discard(path)
        return sorted(gone)

    def save(self, as_copy: bool = False) -> Path:
        """In its own place, or else among the user's worlds. After a UserError, that file is as it was."""
        aliases = self._aliases

        def revised(file: GameFile) -> GameFile:
            """An object that was edited here and deleted there is written anew."""
            nonlocal aliases
            file = playable(file)
            gone = missing(file, renamed(between(saved, now), aliases))
            staying = tuple(item for item in saved.objects if aliases.get(item.name, item.name) not in gone)
            changes = between(replace(saved, objects=staying), now)
            aliases = free_names(file, changes, aliases)
            return applied(file, renamed(changes, aliases))

        try:
            saved, now = self._authored()
            self._manuscript.save(revised, as_copy)
        except (OSError, UserError) as error:
            raise UserError(f"not saved: {error}") from None
        self._aliases, self._saved, self._kept, self._drafted = aliases, self._now, self._now, False
        with suppress(UserError):  # the world is saved, even where no draft could be kept
            drafts.discard(self._draft)
        return self.path

    @property
    def _now(self) -> GameFile:
        """The same object until the next edit."""
        file = cast(GameFile, self.bench.world.file)
        if self._latest is None or self._latest[0] is not file:
            self._latest = file, _resized(file, self._enlarged(), -1)
        return self._latest[1]

    @cached_property
    def _original(self) -> GameFile:
        return playable(self._manuscript.as_known())

    @cached_property
    def _overridden(self) -> bool:
        return bool(between(self._original, self._opened))

    def _authored(self) -> tuple[GameFile, GameFile]:
        """At the last save and now, without what a site overrode."""
        if not self._overridden:
            return self._saved, self._now
        saved, now = (as_authored(self._original, self._opened, file) for file in (self._saved, self._now))
        return saved, now


def _resized(file: GameFile, factors: dict[str, float], power: int) -> GameFile:
    if all(factor == 1 for factor in factors.values()):
        return file
    objects = (
        replace(item, radius=round(item.radius * factors[item.name] ** power, 6))
        if isinstance(item, Racquet) and item.name in factors
        else item
        for item in file.objects
    )
    return replace(file, objects=tuple(objects))
