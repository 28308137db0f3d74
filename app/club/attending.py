"""A stay in the window or headset. Menus, typing and building all keep the clubhouse running behind them."""

from collections.abc import Callable
from functools import partial

import pygame

from app.club.asking import type_line
from app.club.building import build
from app.club.dressing import Dressing
from app.club.hall import Hall
from app.club.on_court import OnCourt
from app.club.stay import Stay
from app.club.steering import Steering
from app.club.walker import on_floor
from app.court import LOST_FOCUS
from app.screen import BACK, STALL_S, Frame, steer
from app.stage import BACK_ENTRY, Entry, Stage
from engine.display.pacing import without_collections
from engine.errors import UserError
from engine.network.protocol import MAX_CHAT
from ui.guide import banner
from ui.menu import Item, Menu

MENU_ROWS = 8


class Attending:
    def __init__(self, stage: Stage, stay: Stay, how_to_invite: str = "") -> None:
        """Only a host is told `how_to_invite`."""
        self._how_to_invite = how_to_invite
        self._stage, self._screen, self._stay, self._visit = stage, stage.screen, stay, stay.visit
        self._dressing, self._steering = Dressing(stay), Steering(stage.screen, stage.session.player.hand)
        self._left = self._pointer_held = False
        self._keys: dict[int, Callable[[], None]] = {
            pygame.K_RETURN: self._chat,
            pygame.K_KP_ENTER: self._chat,
            pygame.K_m: stage.toggle_sound,
        }
        self._hall_keys = self._keys | {pygame.K_TAB: self._dressing.toggle_map, pygame.K_b: self._build}

    def run(self) -> None:
        """Until the player leaves, or the time is up."""
        screen, stay = self._screen, self._stay
        pygame.event.set_blocked(LOST_FOCUS)  # the others play on, whichever window is in front
        screen.lap()
        self._invite()
        try:
            while not (self._left or stay.over):
                with without_collections():
                    place = stay.place
                    while stay.place is place and not (self._left or stay.over):
                        self._step()
        finally:
            self._hold_pointer(False)
            pygame.event.set_allowed(LOST_FOCUS)

    def _step(self) -> None:
        screen, place, elapsed_s = self._screen, self._stay.place, self._screen.lap()
        self._hold_pointer(isinstance(place, OnCourt) and place.mouse is not None)
        if isinstance(place, Hall):
            going_on = self._steering.listen(place, self._hall_keys, min(elapsed_s, STALL_S))
        elif place:
            going_on = place.listen(screen, self._keys)
            steer(place.camera, min(elapsed_s, STALL_S))
        else:
            going_on = True
            self._left = any(e.type == pygame.KEYDOWN and e.key == pygame.K_ESCAPE for e in screen.events())
        if not going_on:
            self._menu()
        trigger = isinstance(place, Hall) and self._steering.trigger_held
        self._visit.key_held = trigger or pygame.key.get_pressed()[pygame.K_t]
        screen.show(self._frame(elapsed_s))

    def _frame(self, elapsed_s: float, paused: bool = False) -> Frame:
        frame = self._stay.advance(elapsed_s, self._screen.outlet.lead_s, paused)
        if frame is None:
            return self._stage.backdrop(0.0)._replace(marks=(), overlay=banner("Entering the clubhouse"))
        return self._dressing.dress(frame, self._screen.window.size)

    def _hold_pointer(self, held: bool) -> None:
        if held != self._pointer_held:
            self._screen.window.hold_pointer(held)
            self._pointer_held = held

    def _resume(self) -> None:
        if isinstance(self._stay.place, OnCourt):
            self._stay.place.match.resume()
        self._screen.lap()

    def _chat(self) -> None:
        def frame(typed: str, elapsed_s: float) -> Frame:
            self._dressing.typed = typed
            return self._frame(elapsed_s, paused=True)

        self._visit.key_held = False
        line, self._dressing.typed = type_line(self._screen, frame, MAX_CHAT), None
        self._resume()
        if line and not self._visit.client.connected:
            self._visit.note(f"Not sent, as the link is down: {line}")
        elif line:
            try:
                self._visit.client.say(line)
            except UserError as error:
                self._visit.note(f"Not sent: {error}")

    def _build(self) -> None:
        if isinstance(self._stay.place, Hall):
            build(self._screen, self._stay, self._stay.place, self._steering, self._frame)

    def _menu(self) -> None:
        self._hold_pointer(False)
        self._visit.key_held = False
        if place := self._stay.place:
            self._choose("Clubhouse", place.room.name, self._entries)
        self._resume()

    def _choose(self, title: str, subtitle: str, entries: Callable[[], list[Entry]]) -> None:
        selected, backdrop = 0, partial(self._frame, paused=True)
        while True:
            offered = entries()
            items = [Item(str(index), entry.label, entry.detail) for index, entry in enumerate(offered)]
            menu = Menu(title, subtitle, items, min(selected, len(items) - 1))
            key = self._screen.choose(menu, backdrop, lambda: False, moving=True)
            if key == BACK:
                return
            selected = int(key)
            offered[selected].action()
            if not offered[selected].stays:
                return

    def _entries(self) -> list[Entry]:
        visit, place, quiet = self._visit, self._stay.place, self._stage.session.memory.muted
        toggle_microphone = partial(setattr, visit, "open_microphone", not visit.open_microphone)
        people = partial(
            self._choose, "People", "The nearest. Choose one to mute or to hear them", self._people
        )
        warning = "This closes it for everybody" if self._how_to_invite else ""
        entries = [
            Entry("Resume", "", lambda: None),
            Entry("Go to a room", "Without the walk", partial(self._rooms, 0)),
            Entry("People", "Mute somebody", people, stays=True),
            Entry("Microphone: open", "Everybody near hears you", toggle_microphone, True)
            if visit.open_microphone
            else Entry("Microphone: push to talk", "Hold T", toggle_microphone, True),
            Entry(f"Sound: {'off' if quiet else 'on'}", "M", self._stage.toggle_sound, True),
            Entry("Leave the clubhouse", warning, partial(setattr, self, "_left", True)),
            Entry("Quit", warning, self._stage.quit),
        ]
        if isinstance(place, OnCourt) and len(visit.client.rooms) > 1:
            entries.insert(
                1, Entry("Leave the court", "This gives up your side", partial(self._stay.go, None))
            )
        elif isinstance(place, Hall) and self._screen.visor:
            entries.insert(1, Entry("Build", "Change this room for everybody", self._build))
        if self._how_to_invite:
            entries.insert(-2, Entry("Invite somebody", "Says how", self._invite))
        return entries

    def _invite(self) -> None:
        if self._how_to_invite:
            self._visit.note(self._how_to_invite)

    def _rooms(self, first: int) -> None:
        rooms, here = self._visit.client.rooms, self._stay.place and self._stay.place.room.name
        entries = [
            Entry(
                room,
                {0: "Empty", 1: "One person"}.get(people, f"{people} people"),
                partial(self._stay.go, room),
            )
            for room, people in rooms.items()
            if room != here
        ]
        later = first + MENU_ROWS
        more = [Entry("More", "", partial(self._rooms, later))] if entries[later:] else []
        self._choose("Rooms", "", lambda: [*entries[first:later], *more, BACK_ENTRY])

    def _people(self) -> list[Entry]:
        visit, place = self._visit, self._stay.place
        here = place.walker.at if isinstance(place, Hall) else 0j
        nearest = sorted(
            visit.others(), key=lambda p: abs(on_floor(p.position) - here) if p.position else 1e9
        )
        entries = [
            Entry(
                p.name,
                "Muted" if p.seat in visit.muted else "Heard",
                partial(visit.toggle_mute, p.seat),
                True,
            )
            for p in sorted(nearest[: MENU_ROWS + 1])
        ]
        return [*entries, BACK_ENTRY]
