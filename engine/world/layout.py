"""From the scene graph's nodes to the arrays that are stepped, and the looks that are drawn."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.snapshot import Floats, Line, Thing
from engine.spatial.pose import ORIGIN, Pose, compose
from engine.spatial.rotation import normalised, rotate
from engine.spatial.vector import UP, dot
from engine.world import state as columns
from engine.world.file import WorldFile
from engine.world.graph import Node
from engine.world.objects import BALL_KINDS, Ball, Key, Leaf, Paddle, Racquet, Surface, Transform, Wall
from engine.world.state import ROOM, set_pose, set_vector

DISC_INERTIA = 0.25  # about a diameter, which is how a hit on the face turns it


class Layout(NamedTuple):
    state: Floats
    keys: Floats  # time and pose: the paths of all driven nodes, end to end


def lay_out(file: WorldFile, nodes: Sequence[Node]) -> Layout:
    state = np.zeros((len(nodes), columns.COLUMNS))
    state[ROOM, columns.GRAVITY], state[ROOM, columns.AIR_DENSITY] = file.gravity, file.air_density
    state[ROOM, columns.PACE] = 1.0
    keys: list[Key] = []
    poses: list[Pose] = []
    for row, node in enumerate(nodes):
        path = _path(node.transform)
        parent = poses[node.parent] if poses else ORIGIN
        poses.append(compose(parent, Pose(path[0][1:4], path[0][4:])))
        set_pose(state, row, columns.POSE, poses[row])
        set_pose(state, row, columns.END_POSE, poses[row])
        normal = rotate(poses[row].rotation, UP)
        state[row, columns.PLANE : columns.PLANE + 4] = (*normal, dot(normal, poses[row].position))
        state[row, columns.MOTION] = _motion(node, state[node.parent, columns.MOTION] == columns.DRIVEN)
        if state[row, columns.MOTION] == columns.DRIVEN:
            if isinstance(node.leaf, Racquet):  # a tracked transform is a path whose two keys keep changing
                path = [path[0], path[0]]
            set_vector(state, row, columns.PARENT, (node.parent, len(keys), len(keys) + len(path) - 1))
            keys += path
        if isinstance(node.leaf, Ball):
            _fill_ball(state, row, node.leaf, parent)
        elif node.leaf:
            _fill_surface(state, row, node.leaf)
    return Layout(state, np.array(keys, float).reshape(-1, 8))


def look(name: str, leaf: Leaf) -> Thing:
    if isinstance(leaf, Ball):
        across_m = 2 * (leaf.radius or BALL_KINDS[leaf.kind].radius_m)
        return Thing(name, "ball", (across_m, across_m, across_m), leaf.colour)
    if isinstance(leaf, Paddle):
        size = (2 * leaf.radius, leaf.thickness, 2 * leaf.radius)
        return Thing(name, "racquet" if isinstance(leaf, Racquet) else "disc", size, leaf.colour)
    lines = tuple(Line(line.start, line.end, line.width, line.colour) for line in leaf.lines)
    return Thing(name, "plate", (leaf.size[0], 0.0, leaf.size[1]), leaf.colour, leaf.finish, lines)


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
    return columns.FREE if isinstance(node.leaf, Paddle) and node.leaf.mass else columns.STILL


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


def _fill_surface(state: Floats, row: int, surface: Surface) -> None:
    state[row, columns.RESTITUTION] = columns.UNSTATED if surface.restitution is None else surface.restitution
    state[row, columns.FRICTION] = columns.UNSTATED if surface.friction is None else surface.friction
    state[row, columns.ROLLING_RESISTANCE] = surface.rolling_resistance
    if isinstance(surface, Wall):
        state[row, columns.HALF_SIZE : columns.HALF_SIZE + 2] = surface.size[0] / 2, surface.size[1] / 2
        state[row, columns.RADIUS] = math.hypot(*surface.size) / 2
    elif isinstance(surface, Paddle):
        state[row, columns.RADIUS], state[row, columns.HALF_THICKNESS] = surface.radius, surface.thickness / 2
        state[row, columns.MASS], state[row, columns.INERTIA] = surface.mass or 0.0, DISC_INERTIA
