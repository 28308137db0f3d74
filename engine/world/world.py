"""A running world."""

import copy
import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from engine.errors import UserError
from engine.events import TICK_HZ, EnterRoom, MoveObject, Restart, SetProperty, WorldEdit
from engine.snapshot import Contact, Effects, Floats, Signal
from engine.spatial.pose import Pose, apply, compose, invert
from engine.spatial.vector import ZERO, Vector, lerp
from engine.world import editing
from engine.world import state as columns
from engine.world.effects import History, effects
from engine.world.file import WorldFile
from engine.world.impact import Stroke, solve_stroke
from engine.world.objects import Portal, Racquet
from engine.world.scene import Scene
from engine.world.state import ROOM, set_vector
from engine.world.stepping import place_driven, run

_NO_TRAIL = np.empty((0, 0, 0))
_TWO_KEYS, _KEY_BYTES = struct.Struct("16d"), 64  # numpy takes four times as long to store them
_MOTION_KEYS = ("position", "rotation", "velocity", "spin", "path")


class Contacts:
    """The contacts of a step, in order of time. They become objects only when read."""

    def __init__(self, rows: Floats, names: Sequence[str], signals: Sequence[Signal] = ()) -> None:
        self._rows, self._names, self.signals = rows, names, signals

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
    """One room of a world file: the first, unless another is named."""

    def __init__(self, file: WorldFile, room: str | None = None) -> None:
        self.tick, self.pace = 0, 1.0
        self.needed: frozenset[str] = frozenset()  # objects that go from room to room, and cannot be removed
        self._path_s = 0.0  # scripted objects are at this time of their paths, plus time_s * pace
        self._history = History()
        self._use(Scene(file, room))

    def _use(self, scene: Scene) -> None:
        self.scene, self.file, self.room, self.matrix = scene, scene.file, scene.room.name, scene.matrix
        self.leaves, self.things, self.balls = scene.leaves, scene.things, scene.balls
        self.free = scene.free  # the objects that the matrix moves
        self.portals = {name: leaf for name, leaf in scene.leaves.items() if isinstance(leaf, Portal)}
        self._names, self._rows = scene.names, scene.rows
        self._state, self._keys = scene.state.copy(), scene.keys.copy()
        self._held = {
            name: (int(scene.state[scene.rows[name], columns.FIRST_KEY]), self.state(name).pose)
            for name, leaf in scene.leaves.items()
            if isinstance(leaf, Racquet)
        }
        self._no_contacts = Contacts(scene.contacts[:0], scene.names)

    @property
    def time_s(self) -> float:
        return self.tick / TICK_HZ

    def step(self, ticks: int = 1, trail: Floats = _NO_TRAIL) -> Contacts:
        """Advance. A `trail` from `new_trail` is filled with the balls' motion after each tick."""
        program, last_tick, found, any_news = self.scene.program, self.tick + ticks, [], False
        while self.tick < last_tick:
            self.tick, count, news = run(self._state, self._keys, *program, trail, self.tick, last_tick)
            if count:
                any_news |= news
                found.append(self.scene.contacts[1 : count + 1].copy())
        if not found:
            return self._no_contacts
        rows = found[0] if len(found) == 1 else np.concatenate(found)
        if not any_news:
            return Contacts(rows, self._names)
        self._history, signals = self._history.after(self.scene, rows[rows[:, -1] < 0])
        return Contacts(rows[rows[:, -1] >= 0], self._names, signals)

    @property
    def points(self) -> int:
        """From triggers, so far."""
        return self._history.points

    @property
    def stopped(self) -> tuple[str, ...]:
        """The objects whose motion blew up. Any edit lets them try again."""
        return self._history.stopped

    def effects(self) -> Effects | None:
        """For the snapshot."""
        if self.scene.has_effects or self._history.stopped:
            return effects(self.scene, self._state, self._history, self.time_s)
        return None

    def portal_between(self, before: Vector, after: Vector) -> Portal | None:
        """The one that a head goes through on its way."""
        for name, portal in self.portals.items():
            portal_from_room = invert(self.state(name).pose)
            a, b = apply(portal_from_room, before), apply(portal_from_room, after)
            if (a[2] < 0) != (b[2] < 0):
                x, y, _ = lerp(a, b, a[2] / (a[2] - b[2]))
                if abs(x) <= portal.size[0] / 2 and abs(y) <= portal.size[1] / 2:
                    return portal
        return None

    def new_trail(self, ticks: int) -> Floats:
        """Indexed by tick, then as `balls` is, then position, rotation, velocity and spin."""
        return np.empty((ticks, len(self.balls), columns.MOTION_END))

    def trail_now(self) -> Floats:
        """A trail of the present tick alone."""
        return self._state[None, self.scene.ball_rows, : columns.MOTION_END]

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
        return float(self._state[ROOM, columns.GRAVITY]) * self.pace**2

    def without_racquets(self) -> Self:
        """A copy in which to see what the balls will do if left alone."""
        twin = self.copy()
        for racquet in self._held:
            twin.set_solid(racquet, False)
        return twin

    def launch(self, ball: str, position: Vector, velocity: Vector = ZERO, spin: Vector = ZERO) -> None:
        row = self._rows[ball]
        self._state[row, columns.VELOCITY : columns.CHANGING_END] = 0.0
        if ball in self.stopped:
            self._state[row, columns.MOTION] = columns.FREE
            self._history = self._history._replace(stopped=tuple(n for n in self.stopped if n != ball))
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
        return self._state[:, : columns.VELOCITY].take(self.scene.leaf_rows, axis=0)

    def hashed(self, earlier: int = 0) -> int:
        """A hash of the exact state, chained on an earlier one."""
        return zlib.crc32(self._state[:, : columns.MOTION_END].tobytes(), earlier)

    def copy(self) -> Self:
        """A world that can run on without changing this one. Both must stay in one thread."""
        twin = copy.copy(self)
        twin._state, twin._keys, twin._held = self._state.copy(), self._keys.copy(), self._held.copy()
        return twin

    def set_property(self, name: str, key: str, value: Any) -> None:
        self.apply(SetProperty(name, key, value))

    def apply(self, edit: WorldEdit) -> None:
        """Between ticks. All that it does not touch carries on. After a UserError, nothing has changed."""
        file, room, restarted = self.file, self.room, set[str]()
        if isinstance(edit, EnterRoom):
            room = edit.room
        elif isinstance(edit, MoveObject):
            file, restarted = self._moved(edit), {edit.name}
        elif isinstance(edit, Restart):
            restarted = set(edit.names or self.free)
        else:
            file = editing.edited(file, edit, room)
            if isinstance(edit, SetProperty) and edit.key in _MOTION_KEYS:
                restarted = {edit.name}
        scene = self.scene.changed(file, room or None, {name.partition("/")[0] for name in self.needed})
        for name in sorted(self.needed):
            if type(scene.leaves.get(name)) is not type(self.leaves[name]):
                raise UserError(f'this would take "{name}" out of a game under way; change the world file')
        before = self.copy()
        self._use(scene)
        self._carry_on(before, restarted)

    def _moved(self, edit: MoveObject) -> WorldFile:
        if edit.name not in self._rows or edit.name in ("", "room"):
            raise UserError(f'no object in this room is named "{edit.name}"')
        owner, now = edit.name.partition("/")[0], self.state(edit.name).pose
        to = editing.checked_pose(edit.position, edit.rotation or now.rotation, edit.name)
        if owner != edit.name:  # a part of an instance takes the whole of it along
            to = compose(compose(to, invert(now)), self.state(owner).pose)
        parent = State.of(self._state[self.scene.nodes[self._rows[owner]].parent]).pose
        return editing.moved(self.file, owner, parent, self.state(owner).pose, to, turned=bool(edit.rotation))

    def _carry_on(self, before: "World", restarted: set[str]) -> None:
        """Take over the clock, and the state of each object that the file starts as it did before."""
        self._keys[:, 0] -= before._path_s + self.time_s * (before.pace - 1)
        self.pace = 1.0
        self.set_pace(before.pace)
        self._path_s, self._state[ROOM, columns.TIME] = before._path_s, before._state[ROOM, columns.TIME]
        self._history = self._history._replace(stopped=())
        if self.things == before.things:
            self.things = before.things

        staying = (self.free & before.free) - restarted
        kept = [name for name in staying if name.rpartition("/")[2] not in restarted]  # nor a copy of one
        new, old = (np.array([world._rows[name] for name in kept], int) for world in (self, before))
        for first, end, carried in (
            (0, columns.MOTION_END, columns.CHANGING_END),
            (columns.COLOUR, columns.COLOUR + 3, columns.COLOUR + 3 * self.scene.coloured),
        ):
            same = (self.scene.state[new, first:end] == before.scene.state[old, first:end]).all(axis=1)
            self._state[new[same], first:carried] = before._state[old[same], first:carried]
        rows_now = np.array([self._rows.get(name, ROOM) for name in before._names])
        self._state[:, columns.RESTING_ON] = rows_now[self._state[:, columns.RESTING_ON].astype(int)]
        for racquet in self._held.keys() & before._held.keys():
            self.move(racquet, before.state(racquet).pose, jump=True)
            self.set_solid(racquet, not before._state[before._rows[racquet], columns.GHOSTLY])
        place_driven(self._state, self._keys, self.scene.driven)
