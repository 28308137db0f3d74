"""The work of `backwall track`: samples from a tracker or a log, to a live table and a pose table."""

import math
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from rich.console import Console, Group
from rich.live import Live

from engine.errors import UserError
from engine.events import Role, Sample
from tracking.live.tracker import LiveTracker
from tracking.live.watch import Watch
from tracking.logs.pose_table import PoseTableWriter
from tracking.roles import assign_roles
from tracking.table import Table, sensors_of, to_samples
from ui.track_view import track_view

READ_EVERY_S = 0.01
DRAW_EVERY_S = 0.1


class PacedLog:
    """A log's samples, at the pace at which they were recorded or as fast as they are taken."""

    def __init__(self, path: Path, log: Table, paced: bool) -> None:
        self.title = str(path)
        self._log = log
        self._paced = paced

    def stations(self) -> list[str]:
        return sensors_of(self._log)

    def batches(self) -> Iterator[list[Sample]]:
        samples = to_samples(self._log)
        offset_s = time.perf_counter() - float(self._log["time_s"][0])
        while batch := list(islice(samples, 1 if self._paced else 4096)):
            while self._paced and (wait_s := batch[0].time_s + offset_s - time.perf_counter()) > 0:
                time.sleep(min(wait_s, DRAW_EVERY_S))
                yield []
            yield batch


class TrackSession:
    def __init__(self, source: LiveTracker | PacedLog, wanted: Sequence[Role] | None, taped: bool) -> None:
        self._source = source
        self._wanted = wanted
        self._watch = Watch(taped)
        self._roles: dict[str, Role] = {}
        self._first_s: float | None = None
        self._last_s = 0.0

    def run(self, seconds: float | None, out: Path | None) -> None:
        """Until time is up, the log ends, or Ctrl-C. The output is not touched before there is a sample."""
        console = Console(stderr=out == Path("-"), highlight=False)
        with ExitStack() as stack, suppress(KeyboardInterrupt, BrokenPipeError):
            rows_on_screen = out == Path("-") and sys.stdout.isatty()
            live = None
            if console.is_terminal and not rows_on_screen:
                live = Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False)
                stack.enter_context(live)
            writer, drawn_s, said = None, 0.0, ""
            for batch in self._batches(math.inf if seconds is None else seconds):
                self._watch.passing(batch)
                if out and batch:
                    writer = writer or PoseTableWriter(_opened(out, stack))
                    writer.add(batch)
                if time.perf_counter() - drawn_s >= DRAW_EVERY_S:
                    drawn_s = time.perf_counter()
                    if live:
                        live.update(self._view(), refresh=True)
                    elif self._problem() != said:
                        said = self._problem()
                        print(said or self._source.title, file=sys.stderr)
        if self._watch.sensors:
            console.print(self._view())

    def summary(self) -> dict[str, Any]:
        live = self._source if isinstance(self._source, LiveTracker) else None
        sensors = self._watch.sensors
        roles = self._roles or (assign_roles(sensors, None) if "hand" in sensors or "1" in sensors else {})
        poses = {
            name: [*watch.recent[-1].pose.position, *watch.recent[-1].pose.rotation]
            for name, watch in sensors.items()
        }
        return {
            "tracker": self._source.title,
            "seconds": 0.0 if self._first_s is None else self._last_s - self._first_s,
            "samples": sum(watch.count for watch in sensors.values()),
            "damaged": live.damaged if live else 0,
            "sensors": {role: poses[name] for name, role in roles.items() if name in poses},
            "stations": {
                name: {
                    "pose": poses[name],
                    "samples": watch.count,
                    "rate_hz": watch.rate_hz(),
                    "noise_m": watch.noise_m(),
                    "errors": live.errors[name] if live else 0,
                }
                for name, watch in sensors.items()
            },
            "distortion": [
                {"position": place, "error_m": error_m, "error_deg": math.degrees(error_rad)}
                for place, error_m, error_rad in (
                    self._watch.distortion.places() if self._watch.distortion else ()
                )
            ],
        }

    def _batches(self, seconds: float) -> Iterator[list[Sample]]:
        source = self._source
        for batch in source.batches() if isinstance(source, PacedLog) else _live_batches(source):
            if self._first_s is None and batch:
                self._first_s = self._last_s = batch[0].time_s
                self._roles = assign_roles(source.stations(), self._wanted) if self._wanted else {}
                if self._watch.distortion and len(self._roles or source.stations()) < 2:
                    raise UserError("--taped compares two sensors, and only one is in use; add another")
            if self._first_s is None:
                yield batch
                continue
            end_s = self._first_s + seconds
            kept = [s for s in batch if s.time_s <= end_s and (not self._roles or s.sensor in self._roles)]
            self._last_s = max([self._last_s, *(sample.time_s for sample in kept)])
            yield kept
            silent = isinstance(source, LiveTracker) and time.perf_counter() > end_s + DRAW_EVERY_S
            if silent or any(sample.time_s > end_s for sample in batch):
                return

    def _problem(self) -> str:
        return self._source.health().message if isinstance(self._source, LiveTracker) else ""

    def _view(self) -> Group:
        source = self._source
        errors, damaged = (source.errors, source.damaged) if isinstance(source, LiveTracker) else ({}, 0)
        return track_view(source.title, self._problem(), self._watch, errors, damaged)


def _live_batches(tracker: LiveTracker) -> Iterator[list[Sample]]:
    while True:
        yield tracker.read()
        time.sleep(READ_EVERY_S)


def _opened(out: Path, stack: ExitStack) -> TextIO:
    """Written in place, so that what has come so far survives a crash."""
    if out == Path("-"):
        return sys.stdout
    return stack.enter_context(out.open("w", encoding="utf-8", newline=""))
