"""Where the game is seen from: the court's own camera, the player's shoulder or eyes, or anywhere."""

import math
from typing import Literal, get_args

from engine.display.view import View, looking_at, perspective
from engine.snapshot import Body, Evidence, Segment, Snapshot, as_pose
from engine.spatial.pose import ORIGIN, Pose, apply, compose, invert
from engine.spatial.rotation import Quaternion, from_heading, from_turn, heading, multiply, rotate
from engine.spatial.vector import FORWARD, ZERO, Vector, add, clamp, distance, lerp, sub
from games.file import Rules
from tracking.player import Player

Mode = Literal["court", "over-the-shoulder", "first-person", "free"]

MODES: tuple[Mode, ...] = get_args(Mode)
FIELDS_DEG = {"court": 50, "over-the-shoulder": 58, "first-person": 80, "free": 50}  # from top to bottom
NARROWEST = 1.3  # a window narrower than this shape shows more above and below, not less of the sides
RISE_RAD = (-0.25, 1.0)  # how far a camera that circles the play can be lowered and raised
STEEPEST_RAD = 1.4  # how far one that stays in place can look up or down
# From a right-handed player's chest: the camera, and what it circles and looks at.
SHOULDER_M, AHEAD_M = (0.6, 0.8, 2.4), (0.45, 0.15, -1.0)
EYES_M = (0.0, 0.28, 0.16)  # from the chest, where no sensor measures the head
GAZE_RAD = 0.2  # below the horizon, so that those eyes see the racquet
SWAY_M = 0.12  # a swing moves the chest by up to this, which a following camera ignores
LAG_S = {"over-the-shoulder": 0.2, "first-person": 0.03}  # of each of two smoothings
CUT_S = 0.5  # after a longer gap, or one backwards, a following camera does not travel but cuts


class Camera:
    def __init__(self, rules: Rules, eyes_of: Player | None = None) -> None:
        """Given a player, it looks through their eyes once a sensor measures the head, unless told not to."""
        self._rules, self._player = rules, eyes_of
        self.mode: Mode = "court"
        self._chosen = False
        self._round_rad = self._up_rad = 0.0
        self._follower = _Follower()
        self._home = looking_at(rules.camera, rules.look_at)
        self._moved = ZERO
        self._room_from_court = ORIGIN  # how far it has gone along with a player who flies
        self._seen_from = self._home
        self._flown_from: Vector | None = None
        self.aside = 0.0  # how far left of the middle it puts what it looks at, in heights of the picture

    def next_mode(self) -> str:
        """Returns its name. The free camera starts where the court's stands."""
        self.mode, self._chosen = MODES[(MODES.index(self.mode) + 1) % len(MODES)], True
        self.reset()
        return self.mode

    def set_free(self) -> None:
        """From where it is."""
        if self.mode != "free":
            self.place(self._seen_from)

    def place(self, eye: Pose) -> None:
        """As the free camera."""
        self.reset()
        self.mode, self._chosen = "free", True
        self._home = compose(invert(self._room_from_court), eye)

    def carry(self, after_from_before: Pose | None) -> None:
        """Go along with a player who has flown or been through a portal. None goes back to the court."""
        self._room_from_court = (
            compose(after_from_before, self._room_from_court) if after_from_before else ORIGIN
        )

    def flown(self) -> tuple[Vector, Vector] | None:
        """The free camera's way since the last call."""
        now = apply(self._room_from_court, add(self._home.position, self._moved))
        before, self._flown_from = self._flown_from, now if self.mode == "free" else None
        return (before, now) if before and self._flown_from and before != now else None

    def turn(self, round_rad: float, up_rad: float) -> None:
        """The gaze goes left and down. A camera that circles the play gets there by moving right and up."""
        self._round_rad += round_rad
        circling = self.mode in ("court", "over-the-shoulder")
        self._up_rad = clamp(
            self._up_rad + up_rad, *(RISE_RAD if circling else (-STEEPEST_RAD, STEEPEST_RAD))
        )

    def move(self, right_m: float, up_m: float, forward_m: float) -> None:
        """Only the free camera moves. It stays level, however it looks up or down."""
        if self.mode == "free":
            facing = from_heading(heading(self._home.rotation) + self._round_rad)
            self._moved = add(self._moved, rotate(facing, (right_m, up_m, -forward_m)))

    def reset(self) -> None:
        self._home = looking_at(self._rules.camera, self._rules.look_at)
        self._round_rad = self._up_rad = 0.0
        self._moved, self._flown_from = ZERO, None

    def view(self, snapshot: Snapshot, size: tuple[int, int]) -> View:
        eye, aspect = self._eye(snapshot), size[0] / max(size[1], 1)
        rise = math.tan(math.radians(FIELDS_DEG[self.mode]) / 2) * max(NARROWEST / aspect, 1.0)
        self._seen_from, view = eye, perspective(eye, 2 * math.atan(rise), aspect)
        return view._replace(left=view.left + 2 * rise * self.aside, right=view.right + 2 * rise * self.aside)

    def _eye(self, snapshot: Snapshot) -> Pose:
        body = snapshot.bodies[0] if snapshot.bodies else None
        if body and self._player and body.evidence[Segment.HEAD] == Evidence.MEASURED:
            self.mode = self.mode if self._chosen else "first-person"
            if self.mode == "first-person":
                return compose(as_pose(body.poses[Segment.HEAD]), self._player.head_from_eyes())
        elif not self._chosen:
            self.mode = "court"
        if self._room_from_court is ORIGIN:
            return self._on_court(body, snapshot.time_s)
        return compose(self._room_from_court, self._on_court(body, snapshot.time_s))

    def _on_court(self, body: Body | None, time_s: float) -> Pose:
        if self.mode == "free":
            x, y, z = rotate(self._home.rotation, FORWARD)
            gaze = self._turn(heading(self._home.rotation), math.atan2(-y, math.hypot(x, z)))
            return Pose(add(self._home.position, self._moved), gaze)
        if self.mode == "court" or not body:
            return self._circling(self._rules.camera, self._rules.look_at)
        chest = apply(invert(self._room_from_court), as_pose(body.poses[Segment.CHEST]).position)
        chest = self._follower.follow(chest, time_s, LAG_S[self.mode])
        if self.mode == "first-person":
            return Pose(add(chest, EYES_M), self._turn(0.0, GAZE_RAD))
        side = -1.0 if body.left_handed else 1.0
        return self._circling(*(add(chest, (side * x, y, z)) for x, y, z in (SHOULDER_M, AHEAD_M)))

    def _circling(self, start: Vector, centre: Vector) -> Pose:
        if self._round_rad or self._up_rad:
            start = add(centre, rotate(self._turn(0.0, 0.0), sub(start, centre)))
        return looking_at(start, centre)

    def _turn(self, left_rad: float, down_rad: float) -> Quaternion:
        down_rad = clamp(down_rad + self._up_rad, -STEEPEST_RAD, STEEPEST_RAD)
        return multiply(from_heading(left_rad + self._round_rad), from_turn((-down_rad, 0.0, 0.0)))


class _Follower:
    """A point on a slack lead, smoothed twice so that it starts and stops without a jerk."""

    def __init__(self) -> None:
        self._time_s = -math.inf
        self._led = self._rough = self._smooth = ZERO

    def follow(self, point: Vector, time_s: float, lag_s: float) -> Vector:
        elapsed_s, self._time_s = time_s - self._time_s, time_s
        if not 0 <= elapsed_s < CUT_S:
            self._led = self._rough = self._smooth = point
        elif elapsed_s:
            self._led = lerp(point, self._led, SWAY_M / max(distance(point, self._led), SWAY_M))
            share = -math.expm1(-elapsed_s / lag_s)
            self._rough = lerp(self._rough, self._led, share)
            self._smooth = lerp(self._smooth, self._rough, share)
        return self._smooth
