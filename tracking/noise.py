"""How noisy a sensor is, judged while it moves."""

import math
import statistics

import numpy as np
from numpy.typing import ArrayLike

THIRD_DIFFERENCE = statistics.NormalDist(sigma=math.sqrt(20)).inv_cdf(0.75)  # its median size, in unit noise


def noise_m(positions: ArrayLike) -> float | None:
    """On each axis. Third differences leave little of a smooth movement, and their median less still."""
    sizes = np.abs(np.diff(positions, 3, axis=0))
    return float(np.median(sizes)) / THIRD_DIFFERENCE if sizes.size else None
