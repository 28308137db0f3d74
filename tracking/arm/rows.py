"""Vectors and poses in the rows of arrays, where compiled code keeps them, and their mirror images."""

from engine.compiled import compilable
from engine.snapshot import Floats
from engine.spatial.pose import Pose
from engine.spatial.vector import Vector


@compilable
def get_vector(rows: Floats, row: int) -> Vector:
    return (rows[row, 0], rows[row, 1], rows[row, 2])


@compilable
def put_vector(rows: Floats, row: int, vector: Vector) -> None:
    rows[row, 0], rows[row, 1], rows[row, 2] = vector


@compilable
def get_pose(rows: Floats, row: int) -> Pose:
    return Pose(get_vector(rows, row), (rows[row, 3], rows[row, 4], rows[row, 5], rows[row, 6]))


@compilable
def put_pose(rows: Floats, row: int, pose: Pose) -> None:
    put_vector(rows, row, pose.position)
    rows[row, 3], rows[row, 4], rows[row, 5], rows[row, 6] = pose.rotation


@compilable
def mirrored(pose: Pose) -> Pose:
    """Left for right. The model knows only a right arm, and sees any left arm in a mirror."""
    (x, y, z), (qx, qy, qz, qw) = pose
    return Pose((-x, y, z), (qx, -qy, -qz, qw))
