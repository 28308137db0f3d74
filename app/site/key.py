"""The site's key: a private authority. Its computers and controllers talk only to those who hold it too."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from app.site.file import Site
from engine.errors import UserError
from engine.files import user_folder, written_whole
from engine.network.certificates import Authority

MOST_KEY_BYTES = 1 << 16


class KeyFile(msgspec.Struct, frozen=True):
    version: Literal[1]
    authority: Authority


def key_path(site: Site | None) -> Path:
    return site.beside(site.key) if site and site.key else user_folder() / "site.key"


def make_key(path: Path, overwrite: bool) -> None:
    """Only its owner can read the file."""
    if path.parent == user_folder():
        path.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(path, overwrite) as draft:
        draft.touch(0o600)
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(KeyFile(1, Authority.create()))))


def load_key(site: Site) -> Authority:
    """A site that is all on this machine, and names no key, gets one when it first needs it."""
    path = key_path(site)
    if not path.exists() and not site.key and all(each.on_loopback for each in site.computers):
        _make_once(path)
    try:
        with path.open("rb") as file:
            authority = msgspec.json.decode(file.read(MOST_KEY_BYTES), type=KeyFile).authority
        _ = authority.issue("test").name
    except FileNotFoundError:
        raise UserError(
            f"the site's key is not at {path}; copy it there from another of the site's machines, "
            "or make the first with `backwall site key`"
        ) from None
    except (msgspec.DecodeError, ValueError, TypeError, RecursionError):
        raise UserError(f"{path} is not a site's key, or is damaged; copy it again") from None
    return authority


def _make_once(path: Path) -> None:
    """Of several processes that start together, the first one's key is everybody's."""
    mine = path.with_name(f".{path.name}.{os.getpid()}")
    make_key(mine, overwrite=True)
    with suppress(FileExistsError):
        path.hardlink_to(mine)
    mine.unlink()
