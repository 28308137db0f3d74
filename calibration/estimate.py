"""Least squares over named unknowns, each with a prior, giving values and their uncertainties."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares

from engine.snapshot import Floats
from engine.spatial.vector import Vector

Values = dict[str, Floats]

TAILS = 6.0  # degrees of freedom of Student's t. Fewer would let noise pull a value further from its prior


class Prior(NamedTuple):
    """What is expected of an unknown. It gives way where the samples clearly disagree, as they do for a
    sensor strapped on upside down."""

    mean: ArrayLike
    deviation: ArrayLike


@dataclass(frozen=True)
class Estimate:
    values: Values
    deviations: Values  # standard deviations


def estimate(
    priors: Mapping[str, Prior], residuals: Callable[[Values], Floats], start: Mapping[str, ArrayLike]
) -> Estimate:
    """The likeliest values. Residuals are in standard deviations; `start` overrides the priors' means."""
    means = [np.atleast_1d(np.asarray(prior.mean, float)) for prior in priors.values()]
    sizes = np.array([len(mean) for mean in means])
    firsts = np.cumsum(sizes) - sizes
    mean = np.concatenate(means)
    scale = np.concatenate(
        [np.broadcast_to(p.deviation, n) for p, n in zip(priors.values(), sizes, strict=True)]
    )

    def named(flat: Floats) -> Values:
        return {name: flat[i : i + n] for name, i, n in zip(priors, firsts, sizes, strict=True)}

    def everything(scaled: Floats) -> Floats:
        squares = np.add.reduceat(scaled**2, firsts) + 1e-12
        softened = np.sqrt((TAILS + sizes) * np.log1p(squares / TAILS) / squares)
        return np.concatenate([scaled * np.repeat(softened, sizes), residuals(named(mean + scaled * scale))])

    first = np.concatenate([np.atleast_1d(start.get(name, prior.mean)) for name, prior in priors.items()])
    best = least_squares(everything, (first - mean) / scale, ftol=1e-4, max_nfev=60)
    slopes = np.asarray(best.jac)
    variances = np.diag(np.linalg.pinv(slopes.T @ slopes, hermitian=True))
    return Estimate(named(mean + best.x * scale), named(np.sqrt(variances) * scale))


def vector(values: Floats) -> Vector:
    x, y, z = values.tolist()
    return (x, y, z)
