"""What a calibration found, and how sure it is."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.spatial.pose import Pose
from tracking.player import Player

Unit = Literal["m", "rad"]
SHOWN = {"m": (100.0, "cm"), "rad": (math.degrees(1.0), "degrees")}


class Measure(NamedTuple):
    """One number, or three along X, Y and Z, each with its standard deviation."""

    value: tuple[float, ...]
    deviation: tuple[float, ...]
    unit: Unit

    def __str__(self) -> str:
        factor, unit = SHOWN[self.unit]
        pairs = zip(self.value, self.deviation, strict=True)
        return ", ".join(f"{value * factor:z.1f} +/- {sd * factor:.1f}" for value, sd in pairs) + f" {unit}"


def measured(value: ArrayLike, deviation: ArrayLike, unit: Unit) -> Measure:
    return Measure(tuple(np.ravel(value).tolist()), tuple(np.ravel(deviation).tolist()), unit)


@dataclass(frozen=True)
class Calibration:
    player: Player
    measures: dict[str, Measure]  # by name, such as "upper_arm"
    room_from_tracker: Pose | None = None  # only the guide finds it

    def refined(self, later: "Calibration") -> "Calibration":
        """With the values of a fit that started from these. What it could not see is as sure as before."""
        measures = dict(self.measures)
        for name, new in later.measures.items():
            measures[name] = new._replace(deviation=tuple(map(min, new.deviation, measures[name].deviation)))
        return Calibration(later.player, measures, self.room_from_tracker)

    def lines(self) -> list[str]:
        return [
            f"{name.replace('_', ' ').capitalize()}: {measure}" for name, measure in self.measures.items()
        ]
