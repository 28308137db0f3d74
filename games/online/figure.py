"""Somebody elsewhere, drawn far enough in the past that there is nearly always a pose on either side."""

from collections import deque

import numpy as np

from engine.network.avatar import Avatar
from engine.snapshot import Body, Segment, as_pose
from engine.spatial.pose import Pose, blend
from engine.spatial.vector import clamp

MOST_LAG_S = 0.4
SPARE_S = 0.1  # beyond the age of its quickest poses. For a later one, a figure stands still
FORGETTING = 0.02  # of each second: how fast the memory of an early or late pose fades
SLEW = 0.15  # the figure's time runs this much faster or slower at most
KEPT_POSES = 32


class Figure:
    def __init__(self) -> None:
        self.lag_s = self._needed_s = 0.0
        self._quickest_s = MOST_LAG_S
        self._poses: deque[Avatar] = deque(maxlen=KEPT_POSES)

    def add(self, avatar: Avatar, time_s: float) -> None:
        while self._poses and self._poses[-1].time_s >= time_s:
            self._poses.pop()
        self._poses.append(avatar._replace(time_s=time_s))

    def is_overdue(self, now_s: float) -> bool:
        """Whether nothing is known yet of the instant that is being drawn."""
        return not self._poses or self._poses[-1].time_s < now_s - self.lag_s

    def advance(self, now_s: float, span_s: float) -> tuple[Body, Pose] | None:
        """Body and racquet."""
        poses = self._poses
        if not poses:
            return None
        age_s, fading_s = now_s - poses[-1].time_s, FORGETTING * span_s
        self._quickest_s = min(self._quickest_s + fading_s, age_s)
        self._needed_s = min(max(self._needed_s - fading_s, age_s), self._quickest_s + SPARE_S, MOST_LAG_S)
        self.lag_s += clamp(self._needed_s - self.lag_s, -SLEW * span_s, SLEW * span_s)
        time_s = now_s - self.lag_s
        while len(poses) > 2 and poses[1].time_s <= time_s:
            poses.popleft()
        early, late = poses[0], poses[min(1, len(poses) - 1)]
        share = clamp((time_s - early.time_s) / max(late.time_s - early.time_s, 1e-6), 0.0, 1.0)
        start, end = early.body.poses, late.body.poses.copy()
        end[(start[:, 3:] * end[:, 3:]).sum(axis=1) < 0, 3:] *= -1
        mixed = start + (end - start) * share
        mixed[:, 3:] /= np.linalg.norm(mixed[:, 3:], axis=1, keepdims=True)
        body = Body(mixed, late.body.evidence, late.body.left_handed)
        return body, blend(_racquet(early), _racquet(late), share)


def _racquet(avatar: Avatar) -> Pose:
    return avatar.racquet or as_pose(avatar.body.poses[Segment.HAND])
