"""A body that is told where to hold and swing its racquet, and answers with sensor poses as a tracker would.

The mouse and the computer both play through it. It has no hold on the ball: a swing is a movement of the
hand's sensor, and the ball goes wherever the strings send it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from engine.events import ROLES, TICK_S, Role, Sample
from engine.spatial.pose import Pose, blend, compose, invert
from engine.spatial.rotation import from_axes, from_heading, rotate, turned
from engine.spatial.vector import (
    FORWARD,
    RIGHT,
    UP,
    ZERO,
    Vector,
    across,
    add,
    add_scaled,
    clamp,
    cross,
    dot,
    ease,
    length,
    scale,
    sub,
    unit,
)
from games.forecast import Meeting
from games.game import Game
from tracking.arm.model import ArmModel
from tracking.rig import CHEST_M

HAND_RATE, BODY_RATE, TURN_RATE = 24.0, 11.0, 13.0  # per second: how briskly each follows its goal
MOST_HASTE = 3.0  # a stiffer spring would be unstable at this tick
STEP_MPS = 3.0
SWING_S = 0.15  # from the top of the backswing to the ball
SWING_RADIUS_M = 0.6  # the racquet turns as if about a point this far away
SETTLED_S = 2 * TICK_S  # the racquet is on the line of its swing this long before it meets the ball
RECOVERY_S = 0.45
MISS_MPS = 4.5  # of a swing at nothing
ROOM_FOR_FOREHAND_M = 1.0  # nearer than this to the far side of the court, the ball is played backhand


class Spring:
    """Follows a moving goal, critically damped."""

    def __init__(self, value: Vector, rate: float) -> None:
        self.value, self._velocity, self._rate = value, ZERO, rate

    def follow(self, goal: Vector, haste: float = 1.0) -> Vector:
        rate = self._rate * haste
        pull = add_scaled(scale(sub(goal, self.value), rate**2), self._velocity, -2 * rate)
        self._velocity = add_scaled(self._velocity, pull, TICK_S)
        self.value = add_scaled(self.value, self._velocity, TICK_S)
        return self.value


class Swing(NamedTuple):
    start_s: float
    contact_s: float
    contact: Pose  # of the racquet
    velocity: Vector  # at the contact

    def applied(self, ready: Pose, time_s: float) -> tuple[Pose, Pose]:
        """The pose that the swing is centred on, and the racquet's own."""
        since_s = time_s - self.contact_s
        begun = ease((time_s - self.start_s) / (self.contact_s - SETTLED_S - self.start_s))
        weight = begun * (1 - ease((since_s - SETTLED_S) / RECOVERY_S))
        centre = blend(ready, self.contact, weight)
        # Back, through the contact at full speed, on, and back again: the slope of a bell curve.
        travel = scale(self.velocity, weight * since_s * math.exp(-((since_s / SWING_S) ** 2) / 2))
        turn = scale(cross(rotate(centre.rotation, RIGHT), travel), 1 / SWING_RADIUS_M)
        return centre, Pose(add(centre.position, travel), turned(centre.rotation, turn))


class Puppet:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._upward = game.rules.shot == "upward"
        self.home = add(game.rules.waist, (0.55 * game.side, 0.4, -0.35))
        self._racquet = Spring(self.home, HAND_RATE)
        self._chest = Spring(add(game.rules.waist, CHEST_M), BODY_RATE)
        self._backhand = Spring(ZERO, TURN_RATE)  # its X goes from 0 on the forehand to 1 on the backhand
        self._depth_m = self.home[2]
        self._swings: list[Swing] = []
        self._wear()

    def _wear(self) -> None:
        self._player = self._game.rig.player
        self._racquet_from_hand = invert(self._player.hand_from_racquet())
        self._mounts = {role: self._player.mount(role) for role in ROLES}
        self._arm = ArmModel(self._player)

    @property
    def swinging(self) -> bool:
        return bool(self._swings) and self._game.time_s < self._swings[-1].contact_s + SWING_S

    def swing(self, meeting: Meeting, leaving: Vector, error: Vector = ZERO) -> None:
        """Meet the ball so that it leaves at this velocity, unless `error` spoils it."""
        game = self._game
        stroke = game.world.stroke_for(game.ball, game.racquet, meeting.ball, leaving)
        centre = add(
            add_scaled(meeting.ball.pose.position, stroke.normal, -stroke.clearance_m),
            across(error, stroke.normal),
        )
        held = self._held(centre, self._wants_backhand(centre))
        back = scale(stroke.normal, math.copysign(1, dot(stroke.normal, rotate(held.rotation, UP))))
        contact = Pose(centre, from_axes(unit(across(rotate(held.rotation, RIGHT), back), RIGHT), back))
        contact_s = game.time_s + (meeting.tick - game.world.tick) * TICK_S
        self._swings.append(Swing(game.time_s, contact_s, contact, stroke.velocity))

    def swing_at_nothing(self) -> None:
        time_s, ready = self._game.time_s, self._held(self._racquet.value, self._backhand.value[0])
        self._swings.append(
            Swing(time_s, time_s + 0.12, ready, scale(UP if self._upward else FORWARD, MISS_MPS))
        )

    def samples(self, goal: Vector, roles: Sequence[Role], haste: float = 1.0) -> list[Sample]:
        """Move on a tick, holding the racquet towards `goal`."""
        game = self._game
        if game.rig.player is not self._player:
            self._wear()
        time_s = game.time_s + TICK_S
        self._swings = [swing for swing in self._swings if time_s < swing.contact_s + SETTLED_S + RECOVERY_S]
        goal = self._swings[-1].contact.position if self.swinging else game.rules.inside(goal, 0.17)
        goal = self._stepped(goal)
        backhand = self._backhand.follow((self._wants_backhand(goal), 0.0, 0.0))[0]
        centre = racquet = self._held(self._racquet.follow(goal, min(haste, MOST_HASTE)), backhand)
        for swing in self._swings:
            centre, racquet = swing.applied(racquet, time_s)
        hand = compose(racquet, self._racquet_from_hand)
        segments: dict[Role, Pose] = {"hand": hand, "back": self._stance(centre, hand.position, backhand)}
        sensors = {role: compose(pose, self._mounts[role]) for role, pose in segments.items()}
        if not sensors.keys() >= set(roles):
            sensors = self._other_sensors(time_s, sensors) | sensors
        return [Sample(time_s, role, sensors[role], time_s) for role in roles]

    def _stepped(self, goal: Vector) -> Vector:
        """The hand is quick across the court, but getting up and down it takes steps."""
        if not self._upward:
            self._depth_m += clamp(goal[2] - self._depth_m, -STEP_MPS * TICK_S, STEP_MPS * TICK_S)
            return (goal[0], goal[1], self._depth_m)
        return goal

    def _wants_backhand(self, point: Vector) -> float:
        rules, side = self._game.rules, self._game.side
        room_m = side * (point[0] - (rules.low if side > 0 else rules.high)[0])
        reluctance_m = 0.2 * (self._backhand.value[0] - 0.5)
        return float(not self._upward and room_m < ROOM_FOR_FOREHAND_M + reluctance_m)

    def _held(self, centre: Vector, backhand: float) -> Pose:
        """A racquet held ready: palm up, or with its face to the front wall and its head above the wrist."""
        side = self._game.side
        if self._upward:
            return Pose(centre, from_axes((0.6 * side, 0.0, -0.8), (0.0, -1.0, 0.0)))
        tilt = clamp(1.1 * (centre[1] - self._game.rules.waist[1] - 0.05), 0.1, 1.1)
        forehand = from_axes((side * math.cos(tilt), math.sin(tilt), 0.0), (0.0, 0.0, 1.0))
        return Pose(centre, turned(forehand, (0.0, side * math.pi * backhand, 0.0)))

    def _stance(self, centre: Pose, wrist: Vector, backhand: float) -> Pose:
        """The chest: beside the stroke, turning with it, and never so far that the arm cannot reach."""
        rules, side, player = self._game.rules, self._game.side, self._player
        anchor = compose(centre, self._racquet_from_hand).position
        beside_m = 0.2 if self._upward else 0.45 - 0.75 * backhand
        x, _, z = rules.inside(
            add_scaled(anchor, (-side * beside_m, 0.0, 0.3 if self._upward else 0.18), player.size), 0.25
        )
        chest = self._chest.follow((x, rules.waist[1] + CHEST_M[1] * player.size, z))
        swung_m = 0.0 if self._upward else anchor[2] - wrist[2]
        facing = from_heading(side * (-0.3 + 1.5 * backhand + 2.2 * swung_m * (1 - 2 * backhand)))
        reach = sub(wrist, add(chest, rotate(facing, player.shoulder_centre_m)))
        excess = 1 - 0.95 * (player.upper_arm_length_m + player.forearm_length_m) / max(length(reach), 1e-6)
        return Pose(add_scaled(chest, reach, max(excess, 0.0)), facing)

    def _other_sensors(self, time_s: float, sensors: dict[Role, Pose]) -> dict[Role, Pose]:
        poses = self._arm.solve(time_s, sensors).poses
        _, head, upper_arm, forearm, *_, off_hand = (
            Pose(tuple(row[:3]), tuple(row[3:])) for row in poses.tolist()
        )
        segments: dict[Role, Pose] = {
            "elbow": Pose(forearm.position, upper_arm.rotation),
            "head": head,
            "offhand": off_hand,
        }
        return {role: compose(pose, self._mounts[role]) for role, pose in segments.items()}
