"""A running world."""

import copy
import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np

from engine.errors import UserError
from engine.events import TICK_HZ
from engine.properties import with_value
from engine.snapshot import Contact, Floats
from engine.spatial.pose import Pose
from engine.spatial.vector import ZERO, Vector
from engine.world import state as columns
from engine.world.file import WorldFile
from engine.world.flight import MAX_CONTACTS
from engine.world.graph import unfold
from engine.world.impact import Stroke, solve_stroke
from engine.world.interactions import Bounce
from engine.world.layout import lay_out, look
from engine.world.matrix import make_rules
from engine.world.state import ROOM, set_vector
from engine.world.stepping import pack, run

_NO_TRAIL = np.empty((0, 0, 0))
_TWO_KEYS, _KEY_BYTES = struct.Struct("16d"), 64  # numpy takes four times as long to store them
_MOTION_KEYS = ("position", "rotation", "velocity", "spin", "path")


class Contacts:
    """The contacts of a step, in order of time. They become objects only when read."""

    def __init__(self, rows: Floats, names: Sequence[str]) -> None:
        self._rows, self._names = rows, names

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Contact]:
        for time_s, surface, ball, x, y, z, nx, ny, nz, speed in sorted(self._rows.tolist()):
            yield Contact(
                time_s, self._names[int(surface)], self._names[int(ball)], (x, y, z), (nx, ny, nz), speed
            )


class State(NamedTuple):
    """How an object is moving."""

    pose: Pose
    velocity: Vector
    spin: Vector

    @staticmethod
    def of(row: Floats) -> "State":
        """From a row of the state, or of a trail."""
        x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz = row[: columns.MOTION_END].tolist()
        return State(Pose((x, y, z), (qx, qy, qz, qw)), (vx, vy, vz), (wx, wy, wz))


class World:
    def __init__(self, file: WorldFile) -> None:
        self.tick, self.pace = 0, 1.0
        self._path_s = 0.0  # scripted objects are at this time of their paths, plus time_s * pace
        self._build(file)

    def _build(self, file: WorldFile) -> None:
        nodes = unfold(file.objects)
        state, keys = lay_out(file, nodes)
        driven, free = (
            np.flatnonzero(state[:, columns.MOTION] == motion).astype(np.uint32)
            for motion in (columns.DRIVEN, columns.FREE)
        )
        rules = make_rules(nodes, file.cells, free.tolist())
        offered = np.zeros(len(nodes), int)
        for rule in rules:
            offered[list(rule.targets)] += len(rule.actors) * isinstance(rule.interaction, Bounce)

        self.file = file
        self.leaves = {node.name: node.leaf for node in nodes if node.leaf}
        self.things = tuple(look(name, leaf) for name, leaf in self.leaves.items())
        self._names = [node.name for node in nodes]
        self._rows = {name: row for row, name in enumerate(self._names)}
        self._leaf_rows = np.array([self._rows[name] for name in self.leaves], int)
        self.balls = tuple(thing.name for thing in self.things if thing.shape == "ball")
        self._ball_rows = np.array([self._rows[name] for name in self.balls], np.uint32)
        self.free = frozenset(self._names[row] for row in free)  # the objects that the matrix moves
        self._state, self._keys = state, keys
        self._held = {
            thing.name: (int(state[self._rows[thing.name], columns.FIRST_KEY]), self.state(thing.name).pose)
            for thing in self.things
            if thing.shape == "racquet"
        }
        self._contacts = np.zeros((1 + max(2 * len(free) * MAX_CONTACTS, 1024), columns.CONTACT_COLUMNS))
        self._no_contacts = Contacts(self._contacts[:0], self._names)
        offers = np.zeros((len(nodes), 1 + offered.max()), np.uint32)
        self._program = (*pack(rules), driven, free, self._ball_rows, offers, self._contacts)

    @property
    def time_s(self) -> float:
        return self.tick / TICK_HZ

    def step(self, ticks: int = 1, trail: Floats = _NO_TRAIL) -> Contacts:
        """Advance. A `trail` from `new_trail` is filled with the balls' motion after each tick."""
        last_tick, found = self.tick + ticks, []
        while self.tick < last_tick:
            self.tick, count = run(self._state, self._keys, *self._program, trail, self.tick, last_tick)
            if count:
                found.append(self._contacts[1 : count + 1].copy())
        if not found:
            return self._no_contacts
        return Contacts(found[0] if len(found) == 1 else np.concatenate(found), self._names)

    def new_trail(self, ticks: int) -> Floats:
        """Indexed by tick, then as `balls` is, then position, rotation, velocity and spin."""
        return np.empty((ticks, len(self.balls), columns.MOTION_END))

    def trail_now(self) -> Floats:
        """A trail of the present tick alone."""
        return self._state[None, self._ball_rows, : columns.MOTION_END]

    def move(self, racquet: str, pose: Pose, ticks: int = 1, jump: bool = False) -> None:
        """Sweep a racquet to a pose over the coming ticks. With `jump` it goes at once, hitting nothing."""
        key, before = self._held[racquet]
        before, self._held[racquet] = pose if jump else before, (key, pose)
        start_s, end_s = self.tick / TICK_HZ, (self.tick + ticks) / TICK_HZ
        _TWO_KEYS.pack_into(
            self._keys.data, key * _KEY_BYTES, start_s, *before[0], *before[1], end_s, *pose[0], *pose[1]
        )

    def set_solid(self, racquet: str, solid: bool) -> None:
        """Balls pass through a racquet that is not solid."""
        self._state[self._rows[racquet], columns.GHOSTLY] = not solid

    def set_pace(self, pace: float) -> None:
        """Slow motion. Balls take the same paths at this share of their speed, while a tick stays a tick."""
        state, factor, now_s = self._state, pace / self.pace, self.time_s
        state[:, columns.VELOCITY : columns.MOTION_END] *= factor
        state[:, columns.LAST_ACCELERATION : columns.RESTING_ON] *= factor**2
        state[:, columns.RESTITUTION + 2] *= factor
        self._keys[:, 0] = now_s + (self._keys[:, 0] - now_s) / factor
        self._path_s += now_s * (self.pace - pace)
        self.pace = state[ROOM, columns.PACE] = pace

    @property
    def gravity(self) -> float:
        """As it seems at this pace."""
        return self.file.gravity * self.pace**2

    def without_racquets(self) -> Self:
        """A copy in which to see what the balls will do if left alone."""
        twin = self.copy()
        for racquet in self._held:
            twin.set_solid(racquet, False)
        return twin

    def launch(self, ball: str, position: Vector, velocity: Vector = ZERO, spin: Vector = ZERO) -> None:
        row = self._rows[ball]
        self._state[row, columns.VELOCITY : columns.CHANGING_END] = 0.0
        for column, vector in (
            (columns.POSITION, position),
            (columns.VELOCITY, velocity),
            (columns.SPIN, spin),
        ):
            set_vector(self._state, row, column, vector)

    def state(self, name: str) -> State:
        return State.of(self._state[self._rows[name]])

    def position(self, name: str) -> Vector:
        x, y, z = self._state[self._rows[name], :3].tolist()
        return (x, y, z)

    def resting_on(self, ball: str) -> str | None:
        """The surface that a ball lies or rolls on."""
        row = int(self._state[self._rows[ball], columns.RESTING_ON])
        return None if row == ROOM else self._names[row]

    def stroke_for(self, ball: str, racquet: str, arriving: State, velocity: Vector) -> Stroke:
        """How a racquet must meet a ball to send it off at this velocity, without spin."""
        rows = self._rows[ball], self._rows[racquet]
        return solve_stroke(self._state, *rows, arriving.velocity, arriving.spin, velocity)

    def poses(self) -> Floats:
        """A fresh array, with a row for each of `things`."""
        return self._state[:, : columns.VELOCITY].take(self._leaf_rows, axis=0)

    def hashed(self, earlier: int = 0) -> int:
        """A hash of the exact state, chained on an earlier one."""
        return zlib.crc32(self._state[:, : columns.MOTION_END].tobytes(), earlier)

    def copy(self) -> Self:
        """A world that can run on without changing this one. Both must stay in one thread."""
        twin = copy.copy(self)
        twin._state, twin._keys, twin._held = self._state.copy(), self._keys.copy(), self._held.copy()
        return twin

    def set_property(self, name: str, key: str, value: Any) -> None:
        """Change a property of the room or of an object in the file. All else carries on as it was."""
        objects = {item.name: item for item in self.file.objects}
        if name == "room":
            file = with_value(self.file, key, value, name)
        elif name in objects:
            objects[name] = with_value(objects[name], key, value, name)
            file = msgspec.structs.replace(self.file, objects=tuple(objects.values()))
        else:
            raise UserError(f'no object is named "{name}"')
        before = self.copy()
        self._build(file)
        self._keys[:, 0] -= before._path_s + self.time_s * (before.pace - 1)
        self.pace = 1.0
        self.set_pace(before.pace)
        self._path_s, self._state[ROOM, columns.TIME] = before._path_s, before._state[ROOM, columns.TIME]
        restarted = name if key in _MOTION_KEYS else None
        for kept in self.free & before.free - {restarted}:
            self._state[self._rows[kept], : columns.MOTION_END] = before._state[
                before._rows[kept], : columns.MOTION_END
            ]
        for racquet in self._held.keys() & before._held.keys():
            self.move(racquet, before.state(racquet).pose, jump=True)
