"""OpenAL Soft's library, and the few calls and constants that are used."""

import ctypes
import importlib.util
import os
from collections.abc import Iterator
from contextlib import suppress
from ctypes import c_char_p, c_float, c_int, c_void_p
from pathlib import Path
from typing import Any

from engine.sound.output import Unavailable

# A device's attributes
FREQUENCY, DEVICE_NAME, HRTF, LIMITER, OUTPUT_MODE = 0x1007, 0x1013, 0x1992, 0x199A, 0x19AC
FORMAT_CHANNELS, FORMAT_TYPE, FLOAT = 0x1990, 0x1991, 0x1406
CAPTURE_NAME, CAPTURED = 0x310, 0x312
MODES = {"headphones": 0x19B2, "stereo": 0x19AE, "quad": 0x1503, "5.1": 0x1504, "7.1": 0x1506}
DEVICE_FORMATS = {2: 0x1501, 4: 0x1503, 6: 0x1504, 8: 0x1506}  # by channels
BUFFER_FORMATS = {1: 0x10010, 2: 0x10011, 4: 0x1206, 6: 0x120C, 8: 0x1212}  # of floats, by channels
# A source's, or the listener's
RELATIVE, PITCH, POSITION, BUFFER, GAIN, ORIENTATION = 0x202, 0x1003, 0x1004, 0x1009, 0x100A, 0x100F
STATE, PLAYING, DIRECT_CHANNELS = 0x1010, 0x1012, 0x1033
MAX_GAIN, PROCESSED, SAMPLE_OFFSET = 0x100E, 0x1016, 0x1025
DIRECT_FILTER, SEND, SEND_GAIN_AUTO = 0x20005, 0x20006, 0x2000B
# An effect's, or a filter's
TYPE, REVERB, SLOT_EFFECT, LOW_PASS, LOW_PASS_GAIN = 0x8001, 0x8000, 1, 1, 1
REVERB_GAIN, TREBLE_GAIN, DECAY_TIME, TREBLE_DECAY, BASS_DECAY = 3, 4, 6, 7, 8
EARLY_GAIN, EARLY_DELAY, LATE_GAIN, LATE_DELAY = 9, 10, 12, 13

SYSTEM_LIBRARIES = (
    "libopenal.so.1",
    "soft_oal.dll",
    "/opt/homebrew/opt/openal-soft/lib/libopenal.dylib",
    "/usr/local/opt/openal-soft/lib/libopenal.dylib",
)
# These may wait on the device, so other threads run meanwhile. Each has its result, then its arguments.
DEVICE_CALLS: dict[str, tuple[Any, ...]] = {
    "alcOpenDevice": (c_void_p, c_char_p),
    "alcLoopbackOpenDeviceSOFT": (c_void_p, c_char_p),
    "alcRenderSamplesSOFT": (None, c_void_p, c_void_p, c_int),
    "alcCreateContext": (c_void_p, c_void_p, c_void_p),
    "alcMakeContextCurrent": (None, c_void_p),
    "alcGetString": (c_char_p, c_void_p, c_int),
    "alcGetIntegerv": (None, c_void_p, c_int, c_int, c_void_p),
    "alcDestroyContext": (None, c_void_p),
    "alcCloseDevice": (None, c_void_p),
    "alcCaptureOpenDevice": (c_void_p, c_char_p, c_int, c_int, c_int),
    "alcCaptureStart": (None, c_void_p),
    "alcCaptureSamples": (None, c_void_p, c_void_p, c_int),
    "alcCaptureCloseDevice": (None, c_void_p),
}
# These keep the interpreter's lock: getting it back from a busy game would take up to 5 ms a call.
QUICK_CALLS: dict[str, tuple[Any, ...]] = {
    "alBufferData": (None, c_int, c_int, c_void_p, c_int, c_int),
    "alEffectf": (None, c_int, c_int, c_float),
    "alFilterf": (None, c_int, c_int, c_float),
    "alListenerf": (None, c_int, c_float),
    "alSourcef": (None, c_int, c_int, c_float),
}


def load() -> tuple[ctypes.CDLL, ctypes.PyDLL]:
    """The library, once for DEVICE_CALLS and once for the rest."""
    os.environ.setdefault("ALSOFT_CONF", str(Path(__file__).with_name("alsoft.ini")))
    os.environ.setdefault("ALSOFT_LOGLEVEL", "0")
    for name in _libraries():
        with suppress(OSError, AttributeError):
            alc, al = ctypes.CDLL(name), ctypes.PyDLL(name)
            for library, calls in ((alc, DEVICE_CALLS), (al, QUICK_CALLS)):
                for call, (result, *arguments) in calls.items():
                    function = getattr(library, call)
                    function.restype, function.argtypes = result, arguments
            return alc, al
    raise Unavailable("OpenAL Soft is not installed")


def _libraries() -> Iterator[str]:
    """The package cyal is installed only for the library in it: its own objects can crash when freed."""
    if (cyal := importlib.util.find_spec("cyal")) and cyal.origin:
        for name in ("libopenal.so.1", "libopenal.1.dylib", "OpenAL32.dll"):
            yield str(Path(cyal.origin).with_name(name))
    yield from SYSTEM_LIBRARIES
