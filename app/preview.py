"""What to draw for an instant that falls between ticks, or after the last. It decides nothing."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from msgspec.structs import replace

from engine.events import TICK_HZ, Sample
from engine.snapshot import Floats, Snapshot
from engine.spatial.pose import Pose, compose
from engine.spatial.vector import clamp
from games.game import Game
from tracking.prediction import Predictor
from tracking.rig import Poser

FURTHEST_S = 0.06  # a guess further ahead is worse than being late
LEAP_M = 0.7  # what moves further in a tick was put there, and is not drawn on its way


def between(before: Snapshot, after: Snapshot, time_s: float) -> Snapshot:
    """Ticks and frames have different rates. Without this, motion would judder."""
    if before.things is not after.things or len(before.bodies) != len(after.bodies):
        return after
    early = clamp((after.time_s - time_s) * TICK_HZ, 0.0, 1.0)
    bodies = tuple(
        replace(body, poses=drawn_back(body.poses, old.poses, early))
        for old, body in zip(before.bodies, after.bodies, strict=True)
    )
    return replace(after, poses=drawn_back(after.poses, before.poses, early), bodies=bodies)


def drawn_back(poses: Floats, earlier: Floats, fraction: float) -> Floats:
    same_side = np.where((poses[:, 3:] * earlier[:, 3:]).sum(axis=1, keepdims=True) < 0, -1.0, 1.0)
    step = np.hstack([earlier[:, :3], earlier[:, 3:] * same_side]) - poses
    mixed: Floats = poses + step * (fraction * (np.abs(step[:, :3]).max(axis=1, keepdims=True) < LEAP_M))
    mixed[:, 3:] /= np.linalg.norm(mixed[:, 3:], axis=1, keepdims=True)
    return mixed


class Foresight:
    """A live game runs behind the clock. This draws the body where it will be, and the balls to match."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._predictors: dict[str, Predictor] = defaultdict(Predictor)
        self._player, self._poser = game.rig.player, Poser(game.rig.player)

    def add(self, samples: Iterable[Sample]) -> None:
        for sample in samples:
            self._predictors[sample.sensor].add(sample.time_s, sample.pose)

    def at(self, time_s: float, foreseen: Mapping[str, Pose] = {}) -> Snapshot:
        """`foreseen` has the poses of sensors that make their own prediction."""
        game, rig = self._game, self._game.rig
        if not rig.settings.prediction or rig.settings.delay_s:
            return game.snapshot
        if not (self._predictors and game.tracked and game.avatar and rig.room_from_tracker):
            return game.snapshot
        if rig.player is not self._player:
            self._player, self._poser = rig.player, Poser(rig.player)
        ahead_s = clamp(time_s - game.time_s, 1 / TICK_HZ, FURTHEST_S)
        sensors = {
            role: compose(
                rig.room_from_tracker,
                foreseen.get(sensor) or self._predictors[sensor].at(game.time_s + ahead_s),
            )
            for sensor, role in rig.roles.items()
            if role in game.avatar.sensors
        }
        avatar = self._poser.pose(game.time_s + ahead_s, sensors, rig.settings)
        world, ticks = game.world.copy(), math.ceil(ahead_s * TICK_HZ)
        world.move(game.racquet, avatar.racquet, ticks)
        world.step(ticks - 1)
        earlier = world.poses()
        world.step()
        poses = world.poses()  # nothing leaps in a copy, and part of a tick's spin is not seen
        poses[:, :3] += (earlier - poses)[:, :3] * (ticks - ahead_s * TICK_HZ)
        poses[list(world.leaves).index(game.racquet)] = (*avatar.racquet.position, *avatar.racquet.rotation)
        if game.rival:
            game.rival.show(poses, ahead_s)
        return replace(game.snapshot, poses=poses, bodies=(avatar.body, *game.snapshot.bodies[1:]))
