"""Flying by hand, controller or keys, and taking the free camera through portals."""

import math

import pygame

from app.camera import Camera
from app.match import Match
from app.screen import CAMERA_KEYS, KEYS_MPS, steer
from engine.events import EnterRoom, Fly
from engine.spatial.rotation import from_heading, heading, unrotate
from engine.spatial.vector import FORWARD, add, scale, sub
from games.arena import PLAYER

BY_HAND = Fly(scale(FORWARD, KEYS_MPS), by_hand=True)
EYES_M = (0.0, 1.6, 0.0)  # above where the feet arrive


class Pilot:
    def __init__(self, match: Match) -> None:
        self._match, self._flight = match, Fly()
        self._pulled_back: set[str] = set()

    def handle(self, key: pygame.Event) -> None:
        """A controller's. While a stick is pulled back, the player flies where the racquet points."""
        if key.key == pygame.K_DOWN:
            (self._pulled_back.add if key.type == pygame.KEYDOWN else self._pulled_back.discard)(key.side)

    def steer(self, camera: Camera, elapsed_s: float) -> None:
        """Once a frame. Keys move a tracked player who sees through their own eyes, or else the camera."""
        game, held = self._match.game, pygame.key.get_pressed()
        may_fly, flight = game.is_tracked(PLAYER) and not game.rules.full_court, Fly()
        if may_fly and (held[pygame.K_f] or self._pulled_back):
            flight = BY_HAND
        elif may_fly and camera.mode == "first-person":
            right, forward, up = (float(held[more] - held[less]) for less, more in CAMERA_KEYS)
            flight = Fly(scale((right, up, -forward), KEYS_MPS))
        elif camera.mode == "free" and game.world.portals:
            self._steer_among_portals(camera, elapsed_s)
        else:
            steer(camera, elapsed_s)
        if flight != self._flight:
            self._flight = flight
            self._match.post(flight)

    def _steer_among_portals(self, camera: Camera, elapsed_s: float) -> None:
        world, snapshot = self._match.game.world, self._match.game.snapshot
        before = camera.view(snapshot, (1, 1)).eye
        steer(camera, elapsed_s)
        now = camera.view(snapshot, (1, 1)).eye
        if portal := world.portal_between(before.position, now.position):
            self._match.post(EnterRoom(portal.to or world.room))
            facing_rad = math.radians(portal.heading)
            right_m, up_m, back_m = unrotate(
                from_heading(facing_rad), sub(add(portal.arrive, EYES_M), now.position)
            )
            camera.turn(facing_rad - heading(now.rotation), 0.0)
            camera.move(right_m, up_m, -back_m)
