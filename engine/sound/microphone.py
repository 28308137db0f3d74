"""The player's own speech, from a microphone or a file, as packets to send."""

import sys
from collections import deque
from contextlib import suppress
from ctypes import CDLL, byref, c_int
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from engine.sound import al
from engine.sound.codec import Encoder
from engine.sound.devices import quiet_alsa
from engine.sound.files import load_clip
from engine.sound.output import FRAME, FRAME_S, RATE_HZ, Samples, Unavailable
from engine.sound.streams import Playing

KEPT = 10 * FRAME  # after a stall, older speech is dropped
NOTHING = np.zeros(0, np.float32)


class Capture(Protocol):
    description: str

    def read(self, elapsed_s: float) -> Samples:
        """All that was said since the last call, `elapsed_s` ago."""

    def close(self) -> None: ...


class Microphone:
    """Use it in a `with` block. With no microphone, there is nothing to take."""

    def __init__(self, speech: Path | None = None) -> None:
        """A file of `speech` stands in for the device. It moves on only while talking."""
        self._speech = Speech(speech) if speech else None
        self._capture: Capture | None = None
        self._encoder = Encoder()
        self._unsent = NOTHING
        self._number = 0  # of the next frame. It keeps pace with the clock through silences
        self._talked_s: float | None = None  # the last call's time, if the key was held

    def __enter__(self) -> Self:
        self._capture = self._speech or _open_capture()
        return self

    def __exit__(self, *_: object) -> None:
        capture, self._capture = self._capture, None
        if capture:
            capture.close()

    @property
    def available(self) -> bool:
        return self._capture is not None

    @property
    def description(self) -> str:
        return self._capture.description if self._capture else "no microphone"

    @property
    def finished(self) -> bool:
        """Whether the file has been spoken to its end."""
        return self._speech is not None and self._speech.playing.over and self._talked_s is None

    def take(self, talking: bool, now_s: float) -> list[bytes]:
        """Once a frame. Only what was said between two calls that were both `talking` is ever sent."""
        if self._capture is None:
            return []
        talking &= not (self._speech and self._speech.playing.over)
        talked_s, self._talked_s = self._talked_s, now_s if talking else None
        if talking and talked_s is not None:
            said = np.concatenate([self._unsent, self._capture.read(max(now_s - talked_s, 0.0))])
            dropped = max(len(said) - KEPT, 0) // FRAME
            self._number += dropped
            return self._packets(said[dropped * FRAME :])
        self._capture.read(0.0)
        if talked_s is None:
            self._number = max(self._number, round(now_s / FRAME_S))
            return []
        # It ends on a frame of silence, which leaves the listener nothing to conceal.
        fading = self._unsent * np.linspace(1.0, 0.0, len(self._unsent), dtype=np.float32)
        return self._packets(np.pad(fading, (0, 2 * FRAME - len(fading))))

    def _packets(self, said: Samples) -> list[bytes]:
        count, first = len(said) // FRAME, self._number
        frames, self._unsent = said[: count * FRAME].reshape(count, FRAME), said[count * FRAME :]
        self._number += count
        return [self._encoder.pack(number, frame) for number, frame in enumerate(frames, first)]


class Speech:
    def __init__(self, path: Path) -> None:
        self.description = f"speech from {path}"
        self.playing = Playing(load_clip(path), None, 1.0, 1.0, loop=False)
        self._owed = 0.0  # a fraction of a sample

    def read(self, elapsed_s: float) -> Samples:
        count, self._owed = divmod(self._owed + min(elapsed_s, 1.0) * RATE_HZ, 1.0)
        return self.playing.read(int(count))

    def close(self) -> None:
        self.playing.stop()


class OpenALCapture:
    def __init__(self) -> None:
        self._alc = al.load()[0]
        self._device = self._alc.alcCaptureOpenDevice(None, RATE_HZ, al.BUFFER_FORMATS[1], RATE_HZ)
        if not self._device:
            raise Unavailable("OpenAL Soft finds no microphone")
        name = self._alc.alcGetString(self._device, al.CAPTURE_NAME).decode(errors="replace")
        self.description = f"OpenAL Soft, {name}"
        self._alc.alcCaptureStart(self._device)

    def read(self, elapsed_s: float) -> Samples:
        count = c_int()
        self._alc.alcGetIntegerv(self._device, al.CAPTURED, 1, byref(count))
        samples = np.zeros(min(count.value, 2 * RATE_HZ), np.float32)  # a virtual device may claim hours
        self._alc.alcCaptureSamples(self._device, samples.ctypes.data, len(samples))
        return samples

    def close(self) -> None:
        self._alc.alcCaptureCloseDevice(self._device)


class PygameCapture:
    def __init__(self) -> None:
        from engine.sound.mixer import start_mixer

        # First: the sound thread may be importing pygame, and if SDL's sound has been started in any other
        # way, pygame never opens its mixer.
        start_mixer()
        from pygame._sdl2 import audio, sdl2

        blocks: deque[bytes] = deque(maxlen=RATE_HZ // (FRAME // 2))
        self._blocks = blocks
        try:
            self._device = audio.AudioDevice(
                None,
                True,
                RATE_HZ,
                audio.AUDIO_F32,
                1,
                FRAME // 2,
                0,
                lambda _, got: blocks.append(bytes(got)),
            )
        except sdl2.error as error:
            raise Unavailable("pygame finds no microphone") from error
        self.description = "pygame, the system's microphone"
        self._sdl = CDLL("SDL2.dll" if sys.platform == "win32" else audio.__file__)  # which links to SDL
        self._sdl.SDL_PauseAudioDevice(self._device.deviceid, 0)

    def read(self, elapsed_s: float) -> Samples:
        return np.frombuffer(b"".join(self._blocks.popleft() for _ in range(len(self._blocks))), np.float32)

    def close(self) -> None:
        """pygame would wait for the callback while holding the lock that it needs. ctypes lets go of it."""
        self._sdl.SDL_PauseAudioDevice(self._device.deviceid, 1)
        self._device.close()


def _open_capture() -> Capture | None:
    with quiet_alsa():
        for kind in (OpenALCapture, PygameCapture):
            with suppress(Unavailable):
                return kind()
    return None
