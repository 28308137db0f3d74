"""What balls leave behind for a moment: trails in the air, and marks where they hit."""

import itertools
import math
from collections import deque
from collections.abc import Sequence

from engine.display.gpu import rgba
from engine.display.overlay import Mark
from engine.snapshot import Contact, Snapshot
from engine.spatial.rotation import NO_ROTATION
from engine.spatial.vector import UP, ZERO

Instance = tuple[float, ...]

TRAIL_S = 0.16
TRAIL_POINTS = 24  # enough for TRAIL_S at 144 frames a second
FASTEST_MPS = 120.0  # a ball that moved faster than this was put there
JUMP_M = 0.25  # so was one that moved this much further than in the frame before, with no contact
SCUFF_S, RIPPLE_S = 2.0, 0.35
MOST_SCUFFS = 24
SOFTEST_MPS = 0.5  # a gentler contact is rolling, and leaves no mark


class Traces:
    def __init__(self, snapshot: Snapshot, balls: Sequence[int]) -> None:
        """`balls` are the rows of the things that get trails."""
        self._things = snapshot.things
        self._plates = {thing.name for thing in snapshot.things if thing.shape == "plate"}
        self._balls = {thing.name: thing for thing in snapshot.things if thing.shape == "ball"}
        self._paths: dict[int, deque[tuple[float, list[float]]]] = {
            row: deque(maxlen=TRAIL_POINTS) for row in balls
        }
        self._contacts: deque[Contact] = deque(maxlen=MOST_SCUFFS)
        self._time_s = -math.inf

    def follow(self, snapshot: Snapshot) -> None:
        elapsed_s, self._time_s = snapshot.time_s - self._time_s, snapshot.time_s
        if elapsed_s < 0:
            self._contacts.clear()
        for contact in snapshot.contacts[-MOST_SCUFFS:]:
            marked = contact.speed_mps > SOFTEST_MPS and contact.ball in self._balls
            if marked and contact not in self._contacts:
                self._contacts.append(contact)
        while self._contacts and self._time_s - self._contacts[0].time_s > SCUFF_S:
            self._contacts.popleft()
        if elapsed_s == 0:
            return
        for row, path in self._paths.items():
            position = snapshot.poses[row, :3].tolist()
            if path and (elapsed_s < 0 or _jumped(path, position, elapsed_s, bool(snapshot.contacts))):
                path.clear()
            path.append((self._time_s, position))
            while self._time_s - path[0][0] > TRAIL_S:
                path.popleft()

    def trails(self) -> list[Instance]:
        """Instances for stroke.glsl."""
        strokes = []
        for row, path in self._paths.items():
            ball = self._things[row]
            radius_m = ball.size[0] / 2
            ink = (*rgba(ball.colour)[:3], radius_m)
            ends = [(*point, radius_m * (1 - (self._time_s - time_s) / TRAIL_S)) for time_s, point in path]
            strokes += [(*ZERO, *NO_ROTATION, *a, *b, *ink) for a, b in itertools.pairwise(ends)]
        return strokes

    def scuffs(self) -> list[Instance]:
        """Instances for ring.glsl: a ripple from every hit, and a fading spot if it was on a plate."""
        rings = []
        for contact in self._contacts:
            age_s = max(self._time_s - contact.time_s, 0.0)
            ball = self._balls[contact.ball]
            radius_m = ball.size[0] / 2
            on_plate = contact.surface in self._plates
            pose = (*contact.point, *NO_ROTATION)
            ink = rgba(ball.colour if on_plate else "#ffffff")[:3]
            lie = (*contact.normal, not on_plate)
            if on_plate:
                rings.append((*pose, 1.3 * radius_m, 0.0, 1.0, 0.0, *lie, *ink, 0.4 * (1 - age_s / SCUFF_S)))
            if (left := 1 - age_s / RIPPLE_S) > 0:
                spread_m = radius_m * (1.5 + min(contact.speed_mps, 5.0) * (1 - left * left))
                rings.append((*pose, spread_m, 0.25 * radius_m, 0.0, 0.0, *lie, *ink, 0.7 * left))
        return rings


def ring(mark: Mark) -> Instance:
    """An instance for ring.glsl."""
    half_width_m, solid = {"landing": (0.011, 0.22), "target": (0.011, 0.0), "pointer": (0.0, 1.0)}[mark.kind]
    shape = (mark.radius_m, half_width_m, solid, 0.55)
    lie = (*UP, mark.kind != "landing")
    return (*mark.position, *NO_ROTATION, *shape, *lie, *rgba(mark.colour)[:3], mark.strength)


def fence(mark: Mark) -> Instance:
    """An instance for fence.glsl."""
    sides = (*mark.sides[0], mark.radius_m, *mark.sides[1], 0.0)
    return (*mark.position, *NO_ROTATION, *sides, *rgba(mark.colour)[:3], mark.strength)


def _jumped(
    path: deque[tuple[float, list[float]]], position: list[float], elapsed_s: float, hit: bool
) -> bool:
    moved_m = math.dist(position, path[-1][1])
    if hit or len(path) < 2:
        return moved_m > FASTEST_MPS * elapsed_s
    speed_mps = math.dist(path[-1][1], path[-2][1]) / (path[-1][0] - path[-2][0])
    return moved_m > 2 * speed_mps * elapsed_s + JUMP_M
