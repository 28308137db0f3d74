"""Small charts, as inline SVG. The page's style sheet gives each class of mark its colour."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from engine.snapshot import Floats
from ui.report.markup import Markup, tag

WIDTH, HEIGHT = 340, 190
LEFT, RIGHT, TOP, BOTTOM = 42, WIDTH - 14, 20, HEIGHT - 34
MOST_MARKS = 1500  # more hide each other, and only make the page heavy
MOST_BINS = 25
BUCKETS = 150  # across a chart of many values

Item = TypeVar("Item")


class Axis(NamedTuple):
    label: str
    low: float
    high: float
    step: float

    @staticmethod
    def over(label: str, values: Any, least_step: float = 1e-3, snug: bool = False) -> "Axis":
        """From one round number to another, unless it is `snug` about the values."""
        known = np.asarray(values, float)[np.isfinite(values)]
        low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
        rough = max((high - low) / 6, least_step, abs(high) * 1e-9)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        if not snug:
            low, high = math.floor(low / step) * step, math.ceil(high / step) * step
        return Axis(label, low, high if high > low else low + step, step)

    def ticks(self) -> list[float]:
        first, last = math.ceil(self.low / self.step - 1e-6), math.floor(self.high / self.step + 1e-6)
        return [count * self.step for count in range(first, last + 1)]

    def share(self, value: float) -> float:
        return float((value - self.low) / (self.high - self.low))


class Plot(NamedTuple):
    across: Axis
    up: Axis

    def x(self, value: float) -> float:
        return LEFT + (RIGHT - LEFT) * self.across.share(value)

    def y(self, value: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * self.up.share(value)

    def points(self, xs: Iterable[float], ys: Iterable[float]) -> str:
        return " ".join(f"{self.x(x):.1f},{self.y(y):.1f}" for x, y in zip(xs, ys, strict=True))

    def bar(self, left: float, right: float, value: float, kind: str) -> Markup:
        x, y = self.x(left), self.y(value)
        return tag("rect", x=x, y=y, width=max(self.x(right) - x, 0.5), height=BOTTOM - y, class_=kind)

    def drawn(self, *marks: str | Iterable[str]) -> Markup:
        label = f"{self.up.label} against {self.across.label}"
        return picture(WIDTH, HEIGHT, label, self._axes(), *marks)

    def _axes(self) -> Iterator[Markup]:
        for value in self.up.ticks():
            y = self.y(value)
            yield tag("line", x1=LEFT, x2=RIGHT, y1=y, y2=y, class_="grid")
            yield tag("text", f"{value:g}", x=LEFT - 6, y=y + 3.5, text_anchor="end")
        for value in self.across.ticks():
            yield tag("text", f"{value:g}", x=self.x(value), y=BOTTOM + 14, text_anchor="middle")
        yield tag("text", self.up.label, x=2, y=10)
        yield tag("text", self.across.label, x=(LEFT + RIGHT) / 2, y=HEIGHT - 4, text_anchor="middle")


def picture(width: float, height: float, label: str, *marks: str | Iterable[str]) -> Markup:
    return tag("svg", *marks, viewBox=f"0 0 {width:.0f} {height:.0f}", role="img", aria_label=label)


def thinned(items: Sequence[Item]) -> Sequence[Item]:
    return items[:: max(1, math.ceil(len(items) / MOST_MARKS))]


def dot_radius(count: int) -> float:
    return 4.0 if count < 60 else 3.0 if count < 400 else 2.0


def time_axis(end_s: float) -> tuple[Axis, float]:
    """With the seconds in its unit."""
    label, unit_s = ("minutes", 60.0) if end_s > 300 else ("seconds", 1.0)
    return Axis.over(label, [0, end_s / unit_s], snug=True), unit_s


def dots(marks: Sequence[tuple[float, float, str]], end_s: float, label: str) -> Markup:
    """Each is a time, a value and a class."""
    shown = thinned([mark for mark in marks if math.isfinite(mark[1])])
    (time, unit_s), radius = time_axis(end_s), dot_radius(len(shown)) - 0.5
    plot = Plot(time, Axis.over(label, [0, *(value for _, value, _ in shown)]))
    return plot.drawn(
        tag("circle", cx=plot.x(time_s / unit_s), cy=plot.y(value), r=radius, class_=kind)
        for time_s, value, kind in shown
    )


def bars(values: Sequence[tuple[float, str]], across: str, up: str) -> Markup:
    """Numbered from 1. Each is a value and a class."""
    heights = Axis.over(up, [0, *(value for value, _ in values)], least_step=1)
    plot = Plot(Axis.over(across, [0.4, max(len(values), 8) + 0.6], least_step=1, snug=True), heights)
    return plot.drawn(
        plot.bar(number - 0.4, number + 0.4, max(value, heights.high / 100), kind)
        for number, (value, kind) in thinned(list(enumerate(values, 1)))
    )


def histogram(values: Sequence[int], across: str, up: str) -> Markup:
    """Of whole numbers from 0."""
    width = math.ceil((max(values) + 1) / MOST_BINS)
    counts = np.bincount(np.maximum(values, 0) // width).tolist()
    axis = Axis.over(across, [-0.6, max(len(counts) * width, 8) - 0.4], least_step=1, snug=True)
    plot = Plot(axis, Axis.over(up, [0, *counts], least_step=1))
    return plot.drawn(
        plot.bar(place * width - 0.5 + width / 10, (place + 1) * width - 0.5 - width / 10, count, "nobody")
        for place, count in enumerate(counts)
    )


def band(across: Axis, xs: Floats, spread: Floats, label: str, *also: float) -> Markup:
    """`spread` has rows for a band's lower edge, its line and its upper edge. The axis takes in `also`."""
    plot = Plot(across, Axis.over(label, [*spread.ravel(), *also], least_step=0.1))
    low, middle, high = spread
    outline = plot.points([*xs, *xs[::-1]], [*low, *high[::-1]])
    return plot.drawn(
        tag("polygon", points=outline, class_="band"),
        tag("polyline", points=plot.points(xs, middle), class_="line"),
        [tag("line", x1=plot.x(0), x2=plot.x(0), y1=TOP, y2=BOTTOM, class_="mark")] * (across.low < 0),
    )


def timeline(times_s: Floats, values: Floats, label: str, *also: float) -> Markup:
    """The median and the extremes of each stretch of time, so that one bad value in an hour still shows."""
    known = np.isfinite(values) & np.isfinite(times_s)
    count = max(1, min(BUCKETS, int(known.sum())))
    times = [part.mean() for part in np.array_split(times_s[known], count) if part.size]
    spread = [np.percentile(part, (0, 50, 100)) for part in np.array_split(values[known], count) if part.size]
    axis, unit_s = time_axis(float(times_s[known].max(initial=0)))
    return band(axis, np.array(times) / unit_s, np.reshape(spread, (-1, 3)).T, label, *also)
