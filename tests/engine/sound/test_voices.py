"""From a file of speech, through packets, to the channels."""

import random
import time

import numpy as np
import pytest
import soundfile

from engine.errors import UserError
from engine.sound.codec import HEADER, MOST_BYTES, VERSION, Decoder, unpack
from engine.sound.microphone import Microphone
from engine.sound.output import FRAME, LINES, RATE_HZ
from engine.sound.sound import Sound
from engine.sound.voices import Voices, aura
from tests.engine.sound.network import packets
from tests.engine.sound.studio import level_db, levels_db, need_openal, offline, onset_s, speech

CELL_M = 10.0


@pytest.fixture
def said(tmp_path):
    soundfile.write(path := tmp_path / "said.flac", speech(0.6), RATE_HZ)
    return path


def converse(said, position, speakers="stereo", each_frame=lambda voices, now_s: None):
    """What is heard in a second, with games that draw a frame every 20 ms and a network that takes one."""
    with offline(speakers) as (sound, render), Microphone(said) as microphone:
        voices, heard, on_the_way = Voices(sound, CELL_M), [], []
        voices.place("talker", position)
        for now_s in np.arange(50) * 0.02:
            each_frame(voices, now_s)
            for packet in on_the_way:
                assert voices.add("talker", packet, now_s)
            on_the_way = microphone.take(True, now_s)
            heard.append(render(0.02))
        assert microphone.finished
    return np.concatenate(heard)


@pytest.mark.parametrize(
    ("speakers", "position", "channel"),
    [
        ("stereo", (-3, 0, 0), 0),
        ("stereo", (3, 0, 0), 1),
        ("headphones", (3, 0, 0), 1),
        ("cube", (2, 2, 2), 7),
    ],
)
def test_speech_comes_from_the_talker_within_150_ms(said, speakers, position, channel):
    heard = converse(said, position, speakers)
    levels = levels_db(heard)
    assert levels[channel] > np.delete(levels, channel).max() + 3
    assert 0.04 < onset_s(heard) < 0.15
    assert levels[channel] == pytest.approx(level_db(speech(0.6)), abs=6)
    assert not heard[-RATE_HZ // 20 :].any()


def test_speech_is_clear_to_half_a_cell_and_gone_at_one(said):
    near, half, fading, edge, outside = (converse(said, (0, 0, -away_m)) for away_m in (1, 5, 7.5, 10, 30))
    assert level_db(half) == pytest.approx(level_db(near), abs=0.1)
    assert level_db(fading) == pytest.approx(level_db(near) - 6, abs=0.1)
    assert not edge.any() and not outside.any()
    assert aura(np.nan, CELL_M) == 0


def test_a_voice_moves_with_its_talker(said):
    heard = converse(
        said, (0, 0, 0), each_frame=lambda voices, now_s: voices.place("talker", (now_s * 10 - 4, 0, 0))
    )
    assert np.diff(levels_db(heard[: RATE_HZ // 3])) < -15 and np.diff(levels_db(heard[RATE_HZ // 2 :])) > 15


def test_muting_takes_effect_at_once_and_can_be_undone(said):
    def mute(voices, now_s):
        if 0.2 <= now_s < 0.45:
            voices.forget("talker")
        else:
            voices.place("talker", (1, 0, 0))

    heard = np.abs(converse(said, (1, 0, 0), each_frame=mute)).reshape(10, -1).max(axis=1)
    assert heard[1] > 0.02 and heard[3] == 0 and heard[6] > 0.02


def test_both_libraries_play_the_nearest_of_a_crowd(either):
    sound, render = either
    voices = Voices(sound, CELL_M)
    sound.volume = 0.05
    for number in range(3 * LINES):
        voices.place(str(number), (-1, 0, 0) if number < LINES else (4, 0, 0))
        for packet in packets()[:10]:
            voices.add(str(number), packet, 0.0)
    left, right = levels_db(render(0.3))
    assert left > right + 15 and left > -10


def test_malformed_packets_harm_nobody(said):
    chance, good = random.Random(0), packets()[3]
    too_long = HEADER.pack(VERSION, 0) + b"\x18 sixty milliseconds"

    def heckle(voices, now_s):
        for packet in (b"", good[:5], b"\x02" + good[1:], good + bytes(MOST_BYTES), too_long):
            assert not voices.add("talker", packet, now_s)
        voices.place("heckler", (9.99, 0, 0))
        for _ in range(20):
            voices.add(
                "heckler", good[: chance.choice((1, 5, 6))] + chance.randbytes(chance.randrange(250)), now_s
            )

    assert converse(said, (-1, 0, 0), each_frame=heckle) == pytest.approx(
        converse(said, (-1, 0, 0)), abs=0.003
    )


def test_any_payload_decodes_within_range():
    chance, decoder = random.Random(0), Decoder()
    for _ in range(2000):
        frame = decoder.decode(chance.randbytes(chance.randrange(1, 250)), chance.random() < 0.3)
        assert len(frame) == FRAME and np.abs(frame).max() <= 1


def test_push_to_talk_sends_nothing_unless_held_and_numbers_follow_the_clock(said):
    with Microphone(said) as microphone:
        held = [(frame / 60, 10 <= frame < 22 or 60 <= frame < 72) for frame in range(90)]
        sent = [
            (now_s, packet) for now_s, talking in held for packet in microphone.take(talking, 500 + now_s)
        ]
    assert all(10 < now_s * 60 < 22.5 or 60 < now_s * 60 < 72.5 for now_s, _ in sent) and len(sent) == 22
    numbers = [unpack(packet)[0] for _, packet in sent]
    assert numbers == sorted(set(numbers)) and numbers[11] - numbers[0] == pytest.approx(
        50 / 60 / 0.02, abs=1
    )
    assert np.mean([len(packet) for _, packet in sent]) < 80


def test_a_mix_is_written_to_a_file_in_real_time(tmp_path):
    need_openal("stereo")
    before_s = time.time()
    with Sound("stereo", wav=(path := tmp_path / "heard.wav")) as sound:
        assert sound.available
        voices = Voices(sound, CELL_M)
        voices.place("talker", (3, 0, 0))
        for packet in packets()[:40]:
            voices.add("talker", packet, 0.0)
            time.sleep(0.02)
    with soundfile.SoundFile(path) as file:
        assert before_s <= float(file.comment) <= time.time() - file.frames / RATE_HZ + 0.01
        assert np.diff(levels_db(file.read())) > 15
    with pytest.raises(UserError, match="already exists"):
        Sound(wav=path)
