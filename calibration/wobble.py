"""Wobble lasts many instants. Counted as independent, they would outvote every prior and understate the
uncertainty. So a fit sees only the part of each miss that its own past does not foresee."""

import numpy as np
from scipy.linalg import solve_toeplitz

from engine.snapshot import Floats

MEMORY = 12  # instants of a miss's past from which its next value is foreseen


def whitener(miss: Floats, noise_m: float) -> Floats:
    """The filter that leaves the unforeseen part of such a miss, in standard deviations.

    At least `noise_m` of it is taken to be unforeseeable.
    """
    centred = miss - miss.mean()
    covariance = np.array([centred[lag:] @ centred[: len(miss) - lag] for lag in range(MEMORY + 1)]) / len(
        miss
    )
    covariance[0] += noise_m**2
    foresight = solve_toeplitz(covariance[:-1], covariance[1:])
    return np.asarray(np.append(1.0, -foresight) / np.sqrt(covariance[0] - foresight @ covariance[1:]))


def whitened(miss: Floats, taps: Floats) -> Floats:
    return np.convolve(miss, taps, "valid")
