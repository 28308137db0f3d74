"""Finding something to play through."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from engine.sound.openal import OpenAL
from engine.sound.output import Output, Unavailable
from engine.sound.speakers import Layout


def open_output(layout: Layout) -> Output:
    with quiet_alsa():
        with suppress(Unavailable):
            return OpenAL(layout)
        from engine.sound.mixer import Mixer

        return Mixer()


@contextmanager
def quiet_alsa() -> Iterator[None]:
    """Where there is no sound card, ALSA prints a screenful. This silences it for this thread alone."""
    try:
        set_handler = ctypes.CDLL("libasound.so.2").snd_lib_error_set_local
    except OSError:
        yield
        return
    ignore = ctypes.CFUNCTYPE(None)(lambda: None)
    set_handler(ignore)
    try:
        yield
    finally:
        set_handler(None)
