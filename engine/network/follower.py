"""Following one room's order: applying entries in turn, mending gaps, and correcting what was done early."""

import math
import struct
import zlib
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from engine.errors import UserError
from engine.events import MoveObject, SetProperty, WorldEdit
from engine.network import news
from engine.network import protocol as wire
from engine.network.outbox import Outbox
from engine.network.room import Room, read_event
from engine.network.state import RoomState
from engine.network.transfer import MAX_BYTES, Download, Folder

FETCH_AGAIN_S = 0.5
MOST_EARLY = 4096  # entries held while an earlier one is missing
NONSENSE = (*wire.MALFORMED, LookupError, struct.error, zlib.error)  # from a message that fits only its type


class Visitor(NamedTuple):
    """What all of one client's followers share."""

    seat: int
    visit: int
    streams: dict[str, type[msgspec.Struct]]
    news: list[news.News]
    folder: Folder | None


class Follower:
    def __init__(self, name: str, visitor: Visitor, send: Callable[[wire.Request], None]) -> None:
        self.name, self._me, self._send = name, visitor, send
        self.room: Room | None = None  # until the first snapshot and its files are here
        self.outbox: Outbox | None = None  # None for a room that is only watched
        self.heard_s = self._fetched_s = -math.inf
        self._early: dict[int, wire.Entry] = {}  # by the mark that each follows
        self._behind = True
        self._arriving: RoomState | None = None  # a snapshot that waits for its files
        self._download: Download | None = None

    @property
    def inside(self) -> bool:
        return self.room is not None and self.room.state.has(self._me.seat, self._me.visit)

    @property
    def _mark(self) -> int | None:
        return self.room.state.mark if self.room else None

    @property
    def _loading(self) -> bool:
        return bool(self._download or self._arriving)

    def take(
        self, message: wire.Entry | wire.Beat | wire.Missed | wire.Offer | wire.Piece, now_s: float
    ) -> None:
        match message:
            case wire.Entry(event=wire.Post(to=to)) if to == self._me.seat:
                pass  # a blank; the real one comes privately, or is fetched
            case wire.Entry():
                self._apply([message], now_s)
            case wire.Missed():
                self._behind = False
                self._apply(message.entries, now_s)
                if len(message.entries) > 1:  # there may be more
                    self._behind, self._fetched_s = True, -math.inf
            case wire.Beat():
                self.heard_s = now_s
                if self.room:
                    self._behind = message.mark != self.room.state.mark
                    self.room.place(message.cells, None if self.outbox is None else self._me.seat)
            case wire.Offer() if message.mark == self._mark and not self._loading:  # or it is out of date
                self.heard_s, self._download = now_s, Download(message.piece.digest)
                self._download.take(message.piece)
            case wire.Piece() if self._download:
                self._download.take(message)

    def mend(self, now_s: float) -> None:
        """Ask for whatever is missing."""
        if self._loading:
            self._gather(now_s)
        elif (self._behind or self._early or not self.room) and now_s - self._fetched_s > FETCH_AGAIN_S:
            self._fetched_s = now_s
            self._send(wire.Fetch(self.name, self._mark))

    def reset(self) -> None:
        """Tell the application to start from the accepted world, and to do its own waiting edits again."""
        if self.room:
            local = {"folder": str(self._me.folder.path.absolute())} if self._me.folder else {}
            self._me.news.append(news.Reset(self.name, self.room.world | local))
            self._me.news.extend(news.Edited(self.name, self._me.seat, edit) for edit in self._own_edits())

    def _gather(self, now_s: float) -> None:
        download, folder = self._download, self._me.folder
        if download and not self._arriving and (download.done or download.failed):
            self._download = None
            if download.done:
                snapshot = zlib.decompressobj().decompress(download.data, MAX_BYTES)
                self._arriving = msgspec.msgpack.decode(snapshot, type=RoomState)
        if state := self._arriving:
            for name, digest in state.files.items():
                if folder and folder.lacks(name, digest):
                    self._download = download = self._download or Download(digest)
                    if download.failed:
                        raise UserError(
                            f'"{name}" has changed or gone since the hub started; ask the host to restart it'
                        )
                    if not download.done:
                        break
                    folder.store(name, download)
                    self._download = None
            else:
                self._download = self._arriving = None
                self._adopt(state, now_s)
        if self._download:
            self._download.ask(self._send, now_s)

    def _adopt(self, state: RoomState, now_s: float) -> None:
        self.room, self._behind = self.room or Room(self.name, state), False
        self.room.state = state
        visit, serial = state.done.get(self._me.seat, (None, 0))
        if self.outbox is not None and visit == self._me.visit:
            self.outbox.settle(serial, now_s)
        self.reset()
        self._apply([], now_s)

    def _apply(self, entries: list[wire.Entry], now_s: float) -> None:
        if len(self._early) > MOST_EARLY:
            self._early.clear()
        self._early.update((entry.after, entry) for entry in entries)
        if not self.room or self._loading:
            return
        state = self.room.state
        while entry := self._early.pop(state.mark, None):
            leaver = state.members[entry.seat].name if isinstance(entry.event, wire.Gone) else ""
            state.advance(entry)
            mine = (
                entry.serial and entry.seat == self._me.seat and state.done[entry.seat][0] == self._me.visit
            )
            action = self.outbox.settle(entry.serial, now_s) if mine and self.outbox is not None else None
            self._tell(entry, action, leaver)
        self._early = {mark: entry for mark, entry in self._early.items() if entry.number > state.number}

    def _tell(self, entry: wire.Entry, own: wire.Action | None, leaver: str) -> None:
        room, seat, tell = self.name, entry.seat, self._me.news.append
        match entry.event:
            case wire.Member(name):
                tell(news.Entered(room, seat, name))
            case wire.Gone():
                tell(news.Left(room, seat, leaver))
            case wire.Lock(name, part):
                tell(news.Locked(room, seat, name, part))
            case wire.Unlock(name, part):
                tell(news.Unlocked(room, seat, name, part))
            case wire.Post(stream, data, _, key) if stream in self._me.streams:
                if (event := read_event(data, self._me.streams[stream])) is not None:
                    tell(news.Received(room, seat, event, key))
            case wire.Changed(edit) if own is None:
                if all(_commute(edit, early, self.room) for early in self._own_edits()):
                    tell(news.Edited(room, seat, edit))
                else:
                    self.reset()
            case wire.Ignored(reason) if own is not None and not isinstance(own, wire.Unlock):
                tell(news.Refused(room, own, reason))
                if isinstance(own, wire.Change):
                    self.reset()

    def _own_edits(self) -> list[WorldEdit]:
        return [action.edit for action in self.outbox or () if isinstance(action, wire.Change)]


def _commute(one: WorldEdit, other: WorldEdit, room: Room | None) -> bool:
    """Whether their order surely makes no difference, as when two people drag a thing each."""
    if not (
        room and isinstance(one, SetProperty | MoveObject) and isinstance(other, SetProperty | MoveObject)
    ):
        return False
    if isinstance(one, SetProperty) and isinstance(other, SetProperty):
        return (one.name, one.key.lower()) != (other.name, other.key.lower())
    tied = {item["name"] for item in room.world["object"] if item.get("parent")}
    return one.name != other.name and not any(name in tied or "/" in name for name in (one.name, other.name))
