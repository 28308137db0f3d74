"""One room of a world file, made ready to run. An edit makes a new scene; nothing changes an old one."""

import functools
import math
import weakref
from collections.abc import Collection, Sequence
from typing import Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from engine.errors import UserError
from engine.snapshot import Floats, Thing
from engine.world import state as columns
from engine.world.assets import Assets, named_sounds
from engine.world.catalogue import interactions
from engine.world.file import WorldFile
from engine.world.flight import MAX_CONTACTS
from engine.world.graph import Node, unfold
from engine.world.layout import lay_out, look
from engine.world.matrix import Matrix
from engine.world.objects import AnyObject, Ball, Field, Modelled, Portal, Racquet, Sound, type_name
from engine.world.program import every_act, make_calls, steps_a_tick
from engine.world.state import Rows
from engine.world.stepping import address_of, pack

MAX_OFFERS = 100_000_000  # four bytes each


class Scene:
    def __init__(
        self, file: WorldFile, room_name: str | None, carried: Collection[str] = (), old: Self | None = None
    ) -> None:
        """Racquets, and what is `carried`, are in every room. An `old` scene lends what has not changed."""
        _check_names(file)
        self._rehearsed: tuple[object, weakref.ref[Self]] | None = None
        self.file, self.room = file, file.room(room_name)
        first = file.room(None).name

        def present(item: AnyObject) -> bool:
            return (item.room or first) == self.room.name or item.name in carried or isinstance(item, Racquet)

        nodes = unfold(file.objects, present)
        if left_behind := set(carried) - {node.name for node in nodes}:  # with their groups
            loose = [replace(o, parent=None) if o.name in left_behind else o for o in file.objects]
            nodes = unfold(loose, present)
        self.nodes = nodes
        self.names = [node.name for node in nodes]
        self.rows = {name: row for row, name in enumerate(self.names)}
        self.leaves = {node.name: node.leaf for node in nodes if node.leaf}
        self.assets = assets = Assets(file.folder)
        same = old._same_balls(nodes) if old else {}
        looks = {thing.name: thing for thing in old.things} if old else {}
        self.things: tuple[Thing, ...] = tuple(
            looks[node.name] if row in same else look(node.name, node.leaf, assets)
            for row, node in enumerate(nodes)
            if node.leaf
        )
        self.state, self.keys, self.own_columns = lay_out(file, self.room, nodes, assets, same)
        if old:
            self.state[list(same), : columns.COLUMNS] = old.state[list(same.values()), : columns.COLUMNS]
        driven, free = (
            np.flatnonzero(self.state[:, columns.MOTION] == motion).astype(np.uint32)
            for motion in (columns.DRIVEN, columns.FREE)
        )
        self.driven = driven
        self.free = frozenset(self.names[row] for row in free.tolist())
        self.balls = tuple(name for name, leaf in self.leaves.items() if isinstance(leaf, Ball))
        self.ball_rows = np.array([self.rows[name] for name in self.balls], np.uint32)
        self.leaf_rows = np.array([self.rows[name] for name in self.leaves], int)

        everywhere = unfold(file.objects) if len(file.rooms) > 1 else ()
        self.matrix = Matrix(file, nodes, {node.name for node in everywhere[1:]} - {""})
        rules = self.matrix.rules(set(free.tolist()))
        used = {rule.item["name"] for rule in rules}
        self.coloured, self.scores = "colour" in used, "trigger" in used
        for where, sound in named_sounds(self.leaves.values(), file.cells):
            assets.clip(sound, where)
        self.sounds = ["", *assets.clips]  # compiled code knows them by number
        self.noisy = {
            name: leaf for name, leaf in self.leaves.items() if isinstance(leaf, Sound) and leaf.sound
        }
        self.animated = {
            row: leaf
            for row, leaf in enumerate(self.leaves.values())
            if isinstance(leaf, Modelled) and leaf.frames
        }
        moving_looks = any(isinstance(leaf, Field | Portal) for leaf in self.leaves.values())
        self.has_effects = bool(self.coloured or self.scores or self.noisy or self.animated or moving_looks)

        balls, carriers = set(self.ball_rows.tolist()), set(driven.tolist())
        swung = any(nodes[row].parent in carriers for row in carriers)
        played = any(isinstance(nodes[row].leaf, Racquet) for row in carriers)
        self.state[columns.ROOM, columns.STEPS] = steps_a_tick(rules, balls, swung, played)
        calls = make_calls(rules, balls, self.own_columns, self.sounds)
        offered = np.zeros(len(nodes), int)
        for call in calls:
            if call.act is interactions()["bounce"].act:
                offered[list(call.targets)] += len(call.actors)
        shape = (len(nodes), 1 + offered.max())
        if math.prod(shape) > MAX_OFFERS:
            raise UserError(f"a ball may bounce on {offered.max():,} surfaces; use fewer objects")
        lines = len(free) * MAX_CONTACTS + max(16 * len(free), 1024)  # any one step's, after earlier ones'
        self.contacts = np.zeros((1 + lines, columns.CONTACT_COLUMNS))
        self._calls, self._free_rows, self._offers = calls, free, np.zeros(shape, np.uint32)

    @functools.cached_property
    def program(self) -> tuple[NDArray[np.int64], Rows, Floats, Rows, Rows, Rows, Rows, Floats]:
        """What the compiled loop is given. A scene that is only checked or drawn loads no compiled code."""
        for act in every_act():  # even those that no rule uses yet, so that no edit has to wait
            address_of(act)
        return (*pack(self._calls), self.driven, self._free_rows, self.ball_rows, self._offers, self.contacts)

    def changed(self, file: WorldFile, room_name: str | None, carried: Collection[str]) -> Self:
        """An edit is rehearsed on a copy of the world. While that lives, its scene serves the world too."""
        asked, rehearsed = (file, room_name, carried), self._rehearsed
        if rehearsed and rehearsed[0] == asked and (scene := rehearsed[1]()):
            return scene
        scene = type(self)(file, room_name, carried, self)
        self._rehearsed = asked, weakref.ref(scene)
        return scene

    def _same_balls(self, nodes: Sequence[Node]) -> dict[int, int]:
        """Their rows here, by their rows there. Plain balls are what a world has thousands of."""
        return {
            row: here
            for row, (name, parent, _, leaf) in enumerate(nodes)
            if isinstance(leaf, Ball)
            and self.nodes[here := self.rows.get(name, columns.ROOM)].leaf is leaf
            and not (parent or leaf.path or leaf.model or leaf.frames)
        }


def _check_names(file: WorldFile) -> None:
    rooms = [room.name for room in file.rooms]
    if len(set(rooms)) < len(rooms) or "" in rooms:
        raise UserError("room: two rooms have the same name, or one has none; rename one")
    types = {own["name"].lower(): own["type"] for own in file.types}
    for item in file.objects:
        for key, room in (("room", item.room), ("to", item.to if isinstance(item, Portal) else None)):
            try:
                if room not in (None, *rooms):
                    file.room(room)
            except UserError as error:
                raise UserError(f'object "{item.name}": {key}: {error}') from None
        if item.like and types.get(item.like.lower()) != type_name(item):
            raise UserError(
                f'object "{item.name}": like is "{item.like}", but no [[type]] of {type_name(item)} is'
            )
