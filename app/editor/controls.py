"""Working an editor with the mouse and keys, a tracked hand or a headset's controller."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial

import pygame

from app.headset.visor import Visor
from app.screen import Screen
from engine.display.overlay import PAGE, Mark, Panel, point_size
from engine.display.view import View, ray
from engine.events import Sample
from engine.spatial.pose import ORIGIN, Pose, apply, compose, invert
from engine.spatial.rotation import from_heading, rotate
from engine.spatial.vector import FORWARD, RIGHT, Vector
from ui.editor.board import HEIGHT, WIDTH
from ui.editor.carrying import PUSH
from ui.editor.editor import Editor
from ui.editor.object_pages import TURN_RAD
from ui.editor.picking import Ray
from ui.floating import FloatingPage

MARGIN = (PAGE[1] - HEIGHT) / 2
BEYOND_HAND_M = 2.5  # how far ahead of a tracked hand the board stands, so that it can be pointed at
HEADSET_WIDTH_M, HEADSET_ASIDE_M, HEADSET_TURN_RAD = 0.7, (0.75, -0.05, 0.55), math.radians(-27)
REACH_M = 2.0  # from a hand, or beyond the player from a camera, to a new object
STYLUS, FLY_BUTTON = 1, 2  # bits of a sample's buttons
ADVICE = {
    "mouse": "Arrows or WASD fly, and Q and E go down and up. Esc goes back.",
    "hand": "Point the racquet; press the button or Space. Hold F to fly where it points.",
    "controller": "Point, and pull the trigger. The stick flies and turns. B or Y goes back.",
}
CARRYING = {
    "mouse": "The wheel, or Up and Down, push and pull it. Left and Right turn it.",
    "hand": "Up and Down push and pull it. Left and Right turn it.",
    "controller": "The stick pushes, pulls and turns it.",
}


class Controls:
    def __init__(
        self, editor: Editor, screen: Screen, shortcuts: Mapping[int, Callable[[], object]] = {}
    ) -> None:
        """`shortcuts` are further keys that go with Ctrl."""
        self._editor, self._screen = editor, screen
        self._shortcuts = {pygame.K_z: editor.undo, pygame.K_y: editor.redo, **shortcuts}
        self._page = FloatingPage()
        self._ray: Ray | None = None
        self._view, self._board, self._eye = View(ORIGIN, -1, 1, -1, 1), Panel(ORIGIN, 1.0), ORIGIN
        self._by_mouse, self._buttons = True, ~0  # a button that is down already is no press
        self._device, self._has_hand, self._mouse_moved = "mouse", False, False

    @property
    def flies_by_hand(self) -> bool:
        return self._buttons > 0 and bool(self._buttons & FLY_BUTTON)

    def aim(self, view: View, racquet: Pose | None, player: Vector) -> None:
        """In a window, once a frame. A tracked racquet points, unless the mouse has been used since."""
        screen, self._view, self._eye = self._screen, view, view.eye
        self._by_mouse, self._has_hand = racquet is None or self._mouse_moved, racquet is not None
        ahead_m = max(-apply(invert(view.eye), player)[2], 0.0)
        if racquet and not self._by_mouse:
            self._ray = Ray(racquet.position, rotate(racquet.rotation, RIGHT))
        else:
            self._ray = Ray(view.eye.position, ray(view, *screen.pointer)) if screen.pointer else None
        depth_m = screen.window.stereo.convergence_m if racquet is None else ahead_m + BEYOND_HAND_M
        self._board = _at_the_right(view, screen.window.size, min(depth_m, 20.0))
        self._editor.reach_m = REACH_M + min(ahead_m, 2 * REACH_M) * self._by_mouse
        self._device = "mouse" if self._by_mouse else "hand"

    def aim_in_headset(self, visor: Visor, racquet: Pose | None, elapsed_s: float) -> None:
        """The controller whose trigger was pulled last points, or with none a tracked arm's racquet."""
        self._by_mouse, self._eye = False, compose(visor.room_from_stage, visor.head)
        page = compose(visor.room_from_stage, self._page.follow(visor.head, elapsed_s))
        self._board = Panel(
            compose(page, Pose(HEADSET_ASIDE_M, from_heading(HEADSET_TURN_RAD))), HEADSET_WIDTH_M
        )
        self._ray = racquet and Ray(racquet.position, rotate(racquet.rotation, RIGHT))
        if aim := visor.now.controller(visor.pointing_hand).aim:
            position, rotation = compose(visor.room_from_stage, aim)
            self._ray = Ray(position, rotate(rotation, FORWARD))
        self._editor.reach_m = REACH_M
        self._device = "controller"

    def point(self) -> None:
        """Once a frame, after aiming and before the frame's events."""
        self._editor.advice = (CARRYING if self._editor.carried else ADVICE)[self._device]
        self._editor.point(self._ray, self._board)

    def feel(self, samples: Iterable[Sample]) -> None:
        """The hand's. Its first button clicks."""
        for sample in samples:
            pressed, self._buttons = sample.buttons & ~self._buttons, sample.buttons
            if pressed & STYLUS:
                self._click_by_hand()

    def handle(self, event: pygame.Event) -> bool:
        """False if it means nothing to the editor, as Esc does on the first page."""
        editor = self._editor
        if event.type == pygame.MOUSEMOTION and any(event.rel):
            self._mouse_moved = True
            return False
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            if not self._screen.visor:
                width, height = self._screen.window.size
                direction = ray(self._view, event.pos[0] / width, event.pos[1] / height)
                editor.point(Ray(self._eye.position, direction), self._board)
                editor.click()
        elif event.type == pygame.MOUSEWHEEL and editor.carried:
            editor.carried.push(PUSH**event.y)
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
            self._click_by_hand()
        elif event.type == pygame.KEYDOWN:
            if event.key == pygame.K_ESCAPE:
                with editor.guarded():
                    return editor.back()
            elif action := self._action(event):
                with editor.guarded():
                    action()
            else:
                return False
        else:
            return False
        return True

    def marks(self) -> list[Mark]:
        marks = self._editor.marks(self._eye, self._board)
        return marks if self._by_mouse or not self._ray else marks + self._editor.beam()

    def _click_by_hand(self) -> None:
        """If the mouse had taken over from a tracked hand, this only takes the pointer back."""
        taken_back, self._mouse_moved = self._mouse_moved and self._has_hand, False
        if not taken_back:
            self._editor.click()

    def _action(self, key: pygame.Event) -> Callable[[], object] | None:
        editor, typed = self._editor, self._editor.layout.page.typed
        if key.mod & (pygame.KMOD_CTRL | pygame.KMOD_META):
            redoes = key.key == pygame.K_z and key.mod & pygame.KMOD_SHIFT
            return editor.redo if redoes else self._shortcuts.get(key.key)
        if carried := editor.carried:
            actions: dict[int, Callable[[], None]] = {
                pygame.K_UP: partial(carried.push, PUSH**2),
                pygame.K_DOWN: partial(carried.push, PUSH**-2),
                pygame.K_LEFT: partial(carried.turn, TURN_RAD),
                pygame.K_RIGHT: partial(carried.turn, -TURN_RAD),
                pygame.K_DELETE: editor.delete,
            }
            return actions.get(key.key)
        if typed and (letter := getattr(key, "unicode", "")) and letter in "0123456789.,-\b\r":
            return partial(typed, letter)
        return editor.delete if key.key == pygame.K_DELETE else None


def _at_the_right(view: View, size: tuple[int, int], depth_m: float) -> Panel:
    """Facing the eye, and as large as it would be on an overlay."""
    point_m = depth_m * (view.up - view.down) * point_size(size) / size[1]
    middle = (depth_m * view.right - (MARGIN + WIDTH / 2) * point_m, 0.0, -depth_m)
    return Panel(Pose(apply(view.eye, middle), view.eye.rotation), WIDTH * point_m)
