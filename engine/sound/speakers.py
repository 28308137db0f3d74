"""Loudspeaker layouts, and how much of a sound each speaker of an array plays."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.errors import UserError
from engine.snapshot import Floats
from engine.spatial.vector import ZERO, Vector, distance, unit

# Layouts that OpenAL Soft knows, with their channels.
STANDARD = {"auto": 2, "headphones": 2, "stereo": 2, "quad": 4, "5.1": 6, "7.1": 8}
CUBE = tuple((x, y, z) for y in (-1.0, 1.0) for z in (-1.0, 1.0) for x in (-1.0, 1.0))
NAMES = (*STANDARD, "cube")
FEWEST, MOST = 2, 8
APART = 0.02  # about a degree, in radians; two speakers any closer are a mistake


class Array:
    """Vector base amplitude panning: the two or three speakers around a direction share its sound."""

    def __init__(self, directions: Sequence[Sequence[float]]) -> None:
        self._directions = np.array(_unit_directions(directions))
        count = len(directions)
        groups = [list(group) for size in (1, 2, 3) for group in itertools.combinations(range(count), size)]
        self._solvers = np.zeros((len(groups), count, 3))
        for solver, group in zip(self._solvers, groups, strict=True):
            solver[group] = np.linalg.pinv(self._directions[group].T, rcond=1e-6)

    def __len__(self) -> int:
        return len(self._directions)

    def gains(self, direction: Vector) -> Floats:
        """Their squares sum to 1. As far as no speakers surround the direction, the nearer ones share it."""
        options = np.maximum(self._solvers @ direction, 0.0)
        missed = np.linalg.norm(options @ self._directions - direction, axis=1)
        best = np.argmin(missed + 1e-6 * options.sum(axis=1))  # the tightest group needs the least gain
        aimed, spread = options[best] ** 2, (1.01 + self._directions @ direction) ** 4
        lost = min(missed[best] ** 2, 1.0)
        power: Floats = (1 - lost) * aimed / max(aimed.sum(), 1e-12) + lost * spread / spread.sum()
        return np.sqrt(power)


class Layout(NamedTuple):
    standard: str  # what the device is opened as
    array: Array | None = None  # speakers placed freely, on the device's channels in order


def layout(speakers: str | Sequence[Sequence[float]]) -> Layout:
    """From one of NAMES, or from each speaker's direction as seen by the listener."""
    if not isinstance(speakers, str):
        array = Array(speakers)
        fitting = (name for name in ("stereo", "quad", "5.1", "7.1") if STANDARD[name] >= len(array))
        return Layout(next(fitting), array)
    name = speakers.strip().lower()
    if name not in NAMES:
        raise UserError(f'no speaker layout "{speakers}"; choose from {", ".join(NAMES)}')
    return layout(CUBE) if name == "cube" else Layout(name)


def _unit_directions(directions: Sequence[Sequence[float]]) -> list[Vector]:
    if not FEWEST <= len(directions) <= MOST:
        raise UserError(f"an array has {FEWEST} to {MOST} speakers, but this has {len(directions)}")
    units: list[Vector] = []
    for number, given in enumerate(directions, 1):
        usable = len(given) == 3 and math.isfinite(sum(part * part for part in given))
        direction = unit((given[0], given[1], given[2]), ZERO) if usable else ZERO
        if direction == ZERO:
            raise UserError(f"speaker {number} is at {list(given)}; give a direction, such as [-1, 0, -1]")
        for other, earlier in enumerate(units, 1):
            if distance(direction, earlier) < APART:
                raise UserError(f"speakers {other} and {number} have the same direction; move or remove one")
        units.append(direction)
    return units
