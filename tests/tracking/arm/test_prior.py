import numpy as np
import pytest

from benchmarks import arm as benchmark
from benchmarks import fit_prior, mocap
from engine.spatial.rotation import from_heading, from_turn, multiply
from tracking.arm import prior


@pytest.mark.parametrize("pitch_rad", [-1.7, 0.0, np.pi / 2])
def test_a_heading_survives_looking_straight_up_or_down(pitch_rad):
    looking = multiply(from_heading(2.0), from_turn((pitch_rad, 0.0, 0.0)))
    assert prior.level(looking) == pytest.approx(from_heading(2.0))


def test_the_folds_hold_every_subject_once(data):
    subjects = {path.name.split("_")[0] for path in (data / "mocap").glob("*.npz")}
    assert sorted(subject for fold in mocap.FOLDS for subject in fold) == sorted(subjects)


def test_a_brief_fit_beats_a_fixed_pole_on_a_new_subject(data, monkeypatch):
    monkeypatch.setattr(fit_prior, "STEPS", 400)
    clips = mocap.load_clips(data, "tennis0[158]_forehand") + mocap.load_clips(data, "cmu02_07*")
    weights = fit_prior.train(prior.CHEST_ANCHOR, clips, np.random.default_rng(0))[None]
    [clip] = mocap.load_clips(data, "tennis16_forehand")
    player, tracks = mocap.true_players([clip])[clip.subject], mocap.sensors(clip, ("hand", "back"))
    fitted_m, plain_m = (
        np.linalg.norm(elbows - clip.fields["r_elbow_pos"], axis=1).mean()
        for _, elbows in (benchmark.modelled(tracks, player, weights), benchmark.fixed_pole(tracks, player))
    )
    assert fitted_m < 0.8 * plain_m
