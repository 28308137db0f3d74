"""What clients and hubs say to each other, on which keys, and within what limits.

A client only ever writes to `in/HUB/SEAT`. The router refuses it any other key, so the hub knows who spoke.
"""

import hashlib
from typing import Annotated, Any, TypeVar

import msgspec

from engine.errors import UserError
from engine.events import WorldEdit
from engine.properties import Colour

VERSION = 1
BEAT_S = 0.5  # how often a client says hello, and a hub says where each room's order stands
ABSENT_S = 10.0  # without a hello, after which a person has gone
POSE_HZ = 30
MAX_SEATS = 900  # a router takes 1000 connections
MAX_REQUEST_BYTES = 16_384
MAX_ACTION_BYTES = 15_000
MAX_POST_BYTES = 4096
MAX_VOICE_BYTES = 256
MAX_CHAT = 300  # characters
MAX_NAME = 32
PIECE_BYTES = 48_000  # of a download
MAX_SENT_BYTES = 1 << 16  # more than this ends a connection to a hub, even another hub's

DIRECTORY_KEY = "directory"
SEATS_KEY = "seats"  # between hubs


def request_key(hub: int | str, seat: int) -> str:
    return f"in/{hub}/{seat}"


def reply_key(seat: int) -> str:
    return f"to/{seat}/replies"


def nearby_key(seat: int) -> str:
    return f"to/{seat}/nearby"


def alive_key(seat: int | str, visit: int | str) -> str:
    return f"alive/{seat}/{visit}"


def order_key(room: str) -> str:
    return f"order/{room.encode().hex()}"


def glass_key(room: str) -> str:
    return f"glass/{room.encode().hex()}"


def _line(longest: int) -> msgspec.Meta:
    return msgspec.Meta(min_length=1, max_length=longest, pattern=r"^[^\x00-\x1f\x7f-\x9f]*\Z")


Name = Annotated[str, _line(MAX_NAME)]
Label = Annotated[str, msgspec.Meta(max_length=200)]
Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 62)]
Seat = Annotated[int, msgspec.Meta(ge=1, le=MAX_SEATS)]
Tables = dict[str, Any]  # a room, spelt as in a world file
Splice = tuple[int, int, list[Any]]  # start, stop, and what replaces them


class Message(msgspec.Struct, frozen=True, array_like=True, tag=True):
    pass


# What a client may ask to have put in a room's order.


class Lock(Message, frozen=True):
    object: Label
    component: Label  # empty for the whole object


class Unlock(Message, frozen=True):
    object: Label
    component: Label


class Post(Message, frozen=True):
    """An application's event. With `keep`, it replaces the last one of that key in the room's state."""

    stream: Label
    data: Annotated[bytes, msgspec.Meta(max_length=MAX_POST_BYTES)]
    to: Seat | None = None
    keep: Label | None = None


class Change(Message, frozen=True):
    edit: WorldEdit


Action = Lock | Unlock | Post | Change
ACTION_LIMITS = (
    f"this cannot be sent: an event has up to {MAX_POST_BYTES} bytes, an edit up to {MAX_ACTION_BYTES}, "
    "names and keys are text of up to 200 characters, and `to` is a seat's number"
)


# What only the hub puts there.


class Member(Message, frozen=True):
    name: Name
    colour: Colour
    visit: int


class Gone(Message, frozen=True):
    pass


class Changed(Message, frozen=True):
    """An edit, with its effect on the room's tables, so that following a room takes no simulator."""

    edit: WorldEdit
    values: Tables
    splices: dict[str, Splice]


class Ignored(Message, frozen=True):
    reason: str


Event = Lock | Unlock | Post | Changed | Member | Gone | Ignored


class Entry(Message, frozen=True):
    """One step of a room's order. Marks are random, so two histories are never mistaken for each other."""

    number: int
    mark: int
    after: int  # the mark of the entry before
    seat: int
    serial: int  # the sender's count of its actions; 0 if the hub acted
    event: Event


# Client to hub.


class Hello(Message, frozen=True):
    """Enters a room, or stays in it. Only a `first` one takes the seat from somebody who has it."""

    room: Label
    visit: Count
    name: Name
    colour: Colour
    first: bool


class Bye(Message, frozen=True):
    room: Label
    visit: Count


class Submit(Message, frozen=True):
    """Sent until it is seen in the order. It is taken once, and only after the action numbered `after`."""

    room: Label
    visit: Count
    serial: Count
    after: Count
    action: Action


class Fetch(Message, frozen=True):
    """Asks for the entries after a mark, or failing that for a snapshot."""

    room: Label
    mark: Count | None


class Want(Message, frozen=True):
    digest: Label
    offset: Count


class Move(Message, frozen=True, tag="m"):
    avatar: bytes


class Speak(Message, frozen=True, tag="s"):
    packet: Annotated[bytes, msgspec.Meta(max_length=MAX_VOICE_BYTES)]


class Say(Message, frozen=True):
    text: Annotated[str, _line(MAX_CHAT)]


Request = Hello | Bye | Submit | Fetch | Want | Move | Speak | Say


# Hub to client.


class Beat(Message, frozen=True):
    mark: int
    cells: bytes  # everybody's, as `crowd.PLACE` records


class Directory(Message, frozen=True):
    version: int
    hub: int  # that sent it
    rooms: Annotated[dict[str, int], msgspec.Meta(min_length=1)]  # each one's hub; people arrive in the first
    people: dict[str, int]  # how many are in each of this hub's
    courts: dict[str, str] = {}  # the game of each room that is one


class Missed(Message, frozen=True):
    room: str
    entries: list[Entry]


class Piece(Message, frozen=True):
    digest: str
    offset: int
    size: int | None  # of the whole; None if the hub has no such thing
    data: bytes


class Offer(Message, frozen=True):
    """The start of a snapshot of a room. The rest is downloaded like any file."""

    room: str
    mark: int | None  # that was fetched
    piece: Piece


class Revoked(Message, frozen=True):
    pass


class Displaced(Message, frozen=True):
    """Somebody else has come with the same invitation."""

    visit: int  # that has lost the seat


class Said(Message, frozen=True):
    seat: int
    text: str | None  # None if they are too far away to hear


class Nearby(Message, frozen=True, tag="n"):
    poses: bytes  # `avatar.RECORD` records
    voices: list[tuple[int, bytes]]  # seat and packet


class Seats(Message, frozen=True):
    revoked: list[int]  # how many times each seat has been
    rooms: list[str]


Reply = Directory | Missed | Offer | Piece | Said | Revoked | Displaced

encode = msgspec.msgpack.Encoder().encode
MALFORMED = (ValueError, TypeError, OverflowError, RecursionError)  # what decoding or encoding may raise

Sent = TypeVar("Sent", bound=Message)


def valid(message: Sent, complaint: str) -> Sent:
    """Refuse aloud, before it is sent, what a hub would drop in silence."""
    try:
        if len(data := encode(message)) <= MAX_ACTION_BYTES:
            return msgspec.msgpack.decode(data, type=type(message))
    except MALFORMED:
        pass
    raise UserError(complaint)


def digest_of(data: bytes | bytearray) -> str:
    return hashlib.sha256(data).hexdigest()
