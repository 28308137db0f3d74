"""Loudspeaker layouts, and how much of a sound each speaker of an array plays."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.errors import UserError
from engine.snapshot import Floats
from engine.sound.output import Samples
from engine.spatial.vector import ZERO, Vector, distance, unit

# Layouts that OpenAL Soft knows, with their channels.
STANDARD = {"auto": 2, "headphones": 2, "stereo": 2, "quad": 4, "5.1": 6, "7.1": 8}
CUBE = tuple((x, y, z) for y in (-1.0, 1.0) for z in (-1.0, 1.0) for x in (-1.0, 1.0))
NAMES = (*STANDARD, "cube")
FEWEST, MOST = 2, 8
APART = 0.02  # about a degree, in radians; two speakers any closer are a mistake


class Placed(NamedTuple):
    """Speakers where they stand in a room, in the order of the device's channels."""

    positions: Sequence[Sequence[float]]
    listener: Sequence[float] = ZERO


Speakers = str | Placed


class Array:
    """Vector base amplitude panning: the two or three speakers around a direction share its sound."""

    def __init__(self, speakers: Placed) -> None:
        offsets = np.array(_offsets(speakers))
        away_m, count = np.linalg.norm(offsets, axis=1), len(offsets)
        self._directions = offsets / away_m[:, None]
        self._trims: Floats = away_m / away_m.max()  # a nearer speaker is turned down to match the furthest
        groups = [list(group) for size in (1, 2, 3) for group in itertools.combinations(range(count), size)]
        self._solvers = np.zeros((len(groups), count, 3))
        for solver, group in zip(self._solvers, groups, strict=True):
            solver[group] = np.linalg.pinv(self._directions[group].T, rcond=1e-6)

    def __len__(self) -> int:
        return len(self._directions)

    def gains(self, direction: Vector) -> Floats:
        """As heard, their squares sum to 1. A direction that no speakers surround goes to the nearest."""
        options = np.maximum(self._solvers @ direction, 0.0)
        missed = np.linalg.norm(options @ self._directions - direction, axis=1)
        best = np.argmin(missed + 1e-6 * options.sum(axis=1))  # the tightest group needs the least gain
        aimed, spread = options[best] ** 2, (1.01 + self._directions @ direction) ** 4
        lost = min(missed[best] ** 2, 1.0)
        power: Floats = (1 - lost) * aimed / max(aimed.sum(), 1e-12) + lost * spread / spread.sum()
        return np.sqrt(power) * self._trims


class Panner:
    """Spreads blocks of one channel over several. Its gains glide, since a step would click."""

    def __init__(self) -> None:
        self._gains: Floats | None = None

    def spread(self, samples: Samples, gains: Floats) -> Samples:
        before, self._gains = gains if self._gains is None else self._gains, gains
        if np.array_equal(before, gains):
            return samples[:, None] * gains.astype(np.float32)
        return samples[:, None] * np.linspace(before, gains, len(samples), dtype=np.float32)


class Layout(NamedTuple):
    standard: str  # what the device is opened as
    array: Array | None = None  # speakers placed freely, on the device's channels in order


def layout(speakers: Speakers) -> Layout:
    if not isinstance(speakers, str):
        array = Array(speakers)
        fitting = (name for name in ("stereo", "quad", "5.1", "7.1") if STANDARD[name] >= len(array))
        return Layout(next(fitting), array)
    name = speakers.strip().lower()
    if name not in NAMES:
        raise UserError(f'no speaker layout "{speakers}"; choose from {", ".join(NAMES)}')
    return layout(Placed(CUBE)) if name == "cube" else Layout(name)


def _offsets(speakers: Placed) -> list[Vector]:
    """From the listener."""
    positions, listener = speakers
    if not FEWEST <= len(positions) <= MOST:
        raise UserError(f"an array has {FEWEST} to {MOST} speakers, but this has {len(positions)}")
    offsets: list[Vector] = []
    for number, given in enumerate(positions, 1):
        if len(given) != 3 or not math.isfinite(sum(part * part for part in (*given, *listener))):
            raise UserError(f"speaker {number} is at {list(given)}; give a position, such as [-1, 1.6, -1]")
        offset = (given[0] - listener[0], given[1] - listener[1], given[2] - listener[2])
        if (direction := unit(offset, ZERO)) == ZERO:
            raise UserError(f"speaker {number} is at {list(given)}, which is where the listener is; move it")
        for other, earlier in enumerate(offsets, 1):
            if distance(direction, unit(earlier, ZERO)) < APART:
                raise UserError(f"speakers {other} and {number} have the same direction; move or remove one")
        offsets.append(offset)
    return offsets
