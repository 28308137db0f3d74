"""Finding which station is worn where, from a wave or two. A state machine fed with samples."""

import math
from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from calibration.linkage import spread_rad
from engine.events import Role, Sample
from engine.snapshot import Floats

WATCH_S = 3.0  # each wave is judged on this much of the past
REACTION_S = 2.0  # to read the second instruction, and to let the racquet arm fall
LOOK_S = 0.25  # between judgements
PATIENCE_S = 30.0

# Movement is a root mean square about the mean pose.
WAVE_M = 0.1
WAVE_PATH_M = 1.5  # covered by a wave, and not by a hand that is only lifted
RIVAL = 0.6  # a sensor off the arm that moves this share of the hand's movement leaves the hand in doubt
ELBOW_SHARE = 0.25  # of the hand's movement, at the least
FOREARM_M = 0.55  # an elbow sensor is never further from the hand's
BODY_M = 1.2  # no sensor that is worn is further from the hand's
SHAKE_RAD = math.radians(10)
WORN_M = 0.003  # nobody stands stiller, so a sensor that moves less is lying spare

WAVE = "Wave your racquet hand in big circles from the shoulder. Keep the rest of you still."
OTHERS = "Now rest that arm. Wave your other hand, and shake your head."


class Movement(NamedTuple):
    centre: Floats
    spread_m: float
    spread_rad: float
    path_m: float


class StationFinder:
    """Feed it until `done`; then there is a `result` or a `failure`. Spare stations are given no role."""

    def __init__(self) -> None:
        self.result: dict[str, Role] | None = None
        self.failure: str | None = None
        self.progress = 0.0  # from 0 to 1
        self._recent: defaultdict[str, deque[Sample]] = defaultdict(deque)
        self._arm: dict[str, Role] = {}
        self._others: list[str] = []  # worn, but not on the racquet arm
        self._began_s = self._looked_s = math.inf

    @property
    def done(self) -> bool:
        return self.result is not None or self.failure is not None

    @property
    def instruction(self) -> str:
        return OTHERS if self._others else WAVE

    def feed(self, sample: Sample) -> None:
        if self.done:
            return
        if sample.time_s < self._looked_s - WATCH_S:  # the first sample, or the clock has started again
            self._recent.clear()
            self._began_s = self._looked_s = sample.time_s
        self._recent[sample.sensor].append(sample)
        if sample.time_s < self._looked_s + LOOK_S:
            return
        self._looked_s = sample.time_s
        for samples in self._recent.values():
            while samples and samples[0].time_s < sample.time_s - WATCH_S:
                samples.popleft()
        (self._watch_others if self._others else self._watch_arm)(sample.time_s - self._began_s)

    def _watch_arm(self, waited_s: float) -> None:
        moves = self._movements()
        hand = max(moves, key=lambda station: moves[station].spread_m)
        wave = moves.pop(hand)
        away_m = {station: math.dist(move.centre, wave.centre) for station, move in moves.items()}
        lively = [station for station, move in moves.items() if move.spread_m > ELBOW_SHARE * wave.spread_m]
        elbow = max(
            (s for s in lively if away_m[s] < FOREARM_M), key=lambda s: moves[s].spread_m, default=None
        )
        rivals = [s for s in lively if s != elbow and moves[s].spread_m > RIVAL * wave.spread_m]
        waving = wave.spread_m > WAVE_M and not rivals
        self.progress = 0.5 * waving * min(wave.path_m / WAVE_PATH_M, waited_s / WATCH_S, 1.0)
        if self.progress == 0.5:
            self._arm = {hand: "hand"} if elbow is None else {hand: "hand", elbow: "elbow"}
            self._others = [station for station in moves if station != elbow and away_m[station] < BODY_M]
            self._began_s = self._looked_s
            if not self._others:
                self.result, self.progress = self._arm, 1.0
        elif waited_s > PATIENCE_S:
            self.failure = "no single hand was seen to wave; wave only the racquet arm, and try again"

    def _watch_others(self, waited_s: float) -> None:
        moves, roles = self._movements(), dict(self._arm)
        resting = all(move.spread_m < WAVE_M for station, move in moves.items() if station in roles)
        self.progress = 0.5 + 0.5 * min(waited_s / (REACTION_S + WATCH_S), 1.0 if resting else 0.5)
        if self.progress < 1.0:  # a swinging arm turns the back, which would pass for a shaking head
            if waited_s > PATIENCE_S / 2:
                self.failure = "the racquet arm did not come to rest; let it hang when asked, and try again"
            return
        moves = {station: move for station, move in moves.items() if station in self._others}
        # Of those left, the one that does most of what a role does has it, if it does enough.
        tests: list[tuple[Role, dict[str, float], float]] = [
            ("offhand", {station: move.spread_m for station, move in moves.items()}, WAVE_M),
            ("head", {station: move.spread_rad for station, move in moves.items()}, SHAKE_RAD),
            ("back", {station: move.spread_m for station, move in moves.items()}, WORN_M),
        ]
        for role, amounts, enough in tests:
            best = max(
                (station for station in amounts if station not in roles),
                key=amounts.__getitem__,
                default=None,
            )
            if best is not None and amounts[best] > enough:
                roles[best] = role
        unknown = [
            station for station, move in moves.items() if station not in roles and move.spread_m > WORN_M
        ]
        if unknown:
            self.failure = (
                f"cannot tell where station {' and '.join(unknown)} is worn; try larger movements, "
                "or give the roles in station order with --sensors"
            )
        else:
            self.result = roles

    def _movements(self) -> dict[str, Movement]:
        return {station: _movement(samples) for station, samples in self._recent.items() if samples}


def _movement(samples: deque[Sample]) -> Movement:
    some = list(samples)[:: len(samples) // 30 + 1]  # few enough that noise adds little to the path
    positions = np.array([sample.pose.position for sample in some])
    rotations = Rotation.from_quat([sample.pose.rotation for sample in some]).as_matrix()
    spread_m = float(np.linalg.norm(positions.std(axis=0)))
    path_m = float(np.linalg.norm(np.diff(positions, axis=0), axis=1).sum())
    return Movement(positions.mean(axis=0), spread_m, spread_rad(rotations), path_m)
