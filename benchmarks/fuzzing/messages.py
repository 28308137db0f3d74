"""Parsers of what other processes send."""

from concurrent.futures import Future
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

import msgspec

from app.agent import standing
from app.editor.workshop import Workshop
from app.hub import inspector
from app.memory import Memory
from app.remote import Remote
from app.sensors import choice_for
from app.session import Session
from app.source import Choice
from benchmarks.fuzzing.files import WORLD
from benchmarks.fuzzing.mutations import JSON, as_bytes, as_msgpack
from benchmarks.fuzzing.reading import finite
from engine import events
from engine.errors import UserError
from engine.network import avatar
from engine.network import protocol as wire
from engine.network.journal import Journal
from engine.network.sequencer import Sequencer
from engine.properties import as_tables
from games.file import load_game
from tests.formats.kept import FOLDER
from ui.panel import messages as panel

EDITS = (
    events.SetProperty("blue", "radius", 0.05),
    events.SetProperty("front", "size", [5, 3]),
    events.SetProperty("room", "values", {"pull": 1}),
    events.MoveObject("blue", (1.0, 2.0, 0.0), (0.0, 0.0, 0.0, 1.0)),
    events.AddObject({"name": "new", "type": "balloon", "position": [1, 1, 1]}),
    events.RemoveObject("blade"),
    events.SetCell("post", "ball", ({"name": "attract", "strength": "to.velocity.length"}, "bounce")),
    events.Restart(("blue", "red")),
    events.Revert(("red",), ((1, {"name": "old", "type": "solid"}),), {"gravity": 2}),
)


def requests():
    """All that a client may send to a room, after its holder has been let in."""
    fresh, body = inspector.load(WORLD, 10, False)[0]["yard"], avatar.pack(standing(0.0, 0.0, 0.0, 0.0))

    def read(data):
        try:
            request = msgspec.msgpack.decode(data, type=wire.Request)
        except wire.MALFORMED as error:
            raise UserError(error) from None
        with closing(Journal(Path(":memory:"))) as journal:
            state = msgspec.msgpack.decode(wire.encode(fresh), type=type(fresh))
            room = Sequencer("yard", state, journal, lambda *_: Future(), lambda _, sent: wire.encode(sent))
            room.admit(1, request if isinstance(request, wire.Hello) else hello)
            room.crowd.move(1, request.avatar if isinstance(request, wire.Move) else body)
            match request:
                case wire.Move() if avatar.chest_of(request.avatar):
                    finite(avatar.unpack(request.avatar).body.poses)
                case wire.Submit():
                    room.submit(1, request)
                    if isinstance(request.action, wire.Change):
                        wire.encode(inspector.edit(state.world, request.action.edit, str(FOLDER), set()))
                case wire.Say():
                    room.say(1, request.text)
                case wire.Fetch() if request.mark is not None:
                    room.missed(1, request.mark)
            room.deal(1.0)
            room.beat(1.0)

    hello = wire.Hello("yard", 1, "Zoë", "#ff8800", True)
    actions = (
        wire.Lock("blue", ""),
        wire.Unlock("blue", ""),
        wire.Post("a", b"b", None, "c"),
        *map(wire.Change, EDITS),
    )
    submits = (wire.Submit("yard", 1, 1, 0, action) for action in actions)
    for request in (hello, wire.Move(body), wire.Say("hello"), wire.Fetch("yard", 5), *submits):
        yield wire.encode(request), (as_msgpack, as_msgpack, as_bytes), read


def asks():
    """The panel's. A tracker is chosen but never opened."""

    def read(data):
        try:
            ask = msgspec.json.decode(data, type=panel.Ask)
        except (ValueError, RecursionError) as error:
            raise UserError(error) from None
        if isinstance(ask.action, panel.Connect):
            return choice_for(ask.action, 0)
        match = session.start(file)
        stage.court = SimpleNamespace(workshop=Workshop(match.game.world, session.post), rally=None)
        if type(ask.action) in map(type, actions):
            remote._do(ask.action)
        with suppress(UserError):
            match.tick()
            finite(match.game.snapshot.poses)
        return msgspec.json.encode(remote._state(ask, ""))

    file, session = load_game(WORLD), Session(Choice(), None, Memory())
    remote = Remote(stage := SimpleNamespace(session=session, report=[], court=None))
    actions = [
        panel.Set(name, *item)
        for name in ("blue", "front", "fan", "post")
        for item in as_tables(next(o for o in file.objects if o.name == name)).items()
        if item[1] and item[0] not in ("name", "type")
    ]
    actions += [
        panel.Set("game", "pace", "0.5"),
        panel.Set("tracking", "delay_s", 0),
        panel.Set(panel.PLAYER, "height_m", "1.8"),
    ]
    actions += [
        panel.PutCell("post", "ball", [{"name": "attract", "strength": 2}]),
        panel.Prefer("opponent", "2"),
    ]
    actions += [panel.Use("back", False), panel.Connect("vrpn:a@localhost:1", {"axes": "room", "rate": "60"})]
    for action in actions:
        ask = panel.Ask("Scene", ("blue", "game"), action, panel.MatrixAsk("b", ("ground", "blue")))
        yield msgspec.json.encode(ask), JSON, read


PARSERS = (requests, asks)
