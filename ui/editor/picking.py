"""What a ray points at."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.snapshot import Floats, Thing
from engine.spatial.pose import Pose, apply, invert
from engine.spatial.rotation import Quaternion, rotate, unrotate
from engine.spatial.vector import RIGHT, UP, ZERO, Vector, add_scaled, dot, length, scale, unit
from engine.world.objects import Solid
from engine.world.world import World

SLACK_RAD = 0.022  # a small thing is pointed at from this far beside it
SEE_THROUGH = ("field", "trigger")
AXES = (RIGHT, UP, (0.0, 0.0, 1.0))


class Ray(NamedTuple):
    start: Vector
    direction: Vector  # of length 1

    def at(self, distance_m: float) -> Vector:
        return add_scaled(self.start, self.direction, distance_m)


class Hit(NamedTuple):
    distance_m: float
    thing: Thing
    normal: Vector


def pointed_at(world: World, ray: Ray, ignored: Collection[str] = ()) -> Hit | None:
    """The nearest, but what is small comes before what is just beside it, and before a volume round it."""
    along_m, miss_m, radius_m = _bearings(world, ray)
    found = _entered(world, ray, miss_m <= radius_m, ignored)
    solid = next((hit for hit in found if hit.thing.shape not in SEE_THROUGH), None)
    reach_m = solid.distance_m + 0.3 if solid else math.inf
    slack_m = SLACK_RAD * along_m
    small = np.flatnonzero((miss_m < slack_m) & (radius_m < 2 * slack_m) & (along_m < reach_m))
    for row in sorted(small, key=lambda row: miss_m[row] / along_m[row]):
        if world.things[row].name not in ignored:
            return Hit(float(along_m[row]), world.things[row], scale(ray.direction, -1.0))
    return solid if solid and solid.thing.shape != "plate" else next(iter(found), None)


def hits(world: World, ray: Ray, ignored: Collection[str] = ()) -> list[Hit]:
    """Nearest first. A wall is seen through from behind, and anything from inside."""
    _, miss_m, radius_m = _bearings(world, ray)
    return _entered(world, ray, miss_m <= radius_m, ignored)


def _entered(world: World, ray: Ray, near: NDArray[np.bool_], ignored: Collection[str]) -> list[Hit]:
    found = []
    for row in np.flatnonzero(near):
        thing = world.things[row]
        pose = middle_of(world, thing)
        local = Ray(apply(invert(pose), ray.start), unrotate(pose.rotation, ray.direction))
        if thing.name in ignored or (thing.shape == "plate" and local.start[1] <= 0):
            continue
        if entry := (_into_sphere if is_round(thing) else _into_box)(local, scale(thing.size, 0.5)):
            found.append(Hit(entry[0], thing, rotate(pose.rotation, entry[1])))
    return sorted(found, key=lambda hit: hit.distance_m)


def parts_of(world: World, name: str) -> set[str]:
    """The object itself, or all that a group or an instance carries."""
    if name in world.leaves or name not in world.scene.rows:
        return {name} & world.leaves.keys()
    rows = {world.scene.rows[name]}
    for row, node in enumerate(world.scene.nodes):  # parents come first
        if node.parent in rows:
            rows.add(row)
    return {world.scene.names[row] for row in rows} & world.leaves.keys()


def middle_of(world: World, thing: Thing) -> Pose:
    pose = world.state(thing.name).pose
    return Pose(apply(pose, off_centre(world, thing)), pose.rotation)


def off_centre(world: World, thing: Thing) -> Vector:
    """A solid's shape is centred on its model, wherever that has its origin."""
    leaf = world.leaves[thing.name]
    if isinstance(leaf, Solid) and leaf.models:
        return scale(world.scene.assets.model(leaf.models[0], leaf.name).centre, leaf.scale)
    return ZERO


def is_round(thing: Thing) -> bool:
    return thing.shape in ("ball", "sound") or thing.form == "sphere"


def extent_m(thing: Thing, rotation: Quaternion, direction: Vector) -> float:
    """From its middle to its furthest point that way."""
    if is_round(thing):
        return thing.size[0] / 2
    local = unrotate(rotation, direction)
    return sum(abs(part) * side / 2 for part, side in zip(local, thing.size, strict=True))


def _bearings(world: World, ray: Ray) -> tuple[Floats, Floats, Floats]:
    """For each thing: how far along the ray it is, how far beside it, and the radius that holds it."""
    centres = world.poses()[:, :3]
    for row in (row for row, thing in enumerate(world.things) if thing.models):
        centres[row] = middle_of(world, world.things[row]).position
    offsets = centres - ray.start
    along_m = offsets @ ray.direction
    miss_m = np.linalg.norm(offsets - np.outer(along_m, ray.direction), axis=1)
    return along_m, miss_m, np.array([math.hypot(*thing.size) / 2 for thing in world.things])


def _into_sphere(ray: Ray, half: Vector) -> tuple[float, Vector] | None:
    nearest_m = -dot(ray.start, ray.direction)
    inside = half[0] ** 2 - length(ray.at(nearest_m)) ** 2
    if inside < 0 or (distance_m := nearest_m - math.sqrt(inside)) <= 0:
        return None
    return distance_m, unit(ray.at(distance_m), UP)


def _into_box(ray: Ray, half: Vector) -> tuple[float, Vector] | None:
    entry_m, exit_m, normal = 0.0, math.inf, ZERO
    for start, step, side, axis in zip(ray.start, ray.direction, half, AXES, strict=True):
        step = step or 1e-12
        near_m, far_m = sorted(((-side - start) / step, (side - start) / step))
        if near_m > entry_m:
            entry_m, normal = near_m, scale(axis, -math.copysign(1.0, step))
        exit_m = min(exit_m, far_m)
    return (entry_m, normal) if 0 < entry_m <= exit_m else None
