"""BVH files: a skeleton, and where any of its joints is in each frame."""

import logging
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

import numpy as np

from engine.errors import UserError
from engine.snapshot import Floats
from engine.spatial.rotation import NO_ROTATION
from tracking.logs import rotations
from tracking.logs.rows import MAX_LINE_CHARACTERS, RowFormat, read_rows

log = logging.getLogger(__name__)

MAX_JOINTS = 2000  # a body with fingers and a face has about 200
MAX_DEPTH = 100
MAX_VALUE = 1e9  # beyond any length or angle, and far from overflowing
CHANNEL = re.compile(r"[xyz](position|rotation)")


@dataclass(eq=False)
class Joint:
    name: str  # empty for the end of a limb
    parent: "Joint | None"
    offset: Floats = field(default_factory=lambda: np.zeros(3))  # from its parent, at rest
    channels: dict[str, int] = field(default_factory=dict)  # the column of each, in the file's order
    children: list["Joint"] = field(default_factory=list)

    def lineage(self) -> list["Joint"]:
        """From the root down to this joint."""
        return [*(self.parent.lineage() if self.parent else []), self]

    def rest_position(self) -> Floats:
        return np.asarray(sum(joint.offset for joint in self.lineage()))


@dataclass(frozen=True)
class Motion:
    joints: list[Joint]
    values: Floats  # by channel and frame
    frame_s: float

    def follow(self, joint: Joint) -> tuple[Floats, Floats]:
        """A joint's position and rotation in the world, by component and frame."""
        position = np.zeros((3, self.values.shape[1]))
        rotation = np.outer(NO_ROTATION, np.ones(self.values.shape[1]))
        for link in joint.lineage():
            moves = [link.channels.get(f"{axis}position") for axis in "xyz"]
            offset = [
                rest if move is None else self.values[move]
                for rest, move in zip(link.offset, moves, strict=True)
            ]
            position = position + rotations.rotate(rotation, offset)
            turns = {name[0]: column for name, column in link.channels.items() if name.endswith("rotation")}
            turn = rotations.from_euler("".join(turns), np.radians(self.values[list(turns.values())]))
            rotation = rotations.multiply(rotation, turn)
        return position, rotation


def read_motion(path: Path, file: TextIO) -> Motion:
    lines = enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1)
    joints = _read_joints(path, lines)
    frames, frame_s, last_line = _read_timing(path, lines)
    names = [f"{joint.name} {channel}" for joint in joints for channel in joint.channels]
    blocks = (
        list(read_rows(file, [], last_line + 1, RowFormat(path, names, range(len(names))))) if names else []
    )
    if not blocks:
        raise UserError(f"{path} has no frames of motion; export it again")
    for values, numbers in blocks:
        if len(bad := numbers[~(np.abs(values) < MAX_VALUE).all(axis=1)]):
            raise UserError(
                f"{path} line {bad[0]}: a value is no length or angle; correct or remove that line"
            )
    values = np.concatenate([block.values for block in blocks]).T
    if values.shape[1] != frames:
        log.warning("%s promises %d frames, and has %d", path, frames, values.shape[1])
    return Motion(joints, values, frame_s)


def _read_joints(path: Path, lines: Iterator[tuple[int, str]]) -> list[Joint]:
    joints: list[Joint] = []
    inside: list[Joint] = []
    columns = 0
    for number, line in lines:
        keyword, *words = line.replace("{", " ").split() or [""]
        try:
            match keyword.upper():
                case "MOTION" if joints and not inside:
                    return joints
                case "ROOT" | "JOINT" | "END" if len(joints) < MAX_JOINTS and len(inside) < MAX_DEPTH:
                    name = "" if keyword.upper() == "END" else " ".join(words)
                    joints.append(Joint(name, inside[-1] if inside else None))
                    if inside:
                        inside[-1].children.append(joints[-1])
                    inside.append(joints[-1])
                case "ROOT" | "JOINT" | "END":
                    raise UserError(
                        f"{path} has over {MAX_JOINTS} joints or {MAX_DEPTH} levels; export one body"
                    )
                case "OFFSET" if len(words) == 3 and all(abs(float(word)) < MAX_VALUE for word in words):
                    inside[-1].offset = np.array(words, float)
                case "CHANNELS" if _are_channels(words) and not inside[-1].channels:
                    inside[-1].channels = {name.lower(): at for at, name in enumerate(words[1:], columns)}
                    columns += len(words) - 1
                case "}":
                    inside.pop()
                case "HIERARCHY" | "":
                    pass
                case _:
                    raise ValueError
        except (ValueError, IndexError):
            raise UserError(
                f"{path} line {number}: {line.strip()[:60]!r} does not fit the skeleton; export it again"
            ) from None
    raise UserError(f"{path} ends before its MOTION section; export it again")


def _are_channels(words: list[str]) -> bool:
    names = {name for name in map(str.lower, words[1:]) if CHANNEL.fullmatch(name)}
    return int(words[0]) == len(names) == len(words) - 1


def _read_timing(path: Path, lines: Iterator[tuple[int, str]]) -> tuple[int, float, int]:
    """The count of frames, the time between them, and the number of the last line read."""
    filled = ((number, line.lower().partition(":")) for number, line in lines if line.strip())
    try:
        (_, (_, _, count)), (number, (label, _, step)) = next(filled), next(filled)
        if label.split() == ["frame", "time"] and 0 < float(step) < math.inf:
            return int(count), float(step), number
    except (StopIteration, ValueError):
        pass
    raise UserError(f"{path}: MOTION must be followed by lines like 'Frames: 830' and 'Frame Time: 0.01'")
