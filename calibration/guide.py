"""The guided calibration, a state machine that is fed samples. It needs no key, so it can be done alone."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

from calibration import postures
from calibration.estimate import vector
from calibration.held import Hold, fit_grip, fit_poses
from calibration.linkage import ARM_ROLES, Instant, Linkage
from calibration.movement import STEP_S, fit_movement
from calibration.postures import Posture, build_of, demonstration, figure, mount_frame
from calibration.result import Calibration
from engine.errors import UserError
from engine.events import Role
from engine.snapshot import Body, Segment, as_pose
from engine.spatial.pose import Pose, compose
from engine.spatial.rotation import angle_between
from tracking.player import Player
from tracking.smoothing import is_fresh_start

LEAD_IN_S = 3.0  # to walk to the centre, before the first pose counts
WALKED_M = 0.25  # a trunk that has moved this far was not yet at the centre, and the poses start again
HOLD_S = 1.0
STILL_M, STILL_RAD = 0.04, math.radians(12)  # how far a held hand may stray from where the hold began
MATCH_M = 0.19  # how far a distance between sensors may be from the pose's, for the standard body
SIZES = (0.55, 1.35)  # of players, beside the standard body
MOVING_S = 9.0  # of lively movement
LIVELY_RADPS = 0.5  # of the hand
ENOUGH_TURN_RAD = math.radians(20)  # at the shoulder and below it, about their means
PATIENCE_S = 30.0  # for one step
DOUBT_S = 10.0  # if a pose is not recognised in this time, an earlier one may have been wrong
MOST_STARTS = 3
SHOWING_S = 0.8  # the demonstration takes this long to reach the next pose
CHECK_ROLES = "Stay on one spot, check that each sensor is worn where its role says, and try again"


class Guide:
    """Feed it until `done`; then there is a `result` or a `failure`. It changes no profile itself."""

    def __init__(self, player: Player, roles: Collection[Role]) -> None:
        self.result: Calibration | None = None
        self.failure: str | None = None
        self._player = player
        self._roles = tuple(roles)
        self._swings = set(ARM_ROLES) <= set(roles)  # then movement finds the lengths, and fewer poses do
        middle = () if self._swings else (postures.AHEAD, postures.RAISED)
        grip = postures.gripping(math.radians(player.grip_deg))
        self._postures = (postures.HANGING, postures.BENT, *middle, postures.SIDEWAYS, grip)
        self._holds: list[Hold] = []
        self._instants: list[Instant] = []  # of the hold under way
        self._movement: list[tuple[float, Instant]] = []
        self._earned_s = 0.0  # how long the pose has been held, or the movement has been lively
        self._waited_s = 0.0  # in this step
        self._time_s = -math.inf
        self._starts = 1

    @property
    def done(self) -> bool:
        return self.result is not None or self.failure is not None

    @property
    def posture(self) -> Posture:
        """What to do now."""
        return postures.swinging(self._waited_s) if self._in_movement else self._postures[self._step]

    @property
    def instruction(self) -> str:
        return "From the start again. " * (self._starts > 1 and not self._holds) + self.posture.instruction

    @property
    def step_progress(self) -> float:
        """From 0 to 1 while a pose is held; it drops back if the player moves too soon."""
        return min(self._earned_s / (MOVING_S if self._in_movement else HOLD_S), 1.0)

    @property
    def progress(self) -> float:
        """Of the whole calibration, from 0 to 1."""
        movement = 3 * self._swings  # takes as long as three poses
        steps = len(self._holds) + self.step_progress * (movement if self._in_movement else 1)
        return 1.0 if self.result else min(steps / (len(self._postures) + movement), 0.99)

    @property
    def demonstration(self) -> Body:
        """A body at the room's origin, facing the front wall, that does what is asked."""
        before = self._holds[-1].posture if self._holds else postures.HANGING
        shown = postures.between(before, self.posture, min(self._waited_s / SHOWING_S, 1.0))
        return demonstration(self._player, shown)

    @property
    def racquet(self) -> Pose | None:
        """Where the demonstration holds one, from the step that asks for it."""
        if self._step < len(self._postures) - 1:
            return None
        return compose(as_pose(self.demonstration.poses[Segment.HAND]), self._player.hand_from_racquet())

    def feed(self, time_s: float, sensors: Instant) -> None:
        """Poses in the tracker's frame, at one instant. The last call fits, and takes up to a second."""
        if self.done:
            return
        step_s, self._time_s = time_s - self._time_s, time_s
        step_s = 0.0 if is_fresh_start(step_s) else step_s
        self._waited_s += step_s
        missing = [role for role in self._roles if role not in sensors]
        try:
            if self._waited_s > PATIENCE_S:
                raise UserError(self._why_stuck(missing))
            if missing:
                return
            instant = {role: sensors[role] for role in self._roles}
            if self._in_movement:
                self._move(instant)
            else:
                self._hold(step_s, instant)
        except UserError as error:
            self.failure = str(error)

    @property
    def _step(self) -> int:
        return min(len(self._holds), len(self._postures) - 1)

    @property
    def _in_movement(self) -> bool:
        return self._swings and len(self._holds) == len(self._postures)

    def _hold(self, step_s: float, instant: Instant) -> None:
        if self._holds and (role := _walker(self._holds[0].sensors, instant)):
            self._start_again(f"the {role} sensor kept leaving its place. {CHECK_ROLES}")
        elif self._holds and self._waited_s > DOUBT_S and not self._instants:
            self._start_again(self._why_stuck(()))
        if self._instants and _near(self._instants[0]["hand"], instant["hand"]):
            self._instants.append(instant)
            self._earned_s += step_s
        else:
            self._instants, self._earned_s = [instant] if self._is_pose(instant) else [], 0.0
        if self._earned_s < HOLD_S:
            return
        settled = self._instants[len(self._instants) // 3 :]
        self._holds.append(Hold(self.posture, {r: _mean([i[r] for i in settled]) for r in self._roles}))
        self._instants, self._earned_s, self._waited_s = [], 0.0, 0.0
        if len(self._holds) == len(self._postures) and not self._swings:
            self._finish()

    def _start_again(self, reason: str) -> None:
        if self._starts == MOST_STARTS:
            raise UserError(reason)
        self._starts += 1
        self._holds, self._instants, self._waited_s = [], [], LEAD_IN_S - HOLD_S

    def _is_pose(self, instant: Instant) -> bool:
        if not self._holds and self._waited_s < LEAD_IN_S:
            return False
        if self.posture is self._postures[-1]:  # the racquet may be held upright anywhere
            return math.dist(self._holds[-1].sensors["hand"].position, instant["hand"].position) > MATCH_M
        return _resembles(self._player, [*self._holds, Hold(self.posture, instant)])

    def _move(self, instant: Instant) -> None:
        if self._movement and abs(self._time_s - self._movement[-1][0]) < 0.9 * STEP_S:
            return
        self._movement.append((self._time_s, instant))
        recent = self._movement[-4:]  # far enough back that noise is no movement
        span_s = min(abs(self._time_s - recent[0][0]), 6 * STEP_S)
        turn_rad = angle_between(recent[0][1]["hand"].rotation, instant["hand"].rotation)
        if turn_rad > LIVELY_RADPS * span_s:
            self._earned_s += span_s / 3
        if self._earned_s < MOVING_S:
            return
        linkage = Linkage(self._player, [each for _, each in self._movement])
        if min(linkage.turning_rad()) > ENOUGH_TURN_RAD:
            self._finish()
        else:
            self._earned_s = 0.7 * MOVING_S  # lively but narrow, so ask for some more

    def _finish(self) -> None:
        *poses, grip = self._holds
        found = fit_poses(self._player, poses)
        if self._swings:
            found = found.refined(fit_movement(found.player, self._movement))
        self.result = fit_grip(found, grip.sensors["hand"])

    def _why_stuck(self, missing: Sequence[Role]) -> str:
        if missing:
            return f"no samples from the {' and '.join(missing)} sensor; check its cable and try again"
        if self._in_movement:
            return "too little movement; swing the whole arm widely, bending the elbow, and try again"
        return f'this pose was not held still for {HOLD_S:g} s: "{self.posture.instruction}" {CHECK_ROLES}'


def _near(start: Pose, now: Pose) -> bool:
    turn_rad = angle_between(start.rotation, now.rotation)
    return math.dist(start.position, now.position) < STILL_M and turn_rad < STILL_RAD


def _trunk(sensors: Instant) -> list[Role]:
    return [role for role in sensors if role in ("back", "head")]


def _walker(start: Instant, now: Instant) -> Role | None:
    return next((r for r in _trunk(now) if math.dist(start[r].position, now[r].position) > WALKED_M), None)


def _mean(poses: Sequence[Pose]) -> Pose:
    positions, rotations = zip(*poses, strict=True)
    x, y, z, w = Rotation.from_quat(rotations).mean().as_quat().tolist()
    return Pose(vector(np.mean(positions, axis=0)), (x, y, z, w))


def _resembles(player: Player, holds: Sequence[Hold]) -> bool:
    """Whether the last hold is its pose, going by what needs no calibration: distances from the hand to the
    trunk's sensors, and to where the hand was in the earlier poses."""
    figures = [figure(player, build_of(player), hold.posture) for hold in holds]
    points: list[tuple[int, Role]] = [(index, "hand") for index in range(len(holds))]
    points += [(-1, role) for role in _trunk(holds[-1].sensors)[:1]]
    if len(points) < 2:
        return True
    expected = pdist(
        [compose(mount_frame(figures[i], role), player.mount(role)).position for i, role in points]
    )
    found = pdist([holds[i].sensors[role].position for i, role in points])
    size = np.clip(found @ expected / (expected @ expected), SIZES[0] / player.size, SIZES[1] / player.size)
    return bool(np.abs(found / size - expected).max() < MATCH_M * player.size)
