"""A game's sound. The game's thread only chooses what to play; a thread of its own talks to the device."""

import math
import queue
import threading
from collections.abc import Callable, Sequence
from operator import methodcaller
from typing import Self

from engine.snapshot import Score, Snapshot, Thing
from engine.sound.acoustics import echo_of
from engine.sound.devices import open_output
from engine.sound.foley import Foley
from engine.sound.output import Clip, Output, Unavailable, Voice
from engine.sound.speakers import Layout, layout
from engine.spatial.pose import ORIGIN, Pose
from engine.spatial.vector import Vector, clamp

Job = Callable[[Output], object]

PATIENCE_S = 3.0  # for a device that hangs while opening or closing
BACKLOG = 16  # jobs; further sounds would come late, and are dropped
LOWEST_PITCH, HIGHEST_PITCH = 0.125, 8.0
REWIND_S = 0.1  # prediction can move the time shown back a little; a replay moves it more


class Sound:
    """Use it in a `with` block. It is silent until the device has opened, and for good if there is none."""

    def __init__(
        self,
        speakers: str | Sequence[Sequence[float]] = "auto",
        opener: Callable[[Layout], Output] = open_output,
    ) -> None:
        """`speakers` is one of `speakers.NAMES`, or the directions of 2 to 8 speakers from the listener."""
        self._thread = threading.Thread(
            target=self._serve, args=(opener, layout(speakers)), name="sound", daemon=True
        )
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._settled = threading.Event()
        self._foley: Foley | None = None  # there while the device is open
        self._description = "no sound device"
        self._volume, self._ear = 1.0, ORIGIN
        self._things: tuple[Thing, ...] | None = None
        self._score: Score | None = None
        self._time_s = self._sounding_until_s = 0.0

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._jobs.put(None)
        self._thread.join(PATIENCE_S)

    @property
    def description(self) -> str:
        """The library, device and layout. Waits for the device to open."""
        self._settled.wait(PATIENCE_S)
        return self._description

    @property
    def available(self) -> bool:
        """Whether there is a device. Waits for it to open."""
        return self._settled.wait(PATIENCE_S) and self._foley is not None

    @property
    def volume(self) -> float:
        """From 0, which mutes, to 1."""
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._volume = clamp(volume, 0.0, 1.0)
        self._jobs.put(methodcaller("set_volume", self._volume))

    def hear(self, snapshot: Snapshot, ear: Pose, record: int = 0) -> None:
        """Once a frame, with the contacts since the last. `record` is the best rally of earlier games."""
        if (foley := self._foley) is None:
            return
        if snapshot.things is not self._things:
            self._things = snapshot.things
            foley.meet(snapshot.things)
            self._jobs.put(methodcaller("set_echo", echo_of(snapshot)))
        if snapshot.time_s < self._time_s - REWIND_S:
            foley.rewind()
            self._sounding_until_s = 0.0
        if snapshot.time_s < self._sounding_until_s and ear != self._ear:
            self._post(methodcaller("listen", ear))
        self._time_s, self._ear = snapshot.time_s, ear
        voices = foley.impacts(snapshot) if snapshot.contacts else []
        if snapshot.score is not self._score:
            self._score = snapshot.score
            voices += foley.cues(snapshot.score, record)
        for voice in voices:
            self.play(*voice)

    def play(self, clip: Clip, position: Vector | None = None, gain: float = 1.0, pitch: float = 1.0) -> None:
        """Once, at a point in the room, or else in front of the ear. A pitch of 2 is an octave up."""
        if not (self._volume and gain > 0 and math.isfinite(pitch + math.hypot(*position or ()))):
            return
        voice = Voice(clip, position, min(gain, 1.0), clamp(pitch, LOWEST_PITCH, HIGHEST_PITCH))
        self._sounding_until_s = max(self._sounding_until_s, self._time_s + clip.seconds / voice.pitch)
        self._post(methodcaller("play", voice, self._ear))

    def flush(self) -> None:
        """Wait until the device has been given everything so far."""
        if self.available:
            done = threading.Event()
            self._jobs.put(lambda _: done.set())
            done.wait(PATIENCE_S)

    def _post(self, job: Job) -> None:
        if self._foley and self._jobs.qsize() < BACKLOG:
            self._jobs.put(job)

    def _serve(self, opener: Callable[[Layout], Output], speakers: Layout) -> None:
        try:
            output = opener(speakers)
            self._description, self._foley = output.description, Foley()
        except Unavailable:
            return
        finally:
            self._settled.set()
        try:
            while job := self._jobs.get():
                job(output)
        finally:
            self._foley = None
            output.close()
