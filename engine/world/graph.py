"""The scene graph: groups and instances unfolded into a list of nodes, each after its parent."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.errors import UserError
from engine.world.objects import AnyObject, Group, Instance, Leaf, Transform
from engine.world.state import ROOM

MAX_NODES = 50_000  # counting every appearance of a shared object
MAX_DEPTH = 32
RESERVED = ("", "room", "self", "game", "tracking")


class Node(NamedTuple):
    name: str  # "instance/object" under an instance; empty for an entry of its transform list
    parent: int
    transform: Transform
    leaf: Leaf | None


def unfold(
    objects: Sequence[AnyObject], present: Callable[[AnyObject], bool] = lambda item: True
) -> list[Node]:
    """The room is node 0. `present` chooses among the objects that have no parent."""
    by_name = _by_name(objects)
    children: dict[str | None, list[AnyObject]] = defaultdict(list)
    for item in objects:
        if not item.shared:
            children[item.parent].append(item)
    nodes = [Node("room", ROOM, Transform(), None)]

    def add(node: Node) -> int:
        if len(nodes) > MAX_NODES:
            raise UserError(f"the world has over {MAX_NODES:,} objects; use fewer instances")
        nodes.append(node)
        return len(nodes) - 1

    def place(item: AnyObject, parent: int, prefix: str, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise UserError(
                f'object "{item.name}": of: it contains itself, or is nested over {MAX_DEPTH} deep'
            )
        name = prefix + item.name
        index = add(Node(name, parent, item, None if isinstance(item, Group | Instance) else item))
        if isinstance(item, Instance):
            for transform in reversed(item.transforms):
                index = add(Node("", index, transform, None))
            place(by_name[item.of], index, f"{name}/", depth + 1)
        for child in children.get(item.name, ()):
            place(child, index, prefix, depth + 1)

    for item in filter(present, children[None]):
        place(item, ROOM, "", 1)
    return nodes


def _by_name(objects: Sequence[AnyObject]) -> dict[str, AnyObject]:
    by_name: dict[str, AnyObject] = {}
    for item in objects:
        if item.name in by_name:
            raise UserError(f'two objects are named "{item.name}"; rename one')
        if item.name in RESERVED or "/" in item.name:
            raise UserError(f'no object may be named "{item.name}"; avoid "/" and {", ".join(RESERVED[1:])}')
        by_name[item.name] = item
    for item in objects:
        if isinstance(item, Instance) and item.of not in by_name:
            raise UserError(f'object "{item.name}": of is "{item.of}", but no object has that name')
        if item.parent is not None and not isinstance(by_name.get(item.parent), Group):
            raise UserError(f'object "{item.name}": parent is "{item.parent}", but no group has that name')
    for item in (item for item in objects if item.parent):
        ancestor = item
        for _ in range(MAX_DEPTH):
            ancestor = by_name[ancestor.parent] if ancestor.parent else ancestor
        if ancestor.parent:
            raise UserError(
                f'object "{item.name}": parent: its parents form a loop, or are nested over {MAX_DEPTH} deep'
            )
    return by_name
