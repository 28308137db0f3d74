"""Sensors are measured at different instants (a Fastrak takes them in turn). This brings them to one."""

import math
from collections import deque

from engine.events import Role
from engine.spatial.pose import Pose, blend
from engine.spatial.rotation import angle_between

GAP_S = 0.1  # a sensor silent for longer is lost, and what it did meanwhile is unknown
GLITCH_MPS = 60.0  # no arm is this fast
GLITCH_RADPS = 120.0  # twice the fastest twist of a forearm
SHORTEST_STEP_S = 1 / 240  # no tracker is faster: closer time stamps are a burst's, not the movement's
CARRY_ON_S = 0.05  # how far a sensor's last movement is carried on past its newest sample
SAME_INSTANT_S = 1e-6


class Aligner:
    """Add each sensor's samples in order, and ask for times that never go back."""

    def __init__(self) -> None:
        self._recent: dict[Role, deque[tuple[float, Pose]]] = {}

    def add(self, role: Role, time_s: float, pose: Pose) -> bool:
        """True if the sensor jumped here, after a gap or in a glitch. Nothing is blended across a jump."""
        recent = self._recent.get(role)
        if recent and time_s <= recent[-1][0]:
            return False
        if recent and _continues(*recent[-1], time_s, pose):
            recent.append((time_s, pose))
            return False
        self._recent[role] = deque([(time_s, pose)], maxlen=64)
        return True

    def forget(self, role: Role) -> None:
        self._recent.pop(role, None)

    def newest_s(self, role: Role) -> float:
        return self._recent[role][-1][0] if role in self._recent else -math.inf

    def at(self, time_s: float) -> dict[Role, Pose]:
        """The pose of each sensor that is not lost."""
        return {
            role: _pose_at(recent, time_s)
            for role, recent in self._recent.items()
            if time_s - recent[-1][0] <= GAP_S
        }


def _continues(before_s: float, before: Pose, time_s: float, pose: Pose) -> bool:
    step_s = max(time_s - before_s, SHORTEST_STEP_S)
    return (
        step_s <= GAP_S + SAME_INSTANT_S
        and math.dist(before.position, pose.position) <= GLITCH_MPS * step_s
        and angle_between(before.rotation, pose.rotation) <= GLITCH_RADPS * step_s
    )


def _pose_at(recent: deque[tuple[float, Pose]], time_s: float) -> Pose:
    while len(recent) > 2 and recent[1][0] < time_s:
        recent.popleft()
    start_s, start = recent[0]
    if len(recent) == 1 or time_s <= start_s:
        return start
    end_s, end = recent[1]
    if abs(time_s - end_s) < SAME_INSTANT_S:
        return end
    if time_s < end_s:
        return blend(start, end, (time_s - start_s) / (end_s - start_s))
    return blend(start, end, 1 + min(time_s - end_s, CARRY_ON_S) / max(end_s - start_s, SHORTEST_STEP_S))
