"""One seat in a clubhouse. Call `poll` every frame; nothing but opening and closing ever waits."""

import functools
import math
import secrets
from itertools import starmap
from pathlib import Path
from typing import Self

import msgspec
from msgspec.structs import replace

from engine.errors import UserError
from engine.events import WorldEdit
from engine.network import protocol as wire
from engine.network.avatar import RECORD, Avatar, pack
from engine.network.connection import Connection, Ring
from engine.network.follower import NONSENSE, Follower, Visitor
from engine.network.invitation import Invitation, colour_of, seat_name
from engine.network.limits import Allowance
from engine.network.news import Chat, Edited, News, Voice
from engine.network.outbox import Outbox
from engine.network.room import Room, stream_of
from engine.network.state import Component, components_of
from engine.network.transfer import Folder

WELCOME_S = 10.0  # for the hub's first word
SILENT_S = 2.0  # after which the room's hub counts as out of reach
REPEAT_S = 0.2  # the last pose is sent again this often, for whoever has come near


class Client:
    def __init__(
        self,
        invitation: Invitation,
        name: str | None = None,
        colour: str | None = None,
        downloads: Path | None = None,
    ) -> None:
        """Connect. If `downloads` is given, the world's models and sounds go into `folder`, under it."""
        self.seat = invitation.number
        self.rooms: dict[str, int] = {}  # how many are in each; people arrive in the first
        self.courts: dict[str, str] = {}  # the game of each room that is one
        self.folder = downloads and downloads / wire.digest_of(invitation.identity.authority.encode())[:16]
        self._me = Visitor(
            self.seat, secrets.randbits(62), {}, [], Folder(self.folder) if self.folder else None
        )
        name = (name or "").strip() or seat_name(self.seat)
        hello = wire.valid(
            wire.Hello("", self._me.visit, name, colour_of(self.seat), True),
            f"the name is {name!r}, but must be one line of up to {wire.MAX_NAME} characters",
        )
        self._hello = wire.valid(
            replace(hello, colour=colour or hello.colour),
            f'the colour is {colour!r}, but must be like "#2050ff"',
        )
        self._hubs: dict[str, int] = {}  # of each room
        self._followed: dict[str, tuple[Follower, Ring, Ring]] = {}  # with its order and its poses
        self._wanted: str | None = None  # the room to be in; empty for the first
        self._watched: set[str] = set()
        self._here: Follower | None = None
        self._outbox, self._was_inside = Outbox(), False
        self._avatar, self._poses = b"", Allowance(wire.POSE_HZ, 0.7)
        self._now_s = self._hello_s = self._moved_s = -math.inf
        self._opened_s = math.inf
        self.connection = Connection(invitation, self._me.visit)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._leave()
        self.connection.close()

    @property
    def room(self) -> Room | None:
        """The one that it has entered, from that room's first `Reset` on."""
        return self._here.room if self._here else None

    @property
    def connected(self) -> bool:
        """Whether it is in its room, and hears from that room's hub."""
        return bool(self._here and self._here.inside and self._now_s - self._here.heard_s < SILENT_S)

    @property
    def waiting(self) -> int:
        """How many of its own actions it has yet to see in the order."""
        return len(self._outbox)

    def enter(self, room: str | None = None) -> None:
        """Go to a room, or to where people arrive. Locks and waiting actions are left behind."""
        self._check_room(room)
        self._leave()
        self._wanted = room or ""

    def watch(self, *rooms: str) -> None:
        """Follow these rooms from outside, and no others."""
        for room in rooms:
            self._check_room(room)
        self._watched = set(rooms)

    def watched(self, room: str) -> Room | None:
        return self._followed[room][0].room if room in self._followed else None

    def subscribe(self, *kinds: type[msgspec.Struct]) -> None:
        self._me.streams.update((stream_of(kind), kind) for kind in kinds)

    def unsubscribe(self, kind: type[msgspec.Struct]) -> None:
        self._me.streams.pop(stream_of(kind), None)

    def send(self, event: msgspec.Struct, to: int | None = None, keep: str | None = None) -> None:
        """To all in the room, or to one seat. Those who come later find the last of each `keep` key."""
        self._act(wire.Post(stream_of(type(event)), wire.encode(event), to, keep))

    def lock(self, object: str, component: str = "") -> None:
        """Ask for a component, or for a whole object. There is no need to wait before editing it."""
        self._act(wire.Lock(object, component))

    def unlock(self, object: str, component: str = "") -> None:
        self._act(wire.Unlock(object, component))

    def holds(self, object: str, component: str = "") -> bool:
        return bool(self.connected and self.room and self.room.owner(object, component) == self.seat)

    def edit(self, edit: WorldEdit) -> None:
        """Change the room for everybody. A lock not held or asked for is taken for this edit alone."""
        held = self._asked_for()
        lacking = [needed for needed in components_of(edit) if not held & {needed, Component(needed.object)}]
        self._act(*starmap(wire.Lock, lacking), wire.Change(edit), *starmap(wire.Unlock, lacking))
        if self.room:
            self._me.news.append(Edited(self.room.name, self.seat, edit))

    def move(self, avatar: Avatar) -> None:
        """Call it as often as you like: 30 a second are sent."""
        self._avatar = pack(avatar)
        if self._poses.spend(1, self._now_s):
            self._send_pose()

    def speak(self, packet: bytes) -> None:
        self._ask_here(
            wire.valid(wire.Speak(packet), f"a packet of voice has up to {wire.MAX_VOICE_BYTES} bytes")
        )

    def say(self, text: str) -> None:
        if line := " ".join(text.split()):
            say = wire.valid(
                wire.Say(line), f"a line of chat is plain text of up to {wire.MAX_CHAT} characters"
            )
            self._send_pose()  # so that it is heard from where it was said
            self._ask_here(say)

    def poll(self, now_s: float) -> list[News]:
        """What has happened since the last time. `now_s` is on any steady clock that keeps real time."""
        self._now_s, self._opened_s = now_s, min(self._opened_s, now_s)
        try:
            self._receive(now_s)
        except NONSENSE as error:
            raise UserError(f"the hub sent what makes no sense ({error!r:.99}); tell the host") from None
        self._stay()
        news = self._me.news.copy()
        self._me.news.clear()
        return news

    def _receive(self, now_s: float) -> None:
        for reply in self.connection.replies():
            self._take(reply)
        if self._hubs:
            self._follow()
        elif now_s - self._opened_s > WELCOME_S:
            raise UserError(
                f"the hub does not know this key to {seat_name(self.seat)}; ask for a new invitation"
            )
        for follower, order, poses in self._followed.values():
            for message in self.connection.order(order):
                follower.take(message, now_s)
            follower.mend(now_s)
            for nearby in self.connection.nearby(poses):
                if follower.room:
                    follower.room.see(nearby.poses)
                    self._me.news.extend([Voice(*voice) for voice in nearby.voices])

    def _take(self, reply: wire.Reply) -> None:
        match reply:
            case wire.Directory():
                if reply.version != wire.VERSION:
                    raise UserError("the hub runs another release of Backwall; install the same one")
                self._hubs, self.courts = reply.rooms, reply.courts
                self.rooms = {room: reply.people.get(room, self.rooms.get(room, 0)) for room in reply.rooms}
            case wire.Said():
                self._me.news.append(Chat(reply.seat, reply.text))
            case wire.Revoked():
                raise UserError(f"the host has revoked {seat_name(self.seat)}; ask for a new invitation")
            case wire.Displaced():
                if reply.visit == self._me.visit:
                    seat = seat_name(self.seat)
                    raise UserError(f"somebody else has joined as {seat}; each needs an invitation")
            case _:
                for name, (follower, _, _) in self._followed.items():
                    if isinstance(reply, wire.Piece) or reply.room == name:
                        follower.take(reply, self._now_s)

    def _follow(self) -> None:
        """Bring the subscriptions into line with `enter` and `watch`."""
        here = next(iter(self._hubs)) if self._wanted == "" else self._wanted
        for name, (follower, order, poses) in list(self._followed.items()):
            watching = name in self._watched and name != here and follower.outbox is None
            if not (watching or follower is self._here):
                del self._followed[name]
                order.undeclare()
                poses.undeclare()
        for name in {*self._watched, here or ""} - {"", *self._followed}:
            self._check_room(name)
            follower = Follower(name, self._me, functools.partial(self._ask, name))
            keys = wire.order_key(name), wire.nearby_key(self.seat) if name == here else wire.glass_key(name)
            self._followed[name] = follower, self.connection.listen(keys[0]), self.connection.listen(keys[1])
            if name == here:
                self._here, follower.outbox = follower, self._outbox
                self._hello = replace(self._hello, room=name, first=True)
                self._greet()

    def _stay(self) -> None:
        inside = bool(self._here and self._here.inside)
        if inside and not self._was_inside:
            self._hello, self._moved_s = replace(self._hello, first=False), -math.inf
            self._outbox.rewind()
        self._was_inside = inside
        if self._now_s - self._hello_s >= wire.BEAT_S:
            self._greet()
        if self._now_s - self._moved_s >= REPEAT_S:
            self._send_pose()
        self._flush()

    def _greet(self) -> None:
        self._hello_s = self._now_s
        self._ask_here(self._hello)

    def _leave(self) -> None:
        self._ask_here(wire.Bye(self._hello.room, self._me.visit))
        self._here, self._avatar, self._was_inside = None, b"", False
        self._outbox.clear()

    def _send_pose(self) -> None:
        if self._avatar and self.room:
            self._moved_s = self._now_s
            self._ask_here(wire.Move(self._avatar))
            self.room.see(RECORD.pack(self.seat, self._avatar))

    def _act(self, *actions: wire.Action) -> None:
        if self._wanted is None:
            raise UserError("enter a room before acting in it")
        self._outbox.add(*(wire.valid(action, wire.ACTION_LIMITS) for action in actions))
        self._flush()

    def _flush(self) -> None:
        if self._outbox and self._here and self._here.inside:
            for serial, after, action in self._outbox.due(self._now_s):
                self._ask_here(wire.Submit(self._here.name, self._me.visit, serial, after, action))

    def _asked_for(self) -> set[Component]:
        """The locks that it will hold if it is refused none."""
        locks = self.room.state.locks if self.room else {}
        held = {component for component, seat in locks.items() if seat == self.seat}
        for action in self._outbox:
            if isinstance(action, wire.Lock):
                held.add(Component(action.object, action.component))
            elif isinstance(action, wire.Unlock):
                held.discard(Component(action.object, action.component))
        return held

    def _check_room(self, room: str | None) -> None:
        if room and self._hubs and room not in self._hubs:
            raise UserError(f'the clubhouse has no room "{room}"; choose from {", ".join(self._hubs)}')

    def _ask_here(self, request: wire.Request) -> None:
        if self._here:
            self._ask(self._here.name, request)

    def _ask(self, room: str, request: wire.Request) -> None:
        if room in self._hubs:
            self.connection.send(self._hubs[room], request)
