"""Flying about a world, and going through its portals."""

import math
from collections.abc import Callable

from engine.events import TICK_S, EnterRoom, Fly
from engine.snapshot import Segment
from engine.spatial.rotation import from_heading, heading, multiply, rotate
from engine.spatial.vector import UP, ZERO, Vector, across, add, length, scale, sub
from games.arena import PLAYER, Arena
from tracking.rig import Avatar

FASTEST_MPS = 20.0
LEAP_M = 1.0  # a head that moves further in a tick was put there, and has gone through nothing
ALONG_THE_SHAFT = from_heading(-math.pi / 2)  # a racquet points along its own +X


class Travel:
    """For a tracked player. With a mouse, it is the free camera that flies."""

    def __init__(self, arena: Arena, enter: Callable[[EnterRoom], None]) -> None:
        self._arena, self._enter = arena, enter
        self.flight = Fly()
        self.away = False  # from the court, so that footwork must not fetch the player back
        self._head: Vector | None = None
        self._risen_m = 0.0

    def move(self) -> None:
        """Call before each tick."""
        arena, avatar = self._arena, self._arena.avatar
        if (
            avatar is None
            or not arena.is_tracked(PLAYER)
            or not (arena.world.portals or self.flight != Fly())
        ):
            return
        x, y, z, qx, qy, qz, qw = avatar.body.poses[Segment.HEAD].tolist()
        before, self._head, facing_rad = self._head, (x, y, z), heading((qx, qy, qz, qw))
        walked = before is not None and math.dist(before, self._head) < LEAP_M
        if before and walked and (portal := arena.world.portal_between(before, self._head)):
            self._enter(EnterRoom(portal.to or arena.world.room))
            arena.rig.turn(math.radians(portal.heading) - facing_rad)
            step = across(sub(portal.arrive, arena.rig.stands_at), UP)
            self._carry(
                add(step, scale(UP, portal.arrive[1] - arena.rules.low[1] - self._risen_m)), jump=True
            )
            self._head = None
        elif self.flight.velocity != ZERO and not arena.rules.full_court:
            self._carry(scale(self._velocity(avatar, facing_rad), TICK_S), jump=False)

    def _velocity(self, avatar: Avatar, facing_rad: float) -> Vector:
        speed = length(self.flight.velocity)
        if not math.isfinite(speed):
            return ZERO
        way = (
            multiply(avatar.racquet.rotation, ALONG_THE_SHAFT)
            if self.flight.by_hand
            else from_heading(facing_rad)
        )
        return rotate(way, scale(self.flight.velocity, FASTEST_MPS / max(speed, FASTEST_MPS)))

    def _carry(self, step: Vector, jump: bool) -> None:
        self._arena.rig.carry(step, jump)
        self._risen_m += step[1]
        self.away = True
