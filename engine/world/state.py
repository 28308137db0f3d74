"""A world's state is one array: a row for each node of the scene graph, a column for each field."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import compilable
from engine.snapshot import Floats
from engine.spatial.pose import Pose
from engine.spatial.vector import Vector

Rows = NDArray[np.uint32]  # unsigned, which spares compiled code a test for negative indices

ROOM = 0  # the row of the room, which is the root of the graph

# Where things are, in the room.
POSE = POSITION = 0  # x y z
ROTATION = 3  # x y z w
VELOCITY = 7
SPIN = 10
MOTION_END = 13
# What interactions have added up in this tick. A ball accelerates by ACCELERATION - DAMPING * velocity.
ACCELERATION = 13
DAMPING = 16
# Remembered from the tick before.
LAST_ACCELERATION = 17
RESTING_ON = 20  # the row of the surface that a ball lies or rolls on, else ROOM
PENDING = 21  # 1 if any NEW_ column holds a change
HEAPED_UNTIL = 22  # a time, which is renewed while other balls press on it
CHANGING_END = 23
# What an object is like.
MOTION = 23  # STILL, DRIVEN, FREE or STOPPED
PLANE = 24  # a still surface's +Y in the room, and how far along that it lies
HALF_THICKNESS = 28
RADIUS = 29  # of a ball or a disc; a rectangle's reaches its corners
HALF_SIZE = 30  # a box's or a rectangle's, along X and Z; zero for a disc, and SPHERE for a sphere
MASS = 32  # zero for immovable
INERTIA = 33  # over mass times radius squared
RESTITUTION = 34  # slow, fast, softening speed; a surface's is UNSTATED or one value
FRICTION = 37
ROLLING_RESISTANCE = 38
GHOSTLY = 39  # 1 for a moving surface that balls pass through, for now
# How a driven node gets its pose.
PARENT = 40
FIRST_KEY = 41
LAST_KEY = 42
END_POSE = 43
# The room's own.
GRAVITY = 50
AIR_DENSITY = 51
TIME = 52
PACE = 53  # under 1 in slow motion. A force that does not depend on speed is scaled by its square
SPAN = 54  # of the step under way
STEPS = 55  # in a tick
REACH = 56  # how far a surface extends from its origin, but for its thickness
FIRST_BOUNCE = 57  # the line of the contacts where a ball's bounces in this step start
# What most worlds never touch.
CENTRE = 58  # of a solid's shape, in its own frame
VOLUME = 61  # one of VOLUMES, or zero for what reaches everywhere
HALF_EXTENT = 62
FLOW = 65
SWIRL = 68
OUTWARD = 69
FADE = 70
POINTS = 71
COLOUR = 72
BEFORE = 75  # where a ball was as the step began, if a trigger watches it
# Changes that wait until every cell has read the old state.
NEW_POSITION = 78
NEW_VELOCITY = 81
NEW_SPIN = 84
COLUMNS = 87  # three more follow for each name in the objects' own `values`

STILL, DRIVEN, FREE, STOPPED = 0.0, 1.0, 2.0, 3.0
UNSTATED = SPHERE = -1.0
VOLUMES = BOX, ELLIPSOID, CYLINDER = 1.0, 2.0, 3.0

# Time, surface, ball, point, normal, speed. For other news the speed is one of these, and a trigger has its
# points and the number of its sound in place of the normal.
CONTACT_COLUMNS = 10
TRIGGERED, BLEW_UP = -1.0, -2.0


class Step(NamedTuple):
    """What every interaction is handed. A step is a tick or a part of one, cut short at a path's key."""

    state: Floats
    offers: Rows  # for each row: how many surfaces it may bounce on, then their rows. The room's is a flag
    contacts: Floats  # row 0 holds the count of those after it, and what that was as the step began
    start_s: float
    span_s: float


Act = Callable[[Step, Rows, Rows, Floats], None]  # given those that act, those acted upon, and its slots


@compilable
def vector_at(array: Floats, row: int, column: int) -> Vector:
    return (array[row, column], array[row, column + 1], array[row, column + 2])


@compilable
def set_vector(array: Floats, row: int, column: int, vector: Vector) -> None:
    array[row, column], array[row, column + 1], array[row, column + 2] = vector


@compilable
def add_vector(array: Floats, row: int, column: int, vector: Vector, factor: float) -> None:
    for axis in range(3):
        array[row, column + axis] += vector[axis] * factor


@compilable
def pose_at(array: Floats, row: int, column: int) -> Pose:
    x, y, z = vector_at(array, row, column + 3)
    return Pose(vector_at(array, row, column), (x, y, z, array[row, column + 6]))


@compilable
def set_pose(array: Floats, row: int, column: int, pose: Pose) -> None:
    set_vector(array, row, column, pose.position)
    set_vector(array, row, column + 3, pose.rotation[:3])
    array[row, column + 6] = pose.rotation[3]


@compilable
def report(
    contacts: Floats, time_s: float, actor: int, row: int, point: Vector, normal: Vector, speed: float
) -> None:
    line = int(contacts[0, 0]) + 1
    if line < len(contacts):
        contacts[0, 0] = line
        set_vector(contacts, line, 0, (time_s, float(actor), float(row)))
        set_vector(contacts, line, 3, point)
        set_vector(contacts, line, 6, normal)
        contacts[line, 9] = speed
