"""Snapshots to draw, made without a world."""

import math

import numpy as np

from engine.display.view import looking_at, perspective
from engine.snapshot import RACQUET_SHAFT_M, Body, Evidence, Line, Score, Snapshot, Thing
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import NO_ROTATION, from_turn, multiply, rotate
from engine.spatial.vector import add

QUARTER = math.pi / 2
VIEW = perspective(looking_at((0.3, 1.7, 2.6), (0.0, 0.5, -2.0)), math.radians(50), 16 / 9)
CONTROLS = (("Mouse", "move"), ("Click", "swing"), ("Space", "serve"), ("C", "centre"), ("Esc", "pause"))


def ball(position, colour="#2050ff", diameter=0.057, name="ball", rotation=NO_ROTATION):
    return Thing(name, "ball", (diameter,) * 3, colour), Pose(position, rotation)


def plate(name, size, position, turn=(0.0, 0.0, 0.0), colour="#e8e6df", finish="paint", lines=()):
    return Thing(name, "plate", (size[0], 0.0, size[1]), colour, finish, lines), Pose(
        position, from_turn(turn)
    )


def court():
    """Closed, and 3.6 by 6 by 2.6 metres, with the front wall at z = -4.2."""
    stripes = tuple(Line((-1.8, z), (1.8, z), 0.04, "#c8321e") for z in (-0.6, 0.4))
    return [
        plate("floor", (3.6, 6), (0, 0, -1.2), colour="#dcb27a", finish="wood", lines=stripes),
        plate("ceiling", (3.6, 6), (0, 2.6, -1.2), (math.pi, 0, 0)),
        plate("front", (3.6, 2.6), (0, 1.3, -4.2), (QUARTER, 0, 0), lines=stripes[:1]),
        plate("back", (3.6, 2.6), (0, 1.3, 1.8), (-QUARTER, 0, 0), "#a8d0e8", "glass"),
        plate("left", (2.6, 6), (-1.8, 1.3, -1.2), (0, 0, -QUARTER)),
        plate("right", (2.6, 6), (1.8, 1.3, -1.2), (0, 0, QUARTER)),
    ]


def player(chest=(0.0, 0.42, 0.0), swing_rad=0.0, evidence=(Evidence.INFERRED,) * 8):
    """A right-handed body, and the racquet that it holds."""
    poses = [Pose(chest, NO_ROTATION), Pose(add(chest, (0.0, 0.17, 0.0)), NO_ROTATION)]
    for side, droop, bend in ((1, 0.75, 0.5 + swing_rad), (-1, 1.1, 1.2)):
        upper = Pose(add(chest, (0.18 * side, 0.0, 0.0)), from_turn((0.0, 0.0, -side * droop)))
        fore = Pose(apply(upper, (0.29 * side, 0.0, 0.0)), from_turn((0.0, side * bend, 0.0)))
        hand = Pose(apply(fore, (0.26 * side, 0.0, 0.0)), multiply(fore.rotation, from_turn((1.2, 0, 0))))
        poses += [upper, fore, hand]
    shaft = multiply(poses[4].rotation, from_turn((0.0, 1.0, 0.0)))
    head = add(apply(poses[4], (0.08, -0.025, 0.0)), rotate(shaft, (RACQUET_SHAFT_M, 0.0, 0.0)))
    racquet = Thing("racquet", "racquet", (0.3, 0.02, 0.3), "#ff5a36"), Pose(head, shaft)
    return Body(rows(poses), evidence, left_handed=False), racquet


def rows(poses):
    return np.array([(*pose.position, *pose.rotation) for pose in poses], float).reshape(-1, 7)


def snapshot(placed, bodies=(), time_s=0.0, contacts=()):
    things = tuple(thing for thing, _ in placed)
    return Snapshot(time_s, things, rows(pose for _, pose in placed), tuple(bodies), contacts, Score(), 0)
