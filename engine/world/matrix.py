"""The interaction matrix: cell (a, b) lists what a does to b. It is kept as rules over sets of objects.

A cell comes from the defaults for the two types, unless the world file replaces it. Of two entries that
cover a pair, the one with more names wins, then the one with more of the world's own types, then the later.
"""

import functools
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from engine.errors import UserError
from engine.world.catalogue import interactions, settings
from engine.world.file import Cell, Table, WorldFile
from engine.world.graph import Node
from engine.world.interactions import DEFAULTS
from engine.world.objects import LEAF_TYPES, Solid, type_name
from engine.world.slots import SELF, Fields, choices, fields_of, is_binding
from engine.world.state import ROOM

MAX_PAIRS = 25_000_000  # that interact; a tick of so many takes a tenth of a second
ONCE = ("bounce", "integrate")  # in a cell; any other may be listed again


class Rule(NamedTuple):
    """Each actor does this to each target. On the diagonal there are no actors."""

    item: Table
    actors: tuple[int, ...]
    targets: tuple[int, ...]


class _Entry(NamedTuple):
    rank: tuple[int, ...]
    actors: frozenset[int] | None  # None on the diagonal
    targets: frozenset[int]
    do: tuple[Table, ...]


class Matrix:
    def __init__(self, file: WorldFile, nodes: Sequence[Node], elsewhere: Collection[str]) -> None:
        """`elsewhere` has the names of the other rooms' objects."""
        self._file, self._nodes = file, nodes
        self._types = {row: type_name(node.leaf) for row, node in enumerate(nodes) if node.leaf} | {
            ROOM: "room"
        }
        self._own = [own["name"].lower() for own in file.types]
        by_type: dict[str, set[int]] = {kind: set() for kind in (*LEAF_TYPES, "room", *self._own)}
        for row, kind in self._types.items():
            by_type[kind].add(row)
            if (leaf := nodes[row].leaf) and leaf.like:
                by_type[leaf.like.lower()].add(row)
        self._by_type = {kind: frozenset(rows) for kind, rows in by_type.items()}
        self._by_name = dict.fromkeys(elsewhere, frozenset[int]()) | _rows_by_name(nodes)
        self._intangible = {
            row for row, n in enumerate(nodes) if isinstance(n.leaf, Solid) and n.leaf.shape == "none"
        }
        self._shared: dict[frozenset[int], Fields] = {}
        self._entries = [
            _Entry((), self._by_type.get(a), self._by_type[b], tuple({"name": each.name} for each in do))
            for (a, b), do in DEFAULTS.items()
        ]
        self._entries += sorted(map(self._entry, file.cells), key=lambda entry: entry.rank)

    def cell(self, actor: str, target: str) -> tuple[Table, ...]:
        """What one does to the other, as `SetCell` takes it. For sets, what all their pairs share."""
        actors, targets = self._sides(actor, target)
        stated = [cell.do for cell in self._file.cells if (cell.actor, cell.target) == (actor, target)]
        if stated and (len(targets) != 1 or (actors is not None and len(actors) != 1)):
            return stated[-1]
        if not targets or actors == frozenset():
            return tuple({"name": each.name} for each in DEFAULTS.get((actor, target), ()))
        for entry in reversed(self._entries):
            same_side = entry.actors is None if actors is None else entry.actors and actors <= entry.actors
            if same_side and targets <= entry.targets:
                return entry.do
        return ()

    def acting_on(self, target: str) -> dict[str, tuple[Table, ...]]:
        """An object's column, without the empty cells. Its own name holds the diagonal."""
        rows, column = self._rows(target), {}
        for entry in self._entries:
            if rows and rows <= entry.targets:
                names = (
                    [target] if entry.actors is None else [self._nodes[a].name for a in entry.actors - rows]
                )
                column.update(dict.fromkeys(names, entry.do))
        return {name: do for name, do in column.items() if do}

    def offered(self, actor: str, target: str) -> list[Table]:
        """The interactions that suit this pair, each ready to be put in its cell."""
        actors, targets = self._sides(actor, target)
        found = []
        for name, declared in interactions().items():
            item: Table = {"name": name}
            for key, slot in declared.slots.items():
                if slot.default == "from.field" and slot.default not in self.bindings(
                    actor, target, name, key
                ):
                    item[key] = [0.0, 1.0, 0.0]
            if self._fault(item, actors, targets) is None:
                found.append(item)
        return found

    def bindings(self, actor: str, target: str, interaction: str, key: str) -> list[str]:
        """The fields that a slot can be bound to, for this pair."""
        return list(
            choices(interactions()[interaction].slots[key].kind, *self._fields(*self._sides(actor, target)))
        )

    def rules(self, free: Collection[int]) -> list[Rule]:
        """In the order in which they run: off the diagonal, then on it, with balls before what they knock."""
        covering: dict[int, list[int]] = defaultdict(list)
        for index, entry in enumerate(self._entries):
            for row in entry.targets:
                covering[row].append(index)
        alike: dict[tuple[bool, tuple[int, ...]], list[int]] = defaultdict(list)  # these share their rules
        for row in sorted(covering, key=lambda row: (self._types[row] != "ball", row)):
            alike[row in free, tuple(covering[row])].append(row)

        cells: dict[str, tuple[Table, ...]] = {repr(entry.do): entry.do for entry in self._entries}
        across: dict[tuple[bool, str, tuple[int, ...]], list[int]] = defaultdict(list)
        diagonal: list[Rule] = []
        pairs = 0
        for (moves, indices), targets in alike.items():
            own: tuple[Table, ...] = ()
            column: dict[int, str] = {}
            for entry in (self._entries[index] for index in indices):
                if entry.actors is None:
                    own = entry.do
                else:
                    column.update(dict.fromkeys(sorted(entry.actors), repr(entry.do)))
            actors_by_cell: dict[str, list[int]] = defaultdict(list)
            for actor, cell in column.items():
                actors_by_cell[cell].append(actor)
            for cell, actors in actors_by_cell.items():
                if cells[cell]:
                    across[moves, cell, tuple(actors)] += targets
                pairs += len(actors)
                others = sum(self._types[row] != "ball" for row in actors)  # the rest meet through a grid
                pairs += len(targets) * sum(
                    others if i["name"] == "bounce" else len(actors) for i in cells[cell]
                )
            diagonal += [Rule(item, (), tuple(targets)) for item in own if moves or item["name"] == "colour"]
            if pairs > MAX_PAIRS:
                raise UserError(f"over {MAX_PAIRS:,} pairs of objects interact; use fewer balls or surfaces")
        rules = [
            Rule(
                item,
                tuple(a for a in rows if item["name"] != "bounce" or a not in self._intangible),
                tuple(targets),
            )
            for (moves, cell, rows), targets in across.items()
            for item in cells[cell]
            if moves or item["name"] == "colour"
        ]
        return [rule for rule in rules if rule.actors] + diagonal

    def idle_cells(self, free: Collection[int]) -> list[Cell]:
        """The file's entries that do nothing, as all that they act on is fixed or follows a path."""
        return [
            cell
            for cell in self._file.cells
            if (targets := self._rows(cell.target))
            and not any(row in free for row in targets)
            and all(item["name"] != "colour" for item in cell.do)
        ]

    def _rows(self, word: str) -> frozenset[int]:
        found = self._by_name.get(word, self._by_type.get(word.lower()))
        if found is None:
            raise UserError(f'no object is named "{word}", and the types are {", ".join(self._by_type)}')
        return found

    def _sides(self, actor: str, target: str) -> tuple[frozenset[int] | None, frozenset[int]]:
        """An object's cell with itself is the diagonal."""
        targets = self._rows(target)
        itself = actor == target and len(targets) == 1 and self._nodes[min(targets)].name == target != "room"
        return None if itself or actor.lower() == SELF else self._rows(actor), targets

    def _entry(self, cell: Cell) -> _Entry:
        words = (cell.actor, cell.target)
        try:
            actors, targets = self._sides(*words)
            if cell.actor == cell.target in LEAF_TYPES:  # even if an object has that name too
                actors = targets = self._by_type[cell.actor]
                words = ("", "")
            names = [item["name"] for item in cell.do]
            for item in cell.do:
                if fault := self._fault(item, actors, targets):
                    raise UserError(f"do: {fault}")
                if item["name"] in ONCE and names.count(item["name"]) > 1:
                    raise UserError(f"do lists {item['name']} twice; remove one")
        except UserError as error:
            raise UserError(f'interaction from "{cell.actor}" to "{cell.target}": {error}') from None
        words = words if actors is not None else (SELF, cell.target)
        named = [word for word in words if word in self._by_name]
        one_pair = len(named) == 2 - (actors is None) and all(len(self._by_name[word]) == 1 for word in named)
        return _Entry(
            (len(named), one_pair, sum(w.lower() in self._own for w in words)), actors, targets, cell.do
        )

    def _fault(self, item: Table, actors: frozenset[int] | None, targets: frozenset[int]) -> str | None:
        declared = interactions()[item["name"]]
        actor_types = {SELF} if actors is None else {self._types[row] for row in actors}
        if not actor_types <= set(declared.acts_from):
            return f"{declared.name} acts only from {' or '.join(declared.acts_from)}"
        if not {self._types[row] for row in targets} <= set(declared.acts_on):
            return f"{declared.name} acts only on {' or '.join(declared.acts_on)}"
        for key, value in settings(item).items():
            slot = declared.slots[key]
            if is_binding(slot, value):
                allowed = choices(slot.kind, *self._fields(actors, targets))
                if value not in allowed:
                    wholes = ", ".join(name for name in allowed if name.count(".") == 1)
                    parts = ", or a vector's .x, .y, .z or .length" * (slot.kind == "number")
                    wanted = f"a {slot.kind}: a value, {wholes}{parts}"
                    return f'{declared.name}: {key} is "{value}", but must be {wanted}'
        return None

    def _fields(self, actors: frozenset[int] | None, targets: frozenset[int]) -> list[Fields]:
        sides = (targets if actors is None else actors, targets, frozenset((ROOM,)))
        self._shared.update({rows: self._shared_fields(rows) for rows in sides if rows not in self._shared})
        return [self._shared[rows] for rows in sides]

    def _shared_fields(self, rows: frozenset[int]) -> Fields:
        """With no rows, a side may be bound to whatever any object could have."""
        leaves = (self._nodes[row].leaf for row in rows)
        kinds = {(type(leaf), repr(leaf and leaf.values)): leaf for leaf in leaves}
        found = [
            fields_of(type_name(leaf) if leaf else None, (leaf or self._file).values)
            for leaf in kinds.values()
        ]
        return functools.reduce(frozenset.intersection, found) if found else self._any_fields

    @functools.cached_property
    def _any_fields(self) -> Fields:
        values = [own.get("values", {}) for own in self._file.types] + [o.values for o in self._file.objects]
        found = [fields_of(kind, {}) for kind in LEAF_TYPES] + [fields_of("ball", v) for v in values if v]
        return functools.reduce(frozenset.union, found)


def _rows_by_name(nodes: Sequence[Node]) -> dict[str, frozenset[int]]:
    """A group's or an instance's name stands for every leaf under it."""
    rows: dict[str, list[int]] = {node.name: [] for node in nodes[1:]}
    for row, node in enumerate(nodes):
        ancestor = row
        while node.leaf and ancestor != ROOM:
            rows[nodes[ancestor].name].append(row)
            ancestor = nodes[ancestor].parent
    return {name: frozenset(found) for name, found in rows.items() if name}
