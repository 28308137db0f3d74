"""Reads head and controllers at an even rate, so that a slow frame loses no part of a swing, and no press."""

import bisect
import threading
import time
from collections import deque

import xr

from engine.display.xr.controls import Controls
from engine.display.xr.reading import Reading
from engine.events import TICK_HZ, TICK_S

KEPT_S = 2  # far longer than any frame of play


class Listener:
    """A thread, for as long as the session runs. It spends its time asleep or inside the runtime."""

    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._readings: deque[Reading] = deque(maxlen=KEPT_S * TICK_HZ)
        self._failure: Exception | None = None
        self._listening = True
        self._thread = threading.Thread(target=self._listen, name="headset", daemon=True)
        self._thread.start()

    def since(self, time_s: float) -> list[Reading]:
        if self._failure:
            raise self._failure
        readings = list(self._readings)  # one step, which the thread cannot interrupt
        return readings[bisect.bisect_right(readings, time_s, key=lambda reading: reading.time_s) :]

    def stop(self) -> None:
        self._listening = False
        self._thread.join()

    def _listen(self) -> None:
        while self._listening:
            began_s = time.perf_counter()
            try:
                self._readings.append(self._controls.read(began_s))
            except xr.XrException as error:
                self._failure = error
                return
            time.sleep(max(began_s + TICK_S - time.perf_counter(), TICK_S / 2))
