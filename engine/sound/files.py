"""Sounds from files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import UserError
from engine.sound.output import Clip

FORMATS = {"WAV", "WAVEX", "RF64", "OGG", "FLAC"}
MOST_BYTES = 64_000_000
LONGEST_S = 300.0
MOST_SAMPLES = 30_000_000  # over all channels: 5 minutes of stereo at 48 kHz. It bounds time and memory
LOWEST_HZ, HIGHEST_HZ = 4_000, 192_000
BLOCK = 65_536  # samples decoded at once


def load_clip(path: Path) -> Clip:
    """Its channels are mixed into one, since a sound comes from one place."""
    with _opened(path) as file:
        blocks = []
        while len(block := file.read(BLOCK, "float32", always_2d=True)):
            blocks.append(np.clip(block, -1.0, 1.0).mean(axis=1))
        samples = np.concatenate([np.zeros(0, np.float32), *blocks])
        if not samples.size or np.isnan(samples).any():
            raise UserError(f"{path} is damaged: its samples cannot be read; export it again")
        return Clip(samples, file.samplerate)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import soundfile

    try:
        if not path.is_file():
            raise UserError(f"there is no sound file {path}; check its name")
        if (size := path.stat().st_size) > MOST_BYTES:
            raise UserError(f"{path} is {size / 1e6:.0f} MB, but {MOST_BYTES / 1e6:.0f} is the most; use OGG")
        # By descriptor, so that its content decides the format, and not its name.
        with path.open("rb") as raw, soundfile.SoundFile(raw.fileno(), closefd=False) as file:
            if problem := _problem(file):
                raise UserError(f"{path} {problem}")
            yield file
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except soundfile.LibsndfileError as error:
        reason = error.error_string.rstrip(".")
        raise UserError(f"{path} is damaged, or no sound ({reason}); save it as WAV, OGG or FLAC") from None


def _problem(file: Any) -> str | None:
    if file.format not in FORMATS:
        return f"is {file.format}; save it as WAV, OGG or FLAC"
    if not LOWEST_HZ <= file.samplerate <= HIGHEST_HZ:
        return f"has {file.samplerate} samples a second; save it with {LOWEST_HZ} to {HIGHEST_HZ}"
    if not 0 < file.frames < 2**62:  # the length of an OGG file that was cut short is given as 2**63 - 1
        return "is empty, or was cut short; export it again"
    longest_s = min(LONGEST_S, MOST_SAMPLES / file.channels / file.samplerate)
    if (seconds := file.frames / file.samplerate) > longest_s:
        return f"lasts {seconds:.1f} s, but the most at its rate and channels is {longest_s:.0f}; shorten it"
    return None
