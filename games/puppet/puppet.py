"""A body that is told where to hold and swing its racquet, and answers with sensor poses as a tracker would.

The mouse and the computer both play through it. It has no hold on the ball: a swing is a movement of the
hand's sensor, and the ball goes wherever the strings send it.
"""

import math
from collections.abc import Sequence

import numpy as np

from engine.events import ROLES, TICK_S, Role, Sample
from engine.snapshot import Floats, Segment
from engine.spatial.pose import Pose, compose, invert
from engine.spatial.rotation import from_axes, rotate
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
    scale,
    sub,
    unit,
)
from games.arena import AHEAD_M, Arena
from games.forecast import LUNGE_M, RUN_MPS, STANCE_M, Meeting, backhand_line_m
from games.puppet import motion
from games.referee.bodies import apart_m
from games.shots import Shot
from tracking.arm.model import SEGMENT_OF, ArmModel
from tracking.rig import CHEST_M

SOLVED_ROLES: tuple[Role, ...] = ("hand", "back")  # the arm model places any others
MOST_HASTE = 3.0  # a stiffer spring would be unstable at this tick
MOST_SWINGS = 3  # one may begin while earlier ones still fade
LATEST_S = 0.05  # the quickest swing
MISS_MPS = 4.5  # of a swing at nothing
HELD_BACK_M = 0.25  # the racquet waits this far behind the place where it will meet the ball
PERSONAL_SPACE_M = 1.1
MOST_SWAY_M = 0.9
DODGE_M, DODGE_S = 0.5, 0.35  # a ball that will pass this near, this soon, is avoided
DODGE_EVERY = 4  # ticks


class Puppet:
    def __init__(self, arena: Arena, seat: int) -> None:
        self._arena, self._number, self._seat = arena, seat, arena.seats[seat]
        self.run_mps = RUN_MPS  # at full pace
        self._wear()
        feet = arena.station(seat)
        self._state = np.zeros((motion.STATE_ROWS, 3))
        self._state[[motion.RACQUET, motion.CHEST]] = self.home, add(feet, CHEST_M)
        self._state[[motion.STEPPED, motion.FEET, motion.BODY]] = (feet[0], 0.0, self.home[2]), feet, feet
        self._swings = np.full((MOST_SWINGS, motion.SWING_COLUMNS), -np.inf)
        self._contact_s = -math.inf
        self._sway = ZERO
        self._sensors = np.empty((len(SOLVED_ROLES), 7))

    def _wear(self) -> None:
        rules, player, side = self._arena.rules, self._seat.rig.player, self._seat.side
        self._rules, self._player, self._arm = rules, player, ArmModel(player)
        self._mounts = {role: player.mount(role) for role in ROLES}
        worn = (self._mounts["hand"], self._mounts["back"], invert(player.hand_from_racquet()))
        self._worn = np.array([(*position, *rotation) for position, rotation in worn])
        arm_m, chest_m = player.upper_arm_length_m + player.forearm_length_m, CHEST_M[1] * player.size
        self._build = np.empty((6, 3))
        self._build[[motion.LOW, motion.HIGH, motion.SHOULDER]] = (
            rules.low,
            rules.high,
            player.shoulder_centre_m,
        )
        self._build[motion.SIZES] = player.size, arm_m, rules.waist[1] + chest_m
        self._build[motion.STYLE] = side, rules.shot == "upward", backhand_line_m(rules, side)
        self._build[motion.STANCE] = *STANCE_M, LUNGE_M

    @property
    def home(self) -> Vector:
        """Where the racquet is held between rallies."""
        if self._rules.full_court:
            return self._ready_at(self._arena.station(self._number))
        return add(self._rules.waist, (0.55 * self._seat.side, 0.4, -0.35))

    @property
    def swinging(self) -> bool:
        return self._arena.world.time_s < self._contact_s + motion.SWING_S

    def behind(self, meeting: Meeting) -> Vector:
        """Where to hold the racquet for this ball."""
        way = UP if self._rules.shot == "upward" else FORWARD
        return add_scaled(meeting.ball.pose.position, way, -HELD_BACK_M)

    def standing_by(self) -> Vector:
        """Where to hold the racquet in the other player's turn. The way there leads round them."""
        arena, here = self._arena, self._seat.chest
        place, other = arena.waiting_place, arena.seats[1 - self._number].chest
        if apart_m(here, other) < PERSONAL_SPACE_M and not arena.stays_put(self._number):
            away = unit(across(sub(here, other), UP), RIGHT)
            place = add_scaled(add(here, unit(across(sub(place, here), away), ZERO)), away, 0.6)
        return self._ready_at(place)

    def swing(self, meeting: Meeting, shot: Shot, error: Vector = ZERO) -> None:
        """Meet the ball so as to play this shot, unless `error` takes the strings wide of it."""
        world, place = self._arena.world, meeting.ball.pose.position
        leaving = shot.velocity(world.without_racquets(), self._arena.ball, place)
        stroke = world.stroke_for(self._arena.ball, self._seat.racquet, meeting.ball, leaving)
        error = across(error, stroke.normal)
        centre = add(add_scaled(place, stroke.normal, -stroke.clearance_m), error)
        held = motion.held(self._build, centre, motion.wants_backhand(self._state, self._build, centre))
        back = scale(stroke.normal, math.copysign(1, dot(stroke.normal, rotate(held.rotation, UP))))
        shaft = unit(across(rotate(held.rotation, RIGHT), back), RIGHT)
        leverage = max(1 - dot(error, shaft) / motion.SWING_RADIUS_M, 0.5)  # the tip outruns the throat
        velocity = add_scaled(stroke.velocity, back, dot(stroke.velocity, back) * (1 / leverage - 1))
        self._begin(meeting.tick * TICK_S, Pose(centre, from_axes(shaft, back)), velocity)

    def swing_at_nothing(self) -> None:
        x, y, z = self._state[motion.RACQUET].tolist()
        ready = motion.held(self._build, (x, y, z), float(self._state[motion.BACKHAND, 0]))
        way = UP if self._rules.shot == "upward" else FORWARD
        self._begin(self._arena.world.time_s + 0.12, ready, scale(way, MISS_MPS))

    def samples(self, goal: Vector, roles: Sequence[Role], haste: float = 1.0) -> list[Sample]:
        """Move on a tick, holding the racquet towards `goal`."""
        arena = self._arena
        if self._seat.rig.player is not self._player or arena.rules is not self._rules:
            self._wear()
        if self._rules.match and arena.ticks % DODGE_EVERY == 0:
            self._sway = self._dodge()
        motion.move(
            self._state,
            self._swings,
            self._build,
            self._worn,
            goal,
            self._sway,
            arena.world.time_s + TICK_S,
            min(haste, MOST_HASTE),
            self.run_mps * arena.world.pace if self._rules.full_court else math.inf,
            self._sensors,
        )
        time_s, (hand, back) = arena.time_s + TICK_S, self._sensors.tolist()
        sensors: dict[Role, Pose] = {"hand": _pose(hand), "back": _pose(back)}
        if others := [role for role in roles if role not in sensors]:
            body = self._arm.solve(time_s, sensors).poses
            sensors |= {role: compose(_segment(body, role), self._mounts[role]) for role in others}
        return [Sample(time_s, role, sensors[role], time_s) for role in roles]

    def _dodge(self) -> Vector:
        """How to lean so that the ball goes by, on the side of the body that it is already heading for."""
        arena, here = self._arena, self._seat.chest
        ticks = range(arena.world.tick, arena.world.tick + round(DODGE_S / TICK_S / arena.world.pace))
        ball = arena.forecast.passing(here, ticks, 2 * DODGE_M) if arena.forecast else None
        if ball is None:
            return ZERO
        x, y, z = self._state[motion.SWAY].tolist()
        offset = sub(here, ball.pose.position)
        aside = unit(cross(ball.velocity, UP), RIGHT)
        aside = scale(aside, math.copysign(1, dot(offset, aside)))
        return scale(aside, clamp(DODGE_M - dot(sub(offset, (x, y, z)), aside), 0.0, MOST_SWAY_M))

    def _ready_at(self, feet: Vector) -> Vector:
        side = self._seat.side
        forehand = (feet[0] + side * STANCE_M[0], self._rules.waist[1] + 0.25, feet[2] - AHEAD_M)
        if self._arena.stroke_side(self._number, forehand) == side:
            return forehand
        return (feet[0] + side * STANCE_M[1], forehand[1], forehand[2])

    def _begin(self, contact_s: float, contact: Pose, velocity: Vector) -> None:
        self._contact_s, self._swings[:-1] = contact_s, self._swings[1:]
        self._swings[-1] = (
            self._arena.world.time_s,
            contact_s,
            *contact.position,
            *contact.rotation,
            *velocity,
        )


def _segment(body: Floats, role: Role) -> Pose:
    """The frame that a sensor is mounted in. The elbow's turns with the upper arm."""
    row = body[SEGMENT_OF[role]].tolist()
    return _pose(body[Segment.FOREARM, :3].tolist() + row[3:] if role == "elbow" else row)


def _pose(row: list[float]) -> Pose:
    x, y, z, qx, qy, qz, qw = row
    return Pose((x, y, z), (qx, qy, qz, qw))
