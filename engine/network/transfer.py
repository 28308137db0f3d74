"""Models, sounds and snapshots travel by their SHA-256, a piece at a time, each asked for by the receiver."""

import hashlib
import math
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from engine.errors import UserError
from engine.files import written_whole
from engine.network.protocol import PIECE_BYTES, Piece, Want, digest_of

MAX_BYTES = 256 << 20
ASK_AGAIN_S = 1.0
SNAPSHOTS_HELD = 16  # those of more than one piece, until they have had time to be fetched


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Shelf:
    """The hub's side."""

    def __init__(self, files: dict[str, Path]) -> None:
        self._files = files  # by digest
        self._snapshots: dict[str, bytes] = {}

    def offer(self, snapshot: bytes) -> Piece:
        digest = digest_of(snapshot)
        if len(snapshot) > PIECE_BYTES:
            self._snapshots = dict(list(self._snapshots.items())[1 - SNAPSHOTS_HELD :]) | {digest: snapshot}
        return Piece(digest, 0, len(snapshot), snapshot[:PIECE_BYTES])

    def piece(self, digest: str, offset: int) -> Piece:
        if snapshot := self._snapshots.get(digest):
            return Piece(digest, offset, len(snapshot), snapshot[offset : offset + PIECE_BYTES])
        try:
            with self._files[digest].open("rb") as file:
                file.seek(offset)
                return Piece(digest, offset, self._files[digest].stat().st_size, file.read(PIECE_BYTES))
        except (KeyError, OSError):
            return Piece(digest, offset, None, b"")


class Download:
    """The client's side."""

    def __init__(self, digest: str) -> None:
        self.digest, self.data = digest, bytearray()
        self.done = self.failed = False
        self._asked_s = -math.inf

    def ask(self, send: Callable[[Want], None], now_s: float) -> None:
        if now_s - self._asked_s > ASK_AGAIN_S:
            self._asked_s = now_s
            send(Want(self.digest, len(self.data)))

    def take(self, piece: Piece) -> None:
        if (piece.digest, piece.offset) != (self.digest, len(self.data)):
            return
        self.data += piece.data
        self._asked_s = -math.inf
        if piece.size is None or piece.size > MAX_BYTES:
            self.failed = True
        elif len(self.data) >= piece.size:
            self.done = digest_of(self.data) == self.digest
            self.failed = not self.done


class Folder:
    """A local copy of a world's files, under the names that the world gives them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._digests: dict[str, str | None] = {}

    def lacks(self, name: str, digest: str) -> bool:
        if name not in self._digests:
            path = self._place(name)
            self._digests[name] = file_digest(path) if path.is_file() else None
        return self._digests[name] != digest

    def store(self, name: str, download: Download) -> None:
        path = self._place(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(path, overwrite=True) as draft:
            draft.write_bytes(download.data)
        self._digests[name] = download.digest

    def _place(self, name: str) -> Path:
        strictest = PureWindowsPath(name)  # it knows both kinds of slash, and drives
        if strictest.anchor or ".." in strictest.parts:
            raise UserError(f'the hub named the file "{name}", which is outside its world; tell the host')
        return self.path / name
