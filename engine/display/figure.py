"""The shape of a player's body: one mesh, each of whose vertices rides on a bone."""

from collections.abc import Mapping

import numpy as np

from engine.display.mesh import TINTED, Mesh, Ring, egg, joined, lathe, mirrored, on_bone, tube

SKIN, HAIR, EYES, LIPS = "#dca47e", "#40291c", "#1c1a20", "#a05a48"
SHIRT, TRIM, SHORTS = TINTED, "#f6f6f2", "#1b2540"
SHIRTS = ("#12a594", "#e8503a", "#8a5cf0", "#f0b020", "#3b82f6", "#e0559c")  # for each body in turn


def figure(models: Mapping[str, Mesh]) -> Mesh:
    """A right-handed player, with these parts in place of its own. A left-handed one is its mirror image.

    The bones are those of `Segment`, then the hips and two legs.
    """
    own = {"chest": _torso, "head": _head, "upper_arm": _upper_arm, "forearm": _forearm, "hand": _fist}
    chest, head, *arm = (models.get(part) or make() for part, make in own.items())
    parts = (chest, head, *arm, *map(mirrored, arm), _hips(), _leg(), _leg())
    return joined(*(on_bone(bone, part) for bone, part in enumerate(parts)))


def _torso() -> Mesh:
    rings = (
        Ring(-0.475, 0.0, 0.0, SHORTS),
        Ring(-0.462, 0.105, 0.072, SHORTS),
        Ring(-0.430, 0.146, 0.100, SHORTS),
        Ring(-0.385, 0.148, 0.102, SHORTS),
        Ring(-0.377, 0.152, 0.106, SHIRT),
        Ring(-0.310, 0.144, 0.100, SHIRT, -0.004),
        Ring(-0.230, 0.152, 0.106, SHIRT, -0.004),
        Ring(-0.164, 0.165, 0.114, SHIRT, -0.004),
        Ring(-0.156, 0.167, 0.114, TRIM, -0.004),
        Ring(-0.122, 0.174, 0.116, TRIM, -0.003),
        Ring(-0.114, 0.176, 0.116, SHIRT, -0.003),
        Ring(-0.050, 0.186, 0.110, SHIRT),
        Ring(0.005, 0.205, 0.094, SHIRT, 0.003),
        Ring(0.036, 0.205, 0.080, SHIRT, 0.003),
        Ring(0.055, 0.175, 0.070, SHIRT, 0.005),
        Ring(0.072, 0.110, 0.064, SHIRT, 0.008),
        Ring(0.081, 0.070, 0.060, SHIRT, 0.008),
        Ring(0.084, 0.066, 0.061, TRIM, 0.008),
        Ring(0.098, 0.057, 0.056, TRIM, 0.007),
        Ring(0.099, 0.048, 0.048, SKIN, 0.006),
        Ring(0.125, 0.045, 0.046, SKIN, 0.004),
        Ring(0.185, 0.044, 0.046, SKIN),
        Ring(0.200, 0.0, 0.0, SKIN),
    )
    return lathe(1, rings, sides=20)


def _head() -> Mesh:
    face = (
        Ring(-0.052, 0.0, 0.0, SKIN, -0.048),
        Ring(-0.044, 0.034, 0.038, SKIN, -0.042),
        Ring(-0.018, 0.059, 0.068, SKIN, -0.024),
        Ring(0.020, 0.073, 0.086, SKIN, -0.013),
        Ring(0.060, 0.079, 0.093, SKIN, -0.008),
        Ring(0.092, 0.080, 0.094, SKIN, -0.007),
        Ring(0.095, 0.086, 0.102, TRIM, -0.003),
        Ring(0.120, 0.084, 0.099, TRIM, -0.003),
        Ring(0.126, 0.085, 0.102, HAIR, -0.003),
        Ring(0.150, 0.074, 0.090, HAIR, -0.004),
        Ring(0.175, 0.046, 0.058, HAIR, -0.005),
        Ring(0.186, 0.0, 0.0, HAIR, -0.005),
    )
    side = joined(
        egg((0.079, 0.052, 0.0), (0.010, 0.023, 0.015), SKIN, sides=6),
        egg((0.031, 0.064, -0.091), (0.009, 0.012, 0.006), EYES, sides=6),
    )
    smile = [(0.024 * x, 0.002 + 0.009 * x * x, -0.097 + 0.002 * x * x) for x in np.linspace(-1, 1, 5)]
    return joined(
        lathe(1, face, sides=16),
        egg((0.0, 0.062, 0.018), (0.081, 0.066, 0.080), HAIR, sides=14),
        egg((0.0, 0.038, -0.098), (0.011, 0.017, 0.013), SKIN, sides=6),
        tube(smile, (0.0, 0.0, 1.0), (0.003, 0.0025), [LIPS] * len(smile), sides=4),
        side,
        mirrored(side),
    )


def _round(axis: int, *profile: tuple[float, float, str]) -> Mesh:
    return lathe(axis, [Ring(along, r, r, paint) for along, r, paint in profile], sides=12)


def _upper_arm() -> Mesh:
    return _round(
        0,
        (-0.050, 0.0, SHIRT),
        (-0.040, 0.031, SHIRT),
        (-0.015, 0.050, SHIRT),
        (0.035, 0.057, SHIRT),
        (0.122, 0.054, SHIRT),
        (0.128, 0.054, TRIM),
        (0.145, 0.053, TRIM),
        (0.146, 0.046, SKIN),
        (0.200, 0.044, SKIN),
        (0.285, 0.037, SKIN),
        (0.313, 0.026, SKIN),
        (0.325, 0.0, SKIN),
    )


def _forearm() -> Mesh:
    return _round(
        0,
        (-0.037, 0.0, SKIN),
        (-0.026, 0.026, SKIN),
        (0.0, 0.037, SKIN),
        (0.065, 0.041, SKIN),
        (0.160, 0.032, SKIN),
        (0.255, 0.025, SKIN),
        (0.275, 0.0, SKIN),
    )


def _fist() -> Mesh:
    """Closed round a grip that passes 8 cm along the fingers and 2.5 cm to the palm side."""
    palm = (
        Ring(-0.036, 0.0, 0.0, TRIM),
        Ring(-0.033, 0.029, 0.032, TRIM),
        Ring(0.006, 0.029, 0.033, TRIM),
        Ring(0.008, 0.022, 0.028, SKIN),
        Ring(0.045, 0.023, 0.041, SKIN),
        Ring(0.082, 0.019, 0.044, SKIN),
        Ring(0.100, 0.0, 0.030, SKIN),
    )
    fingers = [
        egg((0.084 - 0.3 * abs(z + 0.012), -0.021, z), (0.033, 0.032, 0.016), SKIN, sides=8)
        for z in (-0.031, -0.010, 0.011, 0.030)
    ]
    thumb = egg((0.052, -0.026, -0.040), (0.034, 0.018, 0.016), SKIN, sides=8)
    return joined(lathe(0, palm, sides=10), *fingers, thumb)


def _hips() -> Mesh:
    """From the waist."""
    profile = (
        (-0.17, 0.0, 0.0),
        (-0.15, 0.11, 0.08),
        (-0.08, 0.172, 0.11),
        (0.01, 0.14, 0.096),
        (0.04, 0.0, 0.0),
    )
    return lathe(1, [Ring(*ring, SHORTS) for ring in profile])


def _leg() -> Mesh:
    """Straight, with the sole at the origin. solid.glsl bends it, and knows the heights of its joints."""
    leg = _round(
        1,
        (0.06, 0.036, TRIM),
        (0.20, 0.039, TRIM),
        (0.205, 0.038, SKIN),
        (0.35, 0.057, SKIN),
        (0.44, 0.050, SKIN),
        (0.49, 0.053, SKIN),
        (0.54, 0.060, SKIN),
        (0.64, 0.072, SKIN),
        (0.642, 0.082, TRIM),
        (0.660, 0.083, TRIM),
        (0.664, 0.083, SHORTS),
        (0.86, 0.090, SHORTS),
        (0.94, 0.066, SHORTS),
        (0.97, 0.0, SHORTS),
    )
    shoe = (
        Ring(0.0, 0.0, 0.0, SHORTS, -0.055),
        Ring(0.001, 0.050, 0.136, SHORTS, -0.055),
        Ring(0.016, 0.053, 0.140, SHORTS, -0.055),
        Ring(0.018, 0.053, 0.140, TRIM, -0.055),
        Ring(0.048, 0.048, 0.124, TRIM, -0.046),
        Ring(0.072, 0.043, 0.078, TRIM, -0.012),
        Ring(0.076, 0.043, 0.072, SHIRT, -0.010),
        Ring(0.098, 0.036, 0.046, SHIRT),
    )
    return joined(leg, lathe(1, shoe, sides=12))
