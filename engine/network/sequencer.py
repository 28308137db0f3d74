"""One room on its hub: puts what people do in one order, and passes their poses and voices to those near."""

import math
import secrets
from collections.abc import Callable

from msgspec.structs import replace

from engine.errors import UserError
from engine.events import Edit
from engine.network import protocol as wire
from engine.network.crowd import Crowd
from engine.network.journal import CHECKPOINT_ENTRIES, Journal
from engine.network.state import RoomState, difference

MOST_MISSED = 200  # entries in one answer
DEAL_S_EACH = 0.0005  # a crowd's poses are gathered for this long a person, to be sent in fewer messages
LONGEST_DEAL_S = 1 / 60

Editor = Callable[[wire.Tables, Edit], wire.Tables]  # gives the edited room, or raises UserError
Sender = Callable[[str, wire.Message], None]  # to a key


def new_mark() -> int:
    return secrets.randbits(62)


class Sequencer:
    def __init__(self, name: str, fresh: RoomState, journal: Journal, editor: Editor, send: Sender) -> None:
        """A room carries on from the journal, unless the world that it began as is no longer `fresh`'s."""
        self.name, self._journal, self._editor, self._send = name, journal, editor, send
        self._stored_as = f"{name} {wire.digest_of(wire.encode(fresh.world))}"
        self.state = journal.load(self._stored_as) or fresh
        if (self.state.files, self.state.grid) != (fresh.files, fresh.grid):
            self.state = replace(self.state, files=fresh.files, grid=fresh.grid, mark=fresh.mark)
        journal.save(self._stored_as, self.state)
        self.crowd = Crowd(self.state.grid)
        self._heard_s: dict[int, float] = {}
        self._dealt_s = -math.inf

    def stay(self, seat: int, now_s: float) -> None:
        self._heard_s[seat] = now_s

    def admit(self, seat: int, hello: wire.Hello) -> None:
        if seat in self.state.members and not hello.first:
            return
        self.dismiss(seat)
        self._order(seat, 0, wire.Member(hello.name, hello.colour, hello.visit))

    def dismiss(self, seat: int) -> None:
        if seat in self.state.members:
            self._order(seat, 0, wire.Gone())
            self.crowd.remove(seat)
            self._heard_s.pop(seat, None)

    def submit(self, seat: int, submit: wire.Submit) -> None:
        if (
            not self.state.has(seat, submit.visit)
            or not submit.after <= self.state.done[seat][1] < submit.serial
        ):
            return
        action = submit.action
        if objection := self.state.objection(seat, action):
            self._order(seat, submit.serial, wire.Ignored(objection))
        else:
            self._order(
                seat, submit.serial, self._edit(action.edit) if isinstance(action, wire.Change) else action
            )

    def missed(self, seat: int, mark: int) -> wire.Missed | None:
        """What follows a mark, if the journal can tell."""
        entries, size = [], 0
        for entry in self._journal.after(self._stored_as, mark, MOST_MISSED):
            entries.append(_seen_by(seat, entry))
            if (size := size + len(wire.encode(entries[-1]))) > wire.PIECE_BYTES:
                break
        return wire.Missed(self.name, entries) if entries or mark == self.state.mark else None

    def say(self, speaker: int, text: str) -> None:
        for seat, loudness in self.crowd.audience(speaker).items():
            self._send(wire.reply_key(seat), wire.Said(speaker, text if loudness == 1 else None))

    def deal(self, now_s: float) -> None:
        if now_s - self._dealt_s < min(DEAL_S_EACH * len(self.state.members), LONGEST_DEAL_S):
            return
        self._dealt_s = now_s
        if shown := self.crowd.fresh(self.state.on_show()):
            self._send(wire.glass_key(self.name), wire.Nearby(shown, []))
        for seat, poses, voices in self.crowd.deal(now_s):
            self._send(wire.nearby_key(seat), wire.Nearby(poses, voices))

    def beat(self, now_s: float) -> None:
        for seat in list(self.state.members):
            if now_s - self._heard_s.setdefault(seat, now_s) > wire.ABSENT_S:
                self.dismiss(seat)
        self._send(wire.order_key(self.name), wire.Beat(self.state.mark, self.crowd.places()))

    def _edit(self, edit: Edit) -> wire.Changed | wire.Ignored:
        try:
            return wire.Changed(edit, *difference(self.state.world, self._editor(self.state.world, edit)))
        except UserError as error:
            return wire.Ignored(str(error)[:500])

    def _order(self, seat: int, serial: int, event: wire.Event) -> None:
        entry = wire.Entry(self.state.number + 1, new_mark(), self.state.mark, seat, serial, event)
        self._journal.append(self._stored_as, entry)
        self.state.advance(entry)
        if entry.number % CHECKPOINT_ENTRIES == 0:
            self._journal.save(self._stored_as, self.state)
        if isinstance(event, wire.Post) and event.to:
            self._send(wire.reply_key(event.to), wire.Missed(self.name, [entry]))
        self._send(wire.order_key(self.name), _seen_by(None, entry))


def _seen_by(seat: int | None, entry: wire.Entry) -> wire.Entry:
    """A private post keeps its place in the order, but for all except one it is blank."""
    event = entry.event
    if isinstance(event, wire.Post) and event.to not in (None, seat):
        return replace(entry, event=wire.Post("", b"", event.to))
    return entry
