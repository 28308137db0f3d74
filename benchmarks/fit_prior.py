"""Fits the arm model's prior to all the motion capture, and writes `tracking/arm/prior.npy`.

Sixteen subjects are few, and a network soon learns them by heart. So each clip is seen many times, made
by other bodies, at other speeds and with the sensors askew, and the inputs are blurred with noise.
"""

from itertools import pairwise
from pathlib import Path

import numba
import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.mocap import RATE_HZ, Clip, Track, data_folder, load_clips, true_players
from tracking.arm import prior
from tracking.arm.rows import get_pose, put_pose

# For each anchor: its role, how far askew its sensor is in degrees, and the price of an output that moves
# with a wave of the wrist, where an output's error costs 1.
ANCHORS = {
    prior.CHEST_ANCHOR: ("back", 2.0, 0.185),
    prior.HEAD_ANCHOR: ("head", 6.0, 0.05),
    prior.HAND_ANCHOR: ("hand", 6.0, 0.0),
}
# For each kind of clip, as it is and in a mirror: its share of the examples, and variations of each clip.
# A tennis player's left arm holds no racquet, but stands for the off arm.
SOURCES = {
    ("tennis", False): (0.52, 8),
    ("tennis", True): (0.13, 2),
    ("cmu", False): (0.175, 8),
    ("cmu", True): (0.175, 8),
}
# Upper arm, forearm and half the shoulders' width. The two kinds have unlike skeletons, and often trade them.
OTHER_SHAPE_M = {"tennis": (0.29, 0.26, 0.18), "cmu": (0.23, 0.25, 0.18)}
TRADED_SHARE = 0.4
SHAPE_SPREAD = 0.06  # these four are standard deviations; this one and the next, of a logarithm
SPEED_SPREAD = 0.2
SLIP_M = 0.005
WAVE_DEG = (4, 30, 11)  # twist, deviation and flexion
OFFHAND_SHARE = 0.35
STILL_SHARE = 0.05  # of variations that have no history
RESTART_S = 7.0  # the mean time between fresh starts in the others
STRIDE = 4  # frames between observations, of which every other one is an example

POSTURE_NOISE, HISTORY_NOISE = 0.06, 0.2
OUTPUT_WEIGHTS = np.array([2.0, 1.0, 1.0, 0.2, 0.5, 0.3, 0.3], np.float32)[:, None]  # in the prior's order
STEPS, BATCH, RATE, DECAY = 4000, 256, 3e-3, 0.3


def reshaped(clip: Clip, shoulder_m, random) -> tuple[Clip, prior.Build]:
    """The same joint angles, in another body."""
    fields = dict(clip.fields)
    own_m = np.array([fields["r_upperarm_len"], fields["r_forearm_len"], shoulder_m[0]])
    shape_m = OTHER_SHAPE_M[clip.kind] if random.random() < TRADED_SHARE else own_m
    shape_m = shape_m * np.exp(random.normal(0, SHAPE_SPREAD, 3))
    upper_arm, forearm, _ = shape_m / own_m
    wider = clip.segment("back").rotation.apply([shape_m[2] - own_m[2], 0, 0])
    for side, outwards in (("r", wider), ("l", -wider)):
        keys = [f"{side}_{joint}_pos" for joint in ("shoulder", "elbow", "wrist")]
        shoulder, elbow, wrist = (fields[key] for key in keys)
        links = [shoulder + outwards, upper_arm * (elbow - shoulder), forearm * (wrist - elbow)]
        fields.update(zip(keys, np.cumsum(links, axis=0), strict=True))
    return Clip(clip.name, fields), prior.Build(shape_m[0], shape_m[1], (shape_m[2], *shoulder_m[1:]), 1.0)


def askew(track: Track, error_deg, random) -> np.ndarray:
    """A segment's poses, as a sensor gives them that is not quite where it is thought to be."""
    position = track.position + track.rotation.apply(random.normal(0, SLIP_M, 3))
    rotation = track.rotation * Rotation.from_rotvec(random.normal(0, error_deg, 3), degrees=True)
    return np.hstack([position, rotation.as_quat()])


@numba.njit
def observe_all(kind, anchor, hand, offhand, has_offhand, build, steps_s):
    history = np.zeros((prior.HISTORY_ROWS, 3))
    features, frames = np.empty((len(hand), prior.FEATURES, 3), np.float32), np.empty((len(hand), 7))
    for n in range(len(hand)):
        poses = get_pose(anchor, n), get_pose(hand, n), get_pose(offhand, n)
        features[n] = prior.observe(kind, *poses, has_offhand, build, steps_s[n], history)
        put_pose(frames, n, prior.anchor_frame(kind, poses[0], build))
    return features, frames


def wanted_outputs(clip: Clip, build: prior.Build, frames) -> np.ndarray:
    shoulder, elbow, wrist = (clip.fields[f"r_{joint}_pos"] for joint in ("shoulder", "elbow", "wrist"))
    chest, arm_m = clip.segment("back"), build.upper_arm_m + build.forearm_m
    wanted = np.empty((len(frames), prior.OUTPUTS, 3))
    wanted[:, prior.SHOULDER] = (shoulder - frames[:, :3]) / arm_m
    wanted[:, prior.UPPER_ARM] = (elbow - shoulder) / build.upper_arm_m
    wanted[:, prior.FOREARM] = (wrist - elbow) / build.forearm_m
    wanted[:, prior.HINGE] = clip.segment("elbow").rotation.apply([0, 1, 0])
    wanted[:, prior.CHEST] = (chest.position - frames[:, :3]) / arm_m
    wanted[:, prior.CHEST_RIGHT] = chest.rotation.apply([1, 0, 0])
    wanted[:, prior.CHEST_UP] = chest.rotation.apply([0, 1, 0])
    return wanted @ Rotation.from_quat(frames[:, 3:]).as_matrix()


def variation(kind, clip: Clip, shoulder_m, random) -> list[np.ndarray]:
    """Features, the same with the wrist waved, and the outputs wanted."""
    picked = slice(random.integers(2 * STRIDE), None, STRIDE)
    clip = Clip(clip.name, {key: part[picked] if part.ndim else part for key, part in clip.fields.items()})
    clip, build = reshaped(clip, shoulder_m, random)
    errors_deg = dict.fromkeys(("hand", "offhand"), ANCHORS[prior.HAND_ANCHOR][1]) | dict([ANCHORS[kind][:2]])
    read = {role: askew(clip.segment(role), error_deg, random) for role, error_deg in errors_deg.items()}
    anchor, hand = read[ANCHORS[kind][0]], read["hand"]
    waves = Rotation.from_rotvec(random.normal(0, WAVE_DEG, (len(hand), 3)), degrees=True)
    waved_hand = np.hstack([hand[:, :3], (Rotation.from_quat(hand[:, 3:]) * waves).as_quat()])

    step_s = STRIDE / RATE_HZ * np.exp(random.normal(0, SPEED_SPREAD)) * (random.random() > STILL_SHARE)
    steps_s = step_s * (random.random(len(hand)) > step_s / RESTART_S)
    steps_s[0] = 0.0
    others = read["offhand"], random.random() < OFFHAND_SHARE, build, steps_s
    features, frames = observe_all(kind, anchor, hand, *others)
    parts = features, observe_all(kind, anchor, waved_hand, *others)[0], wanted_outputs(clip, build, frames)
    return [part.reshape(len(hand), -1)[::2].astype(np.float32) for part in parts]


def examples(kind, clips: list[Clip], random):
    """The three columns of every variation, and each example's chance of being drawn."""
    variations, chances = [], []
    for (source, in_mirror), (share, count) in SOURCES.items():
        own = [clip.mirrored() if in_mirror else clip for clip in clips if clip.kind == source]
        players = true_players(own)
        new = [variation(kind, clip, players[clip.subject].shoulder_centre_m, random) for clip in own * count]
        total = sum(len(features) for features, _, _ in new)
        variations += new
        chances.append(np.full(total, share / total))
    return [np.concatenate(column) for column in zip(*variations, strict=True)], np.concatenate(chances)


def distance_slope(difference):
    """The gradient of the outputs' weighted distances, which are rounded off near zero."""
    vectors = difference.reshape(len(difference), -1, 3)
    lengths = np.sqrt(np.einsum("nvi,nvi->nv", vectors, vectors) + 1e-4)[..., None]
    return (vectors * (OUTPUT_WEIGHTS / lengths)).reshape(difference.shape)


def gradient(layers, features, waved, wanted, wave_price):
    """Back-propagation. Each layer is its biases, above its matrix."""
    values = [np.vstack([features, waved])]
    for layer in layers:
        sums = values[-1] @ layer[1:] + layer[0]
        values.append(sums if layer is layers[-1] else np.maximum(sums, 0))
    outputs, waved_outputs = np.split(values.pop(), 2)
    steadying = wave_price * distance_slope(waved_outputs - outputs)
    slope = np.vstack([distance_slope(outputs - wanted) - steadying, steadying]) / len(outputs)
    pieces = []
    for layer, inputs in zip(layers[::-1], values[::-1], strict=True):
        pieces[:0] = [slope.sum(axis=0), (inputs.T @ slope).ravel()]
        if layer is not layers[0]:
            slope = (slope @ layer[1:].T) * (inputs > 0)
    return np.concatenate(pieces)


def train(kind, clips: list[Clip], random) -> np.ndarray:
    """AdamW, at a rate that warms up and then falls to zero."""
    (features, waved, wanted), chances = examples(kind, clips, random)
    ends = np.cumsum([(1 + inputs) * width for inputs, width in pairwise(prior.LAYERS)])
    weights, mean, square = np.zeros((3, ends[-1]), np.float32)
    layers = [
        p.reshape(-1, width) for p, width in zip(np.split(weights, ends[:-1]), prior.LAYERS[1:], strict=True)
    ]
    for layer in layers[:-1]:
        layer[1:] = random.normal(0, len(layer) ** -0.5, layer[1:].shape)
    spreads = np.where(np.arange(prior.LAYERS[0]) < 3 * prior.POSTURE_FEATURES, POSTURE_NOISE, HISTORY_NOISE)
    noises = random.normal(0, spreads, (100 * BATCH, len(spreads))).astype(np.float32)
    for step, batch in enumerate(random.choice(len(chances), (STEPS, BATCH), p=chances)):
        noise = noises[random.integers(len(noises) - BATCH) :][:BATCH]
        slope = gradient(
            layers, features[batch] + noise, waved[batch] + noise, wanted[batch], ANCHORS[kind][2]
        )
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope**2 + 1e-16 - square)
        weights -= RATE * min(step / 200, 1 - step / STEPS) * (mean / np.sqrt(square) + DECAY * weights)
    return weights


def fit(clips: list[Clip]) -> np.ndarray:
    """The prior as it is stored: a row of weights for each anchor."""
    return np.array([train(kind, clips, np.random.default_rng(kind)) for kind in ANCHORS], np.float16)


if __name__ == "__main__":
    np.save(Path(prior.__file__).with_name("prior.npy"), fit(load_clips(data_folder())))
