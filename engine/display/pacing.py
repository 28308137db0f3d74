"""Keeping up with the display: when a frame is due, and how fine a picture the machine has time for."""

import statistics
from typing import NamedTuple


class Quality(NamedTuple):
    samples: int  # for each pixel; 0 leaves smooth edges to the shaders
    scale: float  # of the court's picture. Text is always at the screen's own resolution


QUALITIES = (Quality(4, 1.0), Quality(0, 1.0), Quality(0, 0.7), Quality(0, 0.5), Quality(0, 0.35))
JUDGED_FRAMES = 30  # their median decides, so that one slow frame changes nothing
LATE = 1.1  # in periods of the display: a frame that waited for the screen and missed nothing takes up to 1
EASY = 0.35  # a frame this quick would still be in time at the next finer quality
WORTHWHILE = 0.85  # a coarser picture is kept only if it cuts the time to this part


class Governor:
    """Chooses the quality from how long frames take to draw and show."""

    def __init__(self, period_s: float, level: int) -> None:
        self._period_s = period_s
        self._level = level
        self._times_s: list[float] = []

    @property
    def quality(self) -> Quality:
        return QUALITIES[self._level]

    def note(self, frame_s: float) -> None:
        self._times_s.append(frame_s)
        if len(self._times_s) < JUDGED_FRAMES:
            return
        load = statistics.median(self._times_s) / self._period_s
        self._times_s.clear()
        if load > LATE:
            self._level = min(self._level + 1, len(QUALITIES) - 1)
        elif load < EASY:
            self._level = max(self._level - 1, 0)
