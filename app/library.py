"""Recent games are recorded unasked, in a folder of limited size. Kept ones are never pruned."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from engine.files import user_folder

RECENT_BYTES = 500_000_000  # about two hours of play
RECENT_NAME = re.compile(r"\d{4}-\d\d-\d\d \d\d\.\d\d\.\d\d .*\.mcap")  # nothing else is ever deleted


def new_recent(game: str) -> Path:
    """Where to record a game that starts now. The oldest make room for it."""
    folder = _folder("recent")
    folder.mkdir(parents=True, exist_ok=True)
    total = 0
    for path in _newest_first(folder):
        with suppress(OSError):  # another Backwall may be pruning, or recording, too
            total += path.stat().st_size
            if total > RECENT_BYTES and RECENT_NAME.fullmatch(path.name):
                path.unlink()
    return _unused(
        folder / f"{datetime.now():%Y-%m-%d %H.%M.%S} {' '.join(re.findall(r'[A-Za-z0-9]+', game))[:40]}.mcap"
    )


def keep(path: Path) -> Path:
    """Move a finished recording out of reach of pruning."""
    if not is_recent(path):
        return path
    _folder("kept").mkdir(exist_ok=True)
    return path.rename(_unused(_folder("kept") / path.name))


def is_recent(path: Path) -> bool:
    return path.parent == _folder("recent")


def recordings() -> list[Path]:
    """Newest first."""
    return _newest_first(_folder("recent"), _folder("kept"))


def _folder(name: str) -> Path:
    return user_folder() / "recordings" / name


def _newest_first(*folders: Path) -> list[Path]:
    return sorted(
        (path for folder in folders for path in folder.glob("*.mcap")), key=lambda p: p.name, reverse=True
    )


def _unused(path: Path) -> Path:
    while path.exists():
        path = path.with_stem(f"{path.stem} again")
    return path
