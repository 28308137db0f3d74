"""Where the game is seen from: behind the player, or through their eyes when the head is tracked."""

import math

from engine.display.view import View, looking_at, perspective
from engine.snapshot import Evidence, Segment, Snapshot
from engine.spatial.pose import Pose, compose
from engine.spatial.rotation import from_heading, from_turn, multiply, rotate
from engine.spatial.vector import add, clamp, sub
from games.file import Rules
from tracking.player import Player

FIELD_RAD = math.radians(50)
FIRST_PERSON_FIELD_RAD = math.radians(75)
NARROWEST = 1.3  # a window narrower than this shape shows more above and below, not less of the sides
RISE_RAD = (-0.25, 1.0)  # how far the camera can be lowered and raised


class Camera:
    def __init__(self, rules: Rules, eyes_of: Player | None = None) -> None:
        """Given a player, it looks through their eyes whenever a sensor measures the head."""
        self._rules, self._player = rules, eyes_of
        self._round_rad = self._up_rad = 0.0

    def turn(self, round_rad: float, up_rad: float) -> None:
        self._round_rad += round_rad
        self._up_rad = clamp(self._up_rad + up_rad, *RISE_RAD)

    def reset(self) -> None:
        self._round_rad = self._up_rad = 0.0

    def view(self, snapshot: Snapshot, size: tuple[int, int]) -> View:
        aspect = size[0] / max(size[1], 1)
        for body in snapshot.bodies[:1]:
            if self._player and body.evidence[Segment.HEAD] == Evidence.MEASURED:
                x, y, z, qx, qy, qz, qw = body.poses[Segment.HEAD].tolist()
                eye = compose(Pose((x, y, z), (qx, qy, qz, qw)), self._player.head_from_eyes())
                return perspective(eye, FIRST_PERSON_FIELD_RAD, aspect)
        centre = self._rules.look_at
        turn = multiply(from_heading(self._round_rad), from_turn((-self._up_rad, 0.0, 0.0)))
        eye = looking_at(add(centre, rotate(turn, sub(self._rules.camera, centre))), centre)
        field_rad = 2 * math.atan(math.tan(FIELD_RAD / 2) * max(NARROWEST / aspect, 1.0))
        return perspective(eye, field_rad, aspect)
