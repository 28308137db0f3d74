"""A client's view of a room: its state as of the last entry, and who is where."""

import functools
from typing import NamedTuple, TypeVar

import msgspec

from engine.network.avatar import RECORD, Avatar, chest_of, unpack
from engine.network.crowd import PLACE
from engine.network.grid import Cell, Grid
from engine.network.protocol import MALFORMED, Tables
from engine.network.state import Component, RoomState
from engine.spatial.vector import Vector

Event = TypeVar("Event", bound=msgspec.Struct)

_unpacked = functools.lru_cache(256)(unpack)


def stream_of(kind: type[msgspec.Struct]) -> str:
    """A type's stream is named after its tag, if it has one, or else after the class."""
    return str(kind.__struct_config__.tag or kind.__name__)


def read_event(data: bytes, kind: type[Event]) -> Event | None:
    """None if another client sent something that is not of its stream's type."""
    try:
        return msgspec.msgpack.decode(data, type=kind)
    except MALFORMED:
        return None


class Person(NamedTuple):
    seat: int
    name: str
    colour: str
    cell: Cell | None  # None until they have moved
    avatar: Avatar | None  # None if they are far away, so that their position is approximate
    position: Vector | None  # of the chest; without an avatar, the middle of their cell, on the floor


class Room:
    def __init__(self, name: str, state: RoomState) -> None:
        self.name, self.state = name, state
        self.cells: dict[int, Cell] = {}  # by seat, twice a second
        self._avatars: dict[int, bytes] = {}

    @property
    def world(self) -> Tables:
        """As in a world file, with every accepted edit."""
        return self.state.world

    @property
    def grid(self) -> Grid:
        return self.state.grid

    def people(self) -> list[Person]:
        """In order of arrival, oneself included."""
        return [self.person(seat) for seat in self.state.members]

    def person(self, seat: int) -> Person:
        member, cell = self.state.members[seat], self.cells.get(seat)
        if not chest_of(self._avatars.get(seat, b"")):
            return Person(seat, member.name, member.colour, cell, None, cell and self.grid.centre(cell))
        avatar = _unpacked(self._avatars[seat])
        x, y, z = avatar.body.poses[0, :3].tolist()
        return Person(seat, member.name, member.colour, cell or self.grid.cell(x, z), avatar, (x, y, z))

    def owner(self, object: str, component: str = "") -> int | None:
        return self.state.owner(Component(object, component))

    def kept(self, kind: type[Event]) -> dict[str, tuple[int, Event]]:
        """The latest event of each key of a stream, with who sent it. The oldest is first."""
        wanted = stream_of(kind)
        return {
            key: (seat, event)
            for (stream, key), (seat, data) in self.state.kept.items()
            if stream == wanted and (event := read_event(data, kind)) is not None
        }

    def see(self, records: bytes) -> None:
        self._avatars.update(RECORD.iter_unpack(records))

    def place(self, places: bytes, viewer: int | None) -> None:
        """Take everybody's cell, and forget the poses that `viewer`, or a watcher, is no longer sent."""
        self.cells = cells = {seat: (x, z) for seat, x, z in PLACE.iter_unpack(places)}
        if viewer is None:
            self._avatars = {
                seat: self._avatars[seat] for seat in self.state.on_show() if seat in self._avatars
            }
        elif own := cells.get(viewer):
            self._avatars = {
                seat: avatar
                for seat, avatar in self._avatars.items()
                if seat in cells and self.grid.adjacent(own, cells[seat])
            }
