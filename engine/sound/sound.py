"""A game's sound. The game's thread only chooses what to play; a thread of its own talks to the device."""

import queue
import threading
from collections.abc import Callable
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Self

from engine.errors import UserError
from engine.files import check_writable
from engine.snapshot import Score, Snapshot, Thing
from engine.sound import al
from engine.sound.acoustics import echo_of
from engine.sound.devices import open_output
from engine.sound.foley import Foley
from engine.sound.output import Clip, Output, Unavailable, Voice, playable
from engine.sound.soundtrack import Soundtrack
from engine.sound.speakers import Layout, Speakers, layout
from engine.sound.streams import Stream, Streams
from engine.sound.tape import Tape
from engine.spatial.pose import ORIGIN, Pose
from engine.spatial.vector import Vector, clamp

Job = Callable[[Output], object]

PATIENCE_S = 3.0  # for a device that hangs while opening or closing
BACKLOG = 16  # jobs; further sounds would come late, and are dropped
FEED_S, IDLE_S = 0.005, 0.05  # between looks at the streams, when some are heard and when none is
REWIND_S = 0.1  # prediction can move the time shown back a little; a replay moves it more


class Sound:
    """Use it in a `with` block. It is silent until the device has opened, and for good if there is none."""

    def __init__(
        self,
        speakers: Speakers = "auto",
        opener: Callable[[Layout], Output] = open_output,
        wav: Path | None = None,
        overwrite: bool = False,
    ) -> None:
        """`speakers` is one of `speakers.NAMES`, or `Placed`. A `wav` file takes the place of the device."""
        if wav:
            check_writable(wav, overwrite)
            try:
                al.load()
            except Unavailable:
                raise UserError(
                    f"writing {wav} needs OpenAL Soft; install it, as docs/sound.md says"
                ) from None
            opener = partial(Tape, wav)
        self._thread = threading.Thread(
            target=self._serve, args=(opener, layout(speakers)), name="sound", daemon=True
        )
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._settled = threading.Event()
        self._foley: Foley | None = None  # there while the device is open
        self._output: Output | None = None
        self._streams = Streams()  # the sound thread's
        self._soundtrack = Soundtrack(self.stream)
        self._description = "no sound device"
        self._volume, self._ear = 1.0, ORIGIN
        self._things: tuple[Thing, ...] | None = None
        self._score: Score | None = None
        self._time_s = self._sounding_until_s = 0.0

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._soundtrack.close()
        self._jobs.put(None)
        self._thread.join(None if isinstance(self._output, Tape) else PATIENCE_S)
        if isinstance(self._output, Tape) and self._output.failure:
            raise self._output.failure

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

    @property
    def ear(self) -> Pose:
        return self._ear

    def listen(self, ear: Pose) -> None:
        """Move the ear. Streams follow by themselves; other sounds are told, while any is playing."""
        moved, self._ear = ear != self._ear, ear
        if moved and self._time_s < self._sounding_until_s and self._jobs.empty():
            self._post(methodcaller("listen", ear))

    def hear(self, snapshot: Snapshot, ear: Pose, record: int = 0) -> None:
        """Once a frame, with the contacts since the last. `record` is the best rally of earlier games."""
        self.listen(ear)
        if (foley := self._foley) is None:
            return
        if snapshot.things is not self._things:
            self._things = snapshot.things
            foley.meet(snapshot.things)
            self._jobs.put(methodcaller("set_echo", echo_of(snapshot)))
        if snapshot.time_s < self._time_s - REWIND_S:
            foley.rewind()
            self._sounding_until_s = 0.0
        self._time_s = snapshot.time_s
        self._soundtrack.follow(snapshot.effects)
        voices = foley.impacts(snapshot) if snapshot.contacts else []
        if snapshot.score is not self._score:
            self._score = snapshot.score
            voices += foley.cues(snapshot.score, record)
        for voice in voices:
            self.play(*voice)

    def play(self, clip: Clip, position: Vector | None = None, gain: float = 1.0, pitch: float = 1.0) -> None:
        """Once, at a point in the room, or else in front of the ear. A pitch of 2 is an octave up."""
        voice = Voice(clip, position, *playable(position, gain, pitch))
        if not (self._volume and voice.gain):
            return
        self._sounding_until_s = max(self._sounding_until_s, self._time_s + clip.seconds / voice.pitch)
        self._post(methodcaller("play", voice, self._ear))

    def stream(self, stream: Stream) -> None:
        """Like `play`, for a sound that is long, loops or moves."""
        if self._foley or not self._settled.is_set():
            self._jobs.put(lambda _: self._streams.add(stream))

    def flush(self) -> None:
        """Wait until the device has been given everything so far."""
        if self.available:
            self._soundtrack.flush()
            done = threading.Event()
            self._jobs.put(self._feed)
            self._jobs.put(lambda _: done.set())
            done.wait(PATIENCE_S)

    def _post(self, job: Job) -> None:
        if self._foley and self._jobs.qsize() < BACKLOG:
            self._jobs.put(job)

    def _serve(self, opener: Callable[[Layout], Output], speakers: Layout) -> None:
        try:
            output = self._output = opener(speakers)
            self._description, self._foley = output.description, Foley()
        except Unavailable:
            return
        finally:
            self._settled.set()
        try:
            while job := self._next_job():
                job(output)
                if job != self._feed and self._jobs.empty():
                    self._feed(output)
        finally:
            self._foley = None
            self._streams.close()
            output.close()

    def _next_job(self) -> Job | None:
        wait_s = FEED_S if self._streams.sounding else IDLE_S if len(self._streams) else None
        try:
            return self._jobs.get(timeout=wait_s)
        except queue.Empty:
            return self._feed

    def _feed(self, output: Output) -> None:
        self._streams.feed(output, self._ear)
