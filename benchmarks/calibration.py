"""Errors of calibration: from real movement with three sensors, and from made-up people holding poses."""

import math
import time

import numpy as np
from scipy.signal import butter, sosfiltfilt
from scipy.spatial.transform import Rotation

from benchmarks.follower import Follower
from benchmarks.mocap import (
    KINDS,
    RATE_HZ,
    STRAPPED,
    WOBBLE_HZ,
    Clip,
    Errors,
    Track,
    data_folder,
    instants,
    load_clips,
    samples,
    sensors,
    true_players,
)
from calibration.guide import Guide
from calibration.linkage import ARM_ROLES
from calibration.logged import fit_log
from calibration.result import Calibration
from engine.errors import UserError
from engine.snapshot import Segment
from engine.spatial.pose import Pose
from engine.spatial.rotation import from_heading, turn_between
from tracking.arm.model import ArmModel
from tracking.player import Player
from tracking.table import to_table

WINDOW = 10 * RATE_HZ
PEOPLE = 30
FIRM = Errors(mount_m=STRAPPED.mount_m, mount_deg=STRAPPED.mount_deg)


def moved(track: Track, errors: np.ndarray) -> Track:
    """A sensor displaced on its segment: for each frame, three metres and three degrees."""
    turns = Rotation.from_rotvec(errors[:, 3:], degrees=True)
    return Track(track.position + track.rotation.apply(errors[:, :3]), track.rotation * turns)


def randomly_wobbling(clip: Clip, seed: int) -> dict[str, Track]:
    """As much wobble as STRAPPED has, but with no rhythm that a fit could learn."""
    random, tracks = np.random.default_rng(seed), {}
    for role, track in sensors(clip, ARM_ROLES, FIRM, seed).items():
        noise = random.normal(size=(len(clip.time_s) + 2 * RATE_HZ, 6))
        slow = sosfiltfilt(butter(2, WOBBLE_HZ, fs=RATE_HZ, output="sos"), noise, axis=0)[RATE_HZ:-RATE_HZ]
        tracks[role] = moved(
            track, slow / slow.std(axis=0) * np.repeat([STRAPPED.wobble_m, STRAPPED.wobble_deg], 3)
        )
    return tracks


def fit_tracks(tracks: dict[str, Track], frames: slice = slice(WINDOW)) -> Calibration:
    window = {role: Track(track.position[frames], track.rotation[frames]) for role, track in tracks.items()}
    return fit_log(to_table(samples(window)), Player(), None)


def slipped(tracks: dict[str, Track], role: str, frames: int, seed: int) -> dict[str, Track]:
    """By 5 cm and 20 degrees in random directions, over this many frames in the middle of the window."""
    directions = np.random.default_rng(seed).normal(size=(2, 3))
    slip = (directions / np.linalg.norm(directions, axis=1, keepdims=True) * [[0.05], [20.0]]).ravel()
    course = np.clip((np.arange(len(tracks[role].position)) - 0.47 * WINDOW) / frames + 0.5, 0, 1)
    return tracks | {role: moved(tracks[role], np.outer(course, slip))}


def joint_errors_m(clip: Clip, tracks: dict[str, Track], player: Player) -> np.ndarray:
    """Of the elbow and the wrist."""
    model, joints = ArmModel(player), [Segment.FOREARM, Segment.HAND]
    timed = zip(clip.time_s.tolist(), instants(tracks), strict=True)
    found = [model.solve(time_s, instant).poses[joints, :3] for time_s, instant in timed]
    truth = np.stack([clip.fields["r_elbow_pos"], clip.fields["r_wrist_pos"]], axis=1)
    return np.linalg.norm(found - truth, axis=2).mean(axis=0)


def length_errors(found: Calibration, truth: Player) -> list[float]:
    """Each bone's error in centimetres, and the percentage of them within two stated deviations."""
    errors = np.abs([found.player.upper_arm_m - truth.upper_arm_m, found.player.forearm_m - truth.forearm_m])
    stated = np.ravel([found.measures[name].deviation for name in ("upper_arm", "forearm")])
    return [*(100 * errors), 100 * np.mean(errors < 2 * stated)]


def row(label: str, values) -> None:
    print(
        f"{label:28}"
        + "".join(f"{value:13}" if isinstance(value, str) else f"{value:<13.2f}" for value in values)
    )


def report_movement(clips: list[Clip], truth: dict[str, Player]) -> None:
    print("Three sensors: fitted to the first 10 s of each clip, scored on all of it. Mean errors in cm")
    row("", ["upper arm", "forearm", "% in 2 sd", "elbow", "uncalibrated", "fit, s", "refused"])
    wobbles = {
        "2 Hz": lambda clip, seed: sensors(clip, ARM_ROLES, STRAPPED, seed),
        "random": randomly_wobbling,
    }
    for wobble, wear in wobbles.items():
        for kind in KINDS:
            results, own = [], [clip for clip in clips if clip.kind == kind]
            for seed, clip in enumerate(own):
                tracks, start_s = wear(clip, seed), time.process_time()
                try:
                    found = fit_tracks(tracks)
                except UserError as error:
                    print(f"  {clip.name}: {error}")
                    continue
                took_s = time.process_time() - start_s
                elbows = [100 * joint_errors_m(clip, tracks, each)[0] for each in (found.player, Player())]
                results.append([*length_errors(found, truth[clip.subject]), *elbows, took_s])
            row(
                f"{kind}, {wobble} wobble",
                [*np.mean(results, axis=0), f"{len(own) - len(results)} of {len(own)}"],
            )


def report_slips(clips: list[Clip], truth: dict[str, Player]) -> None:
    print(
        "\nA strap that slips by 5 cm and 20 degrees, in 15 clips. Mean errors in cm of the slips that pass"
    )
    row("", ["refused", "named", "upper arm", "forearm", "elbow", "wrist"])
    for role in ARM_ROLES:
        for frames in (1, 2 * RATE_HZ):
            refusals, errors = [], []
            for seed, clip in enumerate(clips[::5]):
                tracks = slipped(sensors(clip, ARM_ROLES, STRAPPED, seed), role, frames, seed)
                try:
                    found = fit_tracks(tracks)
                except UserError as error:
                    refusals.append(f"the {role} sensor's strap" in str(error))
                    continue
                joints = 100 * joint_errors_m(clip, tracks, found.player)
                errors.append([*length_errors(found, truth[clip.subject])[:2], *joints])
            means = np.mean(errors, axis=0) if errors else ()
            row(f"{role} over {frames / RATE_HZ:.0f} s", [str(len(refusals)), str(sum(refusals)), *means])


def report_false_alarms(clips: list[Clip]) -> None:
    later, refused = [(seed, clip) for seed, clip in enumerate(clips) if len(clip.time_s) >= 2 * WINDOW], 0
    for seed, clip in later:
        try:
            fit_tracks(randomly_wobbling(clip, 100 + seed), slice(WINDOW, 2 * WINDOW))
        except UserError:
            refused += 1
    print(f"With no slip, in the second 10 s of a clip: {refused} of {len(later)} refused")


def report_guide() -> None:
    print(
        f"\nThe guide: {PEOPLE} synthetic people, 5 degrees wrong on each axis. Mean errors, cm and degrees"
    )
    row("", ["upper arm", "forearm", "% in 2 sd", "grip", "room turn", "room shift", "takes, s", "refused"])
    for roles in (["hand"], ["hand", "back"], ["hand", "head"], ARM_ROLES):
        results = []
        for seed in range(PEOPLE):
            room = Pose((0.6, 1.0, -0.4), from_heading(seed))
            person, guide = Follower(seed, room_from_tracker=room), Guide(Player(), roles)
            took_s = person.follow(guide, roles)[-1].time_s
            if found := guide.result:
                grip_deg = abs(found.player.grip_deg - person.player.grip_deg)
                turn_deg = math.degrees(
                    math.hypot(*turn_between(room.rotation, found.room_from_tracker.rotation))
                )
                shift_cm = 100 * math.dist(room.position, found.room_from_tracker.position)
                results.append([*length_errors(found, person.player), grip_deg, turn_deg, shift_cm, took_s])
        row(", ".join(roles), [*np.mean(results, axis=0), f"{PEOPLE - len(results)} of {PEOPLE}"])


if __name__ == "__main__":
    all_clips = load_clips(data_folder())
    long_clips = [clip for clip in all_clips if len(clip.time_s) >= WINDOW]
    players = true_players(all_clips)
    report_movement(long_clips, players)
    report_slips(long_clips, players)
    report_false_alarms(long_clips)
    report_guide()
