"""Sounds that loop and move."""

import math

import numpy as np
import pytest

from engine.sound.output import LINES, RATE_HZ, Clip
from engine.sound.streams import Playing
from engine.spatial.pose import Pose
from engine.spatial.rotation import from_heading
from tests.engine.sound.studio import AHEAD, NOISE, TONE, level_db, levels_db, offline, peak_hz, start

LEFT, RIGHT = (-2.0, 0.0, 0.0), (2.0, 0.0, 0.0)


def settled(render):
    """Once what was queued has played."""
    render(0.2)
    return render(0.1)


def test_a_loop_follows_its_position_pitch_and_gain_and_the_ear(either):
    sound, render = either
    playing = start(sound, TONE, LEFT, loop=True)
    first = settled(render)
    assert np.diff(levels_db(first)) < -15 and peak_hz(first) == pytest.approx(1000, abs=15)
    playing.position, playing.pitch = RIGHT, 1.5
    moved = settled(render)
    assert np.diff(levels_db(moved)) > 15 and peak_hz(moved) == pytest.approx(1500, abs=15)
    playing.gain = 0.25
    sound.listen(Pose((0, 0, 0), from_heading(math.pi)))
    turned = settled(render)
    assert np.diff(levels_db(turned)) < -15
    assert np.abs(turned).max() == pytest.approx(np.abs(first).max() / 4, rel=0.1)
    playing.stop()
    assert level_db(settled(render)) < -80


def test_a_sound_that_does_not_loop_plays_whole_and_once(either):
    sound, render = either
    sound.play(TONE, AHEAD)
    at_once = level_db(render(0.3))
    playing = start(sound, TONE, AHEAD)
    assert level_db(render(0.5)) == pytest.approx(at_once, abs=0.3) and playing.over


@pytest.mark.parametrize("speakers", ["stereo", "cube"])
def test_a_loop_circles_the_head_and_stops_with_no_click(speakers):
    with offline(speakers) as (sound, render):
        playing, heard = start(sound, TONE, LEFT, loop=True), []
        for angle in np.linspace(0, 2 * np.pi, 50):
            playing.position = (-math.cos(angle), math.sin(angle), -0.5)
            heard.append(render(0.02))
        playing.stop()
        samples = np.concatenate([*heard, render(0.2)])[RATE_HZ // 100 :]
    # Each sample of a steady tone follows from the two before it.
    unforeseen = samples[2:] - 2 * math.cos(2 * math.pi * 1000 / RATE_HZ) * samples[1:-1] + samples[:-2]
    assert np.abs(unforeseen).max() < 0.005
    assert np.ptp(levels_db(samples)[:2]) < 6 and not samples[-100:].any()


def test_in_a_crowd_of_loops_the_loudest_play_and_the_rest_get_their_turn(either):
    sound, render = either
    loud = [start(sound, TONE, LEFT, 0.05, loop=True) for _ in range(LINES)]
    start(sound, TONE, RIGHT, 0.04, 2.0, loop=True)
    assert peak_hz(settled(render)[:, 1:]) == pytest.approx(1000, abs=15)
    for playing in loud:
        playing.stop()
    render(0.1)
    assert peak_hz(settled(render)) == pytest.approx(2000, abs=15)


def test_nonsense_silences_a_loop_only_while_it_lasts(either):
    sound, render = either
    playing = start(sound, NOISE, (math.nan, 0, 0), loop=True)
    assert level_db(render(0.1)) < -80
    playing.position = AHEAD
    assert level_db(settled(render)) > 0


def test_blocks_of_any_size_join_up():
    clip = Clip(NOISE.samples[:777], 22050)
    playing = Playing(clip, None, 1.0, 1.3, loop=True)
    joined = np.concatenate([playing.read(count) for count in (1, 960, 0, 4000)])
    places = np.arange(len(joined)) * 1.3 * 22050 / RATE_HZ
    assert joined == pytest.approx(np.interp(places, np.arange(777), clip.samples, period=777), abs=1e-5)
