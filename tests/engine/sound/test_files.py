import os
import random

import numpy as np
import pytest
import soundfile
from scipy.io import wavfile

from engine.errors import UserError
from engine.sound import files
from engine.sound.files import load_clip
from tests.engine.sound.studio import TONE


@pytest.mark.parametrize(
    ("form", "subtype", "error"),
    [
        ("WAV", "PCM_U8", 0.01),
        ("WAV", "PCM_24", 1e-6),
        ("WAVEX", "FLOAT", 1e-6),
        ("FLAC", "PCM_16", 1e-4),
        ("OGG", "VORBIS", 0.05),
    ],
)
def test_the_content_decides_the_format_and_channels_are_mixed(tmp_path, form, subtype, error):
    path = tmp_path / "my tône.RAW"
    soundfile.write(path, np.outer(TONE.samples, (1.5, 0.5)), 44100, subtype, format=form)
    clip = load_clip(path)
    assert clip.rate_hz == 44100 and clip.samples == pytest.approx(TONE.samples, abs=error)


def test_another_writers_samples_are_kept_within_range(tmp_path):
    wavfile.write(path := tmp_path / "loud.wav", 8000, np.array([0.25, 7.0, -np.inf], np.float32))
    assert load_clip(path).samples.tolist() == [0.25, 1, -1]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "no sound file"),
        (lambda path: path.mkdir(), "no sound file"),
        (lambda path: path.write_bytes(b""), "save it as WAV, OGG or FLAC"),
        (lambda path: path.write_text("<html>Not found</html>"), "save it as WAV, OGG or FLAC"),
        (lambda path: soundfile.write(path, TONE.samples, 8000, format="AIFF"), "is AIFF"),
        (lambda path: soundfile.write(path, np.zeros(0), 8000), "is empty"),
        (lambda path: soundfile.write(path, TONE.samples, 100), "100 samples a second"),
        (lambda path: soundfile.write(path, np.zeros(4000 * 301), 4000, format="FLAC"), "lasts 301.0 s"),
        (lambda path: (path.touch(), os.truncate(path, files.MOST_BYTES + 10**6)), "is 65 MB"),
    ],
)
def test_a_bad_file_is_named_with_the_way_out(tmp_path, make, message):
    make(path := tmp_path / "bad.wav")
    with pytest.raises(UserError, match=message) as refusal:
        load_clip(path)
    assert str(path) in str(refusal.value)


@pytest.mark.parametrize("form", ["WAV", "OGG", "FLAC"])
def test_any_damage_gives_a_clip_or_a_message(tmp_path, form):
    soundfile.write(path := tmp_path / "sound", TONE.samples, 44100, format=form)
    whole, chance, refused = path.read_bytes(), random.Random(0), 0
    for _ in range(100):
        damaged = bytearray(whole[: chance.choice((len(whole), chance.randrange(100, len(whole))))])
        damaged[chance.randrange(chance.choice((60, len(damaged))))] = chance.randrange(256)
        path.write_bytes(damaged)
        try:
            assert np.abs(load_clip(path).samples).max() <= 1
        except UserError:
            refused += 1
    assert refused
