"""From the scene graph's nodes to the arrays that are stepped, and the looks that are drawn."""

import math
import re
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from engine.errors import UserError
from engine.snapshot import Floats, Flow, Line, Thing
from engine.spatial.pose import ORIGIN, Pose, apply, compose
from engine.spatial.rotation import normalised, rotate
from engine.spatial.vector import UP, ZERO, Vector, dot, scale
from engine.world import state as columns
from engine.world.assets import WIDEST_M, Assets
from engine.world.file import Room, WorldFile
from engine.world.graph import Node
from engine.world.objects import (
    BALL_KINDS,
    Ball,
    Field,
    Key,
    Leaf,
    Modelled,
    Paddle,
    Portal,
    Racquet,
    Solid,
    Sound,
    Surface,
    Transform,
    Trigger,
    Volume,
    Wall,
)
from engine.world.slots import FIELDS, colour_vector
from engine.world.state import ROOM, set_pose, set_vector

SOUND_M, SOUND_KG = 0.12, 0.1  # how large a sound is drawn, and how heavy it is to a spring
SOLID_M = (0.5, 0.5, 0.5)
MOST_VALUES = 32  # names, among all the objects' own
VOLUMES = {"box": columns.BOX, "sphere": columns.ELLIPSOID, "cylinder": columns.CYLINDER}
DISC_INERTIA = 0.25  # about a diameter, which is how a hit on the face turns it


class Layout(NamedTuple):
    state: Floats
    keys: Floats  # time and pose: the paths of all driven nodes, end to end
    own_columns: dict[str, int]  # for each name in the objects' own values


def lay_out(
    file: WorldFile, room: Room, nodes: Sequence[Node], assets: Assets, skipped: Container[int]
) -> Layout:
    """The rows of `skipped` leaves get only their own values."""
    state, own_columns = _with_values(file, nodes)
    state[ROOM, columns.GRAVITY] = file.gravity if room.gravity is None else room.gravity
    state[ROOM, columns.AIR_DENSITY] = file.air_density if room.air_density is None else room.air_density
    state[:, columns.POINTS] = 1.0
    state[ROOM, columns.PACE] = 1.0
    keys: list[Key] = []
    poses: dict[int, Pose] = {}
    for row, node in enumerate(nodes):
        if row in skipped:
            continue
        path = _path(node.transform)
        parent = poses.get(node.parent, ORIGIN)
        poses[row] = compose(parent, Pose(path[0][1:4], path[0][4:]))
        set_pose(state, row, columns.POSE, poses[row])
        set_pose(state, row, columns.END_POSE, poses[row])
        state[row, columns.MOTION] = _motion(node, state[node.parent, columns.MOTION] == columns.DRIVEN)
        if state[row, columns.MOTION] == columns.DRIVEN:
            if isinstance(node.leaf, Racquet):  # a tracked transform is a path whose two keys keep changing
                path = [path[0], path[0]]
            set_vector(state, row, columns.PARENT, (node.parent, len(keys), len(keys) + len(path) - 1))
            keys += path
        if node.leaf:
            set_vector(state, row, columns.COLOUR, colour_vector(node.leaf.colour))
        match node.leaf:
            case Ball():
                _fill_ball(state, row, node.leaf, parent)
            case Surface():
                _fill_surface(state, row, node.leaf, poses[row], assets)
            case Volume():
                _fill_volume(state, row, node.leaf)
            case Sound():
                set_vector(state, row, columns.VELOCITY, rotate(parent.rotation, node.leaf.velocity))
                state[row, columns.RADIUS], state[row, columns.MASS] = SOUND_M / 2, SOUND_KG
    return Layout(state, np.array(keys, float).reshape(-1, 8), own_columns)


def look(name: str, leaf: Leaf, assets: Assets) -> Thing:
    thing = _plain_look(name, leaf, assets)
    if not (isinstance(leaf, Modelled) and leaf.models):
        return thing
    where = f'object "{name}": {"model" if leaf.model else "frames: model"}'
    models = [assets.model(file, where) for file in leaf.models]
    if (span_m := leaf.scale * max(max(model.size) for model in models)) > WIDEST_M:
        raise UserError(f"{where} is {span_m:.3g} m across; give it a scale, such as 0.001 for millimetres")
    return replace(thing, models=tuple(model.path for model in models), scale=leaf.scale)


def _plain_look(name: str, leaf: Leaf, assets: Assets) -> Thing:
    match leaf:
        case Ball():
            across_m = 2 * (leaf.radius or BALL_KINDS[leaf.kind].radius_m)
            return Thing(name, "ball", (across_m, across_m, across_m), leaf.colour)
        case Paddle():
            size = (2 * leaf.radius, leaf.thickness, 2 * leaf.radius)
            return Thing(name, "racquet" if isinstance(leaf, Racquet) else "disc", size, leaf.colour)
        case Wall():
            lines = tuple(Line(line.start, line.end, line.width, line.colour) for line in leaf.lines)
            return Thing(name, "plate", (leaf.size[0], 0.0, leaf.size[1]), leaf.colour, leaf.finish, lines)
        case Solid():
            form = "box" if leaf.shape == "none" else leaf.shape
            return Thing(name, "solid", _bounds(leaf, assets)[1], leaf.colour, form=form)
        case Field():
            flow = Flow(leaf.flow, leaf.swirl, leaf.outward)
            return Thing(name, "field", leaf.size, leaf.colour, form=leaf.shape, flow=flow)
        case Trigger():
            return Thing(name, "trigger", leaf.size, leaf.colour, form=leaf.shape)
        case Portal():
            return Thing(name, "portal", (*leaf.size, 0.0), leaf.colour, label=leaf.to or "")
        case Sound():
            return Thing(name, "sound", (SOUND_M, SOUND_M, SOUND_M), leaf.colour)


def _bounds(solid: Solid, assets: Assets) -> tuple[Vector, Vector]:
    """The centre and size of its shape. What is round takes its largest width."""
    centre, size = ZERO, solid.size or SOLID_M
    if solid.models:
        model = assets.model(solid.models[0], f'object "{solid.name}": model')
        centre, size = scale(model.centre, solid.scale), solid.size or scale(model.size, solid.scale)
    x, y, z = (max(extent, 1e-3) for extent in size)
    if solid.shape == "sphere":
        x = y = z = max(x, y, z)
    return centre, (max(x, z), y, max(x, z)) if solid.shape == "cylinder" else (x, y, z)


def _with_values(file: WorldFile, nodes: Sequence[Node]) -> tuple[Floats, dict[str, int]]:
    """An empty state, but for the room's and the objects' own values."""
    owners = {ROOM: file.values} | {
        row: n.leaf.values for row, n in enumerate(nodes) if n.leaf and n.leaf.values
    }
    own_columns: dict[str, int] = {}
    for row, values in owners.items():
        where = f'object "{nodes[row].name}": values' if row else "values"
        for key in values:
            if key.lower() in FIELDS or not re.fullmatch(r"[\w-]+", key):
                raise UserError(
                    f'{where}: "{key}" cannot name a value; use one word, and not {", ".join(FIELDS)}'
                )
            own_columns.setdefault(key.lower(), columns.COLUMNS + 3 * len(own_columns))
        if len(own_columns) > MOST_VALUES:
            raise UserError(f"{where}: a room may have {MOST_VALUES} names for values; use fewer")
    state = np.zeros((len(nodes), columns.COLUMNS + 3 * len(own_columns)))
    for row, values in owners.items():
        for key, value in values.items():
            state[row, own_columns[key.lower()] : own_columns[key.lower()] + 3] = value
    return state, own_columns


def _path(transform: Transform) -> list[Key]:
    keys = transform.path or ((0.0, *transform.position, *transform.rotation),)
    return [(*key[:4], *normalised(key[4:])) for key in keys]


def _motion(node: Node, carried: bool) -> float:
    if node.transform.path or isinstance(node.leaf, Racquet):
        return columns.DRIVEN
    if isinstance(node.leaf, Ball):  # a group only says where a ball starts
        return columns.FREE
    if carried:
        return columns.DRIVEN
    loose = isinstance(node.leaf, Sound) or (isinstance(node.leaf, Paddle) and node.leaf.mass)
    return columns.FREE if loose else columns.STILL


def _fill_ball(state: Floats, row: int, ball: Ball, parent: Pose) -> None:
    kind = BALL_KINDS[ball.kind]
    slow, fast = kind.restitution_slow, kind.restitution_fast
    if ball.restitution is not None:
        slow = fast = ball.restitution
    set_vector(state, row, columns.VELOCITY, rotate(parent.rotation, ball.velocity))
    set_vector(state, row, columns.SPIN, rotate(parent.rotation, ball.spin))
    set_vector(state, row, columns.RESTITUTION, (slow, fast, kind.softening_mps))
    state[row, columns.RADIUS] = ball.radius or kind.radius_m
    state[row, columns.MASS] = ball.mass or kind.mass_kg
    state[row, columns.INERTIA] = kind.inertia
    state[row, columns.FRICTION] = kind.friction if ball.friction is None else ball.friction


def _fill_surface(state: Floats, row: int, surface: Surface, pose: Pose, assets: Assets) -> None:
    centre, normal = pose.position, rotate(pose.rotation, UP)
    state[row, columns.RESTITUTION] = columns.UNSTATED if surface.restitution is None else surface.restitution
    state[row, columns.FRICTION] = columns.UNSTATED if surface.friction is None else surface.friction
    state[row, columns.ROLLING_RESISTANCE] = surface.rolling_resistance
    if isinstance(surface, Wall):
        state[row, columns.HALF_SIZE : columns.HALF_SIZE + 2] = surface.size[0] / 2, surface.size[1] / 2
        state[row, columns.RADIUS] = math.hypot(*surface.size) / 2
    elif isinstance(surface, Paddle):
        state[row, columns.RADIUS], state[row, columns.HALF_THICKNESS] = surface.radius, surface.thickness / 2
        state[row, columns.MASS], state[row, columns.INERTIA] = surface.mass or 0.0, DISC_INERTIA
    elif isinstance(surface, Solid):
        offset, size = _bounds(surface, assets)
        (x, y, z), centre = scale(size, 0.5), apply(pose, offset)
        halves = {"sphere": (columns.SPHERE, 0.0), "cylinder": (0.0, 0.0)}.get(surface.shape, (x, z))
        set_vector(state, row, columns.CENTRE, offset)
        state[row, columns.HALF_SIZE : columns.HALF_SIZE + 2], state[row, columns.HALF_THICKNESS] = halves, y
        state[row, columns.RADIUS] = math.hypot(x, z) if surface.shape == "box" else x
    state[row, columns.REACH] = state[row, columns.RADIUS] + math.dist(centre, pose.position)
    state[row, columns.PLANE : columns.PLANE + 4] = (*normal, dot(normal, centre))


def _fill_volume(state: Floats, row: int, volume: Volume) -> None:
    state[row, columns.VOLUME] = VOLUMES[volume.shape]
    set_vector(state, row, columns.HALF_EXTENT, scale(volume.size, 0.5))
    if isinstance(volume, Field):
        state[row, columns.FLOW : columns.POINTS] = (*volume.flow, volume.swirl, volume.outward, volume.fade)
    elif isinstance(volume, Trigger):
        state[row, columns.POINTS] = volume.points
