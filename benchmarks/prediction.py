"""Errors of prediction and smoothing on real motion capture. With --fit, fits the predictor's constants.

Each fold of subjects is scored with constants fitted to the other folds.
"""

import sys
import time
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation, RotationSpline

from benchmarks.mocap import EXACT, FOLDS, KINDS, NOISY, Track, data_folder, load_clips, sensors
from engine.spatial.pose import blend
from tracking.prediction import WINDOW, Predictor
from tracking.smoothing import Smoother

FAST_MPS = 3.0
BATCH_S = 0.016  # a USB adapter's latency timer
STAMP_ERROR_S = 0.001  # what is left of a batch's delay in the estimated time of measurement
CASES = [(120, 0.02, False), (120, 0.04, False), (240, 0.02, False), (60, 0.02, False), (40, 0.02, False)]
CASES += [(120, 0.02, True), (60, 0.02, True), (40, 0.02, True)]
FIRST_GUESS = np.log([1.0, 0.4, 0.005, 0.1, 1.0, 0.3, 0.03, 0.03, 0.4])


class Swing(NamedTuple):
    """A hand sensor's last samples during fast movement, and its true pose at the time of display."""

    subject: str
    samples: list
    display_s: float
    position: np.ndarray
    rotation: np.ndarray


def noisy(track: Track, random) -> Track:
    noise = random.normal(size=(2, *track.position.shape))
    turns = Rotation.from_rotvec(noise[1] * NOISY.noise_deg, degrees=True)
    return Track(track.position + noise[0] * NOISY.noise_m, track.rotation * turns)


def swings(clips, rate_hz, ahead_s, batched) -> list[Swing]:
    """With batches, the time of display is counted from the delivery, not from the measurement."""
    random, found = np.random.default_rng(0), []
    for clip in clips:
        hand = sensors(clip, ["hand"], EXACT)["hand"]
        path, turning = CubicSpline(clip.time_s, hand.position), RotationSpline(clip.time_s, hand.rotation)
        times = np.arange(0, clip.time_s[-1] - 0.1, 1 / rate_hz)
        stamps = times + batched * random.normal(0, STAMP_ERROR_S, len(times))
        rows = list(
            zip(stamps.tolist(), noisy(Track(path(times), turning(times)), random).poses(), strict=True)
        )
        display = (np.ceil(times / BATCH_S) * BATCH_S if batched else times) + ahead_s
        position, rotation = path(display), turning(display).as_quat()
        found += [
            Swing(clip.subject, rows[max(i + 1 - WINDOW, 0) : i + 1], display[i], position[i], rotation[i])
            for i in np.flatnonzero(np.linalg.norm(path(times, 1), axis=1) > FAST_MPS)
            if i > 0
        ]
    return found


def fed(predictor: Predictor, samples) -> Predictor:
    for time_s, pose in samples:
        predictor.add(time_s, pose)
    return predictor


def errors(cases: list[Swing], poses) -> np.ndarray:
    """Centimetres and degrees, for each swing."""
    positions, rotations = zip(*poses, strict=True)
    turns = Rotation.from_quat(rotations) * Rotation.from_quat([case.rotation for case in cases]).inv()
    misses = np.linalg.norm(np.subtract(positions, [case.position for case in cases]), axis=1)
    return np.column_stack([100 * misses, np.degrees(turns.magnitude())])


def predicted(cases: list[Swing], *constants) -> np.ndarray:
    return errors(cases, [fed(Predictor(*constants), case.samples).at(case.display_s) for case in cases])


def constant_velocity(case: Swing):
    (before_s, before), (last_s, last) = case.samples[-2:]
    return blend(before, last, (case.display_s - before_s) / (last_s - before_s))


def fit(cases: list[Swing]):
    """The SHIFTING, TURNING and BEND that give the least mean error, a degree counting as 0.3 cm."""
    some = cases[:: max(len(cases) // 1000, 1)]

    def constants(logarithms):
        values = np.exp(logarithms).tolist()
        return tuple(values[:4]), tuple(values[4:8]), values[8]

    def error(logarithms):
        return predicted(some, *constants(logarithms)).mean(axis=0) @ (1.0, 0.3)

    return constants(minimize(error, FIRST_GUESS, method="L-BFGS-B", options={"eps": 1e-4, "maxfun": 120}).x)


def report_prediction(clips) -> None:
    standard = swings(clips, *CASES[0])
    fits = {fold: fit([case for case in standard if case.subject not in fold]) for fold in FOLDS}
    print(f"Mean error of the hand sensor while faster than {FAST_MPS:g} m/s, cm (degrees)")
    print(f"{'':38}{'unpredicted':>16}{'constant velocity':>20}{'Backwall':>16}")
    for rate_hz, ahead_s, batched in CASES:
        for kind in KINDS:
            cases = swings([clip for clip in clips if clip.kind == kind], rate_hz, ahead_s, batched)
            ours = [predicted([c for c in cases if c.subject in fold], *fits[fold]) for fold in FOLDS]
            results = (
                errors(cases, [case.samples[-1][1] for case in cases]),
                errors(cases, map(constant_velocity, cases)),
                np.concatenate(ours),
            )
            cells = "".join("{:11.2f} ({:4.1f})".format(*result.mean(axis=0)) for result in results)
            print(f"{rate_hz:3} Hz {ahead_s * 1000:.0f} ms ahead {'batched' * batched:8}{kind:8}{cells}")


def report_rest_and_cost() -> None:
    count = 10_000
    poses = noisy(Track(np.zeros((count, 3)), Rotation.identity(count)), np.random.default_rng(0)).poses()
    for rate_hz in (40, 120, 240):
        rows = [(i / rate_hz, pose) for i, pose in enumerate(poses)]
        smoother, predictor = Smoother(), Predictor()
        for name, step in (
            ("smoothed", smoother.smooth),
            ("predicted", lambda t, pose, predictor=predictor: fed(predictor, [(t, pose)]).at(t + 0.02)),
        ):
            start = time.process_time()
            output = [step(*row) for row in rows]
            cost_us = (time.process_time() - start) / count * 1e6
            jitter = np.std([p.position for p in output]) / NOISY.noise_m
            print(f"At rest, {rate_hz:3} Hz, {name:9}: {jitter:.2f} of raw jitter, {cost_us:.1f} us a sample")


if __name__ == "__main__":
    all_clips = load_clips(data_folder())
    if "--fit" in sys.argv:
        print("SHIFTING = {}\nTURNING = {}\nBEND = {}".format(*fit(swings(all_clips, *CASES[0]))))
    else:
        report_prediction(all_clips)
        report_rest_and_cost()
