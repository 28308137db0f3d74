"""A running game as a tree of things with properties. An edit is rehearsed before the game sees it."""

from typing import Any

import msgspec

from app.match import Match
from engine.errors import UserError
from engine.events import SetProperty
from engine.properties import as_tables, with_value
from engine.world.graph import Node
from engine.world.objects import BALL_KINDS, Ball, Instance, Racquet, type_name
from games.game import Game
from ui.panel.fields import describe
from ui.panel.messages import Branch, Sheet

ROOTS = {"game": "rules", "tracking": "settings", "room": "room"}  # of the tree, with their kinds
OUTSIDE_THE_WORLD = ("game", "tracking")
NOT_SHOWN = ("version", "name", "folder", "filename", "object", "game")  # names, and what has rows of its own
MOTION = ("position", "rotation", "velocity", "spin")  # live, so shown first
LAST = ("path", "parent", "shared", "tags", "room", "like", "values", "model", "scale", "frames", "loop")
WIDEST_BITS = 63  # of a whole number in a recording
MOST_ITEMS = 200  # a longer list, such as a captured path, is left to the world file


class Inspector:
    def __init__(self, match: Match) -> None:
        self.match, self._game = match, match.game
        self._understudy: Game | None = None  # a second game, with no player, that takes new rules first
        self._taken: list[SetProperty] = []
        self._pending: dict[tuple[str, str], Any] = {}  # by owner and key, until the game's next tick
        self._ticks, self._unfolded = match.game.ticks, object()
        self._catch_up()

    def tree(self) -> tuple[Branch, ...]:
        """The same tuple until an edit changes an object."""
        self._catch_up()
        return self._tree

    def sheet(self, name: str) -> Sheet | None:
        self._catch_up()
        if name not in ROOTS and name not in self._nodes:
            return None
        declared = _declared(self._game, name) if name in ROOTS else self._nodes[name].transform
        stated = _values(declared)
        moving = {key: value for key, value in self._motion(name).items() if key in stated}
        pending = {key: value for (owner, key), value in self._pending.items() if owner == _owner(name)}
        carried = moving if moving and self._nodes[name].parent else {}
        notes = dict.fromkeys(carried, "shown in the room's frame, but typed in its parent's")
        if isinstance(declared, Ball):
            usual = BALL_KINDS[declared.kind]
            notes |= {"radius": f"empty is {usual.radius_m:g}", "mass": f"empty is {usual.mass_kg:g}"}
        shown = (field for field in describe(type(declared)) if field.key in stated)
        fields = tuple(sorted(shown, key=lambda field: (field.key not in MOTION, field.key in LAST)))
        kind = ROOTS.get(name) or type_name(declared) + ", shared" * ("/" in name)
        return Sheet(kind, fields, stated | moving | pending, tuple(pending), notes)

    def edits(self, name: str, key: str, typed: Any) -> list[SetProperty]:
        """What to post for this change. If the game could not take it, raises UserError instead."""
        sheet, owner = self.sheet(name), _owner(name)
        if sheet is None or key not in sheet.values:
            raise UserError(f'"{name}" has no property "{key}" in this game')
        game = self._game
        if owner in OUTSIDE_THE_WORLD:
            game = self._understudy = self._understudy or self._new_understudy()
        declared = _declared(game, owner)
        value = as_tables(with_value(declared, key, typed, name))[key]
        if isinstance(value, int) and value.bit_length() > WIDEST_BITS:
            raise UserError("a number of over 18 digits cannot be recorded")
        changes = {**self._carried_on(name, key, sheet, declared), key: value}
        edits = [SetProperty(owner, *change) for change in changes.items()]

        if owner in OUTSIDE_THE_WORLD:
            self._understudy = None  # an edit that fails may leave it half changed
            game.tick((), edits)
            self._understudy, self._taken = game, self._taken + edits
        else:
            self._rehearse(edits)
        self._pending |= {(owner, edit.key): edit.value for edit in edits}
        return edits

    def _rehearse(self, edits: list[SetProperty]) -> None:
        """After those that wait for the game's next tick."""
        world, trial = self._game.world, self._game.world.copy()
        waiting = (
            SetProperty(*at, value) for at, value in self._pending.items() if at[0] not in OUTSIDE_THE_WORLD
        )
        for edit in (*waiting, *edits):
            trial.apply(edit)
        if gone := sorted(world.leaves.keys() - trial.leaves.keys()):
            raise UserError(f'this would take "{gone[0]}" out of a game under way; change the world file')

    def _new_understudy(self) -> Game:
        game = Game(self._game.file, self._game.rig.player)
        game.tick((), self._taken)
        return game

    def _carried_on(self, name: str, key: str, sheet: Sheet, declared: msgspec.Struct) -> dict[str, Any]:
        """A new position or velocity starts a ball afresh, so the rest of its motion is stated too."""
        if key not in MOTION or name not in self._game.world.free or self._nodes[name].parent:
            return {}
        now = {
            other: tuple(sheet.values[other]) for other in MOTION if other != key and other in sheet.values
        }
        return {other: list(value) for other, value in now.items() if value != getattr(declared, other)}

    def _catch_up(self) -> None:
        game = self._game
        if self._ticks != game.ticks:
            self._ticks, self._pending = game.ticks, {}
        if self._unfolded != (unfolded := (game.world.file.objects, game.world.room)):
            self._unfolded, nodes = unfolded, game.world.scene.nodes
            self._nodes = {node.name: node for node in nodes[1:] if node.name}
            roots = (Branch(name, "", kind) for name, kind in ROOTS.items())
            self._tree = (*roots, *(_branch(node, nodes) for node in self._nodes.values()))

    def _motion(self, name: str) -> dict[str, Any]:
        """Of an object that moves by itself or in a hand. Speeds are those of the world at full pace."""
        world, node = self._game.world, self._nodes.get(name)
        if not node or not (name in world.free or node.transform.path or isinstance(node.leaf, Racquet)):
            return {}
        (position, rotation), *speeds = world.state(name)
        velocity, spin = (tuple(part / world.pace for part in speed) for speed in speeds)
        return dict(zip(MOTION, (position, rotation, velocity, spin), strict=True))


def _owner(name: str) -> str:
    """Under an instance, "instance/object" is one appearance of a shared object."""
    return name.rpartition("/")[2]


def _declared(game: Game, owner: str) -> msgspec.Struct:
    roots = {"game": game.rules, "tracking": game.rig.settings, "room": game.world.file}
    return roots.get(owner) or next(item for item in game.world.file.objects if item.name == owner)


def _values(declared: msgspec.Struct) -> dict[str, Any]:
    pairs = zip(declared.__struct_encode_fields__, msgspec.structs.astuple(declared), strict=True)
    return {
        key: value
        for key, value in pairs
        if key not in NOT_SHOWN and not (isinstance(value, tuple) and len(value) > MOST_ITEMS)
    }


def _branch(node: Node, nodes: list[Node]) -> Branch:
    item, parent = node.transform, nodes[node.parent]
    while not parent.name:
        parent = nodes[parent.parent]
    kind = type_name(item) + (f" of {item.of}" if isinstance(item, Instance) else "")
    return Branch(node.name, parent.name, kind)
