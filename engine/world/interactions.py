"""What one object can do to another.

Each interaction is a struct that declares its parameters, the types that it joins, and a function `act` that
is compiled on its own. `act` is called once a step for each rule, with the rows of those that act, the rows
of those acted upon, and the parameters' values. Off the diagonal it only adds, so order does not matter.
Forces are taken at the middle of the step, which makes flights second-order and keeps orbits closed.
"""

import math
from typing import Annotated, ClassVar, Literal

import msgspec

from engine.compiled import compilable
from engine.properties import quantity
from engine.snapshot import Floats
from engine.spatial.vector import Vector, add_scaled, cross, length, sub
from engine.world import state as columns
from engine.world.flight import fly
from engine.world.state import ROOM, Rows, Step, add_vector, vector_at

SELF = "self"  # as the one that acts: the diagonal of the matrix
SURFACES = ("floor", "wall", "paddle", "racquet")
DRAG_COEFFICIENT = 0.5  # of a smooth sphere


class Interaction(msgspec.Struct, frozen=True, tag_field="name", tag=str.lower):
    acts_from: ClassVar[tuple[str, ...]] = ("room", "ball", *SURFACES)
    acts_on: ClassVar[tuple[str, ...]] = ("ball",)


class Gravity(Interaction, frozen=True):
    """Pulls straight down, by the room's gravity."""

    @staticmethod
    def act(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
        state = step.state
        pull = state[ROOM, columns.GRAVITY] * state[ROOM, columns.PACE] ** 2 * len(actors)
        for row in targets:
            state[row, columns.ACCELERATION + 1] -= pull


class Air(Interaction, frozen=True):
    """Drag, and the Magnus lift of a spinning ball."""

    acts_from = ("room",)

    @staticmethod
    def act(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
        state = step.state
        for row in targets:
            radius_m = state[row, columns.RADIUS]
            per_m = state[ROOM, columns.AIR_DENSITY] * math.pi * radius_m**2 / (2 * state[row, columns.MASS])
            velocity = _midway(state, row, columns.VELOCITY, columns.LAST_ACCELERATION, step.span_s)
            speed = length(velocity)
            if speed > 1e-6:
                sideways = cross(vector_at(state, row, columns.SPIN), velocity)
                spin_ratio = radius_m * length(sideways) / speed**2  # the lift coefficient is S / (1 + 2 S)
                stable = min(1.0, 1 / (per_m * speed * step.span_s))  # under 1 only for a balloon at speed
                add_vector(
                    state,
                    row,
                    columns.ACCELERATION,
                    sideways,
                    stable * per_m * radius_m / (1 + 2 * spin_ratio),
                )
                state[row, columns.DAMPING] += stable * per_m * DRAG_COEFFICIENT * speed


class Attract(Interaction, frozen=True):
    """Accelerates a ball towards the other's centre, by strength over distance squared."""

    strength: Annotated[float, quantity("m^3/s^2", -1e6, 1e6, "negative repels")] = 1.0

    @staticmethod
    def act(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
        state = step.state
        strength = values[0] * state[ROOM, columns.PACE] ** 2
        for row in targets:
            here = _midway(state, row, columns.POSITION, columns.VELOCITY, step.span_s)
            for actor in actors:
                towards = sub(_midway(state, actor, columns.POSITION, columns.VELOCITY, step.span_s), here)
                distance_m = max(
                    length(towards), state[row, columns.RADIUS]
                )  # the pull fades inside the ball
                add_vector(state, row, columns.ACCELERATION, towards, strength / distance_m**3)


class Bounce(Interaction, frozen=True):
    """Offers a ball a surface, which it will not pass through."""

    acts_from = SURFACES

    @staticmethod
    def act(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
        offers = step.offers
        for row in targets:
            count = offers[row, 0]
            for index in range(len(actors)):
                offers[row, count + 1 + index] = actors[index]
            offers[row, 0] = count + len(actors)


class Integrate(Interaction, frozen=True):
    """Moves a free object by its velocity and acceleration, against the surfaces offered to it."""

    acts_from = (SELF,)
    acts_on = ("ball", "paddle")

    @staticmethod
    def act(step: Step, actors: Rows, targets: Rows, values: Floats) -> None:
        state, offers, contacts = step.state, step.offers, step.contacts
        for row in targets:
            fly(state, offers, contacts, row, step.start_s, step.span_s)


@compilable
def _midway(state: Floats, row: int, column: int, rate_column: int, span_s: float) -> Vector:
    return add_scaled(vector_at(state, row, column), vector_at(state, row, rate_column), span_s / 2)


AnyInteraction = Gravity | Air | Attract | Bounce | Integrate
InteractionName = Literal["gravity", "air", "attract", "bounce", "integrate"]

# What each type does to each other type, unless the world file says otherwise.
DEFAULTS: dict[tuple[str, str], tuple[AnyInteraction, ...]] = {
    ("room", "ball"): (Gravity(), Air()),
    **{(surface, "ball"): (Bounce(),) for surface in SURFACES},
    (SELF, "ball"): (Integrate(),),
    (SELF, "paddle"): (Integrate(),),
}
