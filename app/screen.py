"""The window or headset, and what all uses share: events, camera keys, menus and the last picture."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pygame
from msgspec.structs import replace

from app.camera import Camera
from engine.display.overlay import Mark, Overlay
from engine.display.walls import Walls
from engine.display.window import Window
from engine.snapshot import Snapshot
from engine.sound.sound import Sound
from engine.spatial.pose import Pose
from ui.guide import banner
from ui.menu import Menu

if TYPE_CHECKING:
    from app.headset.settings import HeadsetSettings
    from app.headset.visor import Visor
    from app.walls.venue import Venue

STALL_S = 0.5  # a longer frame (the window was dragged, the machine slept) is treated as a pause
IDLE_MS = 100  # how often a still menu looks at the tracker's buttons
DRAG_RAD = 0.006  # for each pixel
KEYS_RADPS, KEYS_MPS = 1.5, 3.0
CAMERA_KEYS = ((pygame.K_a, pygame.K_d), (pygame.K_s, pygame.K_w), (pygame.K_q, pygame.K_e))
BACK, OUTDATED = "back", "outdated"  # what a menu answers to Esc, and when it must be made again


class Closed(KeyboardInterrupt):
    """The player closed the window, or chose to quit. Like Ctrl-C, it ends any command in good order."""


class Frame(NamedTuple):
    snapshot: Snapshot
    camera: Camera
    marks: Sequence[Mark] = ()
    overlay: Overlay = ()
    record: int = 0  # the best rally so far; passing it is heard
    room_from_tracker: Pose | None = None  # where a headset's wearer is on the court; None is a spectator
    fade: float = 0.0  # at 1 the picture is black
    menu: bool = False  # the overlay is one, so can be pointed at
    silent: bool = False


class Monitor:
    """The window, showing the camera's view. A headset's `Visor` takes its place, or a site's `Surround`."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self.refresh_hz = window.refresh_hz
        self.lead_s = 1 / window.refresh_hz  # from now until the next frame is seen
        self.redraw: Callable[[], None] | None = None  # draws the last frame again

    def events(self, wait: bool) -> list[pygame.Event]:
        return [pygame.event.wait(IDLE_MS), *pygame.event.get()] if wait else pygame.event.get()

    def draw(self, frame: Frame) -> Pose:
        """Returns where the player's ears are."""
        view = frame.camera.view(frame.snapshot, self._window.size)
        self.redraw = partial(self._window.draw, frame.snapshot, view, frame.marks, frame.overlay, frame.fade)
        self.redraw()
        return view.eye

    def show(self) -> None:
        self._window.show()


class Surround(Monitor):
    """A site's screens, showing the scene that the venue has made of the frame."""

    def __init__(self, walls: Walls, venue: "Venue") -> None:
        super().__init__(walls)
        self._walls, self._venue = walls, venue

    def events(self, wait: bool) -> list[pygame.Event]:
        """Among several windows, losing the focus is no reason to pause."""
        return [event for event in super().events(wait) if event.type != pygame.WINDOWFOCUSLOST]

    def draw(self, frame: Frame) -> Pose:
        scene = self._venue.scene
        assert scene
        self._venue.post.drawn.draw(self._walls, scene)
        return scene.watching.ears


class Screen:
    def __init__(self, window: Window, sound: Sound | None = None, venue: "Venue | None" = None) -> None:
        self.window, self.sound, self._venue = window, sound, venue
        self._shown: Frame | None = None
        self.between_frames: Callable[[], bool] = lambda: False  # answers whether it changed anything
        self.pointer: tuple[float, float] | None = None  # from 0 to 1 across and down the picture
        self.visor: Visor | None = None
        self._monitor = Surround(window, venue) if venue and isinstance(window, Walls) else Monitor(window)
        self._lap_s = time.perf_counter()

    @property
    def outlet(self) -> "Monitor | Visor":
        return self.visor or self._monitor

    @property
    def how_to_stop(self) -> str:
        return f"{'B, Y or Menu' if self.visor else 'Esc'} stops, and changes nothing"

    def put_on_headset(self, settings: "HeadsetSettings") -> None:
        from app.headset.visor import Visor

        self.visor = Visor(self.window, settings)

    def take_off_headset(self) -> None:
        visor, self.visor = self.visor, None
        if visor:
            visor.headset.close()

    def lap(self) -> float:
        """Seconds since the last call."""
        before_s, self._lap_s = self._lap_s, time.perf_counter()
        return self._lap_s - before_s

    def events(self, wait: bool = False) -> list[pygame.Event]:
        """While a site's controller has paused the game, this does not return."""
        events = self._events(wait)
        while self._venue and self._venue.paused and (shown := self._shown):
            self.show(shown._replace(overlay=banner("Paused"), silent=True))
            self._events(wait=True)
            if session := self._venue.session:
                session.source.pressed()  # so that the view follows the head
            self._shown, events = shown, [pygame.Event(pygame.WINDOWEXPOSED)]
            self.lap()
        return events

    def _events(self, wait: bool) -> list[pygame.Event]:
        events = self.outlet.events(wait and not (self._venue and self._venue.tracked_eyes(self._shown)))
        if self._venue:
            events += self._venue.events(events, self._shown)
        for event in events:
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                raise Closed
            if event.type == pygame.KEYDOWN and event.key == pygame.K_F11:
                self.window.toggle_full_screen()
            if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
                x, y = self.pointer = self.window.to_picture(event.pos)
                event.pos = (x * self.window.size[0], y * self.window.size[1])  # as one eye sees it
        if self.between_frames():
            events.append(pygame.Event(pygame.WINDOWEXPOSED))
        return [event for event in events if event.type != pygame.NOEVENT]

    def show(self, frame: Frame) -> None:
        self._shown, venue = frame, self._venue
        if venue:
            venue.send(frame)
        ears = self.outlet.draw(frame)
        if venue and venue.scene and venue.post.screens and not self.visor:
            ears = venue.scene.watching.ears  # also where other computers draw them all
        if self.sound and not frame.silent:
            self.sound.hear(frame.snapshot, ears, frame.record)
        if venue:
            venue.meet(self.window)
        self.outlet.show()

    def save(self, path: Path) -> None:
        """A picture of the last frame shown. A site's screens each get their own."""
        if (venue := self._venue) and venue.scene and venue.post.photographed:
            venue.post.photographed.save(self.window, venue.scene, path)
        elif self.outlet.redraw:
            self.outlet.redraw()
            self.window.save(path)

    def choose(
        self,
        menu: Menu,
        backdrop: Callable[[float], Frame],
        confirmed: Callable[[], bool],
        moving: bool = False,
        outdated: Callable[[], bool] = lambda: False,
    ) -> str:
        """Show a menu until an item is chosen. Unless the backdrop is `moving`, it idles between events."""
        self.window.hold_pointer(False)
        self.lap()
        stale = True
        while not outdated():
            if stale or moving:
                frame = backdrop(min(self.lap(), STALL_S))
                plain = replace(frame.snapshot, board=False)  # its figures would show through the heading
                frame = frame._replace(snapshot=plain, marks=(), overlay=menu.overlay(), fade=0.0)
                self.show(frame._replace(menu=True, silent=True))
            events = self.events(wait=not moving)
            stale = bool(events)
            if confirmed():
                events.append(pygame.Event(pygame.KEYDOWN, key=pygame.K_RETURN))
            for event in events:
                if event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE:
                    return BACK
                if choice := menu.handle(event, self.window.size):
                    return choice
        return OUTDATED

    def linger(self, frame: Frame, confirmed: Callable[[], bool]) -> None:
        """Show a frame until any key or button is pressed."""
        events = [pygame.Event(pygame.WINDOWEXPOSED)]
        while not (confirmed() or any(e.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN) for e in events)):
            if events:
                self.show(frame._replace(silent=True))
            events = self.events(wait=True)


def steer(camera: Camera, elapsed_s: float) -> bool:
    """By the keys that are held, which move the free camera and turn the others. False if there are none."""
    held = pygame.key.get_pressed()
    if not any(held[key] for pair in CAMERA_KEYS for key in pair):
        return False
    right, forward, up = ((held[more] - held[less]) * elapsed_s for less, more in CAMERA_KEYS)
    if camera.mode == "free":
        camera.move(right * KEYS_MPS, up * KEYS_MPS, forward * KEYS_MPS)
    else:
        camera.turn(right * KEYS_RADPS, forward * KEYS_RADPS)
    return True


def turn_by_drag(camera: Camera, event: pygame.Event) -> None:
    if event.type == pygame.MOUSEMOTION and any(event.buttons):
        camera.turn(-event.rel[0] * DRAG_RAD, event.rel[1] * DRAG_RAD)
