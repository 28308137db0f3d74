"""Playing through OpenAL Soft: HRTF, surround sound, free arrays and a reverberator."""

from collections.abc import Callable
from ctypes import PyDLL, byref, c_float, c_int

import numpy as np

from engine.sound import al
from engine.sound.output import (
    FRAME,
    MOST_GAIN,
    RATE_HZ,
    VOICES,
    Echo,
    Placing,
    Samples,
    Unavailable,
    Voice,
    placed,
)
from engine.sound.speakers import STANDARD, Layout, Panner
from engine.spatial.pose import Pose
from engine.spatial.rotation import rotate
from engine.spatial.vector import FORWARD, UP

# Hard walls: strong first reflections, and treble that lasts nearly as long as the rest.
COURT = {al.TREBLE_GAIN: 0.9, al.TREBLE_DECAY: 0.8, al.BASS_DECAY: 0.8, al.EARLY_GAIN: 0.9, al.LATE_GAIN: 1.3}
ECHO_GAIN = 0.8
LIVE_LEAD, LEAD = 1440, 4800  # samples that a line keeps queued, to outlast a late thread


class OpenAL:
    """One at a time in a process. An `offline` one needs no device, and sounds only through `render`."""

    def __init__(self, layout: Layout, offline: bool = False) -> None:
        self._alc, self._al = al.load()
        self._ear: Pose | None = None
        self.channels = STANDARD[layout.standard]
        self._open(layout.standard, offline)
        mode = self._mode()
        self._array = layout.array if mode == layout.standard else None
        self.description = self._describe(layout, mode)

        self._al.alDistanceModel(0)  # a Voice works out its own
        self._effect, self._filter = _make(self._al.alGenEffects), _make(self._al.alGenFilters)
        self._slot = _make(self._al.alGenAuxiliaryEffectSlots)
        self._al.alEffecti(self._effect, al.TYPE, al.REVERB)
        self._al.alFilteri(self._filter, al.TYPE, al.LOW_PASS)
        # The one that started longest ago is first.
        self._voices = [(self.new_source(), _make(self._al.alGenBuffers)) for _ in range(VOICES)]
        for source, _ in self._voices:
            self._al.alSource3i(source, al.SEND, self._slot, 0, 0)

    def listen(self, ear: Pose) -> None:
        if ear == self._ear:
            return
        self._ear = ear
        self._al.alListenerfv(al.POSITION, _floats(*ear.position))
        self._al.alListenerfv(
            al.ORIENTATION, _floats(*rotate(ear.rotation, FORWARD), *rotate(ear.rotation, UP))
        )

    def play(self, voice: Voice, ear: Pose) -> None:
        placing = placed(voice.position, voice.gain, ear)
        source, buffer = self._free_voice()
        self.fill(buffer, self.spread(voice.clip.samples, Panner(), placing, ear), voice.clip.rate_hz)
        self.place(source, placing, ear)
        self._al.alSourcei(source, al.BUFFER, buffer)
        self._al.alSourcef(source, al.PITCH, voice.pitch)
        self._al.alSourcePlay(source)

    def open_line(self, live: bool) -> "OpenALLine":
        source = self.new_source()
        if not live:
            self._al.alSource3i(source, al.SEND, self._slot, 0, 0)
        return OpenALLine(self, self._al, source, LIVE_LEAD if live else LEAD)

    def new_source(self) -> int:
        source = _make(self._al.alGenSources)
        self._al.alSourcef(source, al.MAX_GAIN, MOST_GAIN)
        self._al.alSourcei(source, al.SEND_GAIN_AUTO, 0)
        self._al.alSourcei(source, al.DIRECT_CHANNELS, self._array is not None)
        return source

    def spread(self, samples: Samples, panner: Panner, placing: Placing, ear: Pose) -> Samples:
        """Over an array's channels. OpenAL Soft places a sound in any other layout itself."""
        if not self._array:
            return samples[:, None]
        gains = np.zeros(self.channels)
        gains[: len(self._array)] = self._array.gains(placing.direction(ear))
        return panner.spread(samples, gains)

    def fill(self, buffer: int, samples: Samples, rate_hz: int) -> None:
        samples = np.ascontiguousarray(samples, np.float32)
        form = al.BUFFER_FORMATS[samples.shape[1]]
        self._al.alBufferData(buffer, form, samples.ctypes.data, samples.nbytes, rate_hz)

    def place(self, source: int, placing: Placing, ear: Pose) -> None:
        position, direct, echoed = placing
        self.listen(ear)
        self._al.alFilterf(self._filter, al.LOW_PASS_GAIN, direct / echoed if echoed else 1.0)
        self._al.alSourcei(source, al.DIRECT_FILTER, self._filter)
        self._al.alSourcei(source, al.RELATIVE, position is None)
        self._al.alSourcefv(source, al.POSITION, _floats(*(position or FORWARD)))
        self._al.alSourcef(source, al.GAIN, echoed or direct)

    def set_echo(self, echo: Echo) -> None:
        settings = COURT | {
            al.REVERB_GAIN: ECHO_GAIN * echo.gain,
            al.DECAY_TIME: echo.decay_s,
            al.EARLY_DELAY: echo.delay_s,
            al.LATE_DELAY: echo.delay_s,
        }
        for setting, value in settings.items():
            self._al.alEffectf(self._effect, setting, value)
        self._al.alAuxiliaryEffectSloti(self._slot, al.SLOT_EFFECT, self._effect)

    def set_volume(self, volume: float) -> None:
        self._al.alListenerf(al.GAIN, volume)

    def render(self, seconds: float) -> Samples:
        """What comes next from an offline device, with a column for each channel."""
        samples = np.zeros((round(seconds * RATE_HZ), self.channels), np.float32)
        self._alc.alcRenderSamplesSOFT(self._device, samples.ctypes.data, len(samples))
        return samples

    def close(self) -> None:
        self._alc.alcMakeContextCurrent(None)
        self._alc.alcDestroyContext(self._context)
        self._alc.alcCloseDevice(self._device)

    def _open(self, standard: str, offline: bool) -> None:
        self._device = (self._alc.alcLoopbackOpenDeviceSOFT if offline else self._alc.alcOpenDevice)(None)
        if not self._device:
            raise Unavailable("OpenAL Soft finds no device")
        wanted = [al.LIMITER, 1]
        if standard != "auto":
            wanted += [al.HRTF, standard == "headphones", al.OUTPUT_MODE, al.MODES[standard]]
        if offline:
            form = al.DEVICE_FORMATS[self.channels]
            wanted += [al.FREQUENCY, RATE_HZ, al.FORMAT_TYPE, al.FLOAT, al.FORMAT_CHANNELS, form]
        self._context = self._alc.alcCreateContext(self._device, (c_int * (len(wanted) + 1))(*wanted))
        if not self._context:
            self._alc.alcCloseDevice(self._device)
            raise Unavailable("OpenAL Soft cannot start the device")
        self._alc.alcMakeContextCurrent(self._context)

    def _mode(self) -> str:
        """What the device gave. Before version 1.22, OpenAL Soft tells only whether it uses HRTF."""
        hrtf, mode = c_int(), c_int()
        self._alc.alcGetIntegerv(self._device, al.HRTF, 1, byref(hrtf))
        self._alc.alcGetIntegerv(self._device, al.OUTPUT_MODE, 1, byref(mode))
        names = {code: name for name, code in al.MODES.items()}
        return "headphones" if hrtf.value else names.get(mode.value, "the system's layout")

    def _describe(self, layout: Layout, mode: str) -> str:
        device = self._alc.alcGetString(self._device, al.DEVICE_NAME).decode(errors="replace")
        if self._array:
            mode = f"{len(self._array)} placed speakers"
        elif layout.standard not in ("auto", mode):
            mode += f" ({layout.standard} is not available)"
        return f"OpenAL Soft, {device}, {mode}"

    def _free_voice(self) -> tuple[int, int]:
        """A source with its buffer detached: one that has finished, or else the oldest."""
        idle = (voice for voice in self._voices if _ask(self._al, voice[0], al.STATE) != al.PLAYING)
        source, buffer = voice = next(idle, self._voices[0])
        self._voices.remove(voice)
        self._voices.append(voice)
        self._al.alSourceStop(source)
        self._al.alSourcei(source, al.BUFFER, 0)
        return source, buffer


class OpenALLine:
    block = FRAME

    def __init__(self, output: OpenAL, library: PyDLL, source: int, lead: int) -> None:
        self._output, self._al, self._source, self._lead = output, library, source, lead
        self._panner = Panner()
        self._queued: list[int] = []  # buffers

    def room(self) -> int:
        self._release()
        ahead = len(self._queued) * FRAME - _ask(self._al, self._source, al.SAMPLE_OFFSET)
        return max((self._lead - ahead) // FRAME + 1, 0)

    def write(self, samples: Samples, placing: Placing, ear: Pose) -> None:
        buffer = _make(self._al.alGenBuffers)
        self._output.fill(buffer, self._output.spread(samples, self._panner, placing, ear), RATE_HZ)
        self._output.place(self._source, placing, ear)
        stopped = not self.busy()
        self._release()  # or a source that ran dry would start again with what it has played
        self._al.alSourceQueueBuffers(self._source, 1, byref(c_int(buffer)))
        self._queued.append(buffer)
        if stopped:
            self._al.alSourcePlay(self._source)

    def busy(self) -> bool:
        return _ask(self._al, self._source, al.STATE) == al.PLAYING

    def close(self) -> None:
        self._al.alSourceStop(self._source)
        self._release()
        self._al.alDeleteSources(1, byref(c_int(self._source)))

    def _release(self) -> None:
        for _ in range(_ask(self._al, self._source, al.PROCESSED)):
            self._al.alSourceUnqueueBuffers(self._source, 1, byref(c_int()))
            self._al.alDeleteBuffers(1, byref(c_int(self._queued.pop(0))))


def _ask(library: PyDLL, source: int, what: int) -> int:
    answer = c_int()
    library.alGetSourcei(source, what, byref(answer))
    return answer.value


def _make(generate: Callable[..., object]) -> int:
    name = c_int()
    generate(1, byref(name))
    return name.value


def _floats(*values: float) -> object:
    return (c_float * len(values))(*values)
