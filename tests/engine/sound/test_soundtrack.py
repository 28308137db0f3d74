"""The files that snapshots list."""

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from engine.snapshot import Effects, Sounding
from engine.sound.output import RATE_HZ
from engine.spatial.pose import ORIGIN
from engine.world.world import World
from games.file import load_game
from tests.engine.sound.studio import AHEAD, TONE, court, level_db, levels_db, offline, peak_hz

PLACE = court(sides=0)
FRAME_S = 0.02


@pytest.fixture
def scale(tmp_path):
    """Three notes, of a second each."""
    time_s = np.arange(3 * RATE_HZ) / RATE_HZ
    notes = 0.3 * np.sin(2 * np.pi * 500 * (1 + time_s // 1) * time_s)
    soundfile.write(path := tmp_path / "scale.flac", notes, RATE_HZ)
    return str(path)


def show(sound, clock_s, *sounds):
    sound.hear(replace(PLACE, time_s=clock_s, effects=Effects(clock_s, sounds=sounds)), ORIGIN)


def run(pair, start_s, end_s, sounding=None):
    """The last 0.1 s of what is heard, with the world's clock as the sound's age."""
    (sound, render), heard = pair, []
    for clock_s in np.arange(start_s, end_s, FRAME_S).tolist():
        show(sound, clock_s, *([replace(sounding, age_s=clock_s)] if sounding else []))
        heard.append(render(FRAME_S))
    return np.concatenate(heard[-5:])


def test_both_libraries_play_a_listed_file_where_it_is(either, tmp_path):
    sound, render = either
    soundfile.write(path := tmp_path / "tone.ogg", TONE.samples, TONE.rate_hz)
    show(sound, 1.0, Sounding("bell", str(path), (2, 0, 0), 0.0))
    heard = render(0.1)
    assert peak_hz(heard) == pytest.approx(1000, abs=15) and np.diff(levels_db(heard[:1200])) > 15


def test_a_loop_moves_changes_and_ends_as_the_snapshots_say(scale):
    hum = Sounding("hum", scale, (-2, 0, 0), 0.0, loop=True)
    with offline() as pair:
        left = run(pair, 0.0, 0.2, hum)
        right = run(pair, 0.2, 0.6, replace(hum, position=(2, 0, 0), volume=0.5))
        gone = run(pair, 0.6, 2.0)
    assert np.diff(levels_db(left)) < -6 and np.diff(levels_db(right)) > 6
    assert level_db(right) == pytest.approx(level_db(left) - 6, abs=2)
    assert level_db(gone) < level_db(left) - 60


def test_a_replay_is_heard_from_wherever_it_jumps_to(scale):
    hum = Sounding("hum", scale, AHEAD, 0.0, loop=True)
    with offline() as pair:
        notes_hz = [peak_hz(run(pair, start_s, start_s + 0.4, hum)) for start_s in (1.1, 0.1, 8.1)]
    assert notes_hz == pytest.approx([1000, 500, 1500], abs=15)


def test_it_pauses_with_the_game_and_goes_on_from_there(scale):
    music = Sounding("music", scale, AHEAD, 0.0)
    with offline() as pair:
        playing = run(pair, 0.0, 0.2, music)
        assert level_db(pair[1](2.5)[-RATE_HZ // 10 :]) < level_db(playing) - 60
        assert peak_hz(run(pair, 0.2, 0.4, music)) == pytest.approx(500, abs=15)


def test_a_short_sound_listed_for_one_frame_plays_whole(tmp_path):
    soundfile.write(path := tmp_path / "tone.wav", TONE.samples, TONE.rate_hz)
    with offline() as pair:
        show(pair[0], 0.0, Sounding("click", str(path), AHEAD, 0.0))
        assert level_db(run(pair, 0.02, 0.21)) > level_db(TONE.samples[:4410]) - 6


def test_a_missing_file_is_named_once_and_the_rest_play(scale, tmp_path, caplog):
    with offline() as (sound, render):
        for number in range(3):
            lost = Sounding(f"lost {number}", str(tmp_path / "lost.wav"), AHEAD, 0.0)
            show(sound, number * FRAME_S, lost, Sounding("music", scale, AHEAD, 0.0))
        assert peak_hz(render(0.1)) == pytest.approx(500, abs=15)
    assert len(caplog.messages) == 1 and "lost.wav" in caplog.messages[0]


def test_a_world_files_sound_flies_from_left_to_right(scale, tmp_path):
    (path := tmp_path / "fly.toml").write_text(
        '[[object]]\nname = "bee"\ntype = "sound"\nsound = "scale.flac"\n'
        "path = [[0, -4, 0, -1, 0, 0, 0, 1], [1, 4, 0, -1, 0, 0, 0, 1]]\n"
    )
    world, heard = World(load_game(str(path))), []
    with offline() as (sound, render):
        for _ in range(20):
            world.step(6)
            sound.hear(replace(PLACE, time_s=world.time_s, effects=world.effects()), ORIGIN)
            heard.append(render(0.05))
    first, last = (np.diff(levels_db(np.concatenate(part))) for part in (heard[:4], heard[-4:]))
    assert first < -6 and last > 6
