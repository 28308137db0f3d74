"""A noisy sensor that lies still."""

import numpy as np

from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import from_turn, turned

STRINGS = (0.4, 0.0, 0.0)


def resting(noise=1.0):
    """`noise` is in multiples of 1 mm and 0.15 degrees."""
    errors = np.random.default_rng(0).normal(size=(1500, 2, 3)) * noise * [[0.001], [0.0026]]
    rotation = from_turn((1.0, 2.0, 0.5))
    return [Pose(tuple(shift), turned(rotation, tuple(turn))) for shift, turn in errors.tolist()]


def jitter(poses):
    return np.linalg.norm(np.std([apply(pose, STRINGS) for pose in poses[20:]], axis=0))
