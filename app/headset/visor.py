"""A headset as the place where frames go and events come from. The window mirrors it for spectators."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import pygame
from msgspec.structs import replace

from app.headset.buttons import ARROWS, Keyboard
from app.headset.settings import HeadsetSettings, circle
from engine.display.overlay import Mark, Overlay, Place, Size
from engine.display.view import View
from engine.display.window import Window
from engine.display.xr.access import open_headset
from engine.display.xr.reading import Reading, Side
from engine.events import SetPlayArea
from engine.spatial.pose import ORIGIN, Pose, apply, compose, invert
from engine.spatial.rotation import from_heading, heading
from engine.spatial.vector import Vector
from games.area import IN_PLACE_M
from ui import floating
from ui.fence import fence
from ui.guide import banner
from ui.theme import INK

if TYPE_CHECKING:
    from app.camera import Camera
    from app.screen import Frame

USUAL_EYES_M = 1.62  # above the floor, for a runtime that does not know where that is
BEAM_M = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)  # dots from the controller that points
WAKE_POINTS = 60  # after a stick has moved through a menu, the pointer must move this far to take over


class Visor:
    def __init__(self, window: Window, settings: HeadsetSettings) -> None:
        self.headset, self.settings, self._window = open_headset(), settings, window
        self.now = Reading(time.perf_counter())  # as predicted for the next frame
        self.pointing_hand: Side = "right"  # the one whose trigger was pulled last
        self.room_from_stage = ORIGIN
        self.spot: Vector | None = None  # where the court was last centred, for a player who stands in place
        self._keyboard, self._page = Keyboard(), floating.FloatingPage()
        self._heard_s = self._drawn_s = self.now.time_s
        self.head = ORIGIN  # as last tracked
        self._focused, self._recentred = False, 0
        self._camera: Camera | None = None
        self._in_menu = False
        self._pointer: Place | None = None
        self._pointer_rests_at: tuple[float, float] | None = None
        self.redraw: Callable[[], None] | None = None  # draws the last frame again, into the window alone

    @property
    def play_area(self) -> SetPlayArea:
        return self.settings.play_area(self.headset.play_area_m)

    @property
    def lead_s(self) -> float:
        return self.headset.display_time_s - time.perf_counter()

    @property
    def refresh_hz(self) -> float:
        return self.headset.refresh_hz

    def events(self, wait: bool) -> list[pygame.Event]:
        """It never waits: a head is never still, so every frame is asked for."""
        headset, readings = self.headset, self.headset.readings(self._heard_s)
        self._heard_s = readings[-1].time_s if readings else self._heard_s
        keys = list(self._keyboard.events(readings))
        if self._recentred != headset.recentred:
            keys.append(pygame.Event(pygame.KEYDOWN, key=pygame.K_c, mod=0))
        for key in (key for key in keys if key.type == pygame.KEYDOWN):
            self._note(key)
        events = [*pygame.event.get(), pygame.Event(pygame.WINDOWEXPOSED)]
        if self._pointer and not self._pointer_rests_at:
            position = self._pointer.within(self._window.size)
            events.append(pygame.Event(pygame.MOUSEMOTION, pos=position, rel=(0, 0), buttons=(0, 0, 0)))
        if self._focused and not headset.focused:
            events.append(pygame.Event(pygame.APP_WILLENTERBACKGROUND))
        if headset.dismissed:
            events.append(pygame.Event(pygame.QUIT))
        self._focused, self._recentred = headset.focused, headset.recentred
        return events + keys

    def draw(self, frame: "Frame") -> Pose:
        """Returns where the player's ears are."""
        self.head = self.now.head or self.head
        self._stand(frame)
        if frame.menu != self._in_menu or not frame.overlay:
            self._page.take_down()
        page = self._page.follow(self.head, max(self.now.time_s - self._drawn_s, 0.0))
        self._in_menu, self._drawn_s = frame.menu, self.now.time_s
        beam, cursor = self._point(page)
        frame = frame._replace(marks=[*frame.marks, *beam, *self._fence()], overlay=frame.overlay + cursor)
        if not self.headset.submit(partial(self._paint, frame, compose(self.room_from_stage, page))):
            view = frame.camera.view(frame.snapshot, self._window.size)
            self.redraw = partial(self._window.draw, frame.snapshot, view, (), banner("Put on the headset"))
            self.redraw()
        return compose(self.room_from_stage, self.head)

    def show(self) -> None:
        self._window.show()
        self.headset.wait()
        self.now = self.headset.predicted()

    def _note(self, key: pygame.Event) -> None:
        if key.key == pygame.K_SPACE and key.side != self.pointing_hand:
            self.pointing_hand, self._pointer = key.side, None
        elif key.key in ARROWS and self._pointer:
            self._pointer_rests_at = (self._pointer.x, self._pointer.y)
        elif key.key == pygame.K_c:
            self._camera = None
            self._page.take_down()

    def _stand(self, frame: "Frame") -> None:
        """A player stands where the game says. A spectator is put below the camera, once, and left there."""
        if frame.room_from_tracker:
            self.room_from_stage = frame.room_from_tracker
        elif frame.camera is not self._camera and self.now.head:
            floor_m = 0.0 if self.headset.knows_floor else self.head.position[1] - USUAL_EYES_M
            camera = frame.camera.view(frame.snapshot, self._window.size).eye
            self.room_from_stage = compose(_below(camera, 0.0), invert(_below(self.head, floor_m)))
            self._page.take_down()
        self._camera = frame.camera if self.now.head else self._camera

    def _fence(self) -> list[Mark]:
        area = self.play_area
        if self.spot and not area.corners:
            area = replace(area, corners=circle(self.spot, IN_PLACE_M))
        points = [pose.position for pose in (self.now.head, self.now.left.grip, self.now.right.grip) if pose]
        return fence(area, points, self.room_from_stage)

    def _point(self, page: Pose) -> tuple[list[Mark], Overlay]:
        aim = self.now.controller(self.pointing_hand).aim if self._in_menu else None
        self._pointer = floating.pointed_place(page, aim) if aim else None
        rest = self._pointer_rests_at
        if not self._pointer or (rest and math.dist(rest, (self._pointer.x, self._pointer.y)) > WAKE_POINTS):
            self._pointer_rests_at = None
        if aim is None or self._pointer_rests_at:
            return [], ()
        aim = compose(self.room_from_stage, aim)
        beam = [Mark("pointer", apply(aim, (0.0, 0.0, -along_m)), 0.005, INK) for along_m in BEAM_M]
        return beam, floating.cursor(self._pointer) if self._pointer else ()

    def _paint(self, frame: "Frame", page: Pose, eyes: tuple[View, View], target: int, size_px: Size) -> None:
        left, right = (view._replace(eye=compose(self.room_from_stage, view.eye)) for view in eyes)
        draw = partial(
            self._window.draw_eyes, frame.snapshot, (left, right), frame.marks, frame.overlay, page
        )
        draw(target, size_px, floating.WIDTH_M, frame.fade)
        self.redraw = partial(draw, 0, size_px, floating.WIDTH_M, frame.fade)


def _below(pose: Pose, floor_m: float) -> Pose:
    x, _, z = pose.position
    return Pose((x, floor_m, z), from_heading(heading(pose.rotation)))
