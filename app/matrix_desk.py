"""A world's matrix as the control panel shows it."""

from contextlib import suppress

from engine.errors import UserError
from engine.world.catalogue import interactions, settings
from engine.world.file import Table
from engine.world.world import World
from ui.editor.lines import ink_of
from ui.panel.messages import CellView, Grid, Listed, MatrixAsk, Parameter

MOST_NAMES = 40  # of rows, and of columns; the others are reached by typing part of a name


def grid(world: World, ask: MatrixAsk) -> Grid:
    """What moves comes first among the columns, and last among the rows."""
    words = [word.strip().casefold() for word in ask.find.split(",") if word.strip()] or [""]
    names = [name for name in world.leaves if any(word in name.casefold() for word in words)]
    targets = sorted(names, key=lambda name: name not in world.free)[:MOST_NAMES]
    actors = ["room", *sorted(names, key=lambda name: name in world.free)[:MOST_NAMES]]
    columns = [world.matrix.acting_on(target) for target in targets]
    lists = ([column.get(actor, ()) for column in columns] for actor in actors)
    cells = [[(", ".join(item["name"] for item in do), ink_of(do)) for do in row] for row in lists]
    opened = None
    with suppress(UserError):  # one of the two may have been deleted
        opened = ask.cell and _cell(world, *ask.cell)
    return Grid(actors, targets, cells, max(len(names) - MOST_NAMES, 0), opened)


def _cell(world: World, actor: str, target: str) -> CellView:
    def listed(item: Table) -> Listed:
        declared, parameters = interactions()[item["name"]], []
        for key, value in settings(item).items():
            slot = declared.slots[key]
            offered = world.matrix.bindings(actor, target, declared.name, key) if slot.kind != "sound" else []
            parameters.append(Parameter(key, slot.kind, value, slot.unit, offered))
        return Listed(item, declared.description, parameters)

    stated = any((cell.actor, cell.target) == (actor, target) for cell in world.file.cells)
    items = [listed(item) for item in world.matrix.cell(actor, target)]
    return CellView(actor, target, items, world.matrix.offered(actor, target), stated)
