"""Rooms on disk. An entry is written here before anybody hears of it, so a killed hub loses nothing."""

import sqlite3
from pathlib import Path
from typing import Any

import msgspec

from engine.errors import UserError
from engine.network.protocol import MALFORMED, VERSION, Entry, encode
from engine.network.state import RoomState

CHECKPOINT_ENTRIES = 1024  # between copies of a whole room. As many again are kept, for returning clients

_FAILURES = (sqlite3.Error, UnicodeDecodeError, MemoryError)  # a damaged file can cause any of them
_decode_entry = msgspec.msgpack.Decoder(Entry).decode
_SCHEMA = f"""
    pragma locking_mode = exclusive;
    pragma journal_mode = wal;
    pragma synchronous = normal;
    pragma user_version = {VERSION};
    create table if not exists rooms (room primary key, state);
    create table if not exists entries (room, number, after, entry, primary key (room, number));
    create index if not exists successors on entries (room, after);
"""


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._database = sqlite3.connect(path, timeout=0, isolation_level=None)
            if self._database.execute("pragma user_version").fetchone()[0] > VERSION:
                raise UserError(f"{path} is from a later Backwall; upgrade, or give --state another folder")
            self._database.executescript(_SCHEMA)
        except _FAILURES as error:
            busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            cause = "another hub is using it; stop that one, or" if busy else f"{error}; move it away, or"
            raise UserError(f"cannot open {path}: {cause} give --state another folder") from None

    def load(self, room: str) -> RoomState | None:
        found = self._run("select state from rooms where room = ?", (room,))
        if not found:
            return None
        try:
            state = msgspec.msgpack.decode(found[0][0], type=RoomState)
            for entry in self.after(room, state.mark, -1):
                state.advance(entry)
        except (*MALFORMED, LookupError):
            raise UserError(f"{self._path} is damaged; move it away to start from the world's file") from None
        return state

    def rooms(self) -> list[str]:
        return [room for (room,) in self._run("select room from rooms", ())]

    def save(self, room: str, state: RoomState) -> None:
        oldest = state.number - CHECKPOINT_ENTRIES
        self._run("replace into rooms values (?, ?)", (room, encode(state)))
        self._run("delete from entries where room = ? and number < ?", (room, oldest))

    def append(self, room: str, entry: Entry) -> None:
        row = (room, entry.number, entry.after, encode(entry))
        self._run("insert into entries values (?, ?, ?, ?)", row)

    def after(self, room: str, mark: int, most: int) -> list[Entry]:
        """The entries that follow a mark; none if it is the last, too old, or from another history."""
        query = """
            select entry from entries
            where room = :room and number >= (select number from entries where room = :room and after = :mark)
            order by number limit :most
        """
        rows = self._run(query, {"room": room, "mark": mark, "most": most})
        return [_decode_entry(entry) for (entry,) in rows]

    def close(self) -> None:
        self._database.close()

    def _run(self, statement: str, values: Any) -> list[Any]:
        try:
            return self._database.execute(statement, values).fetchall()
        except _FAILURES as error:
            raise UserError(
                f"cannot keep the rooms in {self._path}: {error}; mend that and start again"
            ) from None
