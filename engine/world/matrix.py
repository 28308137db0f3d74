"""The interaction matrix: cell (a, b) lists what a does to b. It is kept as rules over sets of objects.

A cell comes from the defaults for the two types, unless the world file replaces it. Of two entries that
cover a pair, the one with more names (rather than types) wins, and then the later.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from engine.errors import UserError
from engine.world.file import Cell
from engine.world.graph import Node
from engine.world.interactions import DEFAULTS, SELF, SURFACES, AnyInteraction
from engine.world.objects import type_name
from engine.world.state import ROOM

MAX_PAIRS = 25_000_000  # that interact; a tick of so many takes a tenth of a second
TYPES = ("ball", *SURFACES, "room")


class Rule(NamedTuple):
    """Each actor does this to each target. On the diagonal there are no actors."""

    interaction: AnyInteraction
    actors: tuple[int, ...]
    targets: tuple[int, ...]


class _Entry(NamedTuple):
    names: int  # how many of its two sides are names
    actors: tuple[int, ...] | None  # None on the diagonal
    targets: tuple[int, ...]
    interactions: tuple[AnyInteraction, ...]


def make_rules(nodes: Sequence[Node], cells: Sequence[Cell], free: Collection[int]) -> list[Rule]:
    """In the order in which they run: off the diagonal, then on it, with balls before what they knock."""
    types = {row: type_name(node.leaf) for row, node in enumerate(nodes) if node.leaf} | {ROOM: "room"}
    by_type = {kind: tuple(row for row in sorted(types) if types[row] == kind) for kind in TYPES}
    by_name = _rows_by_name(nodes)
    entries = [_Entry(0, by_type.get(a), by_type[b], do) for (a, b), do in DEFAULTS.items()]
    entries += sorted(
        (_entry(cell, by_name, by_type, types) for cell in cells), key=lambda entry: entry.names
    )

    covering: dict[int, list[int]] = defaultdict(list)
    for index, entry in enumerate(entries):
        for row in entry.targets:
            covering[row].append(index)
    alike: dict[tuple[int, ...], list[int]] = defaultdict(list)  # targets under the same entries share rules
    for row in sorted(free, key=lambda row: (types[row] != "ball", row)):
        alike[tuple(covering[row])].append(row)

    across: list[Rule] = []
    diagonal: list[Rule] = []
    pairs = 0
    for indices, targets in alike.items():
        own: tuple[AnyInteraction, ...] = ()
        column: dict[int, tuple[AnyInteraction, ...]] = {}
        for entry in (entries[index] for index in indices):
            if entry.actors is None:
                own = entry.interactions
            else:
                column.update(dict.fromkeys(entry.actors, entry.interactions))
        actors_by_cell: dict[tuple[AnyInteraction, ...], list[int]] = defaultdict(list)
        for actor, cell in column.items():
            actors_by_cell[cell].append(actor)
        for cell, actors in actors_by_cell.items():
            across += [Rule(interaction, tuple(actors), tuple(targets)) for interaction in cell]
            pairs += len(cell) * len(actors) * len(targets)
        diagonal += [Rule(interaction, (), tuple(targets)) for interaction in own]
        if pairs > MAX_PAIRS:
            raise UserError(f"over {MAX_PAIRS:,} pairs of objects interact; use fewer balls or surfaces")
    return across + diagonal


def _rows_by_name(nodes: Sequence[Node]) -> dict[str, tuple[int, ...]]:
    """A group's or an instance's name stands for every leaf under it."""
    rows: dict[str, list[int]] = {node.name: [] for node in nodes[1:]}
    for row, node in enumerate(nodes):
        ancestor = row
        while node.leaf and ancestor != ROOM:
            rows[nodes[ancestor].name].append(row)
            ancestor = nodes[ancestor].parent
    return {name: tuple(found) for name, found in rows.items() if name}


def _entry(
    cell: Cell,
    by_name: dict[str, tuple[int, ...]],
    by_type: dict[str, tuple[int, ...]],
    types: dict[int, str],
) -> _Entry:
    where = f'interaction from "{cell.actor}" to "{cell.target}"'

    def find(word: str) -> tuple[int, ...]:
        found = by_name.get(word, by_type.get(word.lower()))
        if found is None:
            raise UserError(f'{where}: no object is named "{word}", and the types are {", ".join(TYPES)}')
        return found

    actors = None if cell.actor.lower() == SELF else find(cell.actor)
    targets, interactions = find(cell.target), cell.interactions()
    actor_types = {SELF} if actors is None else {types[row] for row in actors}
    for interaction in interactions:
        acts_from, acts_on = interaction.acts_from, interaction.acts_on
        if not actor_types <= set(acts_from) or not {types[row] for row in targets} <= set(acts_on):
            raise UserError(
                f"{where}: {type_name(interaction)} acts only from {' or '.join(acts_from)}, "
                f"to {' or '.join(acts_on)}"
            )
    if len({type(interaction) for interaction in interactions}) < len(interactions):
        raise UserError(f"{where}: do lists an interaction twice; remove one")
    return _Entry((cell.actor in by_name) + (cell.target in by_name), actors, targets, interactions)
