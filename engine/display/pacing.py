"""How fine a picture the machine has time for, and keeping frames even."""

import gc
import math
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Quality(NamedTuple):
    samples: int  # for each pixel; 0 leaves smooth edges to the shaders
    most_rows: float  # of pixels; a taller picture of the court is stretched. Text never is


# Below 540 rows, software OpenGL spends on stretching what it saves on drawing.
QUALITIES = (Quality(4, math.inf), Quality(0, math.inf), Quality(0, 900), Quality(0, 540))
JUDGED_FRAMES = 30  # their median is one verdict, so that a single slow frame changes nothing
PATIENCE = 6  # good verdicts before a quality that was too slow is tried again; doubles with each failure
MOST_NEW_OBJECTS = 300_000  # ten times what a long rally and its recording keep alive


@contextmanager
def without_collections() -> Iterator[None]:
    """Play makes no cycles, so the garbage collector would only pause it. It runs if objects pile up."""
    usual = gc.get_threshold()
    gc.set_threshold(MOST_NEW_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class Governor:
    """Chooses the quality from how long frames take to draw and show."""

    def __init__(self, budget_s: float, level: int) -> None:
        """`level` is the place in QUALITIES to start at. None finer is ever tried."""
        self._budget_s = budget_s
        self._level = self._finest = level
        self._times_s: list[float] = []
        self._good_verdicts = 0
        self._failures = [0] * len(QUALITIES)

    @property
    def quality(self) -> Quality:
        return QUALITIES[self._level]

    def note(self, frame_s: float) -> None:
        self._times_s.append(frame_s)
        if len(self._times_s) == JUDGED_FRAMES:
            self._judge(late=statistics.median(self._times_s) > self._budget_s)
            self._times_s.clear()

    def _judge(self, late: bool) -> None:
        if late:
            self._failures[self._level] += 1
            self._level = min(self._level + 1, len(QUALITIES) - 1)
            self._good_verdicts = 0
            return
        self._good_verdicts += 1  # however easy the frames were, which waiting for vsync hides
        needed = PATIENCE * 2 ** self._failures[self._level - 1]
        if self._level > self._finest and self._good_verdicts >= needed:
            self._level -= 1
            self._good_verdicts = 0
