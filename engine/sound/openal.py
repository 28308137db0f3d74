"""Playing through OpenAL Soft: HRTF, surround sound, free arrays and a reverberator."""

from collections.abc import Callable
from ctypes import byref, c_float, c_int

import numpy as np

from engine.sound import al
from engine.sound.output import RATE_HZ, VOICES, Echo, Samples, Unavailable, Voice
from engine.sound.speakers import STANDARD, Layout
from engine.spatial.pose import Pose
from engine.spatial.rotation import rotate
from engine.spatial.vector import FORWARD, UP

# Hard walls: strong first reflections, and treble that lasts nearly as long as the rest.
COURT = {al.TREBLE_GAIN: 0.9, al.TREBLE_DECAY: 0.8, al.BASS_DECAY: 0.8, al.EARLY_GAIN: 0.9, al.LATE_GAIN: 1.3}
ECHO_GAIN = 0.8


class OpenAL:
    """One at a time in a process. An `offline` one needs no device, and sounds only through `render`."""

    def __init__(self, layout: Layout, offline: bool = False) -> None:
        self._alc, self._al = al.load()
        self._channels = STANDARD[layout.standard]
        self._open(layout.standard, offline)
        mode = self._mode()
        self._array = layout.array if mode == layout.standard else None
        self.description = self._describe(layout, mode)

        self._al.alDistanceModel(0)  # a Voice works out its own
        self._effect, self._filter = self._make(self._al.alGenEffects), self._make(self._al.alGenFilters)
        self._slot = self._make(self._al.alGenAuxiliaryEffectSlots)
        self._al.alEffecti(self._effect, al.TYPE, al.REVERB)
        self._al.alFilteri(self._filter, al.TYPE, al.LOW_PASS)
        self._voices = [  # the one that started longest ago is first
            (self._make(self._al.alGenSources), self._make(self._al.alGenBuffers)) for _ in range(VOICES)
        ]
        for source, _ in self._voices:
            self._al.alSource3i(source, al.SEND, self._slot, 0, 0)
            self._al.alSourcei(source, al.SEND_GAIN_AUTO, 0)
            self._al.alSourcei(source, al.DIRECT_CHANNELS, self._array is not None)

    def listen(self, ear: Pose) -> None:
        self._al.alListenerfv(al.POSITION, _floats(*ear.position))
        self._al.alListenerfv(
            al.ORIENTATION, _floats(*rotate(ear.rotation, FORWARD), *rotate(ear.rotation, UP))
        )

    def play(self, voice: Voice, ear: Pose) -> None:
        samples = np.ascontiguousarray(voice.clip.samples, np.float32)[:, None]
        if self._array:
            gains = np.zeros(self._channels, np.float32)
            gains[: len(self._array)] = self._array.gains(voice.direction(ear))
            samples = samples * gains
        direct, echoed = voice.gains(ear)
        self.listen(ear)
        source, buffer = self._free_voice()
        form = al.BUFFER_FORMATS[samples.shape[1]]
        self._al.alBufferData(buffer, form, samples.ctypes.data, samples.nbytes, voice.clip.rate_hz)
        self._al.alFilterf(self._filter, al.LOW_PASS_GAIN, direct / echoed)
        self._al.alSourcei(source, al.DIRECT_FILTER, self._filter)
        self._al.alSourcei(source, al.BUFFER, buffer)
        self._al.alSourcei(source, al.RELATIVE, voice.position is None)
        self._al.alSourcefv(source, al.POSITION, _floats(*(voice.position or FORWARD)))
        self._al.alSourcef(source, al.GAIN, echoed)
        self._al.alSourcef(source, al.PITCH, voice.pitch)
        self._al.alSourcePlay(source)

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
        samples = np.zeros((round(seconds * RATE_HZ), self._channels), np.float32)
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
            form = al.DEVICE_FORMATS[self._channels]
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
        source, buffer = voice = next((v for v in self._voices if not self._playing(v[0])), self._voices[0])
        self._voices.remove(voice)
        self._voices.append(voice)
        self._al.alSourceStop(source)
        self._al.alSourcei(source, al.BUFFER, 0)
        return source, buffer

    def _playing(self, source: int) -> bool:
        state = c_int()
        self._al.alGetSourcei(source, al.STATE, byref(state))
        return state.value == al.PLAYING

    @staticmethod
    def _make(generate: Callable[..., object]) -> int:
        name = c_int()
        generate(1, byref(name))
        return name.value


def _floats(*values: float) -> object:
    return (c_float * len(values))(*values)
