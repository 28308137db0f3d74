"""One's own body in the hall, from the place between its feet. Walking carries it."""

import math

import numpy as np
from msgspec.structs import replace

from app.agent import standing
from app.club.crowd import moved
from app.court import Court
from app.session import Session
from engine.snapshot import Body, Floats, Segment
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import from_turn
from engine.spatial.vector import ZERO, sub
from games.file import GameFile, Rules

SWING_RAD, PACE_M = 0.4, 1.9  # of a walker's arms, and the length of two steps
SWING_LAG_S = 0.15
ARMS = ((Segment.UPPER_ARM, 1.0), (Segment.OFF_UPPER_ARM, -1.0))
# A tracker drives the body as it does in any game. This one has nothing in it, and never moves the player.
EMPTY = GameFile(name="Clubhouse", game=Rules(waist=(0.0, 1.0, 0.0), footwork="none"))


class Limbs:
    def __init__(self, session: Session) -> None:
        self.body: Body = standing(0.0, 0.0).body
        self.racquet: Floats | None = None
        self.feet_from_tracker: Pose | None = None  # of a headset
        self._at_ease, self._swing_rad = self.body, 0.0
        self.match = None if session.source.choice.kind == "mouse" else session.start(EMPTY)
        self._court = Court(self.match, session.memory, session.player_name) if self.match else None

    def advance(self, elapsed_s: float, lead_s: float, walked_m: float, walking: bool) -> None:
        if self._court and self.match:
            frame = self._court.advance(elapsed_s, lead_s)
            self.feet_from_tracker = frame.room_from_tracker
            if frame.snapshot.bodies:
                row = list(self.match.game.world.leaves).index(self.match.game.racquet)
                self.body, self.racquet = frame.snapshot.bodies[0], frame.snapshot.poses[row]
                return
        self._swing_rad += (SWING_RAD * walking - self._swing_rad) * -math.expm1(-elapsed_s / SWING_LAG_S)
        poses = np.array(self._at_ease.poses)
        for first, side in ARMS:
            turn = from_turn((side * self._swing_rad * math.sin(math.tau * walked_m / PACE_M), 0.0, 0.0))
            shoulder = tuple(poses[first, :3].tolist())
            about_shoulder = Pose(sub(shoulder, apply(Pose(ZERO, turn), shoulder)), turn)
            poses[first : first + 3] = moved(about_shoulder, poses[first : first + 3])
        self.body = replace(self._at_ease, poses=poses)
