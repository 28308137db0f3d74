"""Running the arm model over a log, and writing the joints as a table."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TextIO

import numpy as np

from engine.events import Role
from engine.snapshot import Body, Segment
from engine.spatial.pose import Pose, apply, invert
from tracking.align import GAP_S, SAME_INSTANT_S, Aligner
from tracking.arm.model import ArmModel
from tracking.player import Player
from tracking.prediction import Predictor
from tracking.roles import assign_roles
from tracking.table import SENSOR_CODES, SENSORS, Table, to_samples

log = logging.getLogger(__name__)

STRETCH_M = 0.06  # of the forearm, or of the torso away from its sensor: more than any strap explains
JOINTS = {
    "shoulder": Segment.UPPER_ARM,
    "elbow": Segment.FOREARM,
    "wrist": Segment.HAND,
    "chest": Segment.CHEST,
    "head": Segment.HEAD,
}
HEADER = ",".join(["time", *(f"{name}_{axis}" for name in (*JOINTS, "racquet") for axis in "xyz")])
ROW = "%r" + ",%.6f" * HEADER.count(",") + "\n"


def solve_log(
    table: Table, player: Player, wanted: Sequence[Role] | None, ahead_s: float
) -> Iterator[tuple[float, Body]]:
    """A body for each time at which the hand was measured, from the samples up to that time."""
    roles = assign_roles([SENSORS[code] for code in np.unique(table["sensor"])], wanted)
    table = table[np.isin(table["sensor"], [SENSOR_CODES[sensor] for sensor in roles])]
    if not table["rotation"][:, :3].any():
        log.warning("the log has no orientations, so its joints are rough guesses")
    return _solve_takes(table, roles, player, ahead_s)


def write_joint_table(file: TextIO, solved: Iterable[tuple[float, Body]], player: Player) -> None:
    strings = player.hand_from_racquet().position
    file.write(HEADER + "\n")
    for time_s, body in solved:
        rows = body.poses.tolist()
        joints = [value for segment in JOINTS.values() for value in rows[segment][:3]]
        hand = Pose(rows[Segment.HAND][:3], rows[Segment.HAND][3:])
        file.write(ROW % (time_s, *joints, *apply(hand, strings)))


def takes(table: Table) -> list[Table]:
    """Split wherever the tracker's clock started again, and put each part in order of time."""
    starts = []
    newest_s: dict[int, float] = {}
    for index, (sensor, time_s) in enumerate(zip(table["sensor"], table["time_s"], strict=True)):
        if time_s < newest_s.get(sensor, time_s) - GAP_S:
            starts.append(index)
            newest_s.clear()
        newest_s[sensor] = time_s
    return [take[np.argsort(take["time_s"], kind="stable")] for take in np.split(table, starts)]


def _solve_takes(
    table: Table, roles: Mapping[str, Role], player: Player, ahead_s: float
) -> Iterator[tuple[float, Body]]:
    count = misfits = 0
    chest_on_sensor, forearm_m = invert(player.mount("back")).position, player.forearm_length_m
    for take in takes(table):
        for time_s, poses, body in _solve_take(take, roles, player, ahead_s):
            joints = body.poses[:, :3].tolist()
            stretch_m = abs(math.dist(joints[Segment.FOREARM], joints[Segment.HAND]) - forearm_m)
            if "back" in poses:
                stretch_m += math.dist(joints[Segment.CHEST], apply(poses["back"], chest_on_sensor))
            count, misfits = count + 1, misfits + (stretch_m > STRETCH_M)
            yield time_s, body
    if 2 * misfits > count:
        log.warning(
            "the sensors do not fit this %s-handed player in %d%% of the rows; "
            "check --player, the order of --sensors, and the log's units",
            player.hand,
            100 * misfits // count,
        )


def _solve_take(
    take: Table, roles: Mapping[str, Role], player: Player, ahead_s: float
) -> Iterator[tuple[float, Mapping[Role, Pose], Body]]:
    model, aligner = ArmModel(player), Aligner()
    predictors: dict[Role, Predictor] = {}
    due_s = None  # the hand's newest time, while more samples of that instant may follow

    def solved(time_s: float) -> tuple[float, Mapping[Role, Pose], Body]:
        poses = aligner.at(time_s)
        if ahead_s:
            poses = {role: predictors[role].at(time_s + ahead_s) for role in poses}
        return time_s, poses, model.solve(time_s, poses)

    for sample in to_samples(take):
        if due_s is not None and sample.time_s > due_s + SAME_INSTANT_S:
            yield solved(due_s)
            due_s = None
        role = roles[sample.sensor]
        if aligner.add(role, sample.time_s, sample.pose):
            predictors[role] = Predictor()
            if role == "hand":
                model.reset()
        if ahead_s:
            predictors[role].add(sample.time_s, sample.pose)
        if role == "hand":
            due_s = sample.time_s
    if due_s is not None:
        yield solved(due_s)
