"""What one object can do to another.

Each interaction is a function that is compiled on its own. It is called once a step for each rule, with the
rows of those that act, the rows of those acted upon, and its slots. Forces only add, and read the old state,
so their order does not matter. On the diagonal the room stands in as the one that acts.
"""

import math

from engine.snapshot import Floats
from engine.spatial.vector import ZERO, clamp, cross, dot, length, lerp, scale, sub, unit
from engine.world import state as columns
from engine.world.access import add_to, is_steady, read_number, read_vector, slot
from engine.world.flight import fly
from engine.world.slots import MOVABLE, SELF, SURFACES, Slot, interaction
from engine.world.state import ROOM, Rows, Step, add_vector, set_vector, vector_at
from engine.world.triggers import report_bounces, report_entries
from engine.world.volumes import midway, reaches

DRAG_COEFFICIENT = 0.5  # of a smooth sphere
MOST_GRIP = 100.0

INTO = Slot("output", "to.acceleration", "what it adds to")
SOURCE = Slot("vector", "from.position", "where it pulls to", "m")
PLACE = Slot("vector", "to.position", "where it pulls from", "m")


@interaction(
    strength=Slot("number", "room.gravity", "", "m/s^2"),
    direction=Slot("vector", [0.0, -1.0, 0.0]),
    into=INTO,
)
def gravity(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    """Pulls evenly: straight down and by the room's gravity, unless told otherwise."""
    state, strength, direction, into = step.state, slot(values, 0), slot(values, 1), slot(values, 2)
    for actor in actors:
        if actor == ROOM and is_steady(strength) and is_steady(direction) and into[1] == columns.ACCELERATION:
            pull = scale(read_vector(state, direction, ROOM, ROOM), read_number(state, strength, ROOM, ROOM))
            paced = state[ROOM, columns.PACE] ** 2
            for row in targets:  # as in every court, so made quick
                add_vector(state, row, columns.ACCELERATION, pull, paced)
            continue
        for row in targets:
            if reaches(state, actor, row):
                way = read_vector(state, direction, actor, row)
                add_to(state, into, row, scale(way, read_number(state, strength, actor, row)))


@interaction(("room",), ("ball",))
def air(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    """Drag, and the Magnus lift of a spinning ball."""
    state = step.state
    for row in targets:
        radius_m = state[row, columns.RADIUS]
        per_m = state[ROOM, columns.AIR_DENSITY] * math.pi * radius_m**2 / (2 * state[row, columns.MASS])
        velocity = midway(state, row, columns.VELOCITY, columns.LAST_ACCELERATION)
        speed = length(velocity)
        if speed > 1e-6:
            sideways = cross(vector_at(state, row, columns.SPIN), velocity)
            if per_m * speed * step.span_s > 1.0:  # only a balloon at speed, which would be unstable
                per_m = 1 / (speed * step.span_s)
            lift = per_m * radius_m * speed**2 / (speed**2 + 2 * radius_m * length(sideways))  # S / (1 + 2 S)
            add_vector(state, row, columns.ACCELERATION, sideways, lift)
            state[row, columns.DAMPING] += per_m * DRAG_COEFFICIENT * speed


@interaction(
    strength=Slot("number", 1.0, "negative repels", "m^3/s^2"),
    power=Slot("number", 2.0, "of the distance", "", -4, 8),
    source=SOURCE,
    place=PLACE,
    into=INTO,
)
def attract(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    """Accelerates towards the other's centre, by strength over distance squared."""
    state, strength, power = step.state, slot(values, 0), slot(values, 1)
    source, place, into = slot(values, 2), slot(values, 3), slot(values, 4)
    for actor in actors:
        for row in targets:
            if reaches(state, actor, row):
                towards = sub(read_vector(state, source, actor, row), read_vector(state, place, actor, row))
                apart_m = max(length(towards), state[row, columns.RADIUS])  # the pull fades inside a ball
                exponent = read_number(state, power, actor, row)
                weakening = apart_m * (apart_m * apart_m if exponent == 2.0 else apart_m**exponent)
                add_to(state, into, row, scale(towards, read_number(state, strength, actor, row) / weakening))


@interaction(
    stiffness=Slot("number", 1.0, "", "N/m", 0, 1e9),
    length=Slot("number", 0.0, "at rest", "m", 0, 1e4),
    damping=Slot("number", 0.0, "along the spring", "N s/m", 0),
    source=SOURCE,
    place=PLACE,
    into=INTO,
)
def spring(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    """Ties it to the other's centre, with a force that grows with the stretch."""
    state, stiffness, rest, damping = step.state, slot(values, 0), slot(values, 1), slot(values, 2)
    source, place, into = slot(values, 3), slot(values, 4), slot(values, 5)
    for actor in actors:
        for row in targets:
            if reaches(state, actor, row):
                towards = sub(read_vector(state, source, actor, row), read_vector(state, place, actor, row))
                along, stretch_m = unit(towards, ZERO), length(towards) - read_number(state, rest, actor, row)
                parting = sub(
                    midway(state, actor, columns.VELOCITY, columns.LAST_ACCELERATION),
                    midway(state, row, columns.VELOCITY, columns.LAST_ACCELERATION),
                )
                force = read_number(state, stiffness, actor, row) * stretch_m
                force += (
                    read_number(state, damping, actor, row) * dot(parting, along) / state[ROOM, columns.PACE]
                )
                add_to(state, into, row, scale(along, force / state[row, columns.MASS]))


@interaction(
    flow=Slot("vector", "from.field", "the wind's velocity", "m/s"),
    grip=Slot("number", 1.0, "how quickly it takes hold", "1/s", 0, MOST_GRIP),
)
def wind(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    """Brings its velocity towards that of the flow."""
    state, flow, grip = step.state, slot(values, 0), slot(values, 1)
    pace = state[ROOM, columns.PACE]
    for actor in actors:
        for row in targets:
            if reaches(state, actor, row):
                per_s = clamp(read_number(state, grip, actor, row), 0.0, MOST_GRIP) * pace
                add_vector(
                    state, row, columns.ACCELERATION, read_vector(state, flow, actor, row), per_s * pace
                )
                state[row, columns.DAMPING] += per_s


@interaction(
    by=Slot("vector", "from.field", "", "m/s^2"), strength=Slot("number", 1.0, "times this"), into=INTO
)
def push(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    """Accelerates it by a field's value, or by any other vector."""
    state, by, strength, into = step.state, slot(values, 0), slot(values, 1), slot(values, 2)
    for actor in actors:
        for row in targets:
            if reaches(state, actor, row):
                amount = scale(read_vector(state, by, actor, row), read_number(state, strength, actor, row))
                add_to(state, into, row, amount)


@interaction((*SURFACES, "ball"), ("ball",))
def bounce(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    """Makes it solid to a ball."""
    offers = step.offers  # of surfaces; one ball meets another in crowd.py
    if offers[ROOM, 0]:  # they were made in the scene's first step, and stand
        return
    for row in targets:
        count = offers[row, 0]
        for index in range(len(actors)):
            offers[row, count + 1 + index] = actors[index]
        offers[row, 0] = count + len(actors)


@interaction(
    ("trigger", "field", "ball", *SURFACES),
    ("ball",),
    points=Slot("number", "from.points"),
    sound=Slot("sound", "", "in place of the trigger's own"),
)
def trigger(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    """Scores and sounds when a ball enters a volume, or bounces off anything else."""
    state, points, sound = step.state, slot(values, 0), slot(values, 1)[1]
    for actor in actors:
        if state[actor, columns.VOLUME] == 0.0:
            report_bounces(step, actor, targets, points, sound)
        else:
            for row in targets:
                report_entries(step, actor, row, points, sound)


@interaction(
    acts_on=(*MOVABLE, "floor", "wall", "solid"),
    by=Slot("number", "to.velocity.length", "the value that is shown"),
    low=Slot("number", 0.0, "the value that is cold"),
    high=Slot("number", 10.0, "the value that is hot"),
    cold=Slot("colour", "#2050ff"),
    hot=Slot("colour", "#ff4020"),
)
def colour(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    """Replaces its colour with one that shows a value."""
    state, by, low, high = step.state, slot(values, 0), slot(values, 1), slot(values, 2)
    cold, hot = slot(values, 3), slot(values, 4)
    for actor in actors:
        for row in targets:
            if reaches(state, actor, row):
                least = read_number(state, low, actor, row)
                part = (read_number(state, by, actor, row) - least) / (
                    read_number(state, high, actor, row) - least
                )
                ends = read_vector(state, cold, actor, row), read_vector(state, hot, actor, row)
                set_vector(
                    state, row, columns.COLOUR, lerp(ends[0], ends[1], min(part, 1.0) if part > 0 else 0.0)
                )


@interaction((SELF,))
def integrate(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
    """Moves a free object by its velocity and acceleration, against the surfaces offered to it."""
    state, offers, contacts = step.state, step.offers, step.contacts
    for row in targets:
        fly(state, offers, contacts, row, step.start_s, step.span_s)


BUILT_IN = (gravity, air, attract, spring, wind, push, bounce, trigger, colour, integrate)

# What each type does to each other type, unless the world file says otherwise.
DEFAULTS = {
    ("room", "ball"): (gravity, air),
    **{(surface, "ball"): (bounce,) for surface in SURFACES},
    ("field", "ball"): (wind,),
    ("trigger", "ball"): (trigger,),
    **{(SELF, kind): (integrate,) for kind in MOVABLE},
}
