"""A running game as a tree of things with properties, and edits that are tried on a copy before it sees them."""

from typing import Any

import msgspec

from app.match import Match
from engine.errors import UserError
from engine.events import SetProperty
from engine.properties import as_tables, with_value
from engine.world.graph import Node, unfold
from engine.world.objects import Instance, Racquet, type_name
from engine.world.world import World
from games.file import parse_game
from ui.panel.fields import describe
from ui.panel.messages import Branch, Sheet

SETTINGS = {"game": "rules", "tracking": "settings", "room": "room"}  # the tree's roots, and their kinds
NOT_SHOWN = ("version", "name", "object", "game")  # what names a thing, and what has rows of its own
MOST_ITEMS = 200  # a longer list, such as a captured path, is left to the world file


class Inspector:
    def __init__(self, match: Match) -> None:
        self.match, self._game = match, match.game
        self._drafted_at = -1
        self._unfolded: object = None
        self._catch_up()

    def tree(self) -> tuple[Branch, ...]:
        """The same tuple until an edit changes an object."""
        self._catch_up()
        return self._tree

    def sheet(self, name: str) -> Sheet | None:
        self._catch_up()
        declared = self._declared(name)
        if declared is None:
            return None
        values = _values(declared)
        pending = tuple(key for owner, key in self._pending if owner == _owner(name))
        notes = {}
        for key, value in self._motion(name).items():
            if key in values and key not in pending:
                values[key] = value
                if self._nodes[name].parent:
                    notes[key] = "shown in the room's frame, but typed in its parent's"
        fields = tuple(field for field in describe(type(declared)) if field.key in values)
        kind = SETTINGS.get(name) or type_name(declared) + ", shared" * ("/" in name)
        return Sheet(kind, fields, values, pending, notes)

    def edits(self, name: str, key: str, value: Any) -> list[SetProperty]:
        """What to post for this change. If the game could not take it, raises UserError instead."""
        self._catch_up()
        declared, owner = self._declared(name), _owner(name)
        if declared is None or key not in _values(declared):
            raise UserError(f'"{name}" has no property "{key}" in this game')
        if name == "game":
            file = msgspec.structs.replace(self._world.file, game=with_value(declared, key, value, name))
            self._settings[name] = parse_game(as_tables(file), name).game
        elif name == "tracking":
            self._settings[name] = with_value(declared, key, value, name)
        else:
            changes = {**self._carried_on(name, key), key: value}
            self._world = self._tried(owner, changes)
        keys = [key] if name in self._settings else list(changes)
        self._pending += [(owner, changed) for changed in keys]
        self._catch_up()
        now = _values(self._declared(name) or declared, most_items=None)
        return [
            SetProperty(owner, each, msgspec.json.decode(msgspec.json.encode(now[each]))) for each in keys
        ]

    def _tried(self, owner: str, changes: dict[str, Any]) -> World:
        world = self._world.copy()
        for key, value in changes.items():
            world.set_property(owner, key, value)
        if gone := sorted(self._world.leaves.keys() - world.leaves.keys()):
            raise UserError(f'this would take "{gone[0]}" out of a game under way; change the world file')
        return world

    def _carried_on(self, name: str, key: str) -> dict[str, Any]:
        """A new position or velocity starts a ball afresh, so the rest of its motion is stated too."""
        motion = self._motion(name)
        if key not in motion or name not in self._world.free or self._nodes[name].parent:
            return {}
        stated = _values(self._nodes[name].transform)
        return {other: value for other, value in motion.items() if stated.get(other, value) != value}

    def _catch_up(self) -> None:
        """The draft is the game as it will be once it has taken the edits posted since its last tick."""
        game = self._game
        if self._drafted_at != game.ticks:
            self._drafted_at, self._world = game.ticks, game.world
            self._settings: dict[str, msgspec.Struct] = {"game": game.rules, "tracking": game.rig.settings}
            self._pending: list[tuple[str, str]] = []
        if self._unfolded is not self._world.file.objects:
            self._unfolded = self._world.file.objects
            nodes = unfold(self._world.file.objects)
            self._nodes = {node.name: node for node in nodes[1:] if node.name}
            roots = (Branch(name, "", kind) for name, kind in SETTINGS.items())
            self._tree = (*roots, *(_branch(node, nodes) for node in self._nodes.values()))

    def _declared(self, name: str) -> msgspec.Struct | None:
        if name in self._nodes:
            return self._nodes[name].transform
        return self._world.file if name == "room" else self._settings.get(name)

    def _motion(self, name: str) -> dict[str, Any]:
        """Of an object that moves by itself or in a hand. Speeds are those of the world at full pace."""
        world, node = self._world, self._nodes.get(name)
        if not node or not (name in world.free or node.transform.path or isinstance(node.leaf, Racquet)):
            return {}
        (position, rotation), *speeds = world.state(name)
        velocity, spin = (tuple(part / world.pace for part in speed) for speed in speeds)
        return {"position": position, "rotation": rotation, "velocity": velocity, "spin": spin}


def _owner(name: str) -> str:
    """Under an instance, "instance/object" is one appearance of a shared object."""
    return name.rpartition("/")[2]


def _values(declared: msgspec.Struct, most_items: int | None = MOST_ITEMS) -> dict[str, Any]:
    pairs = zip(declared.__struct_encode_fields__, msgspec.structs.astuple(declared), strict=True)
    return {
        key: value
        for key, value in pairs
        if key not in NOT_SHOWN and not (most_items and isinstance(value, tuple) and len(value) > most_items)
    }


def _branch(node: Node, nodes: list[Node]) -> Branch:
    parent = nodes[node.parent]
    while not parent.name:
        parent = nodes[parent.parent]
    item = node.transform
    return Branch(
        node.name, parent.name, type_name(item) + (f" of {item.of}" if isinstance(item, Instance) else "")
    )
