import numpy as np
import pytest
from msgspec.structs import replace

from engine.snapshot import Rally, Score
from engine.sound.foley import MOST_PLAYED, Foley
from engine.sound.output import Clip
from engine.sound.synthesis import SURFACES, impacts
from engine.spatial.pose import ORIGIN
from tests.engine.sound.studio import centroid_hz, contact, court, level_db, offline, peak_hz

COURT = court()


@pytest.fixture
def foley():
    foley = Foley()
    foley.meet(COURT.things)
    return foley


def voices(foley, *contacts, time_s=0.0):
    return foley.impacts(replace(COURT, contacts=contacts, time_s=time_s))


@pytest.mark.parametrize("surface", SURFACES)
def test_clips_are_in_range_and_have_no_click_at_either_end(surface):
    for clip in impacts(SURFACES[surface]):
        assert 0.4 < np.abs(clip.samples).max() <= 1
        assert clip.samples[0] == 0 and np.abs(clip.samples[-100:]).max() < 1e-3


def test_strings_crack_wood_thuds_and_glass_rings(foley):
    floor, wall, glass, strings = (
        voices(foley, contact(name, 20))[0].clip.samples[:, None]
        for name in ("floor", "front", "back", "racquet")
    )
    assert 1.3 * centroid_hz(floor) < centroid_hz(wall) < centroid_hz(strings) / 1.5
    assert level_db(glass[4800:]) > level_db(wall[4800:]) + 15


def test_a_larger_ball_is_lower(foley):
    large, usual = (voices(foley, contact(ball=ball))[0].pitch for ball in ("large", "ball"))
    assert large / usual == pytest.approx(0.5, rel=0.06)


def test_rolling_repeated_and_skipped_contacts_are_silent(foley):
    assert not voices(foley, contact("floor", 0.1))
    assert len(voices(foley, contact("racquet"), contact("racquet", 3, time_s=0.005))) == 1
    assert not voices(foley, contact("racquet"))
    assert not voices(foley, contact(time_s=1.0), time_s=3.0)


def test_a_graze_does_not_silence_the_hit_after_it(foley):
    assert voices(foley, contact("racquet", 1)) and voices(foley, contact("racquet", 15, time_s=0.02))


def test_the_racquet_is_heard_among_ten_thousand_balls(foley):
    crowd = [contact(speed=20, ball=f"ball {number}") for number in range(10_000)]
    crowd[4321] = contact("racquet", 2, point=(1, 2, 3))
    heard = voices(foley, *crowd)
    assert len(heard) == MOST_PLAYED and heard[0].position == (1, 2, 3)


def test_a_rewound_replay_sounds_again():
    hit = replace(COURT, time_s=5.0, contacts=(contact(time_s=5.0),))
    with offline() as (sound, render):
        levels = []
        for snapshot in (hit, hit, replace(COURT, time_s=3.0), hit):
            sound.hear(snapshot, ORIGIN)
            levels.append(level_db(render(3.0)))
    assert levels[0] > 0 and levels[3] > 0 and max(levels[1:3]) < -50


def chimes(foley, rallies, record=0):
    """The hit at which each chime came, and whether it was the high one."""
    scores = [Score()]
    for hits in rallies:
        for hit in range(hits + 1):
            scores.append(replace(scores[-1], in_play=True, rally=hit, best=max(scores[-1].best, hit)))
        ended = scores[-1].rallies + 1
        scores.append(replace(scores[-1], in_play=False, rallies=ended, last=Rally(hits, None, "out")))
    return [
        (score.rally, "best" if peak_hz(voice.clip.samples[:, None]) > 500 else "over")
        for score in scores
        for voice in foley.cues(score, record)
    ]


def test_a_best_rally_chimes_once_as_it_is_passed(foley):
    expected = [(2, "over"), (4, "over"), (4, "over"), (5, "best"), (7, "over")]
    assert chimes(foley, [2, 4, 0, 4, 7]) == expected


def test_the_record_of_earlier_games_counts(foley):
    assert chimes(foley, [4, 9], record=6) == [(4, "over"), (7, "best"), (9, "over")]


def test_joining_a_game_under_way_does_not_chime(foley):
    assert not foley.cues(Score(True, 9, 9, 20, 1, Rally(5, None, "out")), 0)


@pytest.mark.parametrize("samples", [[], [[0.0, 0.0]], [np.nan]])
def test_a_bad_clip_is_refused(samples):
    with pytest.raises(ValueError, match="one channel"):
        Clip(np.array(samples, np.float32))
