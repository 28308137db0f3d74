"""The part of the real room that a tracked player may swing in, and where in it they meet the ball."""

import math

import numpy as np

from engine.errors import UserError
from engine.events import SetPlayArea
from engine.spatial.pose import ORIGIN, Pose, apply, compose, invert
from engine.spatial.vector import Vector, add_scaled, clamp, lerp
from games.rules import Heights
from tracking.rig import Rig

MARGIN_M = 0.3  # every hit is this far inside the area, and this far below its ceiling
SLACK_M = 0.12  # the ball is brought further in still, since it is never met exactly there
IN_PLACE_M = 1.2  # the radius of the area of a player who stands in place
MOST_CORNERS = 4096  # a boundary that was traced by hand has a few hundred
GRID = 15  # the roomiest point is sought among this many squared
# From the waist of the standard body: where a forehand meets the ball, and how low and high it can.
SWEET_M = {False: (0.62, 0.0, -0.3), True: (0.52, 0.0, -0.3)}  # by whether the player is seated
REACH_M = {False: Heights(-0.55, 0.1, 1.0), True: Heights(-0.1, 0.25, 0.8)}


class PlayArea:
    """Its methods take and give points of the court."""

    def __init__(self, rig: Rig, edit: SetPlayArea) -> None:
        self._rig, self._seated, self._start = rig, edit.seated, edit.room_from_area
        self._ceiling_m = math.inf if edit.ceiling_m is None else edit.ceiling_m
        self._corners = np.array(edit.corners, float).reshape(-1, 2)
        count = len(self._corners)
        if count in (1, 2) or count > MOST_CORNERS or not np.isfinite(self._corners).all():
            raise UserError(f"a play area needs 3 to {MOST_CORNERS} corners, all finite; this has {count}")
        if not self._ceiling_m > 0:
            raise UserError(f"the play area's ceiling is at {edit.ceiling_m} m, but must be above the floor")
        self._edges = np.roll(self._corners, -1, axis=0) - self._corners
        if count:
            xs, zs = np.linspace(self._corners.min(axis=0), self._corners.max(axis=0), GRID).T.tolist()
            self._roomiest = max(((x, z) for x in xs for z in zs), key=lambda at: self._inside_m(*at))

    def forbids(self, point: Vector) -> bool:
        """Whether a hit here would be too near a real wall or ceiling that is known to be there."""
        return point[1] > self._top_m or (len(self._corners) > 0 and self._room_m(point) < MARGIN_M)

    def holds(self, point: Vector) -> bool:
        return point[1] <= self._top_m and self._room_m(point) >= MARGIN_M

    def heights(self, court: Heights) -> Heights:
        """Those of the court's that this player can safely reach."""
        waist_m, size = self._rig.spot[1], self._rig.player.size
        lowest_m, easiest_m, highest_m = (waist_m + up_m * size for up_m in REACH_M[self._seated])
        lowest_m, highest_m = max(lowest_m, court.lowest_m), min(highest_m, self._top_m - SLACK_M)
        return Heights(lowest_m, clamp(max(easiest_m, court.easiest_m), lowest_m, highest_m), highest_m)

    def sweet_spot(self, side: float, height_m: float) -> Vector:
        """Where the ball should come to, on the side with this sign of X."""
        x, y, z = SWEET_M[self._seated]
        x, _, z = add_scaled(self._rig.stands_at, (side * x, y, z), self._rig.player.size)
        return self.drawn_in((x, height_m, z))

    def drawn_in(self, point: Vector) -> Vector:
        """The point, moved towards the roomiest place until it is well inside."""
        x, _, z = self._rig.spot
        if len(self._corners):
            x, _, z = apply(self._room_from_area, (self._roomiest[0], 0.0, self._roomiest[1]))
        steps = (lerp(point, (x, point[1], z), step / 20) for step in range(20))
        return next((at for at in steps if self._room_m(at) >= MARGIN_M + SLACK_M), (x, point[1], z))

    @property
    def _room_from_area(self) -> Pose:
        rig = self._rig
        return compose(rig.travelled, self._start) if self._start else rig.room_from_tracker or ORIGIN

    @property
    def _top_m(self) -> float:
        return self._room_from_area.position[1] + self._ceiling_m - MARGIN_M

    def _room_m(self, point: Vector) -> float:
        if not len(self._corners):
            x, _, z = self._rig.spot
            return IN_PLACE_M - math.hypot(point[0] - x, point[2] - z)
        x, _, z = apply(invert(self._room_from_area), point)
        return self._inside_m(x, z)

    def _inside_m(self, x: float, z: float) -> float:
        """The distance to the nearest edge, in the tracker's frame; negative outside."""
        offsets, edges = (x, z) - self._corners, self._edges
        along = (offsets * edges).sum(axis=1) / np.maximum((edges**2).sum(axis=1), 1e-12)
        nearest_m = np.hypot(*(offsets - edges * along.clip(0, 1)[:, None]).T).min()
        straddles = (offsets[:, 1] < 0) != (offsets[:, 1] < edges[:, 1])
        to_the_left = (edges[:, 0] * offsets[:, 1] > edges[:, 1] * offsets[:, 0]) == (edges[:, 1] > 0)
        return float(nearest_m if (straddles & to_the_left).sum() % 2 else -nearest_m)
