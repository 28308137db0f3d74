"""Getting about on foot: where one stands and faces, and what is in the way. It reads no device."""

import cmath
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.snapshot import Floats, Thing
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import from_heading, rotate
from engine.spatial.vector import Vector, clamp

Point = complex  # on the floor: x + iz

WALK_MPS, RUN_MPS = 2.4, 5.0
BODY_M = 0.3  # kept from whatever is in the way
STRIDE_M = 0.1  # a longer move is made in parts, so that it passes through nothing
HEIGHTS_M = (0.25, 1.7)  # what is wholly below is stepped over, and what is above is walked under
TURN_RADPS = 9.0  # of a body, towards the way that it goes
ARRIVED_M = 0.05
FAR_M = 8.0  # one runs to a place further off
LOOK_M, SWERVES_RAD = 2.4, (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
STUCK = 0.15  # a walk to a goal ends when this share of a stride is all that can be gained
_BOX = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])


def ahead(heading_rad: float) -> Point:
    """At heading 0 one faces -Z, and it grows to the left."""
    return complex(-math.sin(heading_rad), -math.cos(heading_rad))


def heading_of(way: Point) -> float:
    return math.atan2(-way.real, -way.imag)


def on_floor(point: Vector) -> Point:
    return complex(point[0], point[2])


class Obstacles:
    """The walls and solids that a body would meet, each as a capsule on the floor."""

    def __init__(self, things: Sequence[Thing], poses: Floats) -> None:
        found: list[tuple[Point, Point, float]] = []
        for thing, (x, y, z, *rotation) in zip(things, poses.tolist(), strict=True):
            if thing.shape not in ("plate", "solid"):
                continue
            pose = Pose((x, y, z), tuple(rotation))
            corners = np.array([apply(pose, tuple(corner)) for corner in (_BOX * thing.size).tolist()])
            if corners[:, 1].max() < HEIGHTS_M[0] or corners[:, 1].min() > HEIGHTS_M[1]:
                continue
            if thing.shape == "solid" and thing.form != "box":
                found.append((complex(x, z), complex(x, z), max(thing.size[0], thing.size[2]) / 2))
            else:
                found += _edges(corners)
        table = np.array(found, complex).reshape(-1, 3)
        self._starts, self._spans = table[:, 0], table[:, 1] - table[:, 0]
        self._reach_m = table[:, 2].real + BODY_M

    def clear(self, point: Point) -> Point:
        """The nearest place at which a body touches nothing."""
        for _ in range(4 * bool(len(self._starts))):  # a corner takes more than one push
            away = self._away(point)
            worst = int((overlaps_m := self._reach_m - abs(away)).argmax())
            if overlaps_m[worst] < 1e-6:
                break
            point += complex(away[worst] / abs(away[worst]) if away[worst] else 1j) * float(overlaps_m[worst])
        return point

    def lets_by(self, start: Point, step: Point) -> bool:
        """Whether a body can go straight there."""
        points = start + step * np.linspace(0, 1, 2 + int(abs(step) / BODY_M))[1:, None]
        return bool((abs(self._away(points)) > self._reach_m - 1e-3).all())

    def _away(self, points: "Point | NDArray[np.complex128]") -> NDArray[np.complex128]:
        """From the nearest part of each capsule's spine."""
        offsets = np.asarray(points - self._starts)
        along = (offsets * self._spans.conj()).real / (abs(self._spans) ** 2 + 1e-12)
        return np.asarray(offsets - self._spans * along.clip(0, 1))


def _edges(corners: Floats) -> list[tuple[Point, Point, float]]:
    """Those of a box, seen from above."""
    points = (corners[:, 0] + 1j * corners[:, 2]).round(4).tolist()
    pairs = {(points[i], points[i | bit]) for i in range(8) for bit in (1, 2, 4) if not i & bit}
    return [(start, end, 0.0) for start, end in pairs if start != end]


class Walker:
    def __init__(self, at: Point, heading_rad: float) -> None:
        self.at, self.heading_rad = at, heading_rad
        self.route: list[Point] = []  # the places to go to, in turn
        self.walked_m = self.speed_mps = 0.0
        self._side = 1

    @property
    def pose(self) -> Pose:
        """Of the place between the feet."""
        return Pose((self.at.real, 0.0, self.at.imag), from_heading(self.heading_rad))

    def wish(self, elapsed_s: float, obstacles: Obstacles) -> Point:
        """The velocity that follows the route, round whatever stands in the way."""
        while self.route and abs(self.route[0] - self.at) < ARRIVED_M:
            self.route.pop(0)
        if not self.route:
            return 0j
        left = self.route[0] - self.at
        speed_mps = min(RUN_MPS if abs(left) > FAR_M else WALK_MPS, abs(left) / max(elapsed_s, 1e-6))
        way = left / abs(left)
        if len(self.route) > 1 or abs(left) > 2 * BODY_M:
            way = self._round(way, abs(left), obstacles)
        return way * speed_mps

    def _round(self, way: Point, left_m: float, obstacles: Obstacles) -> Point:
        """The least swerve that leaves the next steps clear. It keeps to the side that it began on."""
        look_m = min(left_m, LOOK_M)
        for swerve_rad in SWERVES_RAD:
            for side in (self._side, -self._side):
                tried = way * cmath.rect(1, side * swerve_rad)
                if obstacles.lets_by(self.at, tried * look_m):
                    self._side = side
                    return tried
        return way

    def walk(self, velocity: Point, elapsed_s: float, obstacles: Obstacles, lean: Point = 0j) -> None:
        """`lean` is from the feet to a tracked head, which is what must stay clear."""
        start, step = self.at, velocity * elapsed_s
        parts = math.ceil(abs(step) / STRIDE_M)
        for _ in range(parts):
            cleared = obstacles.clear(self.at + lean + step / parts)
            if obstacles.lets_by(cleared, 0j) or not obstacles.lets_by(
                self.at + lean, 0j
            ):  # or it is a wedge
                self.at = cleared - lean
        gone_m = abs(self.at - start)
        self.walked_m, self.speed_mps = self.walked_m + gone_m, gone_m / max(elapsed_s, 1e-6)
        if gone_m < STUCK * abs(step):
            self.route = []

    def face(self, heading_rad: float, elapsed_s: float) -> None:
        most_rad = TURN_RADPS * elapsed_s
        self.heading_rad += clamp(
            math.remainder(heading_rad - self.heading_rad, math.tau), -most_rad, most_rad
        )

    def snap(self, angle_rad: float, about: Point) -> None:
        """To the left."""
        arm = self.at - about
        self.at = about + on_floor(rotate(from_heading(angle_rad), (arm.real, 0.0, arm.imag)))
        self.heading_rad += angle_rad
