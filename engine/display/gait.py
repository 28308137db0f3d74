"""Where the feet go. No sensor measures them, so they stay planted until the body has left them behind."""

import math

from engine.spatial.vector import Vector, ease

STANCE_M = 0.17  # from under the waist to each foot
CROUCHED_M, SPREAD = 0.85, 0.5  # the feet part by this much of how far the waist sinks below that height
RESTLESS_M = 0.13  # a foot this far from its place takes a step
STEP_S, QUICKEST_STEP_S = 0.28, 0.17  # standing, and at a run
RUNNING_MPS = 3.5
LIFT_M, RUNNING_LIFT_M = 0.05, 0.22
SPEED_LAG_S = 0.08
LEAP_M = 1.0  # a waist that moved further in a frame was put there


class Gait:
    def __init__(self) -> None:
        self._time_s = -math.inf
        self._waist = self._velocity = self._start = 0j  # on the floor, x + iz
        self._feet = [0j, 0j]
        self._stepping, self._progress = 0, 1.0

    def feet(self, waist: Vector, heading_rad: float, time_s: float) -> list[Vector]:
        """The left and the right sole. Call it for each frame."""
        centre = complex(waist[0], waist[2])
        stance_m = STANCE_M + SPREAD * max(CROUCHED_M - waist[1], 0.0)
        aside = stance_m * complex(math.cos(heading_rad), -math.sin(heading_rad))
        places = [centre - aside, centre + aside]
        elapsed_s, moved = time_s - self._time_s, centre - self._waist
        self._time_s, self._waist = time_s, centre
        if not 0 <= elapsed_s < STEP_S or abs(moved) > LEAP_M:
            self._feet, self._velocity, self._progress = places, 0j, 1.0
        elif elapsed_s:
            self._velocity += (moved / elapsed_s - self._velocity) * -math.expm1(-elapsed_s / SPEED_LAG_S)
            self._step(places, elapsed_s)
        lifts = [0.0, 0.0]
        if self._progress < 1:
            height_m = LIFT_M + (RUNNING_LIFT_M - LIFT_M) * self._haste
            lifts[self._stepping] = height_m * math.sin(math.pi * self._progress)
        return [(foot.real, lift, foot.imag) for foot, lift in zip(self._feet, lifts, strict=True)]

    @property
    def _haste(self) -> float:
        return min(abs(self._velocity) / RUNNING_MPS, 1.0)

    def _step(self, places: list[complex], elapsed_s: float) -> None:
        if self._progress >= 1:
            gaps = [abs(place - foot) for place, foot in zip(places, self._feet, strict=True)]
            other = 1 - self._stepping
            if max(gaps) < RESTLESS_M:
                return
            self._stepping = other if gaps[other] >= RESTLESS_M else self._stepping
            self._start, self._progress = self._feet[self._stepping], 0.0
        step_s = STEP_S + (QUICKEST_STEP_S - STEP_S) * self._haste
        self._progress = min(self._progress + elapsed_s / step_s, 1.0)
        # It lands as far ahead of its place as it will be behind when it next leaves the floor.
        landing = places[self._stepping] + self._velocity * step_s * (1.5 - self._progress)
        self._feet[self._stepping] = self._start + (landing - self._start) * ease(self._progress)
