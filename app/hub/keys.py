"""A clubhouse's keys on disk: its authority, how often each seat has been revoked, and the invitations."""

import os
import re
import shutil
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from engine.errors import UserError
from engine.files import check_writable, read_json, written_whole
from engine.network.certificates import Authority
from engine.network.invitation import Invitation, holder_name, hub_name, load_invitation, seat_name
from engine.network.link import Address
from engine.network.protocol import MAX_SEATS

OWNER_ONLY = 0o600


class Keys(msgspec.Struct, kw_only=True):
    version: Literal[1] = 1
    authority: Authority | None = None  # only the first hub has it
    seats: Annotated[int, msgspec.Meta(ge=0, le=MAX_SEATS)] = 0
    revocations: dict[int, int] = {}  # by seat; it outlasts a smaller number of seats

    @property
    def revoked(self) -> list[int]:
        return [self.revocations.get(seat, 0) for seat in range(1, self.seats + 1)]


def keys_file(state: Path) -> Path:
    return state / "keys.json"


def load_keys(state: Path) -> Keys:
    path = keys_file(state)
    return read_json(path, Keys, "move it away, and invite everybody anew") if path.exists() else Keys()


def save_keys(state: Path, keys: Keys) -> None:
    with written_whole(keys_file(state), overwrite=True) as draft:
        _write_secret(draft, msgspec.json.encode(keys))


def revoke(state: Path, seat: str) -> str:
    """Returns the seat's name. A hub that is running notices within a second."""
    keys = load_keys(state)
    if keys.authority is None:
        raise UserError(f"{state} holds no seats; add the first hub's --listen or --state")
    found = re.fullmatch(r"(?:seat-?)?(\d{1,6})", Path(seat.strip()).stem.lower())
    if not found or not 1 <= (number := int(found[1])) <= keys.seats:
        raise UserError(f'--revoke is "{seat}"; choose from {seat_name(1)} to {seat_name(keys.seats)}')
    keys.revocations[number] = keys.revocations.get(number, 0) + 1
    save_keys(state, keys)
    return seat_name(number)


def hub_key(authority: Authority, hubs: list[Address], number: int) -> Invitation:
    return Invitation(hubs=tuple(map(str, hubs)), identity=authority.issue(hub_name(number), listens=True))


def write_key(path: Path, key: Invitation) -> None:
    with written_whole(path, overwrite=True) as draft:
        _write_secret(draft, key.as_text().encode())


def due_invitations(folder: Path, keys: Keys, hubs: list[Address], force: bool) -> dict[Path, Invitation]:
    """Those that are missing or out of date. Seats are spread over the hubs, with the others as spares."""
    assert keys.authority
    due = {}
    if folder.exists() and not folder.is_dir():
        raise UserError(f"--invitations is {folder}, which is a file; give a folder")
    for seat, revoked in enumerate(keys.revoked, 1):
        path, name, turn = (
            folder / f"{seat_name(seat)}.toml",
            holder_name(seat, revoked),
            (seat - 1) % len(hubs),
        )
        addresses = tuple(map(str, hubs[turn:] + hubs[:turn]))
        if path.exists():
            old = _issued(path, keys)
            if old and (old.identity.name, old.hubs) == (name, addresses):
                continue
            if not (old or force) and path.stat().st_size:
                raise UserError(
                    f"{path} is not an invitation to this clubhouse (each port, or --state, has its own); "
                    "give --invitations another folder, or add --force to replace it"
                )
            check_writable(path, overwrite=True)
        due[path] = Invitation(hubs=addresses, identity=keys.authority.issue(name))
    return due


def deliver(invitations: dict[Path, Invitation], state: Path) -> None:
    """They are drafted elsewhere, so that whoever waits for their folder sees only whole invitations."""
    drafts = {path: state / f".{path.name}" for path in invitations}
    for path, draft in drafts.items():
        _write_secret(draft, invitations[path].as_text().encode())
    for path, draft in drafts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, path)


def withdraw_spares(folder: Path, keys: Keys) -> None:
    """Those left from a time of more seats open nothing. They hold again, as sent, if the seats return."""
    for path in folder.glob("seat-*.toml"):
        if (old := _issued(path, keys)) and old.number > keys.seats and path.stem == seat_name(old.number):
            path.unlink()


def _issued(path: Path, keys: Keys) -> Invitation | None:
    """None unless the file is an invitation to this clubhouse."""
    try:
        old = load_invitation(path)
    except UserError:
        return None
    return old if keys.authority and old.identity.authority == keys.authority.certificate else None


def _write_secret(path: Path, content: bytes) -> None:
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, OWNER_ONLY)) as file:
        file.write(content)
