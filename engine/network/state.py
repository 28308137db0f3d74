"""A room's state: what follows from its order alone, by the same code on the hub and on every client."""

from typing import NamedTuple

import msgspec

from engine.events import AddObject, MoveObject, RemoveObject, Revert, SetCell, SetProperty, WorldEdit
from engine.network.grid import Grid
from engine.network.protocol import (
    Action,
    Change,
    Changed,
    Entry,
    Gone,
    Lock,
    Member,
    Post,
    Splice,
    Tables,
    Unlock,
)

MAX_LOCKS = 64  # for each seat
MAX_KEPT = 64  # for each seat; one more replaces its oldest
ON_SHOW = 4


class Component(NamedTuple):
    object: str
    component: str = ""  # empty for the whole object

    def overlaps(self, other: "Component") -> bool:
        parts = (self.component, other.component)
        return self.object == other.object and (parts[0] == parts[1] or "" in parts)


def components_of(edit: WorldEdit) -> list[Component]:
    """The locks that an edit needs. A part of an instance is locked with the whole of it."""
    match edit:
        case SetProperty():
            return [Component(edit.name, edit.key.lower())]
        case MoveObject():
            return [Component(edit.name.partition("/")[0], "position")]
        case SetCell():
            return [Component(edit.target, f"from {edit.actor}")]
        case RemoveObject():
            return [Component(edit.name.partition("/")[0])]
        case AddObject():
            return [Component(_name_in(edit.table))]
        case Revert():
            names = dict.fromkeys([*edit.dropped, *(_name_in(table) for _, table in edit.objects)])
            return [*map(Component, names), *(Component("room", key.lower()) for key in edit.keys)]
    return []


def _name_in(table: Tables) -> str:
    return next(
        (value for key, value in table.items() if key.lower() == "name" and isinstance(value, str)), ""
    )


class RoomState(msgspec.Struct):
    world: Tables  # replaced, never changed
    files: dict[str, str]  # the SHA-256 of each model and sound that the world names
    grid: Grid
    mark: int
    number: int = 0
    members: dict[int, Member] = {}
    locks: dict[Component, int] = {}
    kept: dict[tuple[str, str], tuple[int, bytes]] = {}  # stream and key to seat and data, oldest first
    done: dict[int, tuple[int, int]] = {}  # each seat's last visit, and the serial of its last action
    origin: str = ""  # a digest of what the world's file says of the room, under which its edits are kept
    game: str = ""  # that is played there, if it is a court

    def has(self, seat: int, visit: int) -> bool:
        return seat in self.members and self.members[seat].visit == visit

    def owner(self, wanted: Component) -> int | None:
        """Who holds this component, or the whole of its object."""
        return self.locks.get(wanted) or self.locks.get(Component(wanted.object))

    def on_show(self) -> list[int]:
        """Whose poses go to those who watch from outside: holders of locks first, then by time of arrival."""
        return list(dict.fromkeys([*self.locks.values(), *self.members]))[:ON_SHOW]

    def objection(self, seat: int, action: Action) -> str | None:
        """Why an action is to be ignored at this point of the order."""
        match action:
            case Lock(name, part):
                wanted = Component(name, part)
                for held, owner in self.locks.items():
                    if owner != seat and held.overlaps(wanted):
                        return f'{self.members[owner].name} is holding "{name}"'
                if wanted not in self.locks and list(self.locks.values()).count(seat) >= MAX_LOCKS:
                    return f"a seat may hold {MAX_LOCKS} locks at most"
            case Unlock(name, part) if self.locks.get(Component(name, part)) != seat:
                return f'you are not holding "{name}"'
            case Change(edit):
                for needed in components_of(edit):
                    if self.owner(needed) != seat:
                        return f'you are not holding "{needed.object}"'
            case Post(to=int(to)) if to not in self.members:
                return f"nobody in this room has seat {to}"
            case Post(to=int(), keep=str()):
                return "a private event cannot be kept"
            case Post(stream, keep=str(key)) if self.owner(Component(stream, key)) not in (None, seat):
                return f'somebody else is holding "{key}"'
        return None

    def advance(self, entry: Entry) -> None:
        self.number, self.mark, seat = entry.number, entry.mark, entry.seat
        if entry.serial:
            self.done[seat] = (self.done[seat][0], entry.serial)
        match entry.event:
            case Member(visit=visit):
                self.members[seat] = entry.event
                if seat not in self.done or self.done[seat][0] != visit:
                    self.done[seat] = (visit, 0)
            case Gone():
                del self.members[seat]
                self.locks = {held: owner for held, owner in self.locks.items() if owner != seat}
            case Lock(name, part):
                self.locks[Component(name, part)] = seat
            case Unlock(name, part):
                del self.locks[Component(name, part)]
            case Post(stream, data, keep=str(key)):
                self.kept.pop((stream, key), None)
                self.kept[stream, key] = (seat, data)
                if len(own := [k for k, (sender, _) in self.kept.items() if sender == seat]) > MAX_KEPT:
                    del self.kept[own[0]]
            case Changed(_, values, splices):
                spliced = {
                    k: [*self.world[k][:a], *new, *self.world[k][b:]] for k, (a, b, new) in splices.items()
                }
                self.world = self.world | values | spliced


def difference(old: Tables, new: Tables) -> tuple[Tables, dict[str, Splice]]:
    """The values and splices of a `Changed` that turns one into the other. Both have the same keys."""
    values, splices = {}, {}
    for key, after in new.items():
        if (before := old.get(key)) == after:
            continue
        if isinstance(before, list) and isinstance(after, list):
            start, end, shorter = 0, 0, min(len(before), len(after))
            while start < shorter and before[start] == after[start]:
                start += 1
            while start + end < shorter and before[-1 - end] == after[-1 - end]:
                end += 1
            splices[key] = (start, len(before) - end, after[start : len(after) - end])
        else:
            values[key] = after
    return values, splices
