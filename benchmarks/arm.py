"""The arm model's errors on subjects left out of its fitting, and its cost, beside plainer methods.

Each fold of subjects is scored by a prior fitted to the other folds. `--shipped` scores the shipped prior
instead, which is quick but flatters it, and `--cost` only times a solve.
"""

import argparse
import time
from collections import defaultdict

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks import fit_prior, mocap
from benchmarks.mocap import FOLDS, KINDS, Clip, Track
from engine.events import ROLES
from engine.snapshot import Segment
from tracking.arm.model import ArmModel
from tracking.player import Player

POLE = np.array([0.60, -0.78, 0.18])  # the elbow's mean direction from the arm's axis, in the chest's frame
NECK_M = np.array([0.0, 0.14, 0.0])  # the head's mean place in the chest's frame
PAPER_LENGTHS_M = (0.282, 0.269)  # an average man's upper arm and forearm
DEVIATION, FLEXION = (0, 30, 0), (0, 0, 30)  # waves of the wrist, in degrees about the hand's axes

ROWS = {
    "hand": (("hand",), mocap.NOISY),
    "hand, back": (("hand", "back"), mocap.NOISY),
    "hand, head": (("hand", "head"), mocap.NOISY),
    "hand, head, offhand": (("hand", "head", "offhand"), mocap.NOISY),
    "hand, back, elbow": (("hand", "back", "elbow"), mocap.NOISY),
    "hand, back, badly strapped": (("hand", "back"), mocap.STRAPPED),
    "hand, back, elbow, badly strapped": (("hand", "back", "elbow"), mocap.STRAPPED),
}


def segment(tracks, role) -> Track:
    sensor = tracks[role]
    return Track(sensor.position - sensor.rotation.apply(Player().mount(role).position), sensor.rotation)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def dot(a, b):
    return np.sum(a * b, axis=1, keepdims=True)


def rigid_torso(tracks, player):
    """The shoulder fixed on the chest, or below the head and turning with its heading."""
    if "back" in tracks:
        chest = segment(tracks, "back")
        return chest.position + chest.rotation.apply(player.shoulder_centre_m), chest.rotation
    head = segment(tracks, "head")
    facing = head.rotation.apply([0, 0, -1])
    heading = Rotation.from_rotvec(np.arctan2(-facing[:, :1], -facing[:, 2:]) * [0, 1, 0])
    return head.position + heading.apply(player.shoulder_centre_m - NECK_M), heading


def elbow_circle(tracks, player):
    """The rigid shoulder, then the circle's centre, and radii towards the pole and at right angles to it."""
    (shoulder, torso), wrist = rigid_torso(tracks, player), segment(tracks, "hand").position
    upper_m, forearm_m = player.upper_arm_length_m, player.forearm_length_m
    axis, pole = unit(wrist - shoulder), torso.apply(POLE)
    span_m = np.clip(dot(wrist - shoulder, axis), abs(upper_m - forearm_m), upper_m + forearm_m)
    along_m = (span_m**2 + upper_m**2 - forearm_m**2) / (2 * span_m)
    towards = unit(pole - dot(pole, axis) * axis) * np.sqrt(np.maximum(upper_m**2 - along_m**2, 0))
    return shoulder, shoulder + along_m * axis, towards, np.cross(axis, towards)


def fixed_pole(tracks, player):
    shoulder, centre, towards, _ = elbow_circle(tracks, player)
    return shoulder, centre + towards


def paper(tracks, player):
    """With an elbow sensor, a chain out from the shoulder. Without, a wrist that cannot deviate."""
    shoulder, centre, towards, beside = elbow_circle(tracks, player)
    if "elbow" in tracks:
        return shoulder, shoulder + tracks["elbow"].rotation.apply([PAPER_LENGTHS_M[0], 0, 0])
    hand = segment(tracks, "hand")
    thumb = hand.rotation.apply([0, 0, -1])
    a, b, c = dot(towards, thumb), dot(beside, thumb), dot(hand.position - centre, thumb)
    middle, spread = np.arctan2(b, a), np.arccos(np.clip(c / (np.hypot(a, b) + 1e-12), -1, 1))
    swivel = middle - np.sign(middle) * spread  # of a cos + b sin = c, the root nearer the pole
    return shoulder, centre + np.cos(swivel) * towards + np.sin(swivel) * beside


def modelled(tracks, player, weights=None):
    model = ArmModel(player, weights)
    instants = enumerate(mocap.instants(tracks))
    poses = np.array([model.solve(frame / mocap.RATE_HZ, sensors).poses for frame, sensors in instants])
    return poses[:, Segment.UPPER_ARM, :3], poses[:, Segment.FOREARM, :3]


def waved(clip: Clip, turn_deg) -> Clip:
    hand = clip.segment("hand").rotation * Rotation.from_rotvec(turn_deg, degrees=True)
    return Clip(clip.name, clip.fields | {"r_hand_quat": hand.as_quat()})


def errors_cm(clip, player, weights, seed):
    """For each row, method and joint, the error in each frame."""
    truth = clip.fields["r_shoulder_pos"], clip.fields["r_elbow_pos"]
    for row, (roles, errors) in ROWS.items():
        methods = {"Backwall": lambda tracks, player: modelled(tracks, player, weights)}
        if "back" in roles:
            methods["the paper"] = paper
        if len(roles) == 2:
            methods["fixed pole"] = fixed_pole
        for name, method in methods.items():
            joints = method(mocap.sensors(clip, roles, errors, seed), player)
            for joint, found, true in zip(("shoulder", "elbow"), joints, truth, strict=True):
                yield (row, name, joint), 100 * np.linalg.norm(found - true, axis=1)
            if row == "hand, back":
                for wave, turn_deg in (("deviation", DEVIATION), ("flexion", FLEXION)):
                    for way in (1, -1):
                        tracks = mocap.sensors(waved(clip, np.multiply(turn_deg, way)), roles, errors, seed)
                        moved_m = np.linalg.norm(method(tracks, player)[1] - joints[1], axis=1)
                        yield (f"... moved by 30 degrees of {wave}", name, "elbow"), 100 * moved_m


def print_errors(clips, shipped):
    players, scores = mocap.true_players(clips), defaultdict(lambda: defaultdict(list))
    for fold in FOLDS:
        others = [clip for clip in clips if clip.subject not in fold]
        weights = None if shipped else fit_prior.fit(others).astype(np.float32)
        for seed, clip in enumerate(clips):
            if clip.subject in fold:
                for (row, name, joint), cm in errors_cm(clip, players[clip.subject], weights, seed):
                    scores[row, name][joint, clip.kind].append(cm)
    columns = [(joint, kind) for joint in ("elbow", "shoulder") for kind in KINDS]
    print(f"{'cm, mean / 95th percentile':50}", *(f"{', '.join(column):>16}" for column in columns))
    rows = list(dict.fromkeys(row for row, _ in scores))
    for row, name in sorted(scores, key=lambda key: rows.index(key[0])):
        cells = [
            np.concatenate(scores[row, name][column]) for column in columns if column in scores[row, name]
        ]
        print(f"{row:38}{name:12}", *(f"{cm.mean():9.2f} /{np.percentile(cm, 95):5.1f}" for cm in cells))


def print_cost(clip):
    def solver(roles):
        model, instants = ArmModel(Player()), mocap.instants(mocap.sensors(clip, roles))
        timed = list(zip(clip.time_s.tolist(), instants, strict=True))
        return lambda: [model.solve(time_s, sensors) for time_s, sensors in timed]

    pairs = list(zip(clip.fields["r_hand_quat"], clip.fields["r_wrist_pos"], strict=True))
    jobs = {"scipy's from_quat and apply": lambda: [Rotation.from_quat(q).apply(v) for q, v in pairs]}
    jobs |= {", ".join(roles): solver(roles) for roles in [*(roles for roles, _ in ROWS.values()), ROLES]}
    costs_us = defaultdict(list)
    for _ in range(9):
        for name, job in jobs.items():
            start_s = time.process_time()
            job()
            costs_us[name].append(1e6 * (time.process_time() - start_s) / len(pairs))
    print("microseconds of CPU time a call, the median of 9 interleaved rounds")
    for name, rounds in costs_us.items():
        print(f"{name:38}{np.median(rounds):6.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shipped", action="store_true")
    parser.add_argument("--cost", action="store_true")
    options = parser.parse_args()
    all_clips = mocap.load_clips(mocap.data_folder())
    if not options.cost:
        print_errors(all_clips, options.shipped)
    print_cost(all_clips[-1])
