"""Where people hold the joints that no sensor measures: small networks, fitted to motion capture.

Each network works in the frame of an anchor and in arm lengths, so it knows nothing of the room's origin,
the player's heading or their size. `benchmarks/fit_prior.py` fits them.
"""

import functools
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiled import compilable
from engine.snapshot import Floats
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import Quaternion, from_axes, normalised, rotate, unrotate
from engine.spatial.vector import (
    FORWARD,
    RIGHT,
    UP,
    ZERO,
    Vector,
    across,
    add_scaled,
    clamp,
    cross,
    dot,
    scale,
    sub,
    unit,
)
from tracking.arm.rows import get_vector, put_vector

Weights = NDArray[np.float32]

# The anchor is the steadiest segment that has a sensor. There is a network for each.
CHEST_ANCHOR, HEAD_ANCHOR, HAND_ANCHOR = range(3)

MEMORIES_S = (0.05, 0.15, 0.5, 2.0)  # each trail is remembered over these times
TRAILS = 3  # the wrist's place beside the anchor, the anchor's place, and the way the anchor faces
# A history holds each trail's last value and a lag for each memory, and then the chest's last +X.
LAST_RIGHT = TRAILS * (1 + len(MEMORIES_S))
HISTORY_ROWS = LAST_RIGHT + 1
CHEST_INERTIA_S = 0.015  # the lag of a guessed chest's heading. It grows with doubt, so the chest cannot spin

POSTURE_FEATURES = 16  # features and outputs are counted in vectors
FEATURES = POSTURE_FEATURES + TRAILS * len(MEMORIES_S)
SHOULDER, UPPER_ARM, FOREARM, HINGE, CHEST, CHEST_RIGHT, CHEST_UP = range(7)
OUTPUTS = 7
LAYERS = (3 * FEATURES, 96, 96, 3 * OUTPUTS)

MAX_REACH = 1.6  # in arm lengths from the anchor. The networks have seen nothing beyond it


class Build(NamedTuple):
    """A right-handed body's measurements."""

    upper_arm_m: float
    forearm_m: float
    shoulder_m: Vector
    size: float


class Guess(NamedTuple):
    """In the room. Its parts are each the likeliest, so need not fit together exactly."""

    chest: Pose
    shoulder: Vector
    upper_arm: Vector  # the bones' directions, towards the hand; shorter than 1 where they are in doubt
    forearm: Vector
    hinge: Vector  # the upper arm's +Y, about which the elbow bends


@functools.cache
def shipped_weights() -> Weights:
    """A row for each anchor: layer after layer, the biases and then the weights from each input."""
    return np.array(np.load(Path(__file__).with_name("prior.npy")), np.float32)


@compilable
def level(rotation: Quaternion) -> Quaternion:
    """The nearest upright rotation. Unlike a heading, it holds steady when looking straight up or down."""
    return normalised((0.0, rotation[1], 0.0, rotation[3] + math.copysign(1e-9, rotation[3])))


@compilable
def anchor_frame(kind: int, anchor: Pose, build: Build) -> Pose:
    if kind == CHEST_ANCHOR:
        return Pose(apply(anchor, build.shoulder_m), anchor.rotation)
    return Pose(anchor.position, level(anchor.rotation)) if kind == HEAD_ANCHOR else anchor


@compilable
def observe(
    kind: int,
    anchor: Pose,
    hand: Pose,
    offhand: Pose,
    has_offhand: bool,
    build: Build,
    step_s: float,
    history: Floats,
) -> Floats:
    """A network's input, with every part scaled to vary by about 1.

    Moves `history` on by `step_s`, or with a step of zero starts it afresh.
    """
    origin, axes = anchor_frame(kind, anchor, build)
    per_arm = 1.0 / (build.upper_arm_m + build.forearm_m)
    reach = _within_reach(scale(sub(hand.position, origin), per_arm))
    facing = rotate(anchor.rotation, FORWARD)
    off = 1.0 if has_offhand and kind != CHEST_ANCHOR else 0.0  # it only helps to find the chest
    axis, fingers, knuckles = unit(reach, ZERO), rotate(hand.rotation, RIGHT), rotate(hand.rotation, UP)
    posture = (
        across(fingers, axis),  # these four say which way round the arm's axis the hand is turned
        cross(fingers, axis),
        across(knuckles, axis),
        cross(knuckles, axis),
        scale(reach, 2.0),
        scale(reach, 4.0 * (math.sqrt(dot(reach, reach)) - 0.8)),
        fingers,
        knuckles,
        rotate(hand.rotation, FORWARD),
        UP,
        facing,
        rotate(anchor.rotation, UP),
        scale(_within_reach(scale(sub(offhand.position, origin), per_arm)), 2.0 * off),
        scale(rotate(offhand.rotation, RIGHT), off),
        scale(rotate(offhand.rotation, UP), off),
    )
    features = np.empty((FEATURES, 3))
    for row, vector in enumerate(posture):
        put_vector(features, row, unrotate(axes, vector))
    upper_arm, width = build.upper_arm_m * per_arm, build.shoulder_m[0] * per_arm
    put_vector(
        features,
        len(posture),
        (clamp(10 * upper_arm - 5, -1.5, 1.5), clamp(10 * width - 3.5, -1.5, 1.5), off),
    )

    row = POSTURE_FEATURES
    for trail, now in enumerate((reach, scale(origin, per_arm), facing)):
        last = trail * (1 + len(MEMORIES_S))
        moved = sub(now, get_vector(history, last))
        put_vector(history, last, now)
        for index, memory_s in enumerate(MEMORIES_S):
            lag = _lag(get_vector(history, last + 1 + index), moved, step_s / memory_s)
            put_vector(history, last + 1 + index, lag)
            put_vector(features, row, scale(unrotate(axes, lag), 1.0 / math.sqrt(0.25 + dot(lag, lag))))
            row += 1
    return features


@compilable
def guess(
    kind: int, anchor: Pose, features: Floats, weights: Weights, build: Build, step_s: float, history: Floats
) -> Guess:
    frame, out = anchor_frame(kind, anchor, build), _run_network(weights[kind], features)
    for row in range(OUTPUTS):
        put_vector(out, row, rotate(frame.rotation, get_vector(out, row)))
    arm_m = build.upper_arm_m + build.forearm_m
    up = unit(get_vector(out, CHEST_UP), UP)
    inertia = CHEST_INERTIA_S / step_s if step_s > 0.0 else 0.0
    right = add_scaled(get_vector(out, CHEST_RIGHT), get_vector(history, LAST_RIGHT), inertia)
    right = unit(across(right, up), RIGHT)
    put_vector(history, LAST_RIGHT, right)
    chest = Pose(add_scaled(frame.position, get_vector(out, CHEST), arm_m), from_axes(right, up))
    return Guess(
        anchor if kind == CHEST_ANCHOR else chest,
        add_scaled(frame.position, get_vector(out, SHOULDER), arm_m),
        get_vector(out, UPPER_ARM),
        get_vector(out, FOREARM),
        get_vector(out, HINGE),
    )


@compilable
def _within_reach(reach: Vector) -> Vector:
    return scale(reach, MAX_REACH / max(math.sqrt(dot(reach, reach)), MAX_REACH))


@compilable
def _lag(before: Vector, moved: Vector, memories: float) -> Vector:
    """How far a value is ahead of its own running mean. Exact for even movement, so at any rate."""
    if memories == 0.0:
        return ZERO
    kept = math.exp(-memories)
    return add_scaled(scale(before, kept), moved, (1.0 - kept) / memories)


@compilable
def _run_network(weights: Weights, features: Floats) -> Floats:
    values = np.empty(LAYERS[0], np.float32)
    for index in range(LAYERS[0]):
        values[index] = features[index // 3, index % 3]
    start = 0
    for layer in range(1, len(LAYERS)):
        width = LAYERS[layer]
        sums = weights[start : start + width].copy()
        for value in values:
            start += width
            if layer == 1 or value > 0.0:  # the hidden layers are rectified
                row = weights[start : start + width]
                for index in range(width):
                    sums[index] += value * row[index]
        start += width
        values = sums
    out = np.empty((OUTPUTS, 3))
    for index in range(LAYERS[-1]):
        out[index // 3, index % 3] = values[index]
    return out
