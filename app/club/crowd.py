"""Other people as they are to be drawn: near ones smoothly, and far ones somewhere in their cell."""

import cmath
import functools
import heapq
import math
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from app.agent import standing
from app.preview import drawn_back
from engine.network.avatar import Avatar
from engine.network.room import Person, Room
from engine.snapshot import Body, Floats, Segment
from engine.spatial.pose import Pose
from engine.spatial.rotation import rotate
from engine.spatial.vector import Vector, add, clamp

MOST_DRAWN = 32  # the nearest; the rest are on the map
USUAL_GAP_S, LONGEST_GAP_S = 1 / 30, 0.4  # between poses. After a longer one, they had been standing still
BEHIND = 2.0  # gaps, by which somebody is drawn late so that their next pose has come
JUMP_S = 1.0  # a clock that is out by more is another clock
DRIFT = 0.002  # how fast the quickest journey of a pose is forgotten
FAR_SOLIDITY = 0.4
SCATTER, GOLDEN_RAD = 0.3, 2.39996  # far people in one cell stand this share of it from its middle, apart


class Figure(NamedTuple):
    person: Person
    body: Body
    racquet: Floats | None  # x y z qx qy qz qw
    in_sight: bool = True  # a name is drawn over all else, so is left out behind a wall

    @property
    def head(self) -> Vector:
        x, y, z = self.body.poses[Segment.HEAD, :3].tolist()
        return (x, y, z)

    def placed(self, pose: Pose) -> "Figure":
        """As seen from another room, in which its own is at this pose."""
        racquet = None if self.racquet is None else moved(pose, self.racquet[None])[0]
        return Figure(self.person, replace(self.body, poses=moved(pose, self.body.poses)), racquet)


def moved(pose: Pose, poses: Floats) -> Floats:
    """`compose(pose, row)` for each row."""
    x, y, z, w = pose.rotation
    turn = np.array([rotate(pose.rotation, axis) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))])
    product = np.array([(w, z, -y, -x), (-z, w, x, -y), (y, -x, w, -z), (x, y, z, w)])
    return np.hstack([poses[:, :3] @ turn + pose.position, poses[:, 3:] @ product])


class Track:
    """One person's recent poses, on their own clock."""

    def __init__(self) -> None:
        self._keys: deque[tuple[float, Floats]] = deque(maxlen=16)
        self._latest: Avatar | None = None
        self._offset_s = self._shown_s = self._now_s = -math.inf  # the offset is from their clock to ours
        self._gap_s = USUAL_GAP_S

    def at(self, avatar: Avatar, now_s: float) -> Floats:
        """The body's poses and then the racquet's, given the newest avatar."""
        if avatar is not self._latest:
            self._add(avatar, now_s)
        self._shown_s = max(self._shown_s, now_s - self._offset_s - BEHIND * self._gap_s)
        keys = self._keys
        while len(keys) > 1 and keys[1][0] <= self._shown_s:
            keys.popleft()
        if len(keys) == 1:
            return keys[0][1]
        (before_s, before), (after_s, after) = keys[0], keys[1]
        return drawn_back(after, before, clamp((after_s - self._shown_s) / (after_s - before_s), 0.0, 1.0))

    def _add(self, avatar: Avatar, now_s: float) -> None:
        self._latest, keys, time_s = avatar, self._keys, avatar.time_s
        racquet = avatar.racquet and [*avatar.racquet.position, *avatar.racquet.rotation]
        poses = np.vstack([avatar.body.poses, racquet or avatar.body.poses[Segment.HAND]])
        if not keys or time_s <= keys[-1][0] or abs(now_s - time_s - self._offset_s) > JUMP_S:
            keys.clear()
            self._offset_s, self._shown_s = now_s - time_s, -math.inf
        else:
            self._offset_s = min(self._offset_s + DRIFT * (now_s - self._now_s), now_s - time_s)
            if (gap_s := time_s - keys[-1][0]) > LONGEST_GAP_S:
                keys.append((time_s - self._gap_s, keys[-1][1]))
            else:
                self._gap_s += 0.1 * (gap_s - self._gap_s)
        self._now_s = now_s
        keys.append((time_s, poses))


class Crowd:
    def __init__(self) -> None:
        self._tracks: dict[int, Track] = {}

    def figures(self, room: Room, people: Iterable[Person], eye: Vector, now_s: float) -> list[Figure]:
        """By seat, so that each keeps its place from frame to frame."""
        placed = ((math.dist(person.position, eye), person) for person in people if person.position)
        nearest = sorted(
            person for _, person in heapq.nsmallest(MOST_DRAWN, placed, key=lambda pair: pair[0])
        )
        self._tracks = {p.seat: self._tracks.get(p.seat) or Track() for p in nearest if p.avatar}
        return [self._figure(person, room.grid.cell_m, now_s) for person in nearest]

    def _figure(self, person: Person, cell_m: float, now_s: float) -> Figure:
        if avatar := person.avatar:
            poses = self._tracks[person.seat].at(avatar, now_s)
            body = replace(avatar.body, poses=poses[:-1], colour=person.colour)
            return Figure(person, body, poses[-1] if avatar.racquet else None)
        return Figure(person, _ghost(roughly(person, cell_m), person.colour), None)


def roughly(person: Person, cell_m: float) -> Vector:
    """Where to show somebody of whom only the cell is known."""
    assert person.position
    aside = cmath.rect(SCATTER * cell_m * math.sqrt(person.seat % 7 / 6), GOLDEN_RAD * person.seat)
    return add(person.position, (aside.real, 0.0, aside.imag))


@functools.lru_cache(4 * MOST_DRAWN)
def _ghost(place: Vector, colour: str) -> Body:
    return replace(standing(place[0], place[2]).body, colour=colour, solidity=FAR_SOLIDITY)
