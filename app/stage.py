"""A session in the window: the things that can be going on there, and the way from one to the next."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, NoReturn

import pygame

from app.court import Court
from app.match import demonstration
from app.screen import BACK, OUTDATED, Closed, Frame, Screen
from app.session import Session
from app.theatre import Theatre
from engine.display.xr.access import HeadsetLost
from engine.errors import UserError
from games.file import GameFile, load_game
from tracking.recording.reader import Recording
from ui.guide import report_overlay
from ui.menu import Item, Menu

if TYPE_CHECKING:
    from app.remote import Remote

Activity = Callable[[], object]


class Entry(NamedTuple):
    label: str
    detail: str
    action: Activity
    stays: bool = False  # a setting: the menu comes back, showing its new value


BACK_ENTRY = Entry("Back", "", lambda: None)


class _Moved(Exception):
    def __init__(self, activity: Activity) -> None:
        self.activity = activity


class Stage:
    def __init__(self, screen: Screen, session: Session) -> None:
        self.screen, self.session = screen, session
        self.report: list[str] = []  # the last thing that the player was told, under its title
        self._court: Court | None = None
        self._behind: Court | None = None
        self._remote: Remote | None = None
        self._attended = False  # until someone has chosen something, a mistake is the command line's
        self._set_volume()

    def run(self, first: Activity, home: Activity) -> None:
        """Until the player quits. An activity that ends leads home."""
        activity, headset_is_commanded = first, self.screen.visor is not None
        try:
            with suppress(Closed):
                while True:
                    try:
                        activity()
                        activity = home
                    except _Moved as moved:
                        activity, self._attended = moved.activity, True
                    except UserError as error:
                        lost = isinstance(error, HeadsetLost)
                        if not self._attended or (lost and headset_is_commanded):
                            raise
                        if lost:
                            self.take_off_headset()
                        activity = partial(self._recover, str(error))
        finally:
            if self._remote:
                self._remote.close()

    def go(self, activity: Activity) -> NoReturn:
        """Leave whatever is going on."""
        raise _Moved(activity)

    def quit(self) -> NoReturn:
        raise Closed

    @property
    def court(self) -> Court | None:
        """The session's match, as the window shows it."""
        match = self.session.match
        if match is None:
            return None
        if self._court is None or self._court.match is not match:
            self._court = Court(match, self.session.memory, self.session.player_name)
        self._court.player_name = self.session.player_name
        return self._court

    def start(
        self,
        file: GameFile,
        record: Path | None = None,
        seconds: float | None = None,
        overwrite: bool = False,
    ) -> None:
        match = self.session.start(file, seconds)
        if record or self.session.source.is_mouse or self.session.source.live:
            self.session.record(match, record, overwrite)
        self.play()

    def play(self) -> None:
        keys: dict[int, Callable[[], None]] = {
            pygame.K_r: partial(self.go, self._replay_and_resume),
            pygame.K_b: partial(self.go, self.edit),
            pygame.K_m: self.toggle_sound,
            pygame.K_TAB: self._next_roles,
            pygame.K_t: self._swap_source,
        }
        if court := self.court:
            court.play(self.screen, keys)
            if court.match.over and (court.match.last_tick is not None or not self._attended):
                raise Closed
            if court.match.over:
                self.session.finish()

    def choose(
        self, title: str, subtitle: str, entries: Callable[[], list[Entry]], back: Activity | None = None
    ) -> None:
        """Go to what the player chooses. Esc goes `back`, or else ends the menu."""
        selected = 0
        while True:
            offered = entries()
            items = [Item(str(index), entry.label, entry.detail) for index, entry in enumerate(offered)]
            menu = Menu(title, subtitle, items, min(selected, len(items) - 1))
            source = self.session.source
            key = self.screen.choose(
                menu, self.backdrop, source.pressed, not self.court, source.change_of_sensors()
            )
            selected = menu.selected
            if key == OUTDATED:
                continue
            self._attended = True
            if key == BACK:
                return self.go(back) if back else None
            if not offered[selected].stays:
                self.go(offered[selected].action)
            offered[selected].action()

    def tell(self, title: str, paragraphs: list[str]) -> None:
        self.report = [title, *paragraphs]
        frame = self.backdrop(0.0)._replace(marks=(), overlay=report_overlay(title, paragraphs))
        self.screen.linger(frame, self.session.source.pressed)

    def calibrate(self) -> None:
        from app import guiding

        found = guiding.calibrate_body(
            self.session.source, self.session.player, guiding.in_window(self.screen)
        )
        self.session.save_player(found.player)
        if found.room_from_tracker:
            self.session.place_tracker(found.room_from_tracker)
        self.tell(f"Saved as {self.session.player_name}", found.lines())

    def find_stations(self) -> None:
        from app import guiding

        worn = guiding.find_stations(self.session.source, self.session.player, guiding.in_window(self.screen))
        self.session.use_roles(None, worn)
        self.tell("Found them", [f"Station {station}: {role}" for station, role in sorted(worn.items())])

    def align(self) -> None:
        from app import guiding

        session = self.session
        fit = guiding.align(session.source, session.player, guiding.in_window(self.screen))
        session.use_alignment(fit.alignment)
        self.tell("Aligned", [f"The hand sensor and the controller agree to {fit.miss_m * 100:.1f} cm."])

    def put_on_headset(self) -> None:
        self.screen.put_on_headset(self.session.memory.headset)
        self.session.use_visor(self.screen.visor)

    def take_off_headset(self) -> None:
        self.screen.take_off_headset()
        self.session.use_visor(None)

    def edit(self) -> None:
        from app.editor.building import build

        build(self)

    def replay_rally(self) -> None:
        if (court := self.court) and court.rally:
            Theatre(list(court.rally), court.match.game.file).show(self.screen)

    def watch(self, path: Path) -> None:
        with Recording(path) as recording:
            Theatre.of(recording, str(path)).show(self.screen, stay=True)

    def toggle_sound(self) -> None:
        self.session.memory.muted = not self.session.memory.muted
        self.session.memory.save()
        self._set_volume()

    def open_panel(self) -> None:
        from app.remote import Remote

        self._remote = self._remote or Remote(self)
        self._remote.open()
        self.screen.between_frames = self._remote.poll

    def backdrop(self, elapsed_s: float) -> Frame:
        if court := self.court:
            return court.frame()
        if self._behind is None:
            self._behind = Court(
                demonstration(load_game("squash"), self.session.player), self.session.memory, ""
            )
        return self._behind.advance(elapsed_s)

    def _recover(self, message: str) -> None:
        """A tracker that never answered would fail again at once, so the usual one takes over from it."""
        source = self.session.source
        if source.live and source.live.health().state == "starting":
            self.session.use_source(self.session.usual_choice)
        self.tell("That did not work", [message[0].upper() + message[1:]])

    def _replay_and_resume(self) -> None:
        self.replay_rally()
        self.play()

    def _next_roles(self) -> None:
        if (court := self.court) and self.session.source.sensors():
            court.say(f"Sensors: {', '.join(self.session.next_roles())}")

    def _swap_source(self) -> None:
        self._attended = True
        self.session.swap_source()
        if court := self.court:
            court.say(f"Tracker: {self.session.source.choice.tracker}")

    def _set_volume(self) -> None:
        if self.screen.sound:
            self.screen.sound.volume = 0.0 if self.session.memory.muted else 1.0
