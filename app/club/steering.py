"""From keys, the mouse and a headset's sticks to walking. Nothing else moves the view."""

import math
from collections.abc import Callable, Mapping

import pygame

from app.club.hall import Hall
from app.club.walker import RUN_MPS, WALK_MPS, Point, ahead, on_floor
from app.headset.wearer import SNAPS_RAD
from app.screen import KEYS_RADPS, Screen, turn_by_drag
from engine.display.view import ray
from engine.display.xr.reading import Button, Controller
from engine.events import Recentre
from engine.spatial.pose import apply
from engine.spatial.rotation import heading
from engine.spatial.vector import Vector
from ui.editor.picking import Ray, hits

CLICK_PX = 6  # a pointer that moved further was dragged
SHORT_OF_M = 0.05
DEAD_ZONE = 0.25  # of a stick's travel
STICK_MPS = 1.6
BEFORE_DOOR_M = 0.8


class Steering:
    def __init__(self, screen: Screen, racquet_hand: str) -> None:
        self._screen, self._racquet_hand, self._dragged_px = screen, racquet_hand, math.inf

    @property
    def free_hand(self) -> Controller:
        visor = self._screen.visor
        return (
            visor.now.controller("left" if self._racquet_hand == "right" else "right")
            if visor
            else Controller()
        )

    @property
    def trigger_held(self) -> bool:
        return bool(self.free_hand.buttons & Button.TRIGGER)

    def listen(self, hall: Hall, keys: Mapping[int, Callable[[], None]], elapsed_s: float) -> bool:
        """False if the player wants the menu."""
        hall.velocity = 0j
        for event in self._screen.events():
            key = event.key if event.type == pygame.KEYDOWN else 0
            if key == pygame.K_ESCAPE:
                return False
            if key == pygame.K_c and hall.limbs.match:
                hall.limbs.match.post(Recentre())
            if getattr(event, "side", None) == self._racquet_hand:
                if key in SNAPS_RAD:
                    hall.walker.snap(SNAPS_RAD[key], on_floor(hall.head))
                key = pygame.K_TAB if key == pygame.K_SPACE else 0
            if key in keys:
                keys[key]()
            if key == pygame.K_v:
                hall.camera.next_mode()
            if not self._screen.visor:
                self._point(hall, event)
        hall.velocity = self.velocity(hall, elapsed_s)
        return True

    def velocity(self, hall: Hall, elapsed_s: float) -> Point:
        """By what is held down. The arrows that turn the view do so."""
        return self._by_keys(hall, elapsed_s) or self._by_stick(hall)

    def _point(self, hall: Hall, event: pygame.Event) -> None:
        turn_by_drag(hall.camera, event)
        if event.type == pygame.MOUSEBUTTONDOWN:
            self._dragged_px = 0.0
        elif event.type == pygame.MOUSEMOTION:
            self._dragged_px += math.hypot(*event.rel)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            if self._dragged_px < CLICK_PX and self._screen.pointer:
                view = hall.camera.view(hall.snapshot, self._screen.window.size)
                hall.walker.route = route(hall, view.eye.position, ray(view, *self._screen.pointer))
            self._dragged_px = math.inf  # the next release may be of a click in the menu

    def _by_keys(self, hall: Hall, elapsed_s: float) -> Point:
        held, visor = pygame.key.get_pressed(), self._screen.visor
        if visor:
            if visor.now.head and (stage := hall.limbs.feet_from_tracker):
                turns = (hall.walker.pose.rotation, stage.rotation, visor.now.head.rotation)
                hall.camera.heading_rad = sum(map(heading, turns))
        else:
            hall.camera.turn((held[pygame.K_LEFT] - held[pygame.K_RIGHT]) * KEYS_RADPS * elapsed_s, 0.0)
        forward = (held[pygame.K_w] or held[pygame.K_UP]) - (held[pygame.K_s] or held[pygame.K_DOWN])
        way = complex(forward, held[pygame.K_d] - held[pygame.K_a]) * ahead(hall.camera.heading_rad)
        return way and way / abs(way) * (RUN_MPS if pygame.key.get_mods() & pygame.KMOD_SHIFT else WALK_MPS)

    def _by_stick(self, hall: Hall) -> Point:
        right, forward = self.free_hand.stick
        push = complex(forward, right)
        return push * STICK_MPS * ahead(hall.camera.heading_rad) if abs(push) > DEAD_ZONE else 0j


def route(hall: Hall, eye: Vector, direction: Vector) -> list[Point]:
    """Through the door that is pointed at, or else to the foot of whatever is."""
    sight = Ray(eye, direction)
    hit = next(
        (hit for hit in hits(hall.world, sight) if hit.thing.shape in ("plate", "solid", "portal")), None
    )
    if hit is None:
        return []
    if sill := hall.scenery.sills.get(hit.thing.name):
        sides = (on_floor(apply(sill, (0.0, 0.0, side * BEFORE_DOOR_M))) for side in (1, -1))
        return sorted(sides, key=lambda point: abs(point - hall.walker.at))
    return [hall.obstacles.clear(on_floor(sight.at(hit.distance_m - SHORT_OF_M)))]
