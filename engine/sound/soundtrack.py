"""Keeps the files that a snapshot lists playing, in step with the world's clock."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from engine.errors import UserError
from engine.snapshot import Effects, Sounding
from engine.sound.files import load_clip
from engine.sound.output import Clip
from engine.sound.streams import Playing, Stream

ALLOWED_S = 0.3  # a sound plays this far past the last tick, so it pauses with the game
LATE_S = 0.25  # a sound noticed or loaded this late still plays from its start, and to its end
BACK_S, ON_S = 0.1, 0.5  # a larger step of the clock is a jump, as in a replay
KEPT_BYTES = 256_000_000  # of decoded files: 22 minutes at 48 kHz


@dataclass
class Track:
    sounding: Sounding
    clip: Future[Clip | None]
    listed_s: float  # when it last was, by the world's clock
    playing: Playing | None = None


class Soundtrack:
    def __init__(self, stream: Callable[[Stream], None]) -> None:
        self._stream = stream
        self._reader = ThreadPoolExecutor(1, "sound files")  # a long file takes many frames to decode
        self._clips: dict[str, Future[Clip | None]] = {}
        self._tracks: dict[tuple[str, str], Track] = {}
        self._clock_s: float | None = None

    def follow(self, effects: Effects | None) -> None:
        before_s, self._clock_s = self._clock_s, effects.clock_s if effects else None
        if effects is None or before_s is None or not -BACK_S < effects.clock_s - before_s < ON_S:
            self._drop(lambda _: True)
        if effects is None or effects.clock_s == before_s:
            return
        now_s = effects.clock_s
        for sounding in effects.sounds:
            if track := self._tracks.get(key := (sounding.key, sounding.file)):
                track.sounding, track.listed_s = sounding, now_s
            else:
                self._tracks[key] = Track(sounding, self._clip(sounding.file), now_s)
        self._drop(lambda track: abs(now_s - track.listed_s) > (0.0 if track.sounding.loop else LATE_S))
        for track in self._tracks.values():
            self._play(track)

    def flush(self) -> None:
        """Wait for the files that are being read, and start them."""
        wait(self._clips.values())
        for track in self._tracks.values():
            if track.playing is None:
                self._play(track)

    def close(self) -> None:
        self._reader.shutdown(wait=False, cancel_futures=True)

    def _play(self, track: Track) -> None:
        now = track.sounding
        if playing := track.playing:
            playing.position, playing.gain, playing.pitch = now.position, now.volume, now.pitch
            playing.allowed_s = ALLOWED_S
        elif track.clip.done() and (clip := track.clip.result()):
            playing = track.playing = Playing(clip, now.position, now.volume, now.pitch, now.loop)
            playing.skip(now.age_s if LATE_S < now.age_s < float("inf") else 0.0)
            playing.allowed_s = ALLOWED_S
            self._stream(playing)

    def _drop(self, ended: Callable[[Track], bool]) -> None:
        for key in [key for key, track in self._tracks.items() if ended(track)]:
            if playing := self._tracks.pop(key).playing:
                playing.stop()

    def _clip(self, file: str) -> Future[Clip | None]:
        if file not in self._clips:
            if self._bytes_held() > KEPT_BYTES / 2:
                self._clips = {used: self._clips[used] for _, used in self._tracks}
            self._clips[file] = self._reader.submit(self._read, Path(file))
        return self._clips[file]

    def _bytes_held(self) -> int:
        read = [each for each in list(self._clips.values()) if each.done() and not each.cancelled()]
        return sum(clip.samples.nbytes for each in read if (clip := each.result()))

    def _read(self, path: Path) -> Clip | None:
        """Files are checked as a world opens, but a recording may outlive them."""
        try:
            if self._bytes_held() > KEPT_BYTES:
                raise UserError(f"{path} does not fit beside the other sounds; use fewer or shorter ones")
            return load_clip(path)
        except UserError as error:
            logging.getLogger(__name__).warning("A sound is left out: %s", error)
            return None
