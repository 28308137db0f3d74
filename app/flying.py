"""Flying about a world by keys, hand or controller, and keeping the camera with the one who flies."""

import math
from collections.abc import Callable, Iterable

import pygame

from app.camera import Camera
from engine.display.xr.reading import Controller
from engine.events import Edit, EnterRoom, Fly, Turn
from engine.spatial.pose import Pose, compose, invert
from engine.spatial.rotation import from_heading, heading, rotate, unrotate
from engine.spatial.vector import FORWARD, ZERO, Vector, add, scale
from engine.world.world import World
from games.game import Game

SPEED_MPS, TURN_RADPS = 3.0, 1.5
HASTE = 3.0  # with Shift
EYES_M = 1.6  # above the place where a portal sets a camera down
STICK_REST = 0.3  # of its travel
BY_HAND = Fly(scale(FORWARD, SPEED_MPS), by_hand=True)


def held_keys() -> tuple[Vector, float]:
    """The velocity that the arrows and the page keys ask for, and how fast to turn left."""
    held = pygame.key.get_pressed()
    speed_mps = SPEED_MPS * (HASTE if held[pygame.K_LSHIFT] or held[pygame.K_RSHIFT] else 1.0)
    up, back = held[pygame.K_PAGEUP] - held[pygame.K_PAGEDOWN], held[pygame.K_DOWN] - held[pygame.K_UP]
    return scale((0.0, up, back), speed_mps), TURN_RADPS * (held[pygame.K_LEFT] - held[pygame.K_RIGHT])


def by_stick(controllers: Iterable[Controller], head: Pose) -> Vector:
    """Where the one that is pushed furthest points, in steps of 0.1 m/s so that few edits are posted."""
    _, aim, _, (_, forward) = max(controllers, key=lambda each: abs(each.stick[1]), default=Controller())
    if aim is None:
        return ZERO
    push = math.copysign(max(abs(forward) - STICK_REST, 0.0) / (1 - STICK_REST), forward)
    way = unrotate(from_heading(heading(head.rotation)), rotate(aim.rotation, FORWARD))
    x, y, z = (round(part * push * SPEED_MPS, 1) + 0.0 for part in way)
    return (x, y, z)


class Pilot:
    """A tracked player flies bodily, by edits. For anyone else it is the camera that flies."""

    def __init__(self, game: Game, post: Callable[[Edit], object], camera: Camera, tracked: bool) -> None:
        self._game, self._post, self.camera, self._tracked = game, post, camera, tracked
        self._flight = game.travel.flight
        self._placed, self._turned = game.rig.room_from_tracker, False

    def fly(self, elapsed_s: float, keys: bool = True, by_hand: bool = False, stick: Vector = ZERO) -> None:
        """Call once a frame. On a full court only a camera flies."""
        velocity, left_radps = held_keys() if keys else (ZERO, 0.0)
        if self._tracked and not self._game.rules.full_court:
            by_hand = by_hand or (keys and pygame.key.get_pressed()[pygame.K_f])
            self._set(BY_HAND if by_hand else Fly(add(velocity, stick)))
            if left_radps:
                self._post(Turn(left_radps * elapsed_s))
                self._turned = True
        elif velocity != ZERO or left_radps:
            self.camera.set_free()
            self.camera.turn(left_radps * elapsed_s, 0.0)
            self.camera.move(0.0, velocity[1] * elapsed_s, -velocity[2] * elapsed_s)

    def land(self) -> None:
        self._set(Fly())

    def follow(self) -> None:
        """Call after the ticks of each frame."""
        game, before = self._game, self._placed
        now = self._placed = game.rig.room_from_tracker
        if self._tracked and now and before and now is not before and (game.travel.away or self._turned):
            self.camera.carry(compose(now, invert(before)))
        if not self._tracked:
            through_portals(self.camera, game.world, self._post)

    def recentred(self) -> None:
        self._placed, self._turned = None, False
        self.camera.carry(None)

    def _set(self, flight: Fly) -> None:
        if flight != self._flight:
            self._flight = flight
            self._post(flight)


def through_portals(camera: Camera, world: World, post: Callable[[EnterRoom], object]) -> None:
    """Take the free camera through any that it has crossed since the last call."""
    if (way := camera.flown()) and (portal := world.portal_between(*way)):
        post(EnterRoom(portal.to or world.room))
        camera.place(Pose(add(portal.arrive, (0.0, EYES_M, 0.0)), from_heading(math.radians(portal.heading))))
