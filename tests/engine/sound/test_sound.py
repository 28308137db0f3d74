"""What comes out of each channel, with OpenAL Soft and with pygame's mixer."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

from engine.sound.output import RATE_HZ
from engine.sound.speakers import CUBE, Placed
from engine.spatial.pose import ORIGIN, Pose
from engine.spatial.rotation import from_heading
from tests.engine.sound import studio
from tests.engine.sound.studio import AHEAD, NOISE, TONE, contact, court, level_db, levels_db, offline

LEFT, RIGHT = (-2.0, 0.0, 0.0), (2.0, 0.0, 0.0)
NO_COURT = court(sides=0)
DIRECT = RATE_HZ // 40  # samples before the echo of NO_COURT's hall


@pytest.fixture
def haste():
    return 10


def played(pair, *voice):
    sound, render = pair
    sound.play(*voice)
    return render(0.45)


def test_a_sound_comes_from_its_side(either):
    left, right, ahead = (np.diff(levels_db(played(either, NOISE, at)))[0] for at in (LEFT, RIGHT, AHEAD))
    assert left < -15 and right > 15 and abs(ahead) < 0.5


def test_gain_distance_and_volume_set_the_level(either):
    full = level_db(played(either, NOISE, AHEAD))
    assert level_db(played(either, NOISE, AHEAD, 0.5)) == pytest.approx(full - 6, abs=0.3)
    assert level_db(played(either, NOISE, AHEAD, 2.0)) == pytest.approx(full + 6, abs=0.3)
    assert level_db(played(either, NOISE, (0, 0, -16))) == pytest.approx(full - 12, abs=0.3)
    either[0].volume = 0.25
    assert level_db(played(either, NOISE, AHEAD)) == pytest.approx(full - 12, abs=0.3)
    either[0].volume = 0
    assert level_db(played(either, NOISE, AHEAD)) < full - 80


@pytest.mark.parametrize("pitch", [0.5, 1.0, 1.5])
def test_pitch_scales_a_clip_of_any_rate(either, pitch):
    assert studio.peak_hz(played(either, TONE, AHEAD, 1.0, pitch)) == pytest.approx(1000 * pitch, abs=3)


def test_the_ear_moves_and_turns(either):
    sound, render = either
    behind_it_facing_back = Pose((1.0, 0.0, -2.0), from_heading(math.pi))
    sound.hear(replace(NO_COURT, contacts=(contact(point=AHEAD),)), behind_it_facing_back)
    left, right = levels_db(render(0.1)[:DIRECT])
    assert right > left + 15


@pytest.mark.parametrize("haste", [1])  # or the echo, which is worked out first, would come late
def test_a_closed_court_echoes_as_sabine_says(either):
    sound, render = either
    sound.hear(replace(court(), contacts=(contact("racquet", 20),)), ORIGIN)
    samples = render(2.0)
    absorbing_m2 = 0.09 * 3.6 * 6 + 0.04 * (3.6 * 6 + 2 * 2.8 * 6 + 2 * 3.6 * 2.8)
    assert studio.decay_s(samples) == pytest.approx(0.161 * 3.6 * 2.8 * 6 / absorbing_m2, rel=0.12)
    assert level_db(samples[RATE_HZ // 10 :]) > level_db(samples) - 10
    assert studio.centroid_hz(samples[RATE_HZ // 5 :]) > 1200
    assert 0.2 < np.abs(samples).max() < 1


def test_a_faster_ball_is_louder_and_brighter(either):
    sound, render = either
    heard = []
    for second, speed in enumerate((1, 4, 16)):
        sound.hear(replace(NO_COURT, contacts=(contact(speed=speed, time_s=second),)), ORIGIN)
        heard.append(render(1.2)[:DIRECT])
    assert np.diff([level_db(samples) for samples in heard]).min() > 5
    assert np.diff([studio.centroid_hz(samples) for samples in heard]).min() > 30


def test_an_open_court_has_less_echo_and_a_large_one_more():
    decays, levels = [], []
    for place in (court(sides=1), court(sides=4), court(), court(6.1, 6.1, 12.2)):
        with offline() as (sound, render):
            sound.hear(replace(place, contacts=(contact(),)), ORIGIN)
            samples = render(4.0)
        decays.append(studio.decay_s(samples))
        levels.append(level_db(samples[RATE_HZ // 2 :]))
    assert np.diff(decays).min() > 0.2 and np.diff(levels).min() > 2
    assert decays[-1] == pytest.approx(3.9, rel=0.12)


@pytest.mark.parametrize(("position", "side"), [(LEFT, 1), (RIGHT, -1)])
def test_headphones_delay_and_shade_the_far_ear(position, side):
    with offline("headphones") as pair:
        assert "headphones" in pair[0].description
        samples = played(pair, NOISE, position)
    assert 0.0005 < side * studio.right_ear_lag_s(samples) < 0.001
    assert -side * np.diff(levels_db(samples))[0] > 8


def test_headphones_colour_above_and_behind():
    with offline("headphones") as pair:
        heard = [played(pair, NOISE, at)[:, 0] for at in (AHEAD, (0, 2, 0), (0, 0, 2))]
    ahead, *others = (levels_db(np.abs(np.fft.rfft(one))[:7200].reshape(16, -1).T) for one in heard)
    assert all(np.ptp(other - ahead) > 6 for other in others)


def test_a_long_sound_stays_put_while_the_head_turns():
    with offline("headphones") as (sound, render):
        sound.hear(NO_COURT, ORIGIN)
        sound.play(NOISE, AHEAD, 1.0, 0.5)
        render(0.02)
        sound.hear(replace(NO_COURT, time_s=0.02), Pose((0, 0, 0), from_heading(math.pi / 2)))
        left, right = levels_db(render(0.1))
    assert right > left + 5


@pytest.mark.parametrize(
    ("speakers", "degrees_right"),
    [
        ("quad", {0: -45, 1: 45, 2: -135, 3: 135}),
        ("5.1", {0: -30, 1: 30, 4: -110, 5: 110}),
        ("7.1", {0: -30, 1: 30, 4: -150, 5: 150, 6: -90, 7: 90}),
    ],
)
def test_surround_is_loudest_in_the_nearest_speaker(speakers, degrees_right):
    with offline(speakers) as pair:
        for channel, degrees in degrees_right.items():
            position = (math.sin(math.radians(degrees)), 0, -math.cos(math.radians(degrees)))
            assert levels_db(played(pair, NOISE, position)).argmax() == channel


def test_a_cube_has_height():
    with offline("cube") as pair:
        above, below = (levels_db(played(pair, NOISE, (0.3, y, -0.5))) for y in (2, -2))
    assert above[4:].max() > above[:4].max() + 40 and below[:4].max() > below[4:].max() + 40


@pytest.mark.parametrize("count", range(2, 9))
def test_each_placed_speaker_has_its_own_channel(count):
    directions = CUBE[::-1][:count]
    with offline(Placed(directions)) as pair:
        assert f"{count} placed speakers" in pair[0].description
        for channel, direction in enumerate(directions):
            levels = levels_db(played(pair, NOISE, direction))
            assert levels[channel] > np.delete(levels, channel).max() + 40


def test_a_placed_array_echoes():
    with offline("cube") as (sound, render):
        sound.hear(replace(court(), contacts=(contact(),)), ORIGIN)
        assert studio.decay_s(render(2.0)) == pytest.approx(1.96, rel=0.12)


def test_a_din_neither_clips_nor_loses_the_newest_sound():
    with offline() as (sound, render):
        for _ in range(100):
            sound.play(TONE, LEFT)
            sound.flush()
        sound.play(TONE, RIGHT, 1.0, 2.0)
        samples = render(0.1)
    assert np.abs(samples).max() < 1.001
    assert studio.peak_hz(samples[:, 1:]) == pytest.approx(2000, abs=5)


def test_nonsense_is_silent_and_harmless(either):
    for voice in (((math.nan, 0, 0),), (AHEAD, math.nan), (AHEAD, -1.0), (AHEAD, 1.0, math.inf)):
        either[0].play(NOISE, *voice)
    assert level_db(either[1](0.1)) < -80
    assert level_db(played(either, NOISE, (0, 0, 0))) > 0
