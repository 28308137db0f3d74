"""One room on its hub: puts what people do in one order, and passes their poses and voices to those near."""

import math
import secrets
import zlib
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

from msgspec.structs import replace

from engine.errors import UserError
from engine.events import WorldEdit
from engine.network import protocol as wire
from engine.network.crowd import Crowd
from engine.network.journal import CHECKPOINT_ENTRIES, Journal
from engine.network.outbox import WINDOW
from engine.network.state import RoomState

MOST_MISSED = 200  # entries in one answer
DEAL_S_EACH = 0.0005  # a crowd's poses are gathered for this long a person, to be sent in fewer messages
LONGEST_DEAL_S = 0.02

Editor = Callable[[wire.Tables, WorldEdit], Future[wire.Changed]]  # it may end in a UserError
Sender = Callable[[str, wire.Message], None]  # to a key


def new_mark() -> int:
    return secrets.randbits(62)


class Sequencer:
    def __init__(self, name: str, fresh: RoomState, journal: Journal, editor: Editor, send: Sender) -> None:
        """A room carries on from the journal, unless the world that it began as is no longer `fresh`'s."""
        self.name, self._journal, self._editor, self._send = name, journal, editor, send
        self._stored_as = f"{name} {fresh.origin}"
        versions = [stored for stored in journal.rooms() if str(stored).rpartition(" ")[0] == name]
        self.renewed = bool(versions) and self._stored_as not in versions  # its edits are set aside
        self.state = journal.load(self._stored_as) or fresh
        if (served := replace(self.state, files=fresh.files, grid=fresh.grid, game=fresh.game)) != self.state:
            self.state = replace(served, mark=fresh.mark)
        journal.save(self._stored_as, self.state)
        self.crowd = Crowd(self.state.grid)
        self._heard_s: dict[int, float] = {}
        self._dealt_s = -math.inf
        self._queues: dict[int, deque[wire.Submit]] = {}  # of seats with an edit next; they take turns
        self._checking: tuple[wire.Submit, Future[wire.Changed]] | None = None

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
            self._queues.pop(seat, None)

    def expects(self, seat: int, submit: wire.Submit) -> bool:
        """Whether this is the seat's next action: not a repeat, and not ahead of one that was lost."""
        if not self.state.has(seat, submit.visit) or len(queue := self._queues.get(seat, ())) >= WINDOW:
            return False
        return submit.after <= (queue[-1].serial if queue else self.state.done[seat][1]) < submit.serial

    def submit(self, seat: int, submit: wire.Submit) -> None:
        self._queues.setdefault(seat, deque()).append(submit)
        self._work_off(seat)

    def check_edits(self) -> None:
        """One edit is checked at a time, while the actions of other seats go past it."""
        if self._checking and self._checking[1].done():
            (submit, outcome), self._checking = self._checking, None
            for seat in [seat for seat, queue in self._queues.items() if queue[0] is submit]:
                self._queues[seat] = self._queues.pop(seat)
                self._order(seat, self._queues[seat].popleft().serial, _verdict(outcome))
                self._work_off(seat)
        if self._queues and not self._checking:
            submit = next(iter(self._queues.values()))[0]
            assert isinstance(submit.action, wire.Change)
            self._checking = submit, self._editor(self.state.world, submit.action.edit)

    def missed(self, seat: int, mark: int) -> wire.Missed | None:
        """What follows a mark, if the journal can tell it in one message."""
        entries, size = [], 0
        for entry in self._journal.after(self._stored_as, mark, MOST_MISSED):
            if (size := size + len(wire.encode(entry))) > wire.PIECE_BYTES:
                break
            entries.append(_seen_by(seat, entry))
        return wire.Missed(self.name, entries) if entries or mark == self.state.mark else None

    def snapshot(self) -> bytes:
        return zlib.compress(wire.encode(self.state), 1)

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

    def _work_off(self, seat: int) -> None:
        """Order a seat's actions, up to an edit that has its locks and has yet to be checked."""
        queue = self._queues[seat]
        while queue:
            if objection := self.state.objection(seat, action := queue[0].action):
                self._order(seat, queue.popleft().serial, wire.Ignored(objection))
            elif isinstance(action, wire.Change):
                return
            else:
                self._order(seat, queue.popleft().serial, action)
        del self._queues[seat]

    def _order(self, seat: int, serial: int, event: wire.Event) -> None:
        entry = wire.Entry(self.state.number + 1, new_mark(), self.state.mark, seat, serial, event)
        self._journal.append(self._stored_as, entry)
        self.state.advance(entry)
        if entry.number % CHECKPOINT_ENTRIES == 0:
            self._journal.save(self._stored_as, self.state)
        if isinstance(event, wire.Post) and event.to:
            self._send(wire.reply_key(event.to), wire.Missed(self.name, [entry]))
        self._send(wire.order_key(self.name), _seen_by(None, entry))


def _verdict(outcome: Future[wire.Changed]) -> wire.Changed | wire.Ignored:
    try:
        return outcome.result()
    except UserError as error:
        return wire.Ignored(str(error)[:500])


def _seen_by(seat: int | None, entry: wire.Entry) -> wire.Entry:
    """A private post keeps its place in the order, but for all except one it is blank."""
    event = entry.event
    if isinstance(event, wire.Post) and event.to not in (None, seat):
        return replace(entry, event=wire.Post("", b"", event.to))
    return entry
