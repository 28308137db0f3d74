"""An object that follows the pointer until it is put down."""

import math

from engine.events import MoveObject
from engine.spatial.rotation import from_heading, multiply, rotate
from engine.spatial.vector import ZERO, Vector, add, add_scaled, clamp, distance, sub
from ui.editor.bench import Bench
from ui.editor.picking import SEE_THROUGH, Ray, extent_m, hits, off_centre, parts_of

REACH_M = (0.3, 500.0)
PUSH = 1.08  # how much further one notch of a wheel takes it
CLEAR_M = 0.005  # from the surface that it is put on
GRID_M = 0.01
NEXT_TO_M = 0.3  # what was this near to the surface behind it slides along surfaces, however far


class Carried:
    def __init__(self, bench: Bench, name: str, words: str, reach_m: float, grip: Vector = ZERO) -> None:
        """`words` name the step that it is part of. `grip` leads from the pointer to its middle."""
        self._bench, self.name, self.words = bench, name, words
        world = bench.world
        held = min(parts_of(world, name), default=name)  # a group's own origin may be far from all its parts
        self._reach_m, self._grip = reach_m, add(grip, sub(world.position(name), world.position(held)))
        self._position, self._rotation = world.state(name).pose
        self._thing = next((thing for thing in world.things if thing.name == name), None)
        self._sliding = self._turned = False
        self._moved_s = -math.inf
        self.begun = False  # whether the step is on the list of those to undo

    @staticmethod
    def grabbed(bench: Bench, name: str, ray: Ray, distance_m: float) -> "Carried":
        """By the point that the ray meets, so that it does not jump."""
        grip = sub(bench.world.position(name), ray.at(distance_m))
        carried = Carried(bench, name, f"move {name}", distance_m, grip)
        if (rest := carried._resting_place(ray)) and distance(rest[1], carried._position) < NEXT_TO_M:
            carried._sliding = True
        return carried

    def push(self, factor: float) -> None:
        """Further away, or with less than 1 nearer, which lifts it off a surface."""
        self._reach_m, self._sliding = clamp(self._reach_m * factor, *REACH_M), False

    def turn(self, angle_rad: float) -> None:
        self._rotation, self._turned = multiply(from_heading(angle_rad), self._rotation), True

    def follow(self, ray: Ray | None, every_s: float = 0.0) -> None:
        """With no ray it stays where it is, even if it could fall."""
        if 0 <= (now_s := self._bench.running.time_s) - self._moved_s < every_s:
            return
        before, self._moved_s = self._position, now_s
        if ray:
            rest = self._resting_place(ray)
            if rest and (self._sliding or rest[0] < self._reach_m):
                self._position = rest[1]
                self._reach_m = rest[0] if self._sliding else self._reach_m
            else:
                x, y, z = (GRID_M * round(part / GRID_M) for part in add(ray.at(self._reach_m), self._grip))
                self._position = (x, y, z)
        if self._position != before or self._turned or self.name in self._bench.world.free:
            last = self._bench.done[-1] if self._bench.done else None
            edit = MoveObject(self.name, self._position, self._rotation if self._turned else None)
            self._turned = False
            self._bench.do(self.words, edit, going_on=self.begun)
            self.begun |= bool(self._bench.done) and self._bench.done[-1] is not last

    def _resting_place(self, ray: Ray) -> tuple[float, Vector] | None:
        """How far off the surface behind it is, and where it would lie against that."""
        if self._thing is None or self._thing.shape == "plate" or "/" in self.name:
            return None
        world = self._bench.world
        for hit in hits(world, ray, {self.name, *world.free, *world.needed}):
            if hit.thing.shape not in (*SEE_THROUGH, "portal"):
                clear_m = extent_m(self._thing, self._rotation, hit.normal) + CLEAR_M
                middle = add_scaled(ray.at(hit.distance_m), hit.normal, clear_m)
                origin = sub(middle, rotate(self._rotation, off_centre(world, self._thing)))
                x, y, z = (round(part, 3) for part in origin)
                return hit.distance_m, (x, y, z)
        return None
