import numpy as np
import pytest
from scipy import signal

from engine.sound.codec import Decoder, unpack
from engine.sound.jitter import FAR, MOST_CONCEALED, JitterBuffer
from engine.sound.output import FRAME
from tests.engine.sound.network import call, packets
from tests.engine.sound.studio import level_db, speech


def delays_s(heard, first=0):
    return np.array([delay_s for number, delay_s in heard.played.items() if number >= first])


def test_a_perfect_network_changes_nothing():
    heard, decoder = call(np.zeros(150)), Decoder()
    direct = np.concatenate([decoder.decode(unpack(packet)[1]) for packet in packets()])
    assert np.array_equal(heard.samples[: len(direct)], direct)
    assert delays_s(heard).max() < 0.02
    said = speech(3.0)
    assert signal.correlate(direct, said).max() > 0.7 * np.linalg.norm(direct) * np.linalg.norm(said)


def test_lost_frames_are_filled_in():
    transits_s = np.zeros(150)
    transits_s[10:140:9] = np.inf
    whole, lossy = (
        call(each).samples[: 150 * FRAME].reshape(-1, FRAME) for each in (np.zeros(150), transits_s)
    )
    errors_db = [level_db(lossy[lost]) - level_db(whole[lost]) for lost in range(10, 140, 9)]
    assert np.median(np.abs(errors_db)) < 2 and np.abs(errors_db).max() < 12


@pytest.mark.parametrize("jitter_s", [0.03, 0.1])
def test_the_delay_grows_until_reordered_frames_are_in_time(jitter_s):
    heard = call(np.random.default_rng(0).uniform(0, jitter_s, 500))
    assert len(heard.played) >= 495 and list(heard.played) == sorted(heard.played)
    assert delays_s(heard).max() < jitter_s + 0.025 and heard.concealed < 20


def test_frames_that_come_in_bursts_all_play():
    heard = call((5 - np.arange(300) % 6) * 0.02)
    assert len(heard.played) == 300 and delays_s(heard).max() < 0.15


@pytest.mark.parametrize("stalled", [15, 40, 200])
def test_the_delay_comes_back_after_a_stall(stalled):
    transits_s = np.zeros(600)
    transits_s[50 : 50 + stalled] = np.arange(stalled, 0, -1) * 0.02
    heard = call(transits_s)
    assert delays_s(heard, 50 + stalled).max() < 0.35 and delays_s(heard, 300 + stalled).max() < 0.05
    assert len(set(range(50 + stalled, 600)) - set(heard.played)) <= 1


def test_a_route_that_becomes_slower_is_followed():
    heard = call(np.where(np.arange(300) < 100, 0.0, 0.5))
    assert set(range(115, 300)) <= set(heard.played)


@pytest.mark.parametrize("speed", [0.99, 1.01])
def test_drifting_clocks_neither_starve_it_nor_fill_it(speed):
    heard = call(np.zeros(1500), speed)  # a hundred times a sound card's error
    assert len(heard.played) == 1500 and delays_s(heard).max() < 0.11
    assert heard.concealed <= 16 + MOST_CONCEALED


def test_a_second_sentence_is_whole_and_as_prompt_as_the_first():
    transits_s = np.zeros(400)
    transits_s[50:80] = transits_s[130:300] = np.inf
    heard = call(transits_s)
    assert len(heard.played) == 200 and delays_s(heard).max() < 0.02
    assert not heard.samples[140 * FRAME : 299 * FRAME].any()


def test_any_numbers_keep_it_small():
    buffer, chance, payload = JitterBuffer(), np.random.default_rng(0), unpack(packets()[0])[1]
    for step in range(3000):
        buffer.add(
            int(chance.integers(2**32) if step % 200 == 0 else step // 10 + chance.integers(60)), payload
        )
        assert len(buffer._payloads) <= 2 * FAR + 1
        assert step % 10 or buffer.read().shape == (FRAME,)
