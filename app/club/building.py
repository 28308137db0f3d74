"""The editor in a shared room. Each edit goes to the hub, and shows at once unless the hub refuses it."""

from collections.abc import Callable

import pygame

from app.club.hall import Hall
from app.club.stay import Stay
from app.club.steering import Steering
from app.court import EDITING_ASIDE
from app.editor.controls import Controls
from app.screen import STALL_S, Frame, Screen, turn_by_drag
from engine.events import EnterRoom, WorldEdit
from engine.network.client import Client
from engine.network.protocol import Change, Lock
from ui.club.hud import link_hud
from ui.editor.bench import Bench
from ui.editor.board import Button
from ui.editor.editor import Editor

ADVICE = "Everybody here sees each change. WASD walks, and the arrows turn. Esc goes back."
MOVES_EVERY_S = 0.1  # of a carried object


class Grip:
    """Holds the lock of what is being carried, so that nobody else can pull at it meanwhile."""

    def __init__(self, client: Client) -> None:
        self._client, self._held = client, ""

    def hold(self, name: str) -> None:
        if name != self._held:
            if self._held:
                self._client.unlock(self._held)
            if name:
                self._client.lock(name)
            self._held = name


def build(
    screen: Screen, stay: Stay, hall: Hall, steering: Steering, advance: Callable[[float], Frame]
) -> None:
    """Until the player has done, or has walked out of the room."""
    client, done = stay.visit.client, list[bool]()

    def post(edit: WorldEdit) -> None:
        if isinstance(edit, EnterRoom):
            stay.go(edit.room)
        else:
            client.edit(edit)

    bench, grip = Bench(hall.world, post), Grip(client)
    editor = Editor(
        bench, lambda: [Button("Done", lambda: done.append(True), "The hub keeps every change")], tuple
    )
    editor.moves_every_s = MOVES_EVERY_S
    controls, outbid = Controls(editor, screen), False
    hall.camera.aside = EDITING_ASIDE
    try:
        while not (done or stay.over) and client.room is hall.room:
            elapsed_s = min(screen.lap(), STALL_S)
            _aim(controls, screen, hall, elapsed_s)
            controls.point()
            if not (editor.carried or screen.visor):
                editor.advice = ADVICE
            for event in screen.events():
                if controls.handle(event):
                    continue
                if event.type == pygame.KEYDOWN and event.key in (pygame.K_ESCAPE, pygame.K_b):
                    done.append(True)
                elif event.type == pygame.MOUSEMOTION and any(event.buttons[1:]):
                    turn_by_drag(hall.camera, event)
            grip.hold(editor.carried.name.partition("/")[0] if editor.carried else "")
            busy = editor.carried or pygame.key.get_mods() & (pygame.KMOD_CTRL | pygame.KMOD_META)
            hall.velocity = 0j if busy else steering.velocity(hall, elapsed_s)
            stay.visit.key_held = pygame.key.get_pressed()[pygame.K_t]
            frame = advance(elapsed_s)
            bench.running = hall.world
            for refusal in stay.refusals:
                bench.refused()
                editor.carried = None
                if not outbid:  # what follows a refused lock is refused for no new reason
                    editor.say(f"Undone: {refusal.reason}", bad=True)
                outbid = isinstance(refusal.action, Lock) or (outbid and isinstance(refusal.action, Change))
            _aim(controls, screen, hall, 0.0)
            screen.show(
                frame._replace(marks=[*frame.marks, *controls.marks()], overlay=link_hud(stay.notice, ""))
            )
    finally:
        hall.camera.aside = 0.0
    if client.room is hall.room:
        editor.put_down()
        grip.hold("")


def _aim(controls: Controls, screen: Screen, hall: Hall, elapsed_s: float) -> None:
    if screen.visor:
        controls.aim_in_headset(screen.visor, None, elapsed_s)
    else:
        controls.aim(hall.camera.view(hall.snapshot, screen.window.size), None, hall.head)
