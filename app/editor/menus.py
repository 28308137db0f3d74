"""The list of worlds: those that come with Backwall, the user's own, and unsaved edits to any."""

from functools import partial
from pathlib import Path

from app.editor import drafts
from app.stage import BACK_ENTRY, Entry, Stage
from engine.errors import UserError
from games.file import DRILLS, GAMES, SHIPPED, WORLDS, load_game, own_worlds

WORLDS_A_PAGE = 7
NEW_WORLD = str(SHIPPED / "new-world.toml")


def entry(stage: Stage) -> Entry:
    detail = "Unsaved edits are waiting" if drafts.waiting() else "Open one, or build your own"
    return Entry("Worlds", detail, partial(_worlds, stage, 0))


def _worlds(stage: Stage, first: int) -> None:
    entries = [
        *(
            Entry(f"{draft.title}: unsaved edits", drafts.when(path), partial(_draft, stage, path, draft))
            for path, draft in drafts.waiting().items()
        ),
        Entry("New world", "Start from a floor and a ball", partial(_edit, stage, NEW_WORLD)),
        *(Entry(path.stem, "Yours", partial(_world, stage, str(path))) for path in own_worlds()),
        *(_shipped(stage, name) for name in WORLDS),
        Entry("Edit a court", "Start from one of the games", partial(_courts, stage)),
    ]
    later = first + WORLDS_A_PAGE
    more = [Entry("More", "", partial(_worlds, stage, later))] if entries[later + 1 :] else []
    page = entries[first : later if more else None]
    stage.choose("Worlds", "B opens the editor during any game", lambda: [*page, *more, BACK_ENTRY])


def _shipped(stage: Stage, name: str) -> Entry:
    file = load_game(name)
    return Entry(file.name, file.game.summary, partial(_world, stage, name))


def _world(stage: Stage, name_or_path: str) -> None:
    file = load_game(name_or_path)
    entries = [
        Entry("Play", "", lambda: stage.start(load_game(name_or_path))),
        Entry("Edit", "While it runs", partial(_edit, stage, name_or_path)),
        Entry("Back", "", partial(_worlds, stage, 0)),
    ]
    title = file.name if name_or_path in WORLDS else Path(name_or_path).stem
    stage.choose(title, file.game.summary, lambda: entries)


def _courts(stage: Stage) -> None:
    entries = [Entry(load_game(name).name, "", partial(_edit, stage, name)) for name in GAMES + DRILLS]
    back = Entry("Back", "", partial(_worlds, stage, 0))
    stage.choose("Edit a court", "Yours is saved as a copy", lambda: [*entries, back])


def _draft(stage: Stage, path: Path, draft: drafts.Draft) -> None:
    def carry_on() -> None:
        if not draft.path.exists():
            raise UserError(f"these are edits to {draft.path}, which has gone; put it back to carry on")
        _edit(stage, str(draft.path), path)

    entries = [
        Entry("Carry on editing", "", carry_on),
        Entry("Throw them away", "This cannot be undone", partial(drafts.discard, path)),
        Entry("Back", "", partial(_worlds, stage, 0)),
    ]
    stage.choose("Unsaved edits", f"{draft.title}, {drafts.when(path)}", lambda: entries)


def _edit(stage: Stage, name_or_path: str, draft: Path | None = None) -> None:
    from app.editor.building import build

    stage.session.record(stage.session.start(load_game(name_or_path)), None)
    build(stage, draft)
