"""The camera of somebody on foot: behind them, or in their eyes. It turns only when they turn it."""

from app.camera import Camera
from engine.snapshot import Snapshot
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import from_heading, from_turn, multiply
from engine.spatial.vector import ZERO, Vector, add, clamp
from games.file import Rules

EYES_M = (0.0, 1.64, 0.0)  # from the feet
BEHIND_M = (0.0, 0.5, 4.4)  # from the eyes, in the camera's own axes
GAZE_RAD, GAZES_RAD = 0.1, (-0.5, 1.2)  # below the horizon


class Viewpoint(Camera):
    def __init__(self, heading_rad: float) -> None:
        super().__init__(Rules())
        self.mode = "over-the-shoulder"
        self.feet: Vector = ZERO
        self.heading_rad, self._down_rad = heading_rad, GAZE_RAD

    def next_mode(self) -> str:
        self.mode = "first-person" if self.mode == "over-the-shoulder" else "over-the-shoulder"
        return self.mode

    def turn(self, round_rad: float, up_rad: float) -> None:
        self.heading_rad += round_rad
        self._down_rad = clamp(self._down_rad + up_rad, *GAZES_RAD)

    def _eye(self, snapshot: Snapshot) -> Pose:
        return self.eye

    @property
    def eye(self) -> Pose:
        gaze = multiply(from_heading(self.heading_rad), from_turn((-self._down_rad, 0.0, 0.0)))
        eyes = Pose(add(self.feet, EYES_M), gaze)
        return eyes if self.mode == "first-person" else Pose(apply(eyes, BEHIND_M), gaze)
