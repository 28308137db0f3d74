"""What a client's `poll` returns. `seat` is always who did it."""

from typing import Any

import msgspec

from engine.events import WorldEdit
from engine.network.protocol import Action, Tables


class Reset(msgspec.Struct, frozen=True):
    """Build the room afresh: on arrival, after a long absence, or to take back an edit that lost."""

    room: str
    world: Tables  # as in a world file, whose `folder` is that of the downloads


class Edited(msgspec.Struct, frozen=True):
    """Apply this to the room. One's own edit comes at once, unchecked, and not again when it is accepted."""

    room: str
    seat: int
    edit: WorldEdit


class Entered(msgspec.Struct, frozen=True):
    room: str
    seat: int
    name: str


class Left(msgspec.Struct, frozen=True):
    """Their locks are free."""

    room: str
    seat: int
    name: str


class Locked(msgspec.Struct, frozen=True):
    room: str
    seat: int
    object: str
    component: str


class Unlocked(msgspec.Struct, frozen=True):
    room: str
    seat: int
    object: str
    component: str


class Received(msgspec.Struct, frozen=True):
    """An event of a subscribed type. One's own come back too, in their place in the order."""

    room: str
    seat: int
    event: Any
    key: str | None  # that it is kept under


class Refused(msgspec.Struct, frozen=True):
    """One's own lock, edit or event came to nothing."""

    room: str
    action: Action
    reason: str


class Chat(msgspec.Struct, frozen=True):
    seat: int
    text: str | None  # None if they are too far away to hear


class Voice(msgspec.Struct, frozen=True):
    seat: int
    packet: bytes


News = Reset | Edited | Entered | Left | Locked | Unlocked | Received | Refused | Chat | Voice
