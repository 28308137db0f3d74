"""What the editor draws among the objects: outlines, and lines from whatever acts on the chosen one."""

import itertools
from collections.abc import Iterator, Sequence

from engine.display.overlay import Mark
from engine.spatial.pose import apply
from engine.spatial.vector import UP, Vector, add_scaled, distance, lerp, scale, sub
from engine.world.file import Table
from engine.world.world import World
from ui.editor.picking import Ray, hits, is_round, middle_of, parts_of
from ui.theme import QUIET_INK

THIN_RAD, THICK_RAD = 0.0017, 0.0025  # half widths
BEAD_RAD, BEAD_S = 0.006, 1.4  # a bead runs along each line, the way that it acts
RING_RAD = 0.02
ROOM_LINE_M = 0.7  # the room acts from above
INKS = {
    "gravity": "#b48cff",
    "air": "#9fd8ff",
    "attract": "#ff7ac6",
    "spring": "#ffe14d",
    "wind": "#39c6f0",
    "push": "#ff9442",
    "bounce": "#3ecf8e",
    "trigger": "#ffb92e",
    "colour": "#ff6b5e",
}


def ink_of(do: Sequence[Table]) -> str:
    """That of a cell's last interaction, but bounce's only if it is alone: nearly every cell has it."""
    names = sorted((item["name"] for item in do), key=lambda name: name != "bounce")
    return INKS.get(names[-1], QUIET_INK) if names else QUIET_INK


def line(start: Vector, end: Vector, colour: str, half_rad: float = THIN_RAD, strength: float = 1.0) -> Mark:
    return Mark("line", start, half_rad, colour, strength, (sub(end, start), UP))


def outline(world: World, name: str, eye: Vector, colour: str, half_rad: float) -> Iterator[Mark]:
    """Of the object, or of each part of a group or an instance."""
    parts = parts_of(world, name) if name != "room" else ()
    for thing in (thing for thing in world.things if thing.name in parts):
        pose = middle_of(world, thing)
        if is_round(thing):
            radius_m = max(0.55 * thing.size[0], 0.5 * thing.size[0] + RING_RAD * distance(eye, pose[0]) / 2)
            yield Mark("target", pose.position, radius_m, colour)
            continue
        corners = set(itertools.product(*((-side / 2, side / 2) for side in thing.size)))
        for a, b in itertools.combinations(sorted(corners), 2):
            if sum(p != q for p, q in zip(a, b, strict=True)) == 1:
                yield line(apply(pose, (a[0], a[1], a[2])), apply(pose, (b[0], b[1], b[2])), colour, half_rad)


def influence(world: World, actor: str, target: str, colour: str, eye: Vector, bold: bool) -> Iterator[Mark]:
    if actor == target or target not in world.leaves or actor not in (*world.leaves, "room"):
        return
    end = world.position(target)
    start = add_scaled(end, UP, ROOM_LINE_M) if actor == "room" else world.position(actor)
    if colour == INKS["bounce"] and not bold:  # most things do just that, and would hide the rest
        yield line(start, end, colour, THIN_RAD / 2, 0.55)
        return
    yield line(start, end, colour, THICK_RAD)
    bead = lerp(start, end, world.time_s / BEAD_S % 1)
    yield Mark("pointer", bead, BEAD_RAD * distance(eye, bead), colour)


def plumb_line(world: World, name: str, colour: str) -> Iterator[Mark]:
    """To the surface below, which shows how far away a thing in the air is."""
    down = Ray(world.position(name), scale(UP, -1.0))
    for hit in hits(world, down, {name})[:1]:
        yield line(down.start, down.at(hit.distance_m), colour, strength=0.7)
        yield Mark("landing", down.at(hit.distance_m), 0.12, colour)
