"""What the participant sees: what comes next, a rest, the trial itself, and the pause."""

import time
from functools import partial

import pygame
from msgspec.structs import replace

from app.court import Court
from app.match import Match
from app.memory import Memory
from app.screen import CAMERA_KEYS, Closed, Screen
from app.session import Session
from app.study.order import Trial
from app.study.protocol import Protocol
from app.study.results import CAMERA_MOVED, PAUSED
from ui.guide import guide_overlay, report_overlay
from ui.hud import Controls
from ui.menu import Item, Menu

PAUSE_ITEMS = (Item("on", "Carry on"), Item("stop", "Stop the study", "it can be resumed from this trial"))
VIEW_KEYS = (pygame.K_v, *(key for pair in CAMERA_KEYS for key in pair))


class Unchanging(Memory):
    """No trial sets a record for the next."""

    def note_rally(self, player: str, game: str, hits: int) -> None:
        pass


class TrialCourt(Court):
    @property
    def _guided(self) -> bool:
        """Time never slows down to help with a first rally."""
        return False

    def _offered(self, keys: Controls) -> Controls:
        """The protocol fixes the camera."""
        return tuple(key for key in super()._offered(keys) if key[0] != "V")


class Usher:
    def __init__(self, screen: Screen, session: Session, protocol: Protocol, trial_count: int) -> None:
        self._screen, self._session, self._protocol, self._count = screen, session, protocol, trial_count
        self._court: Court | None = None

    def announce(self, match: Match, trial: Trial) -> Court:
        """Over the empty court, until the participant is ready."""
        protocol, first = self._protocol, self._court is None
        court = self._court = TrialCourt(match, Unchanging(automatic_swings=protocol.automatic_swings), "")
        court.camera.next_mode()  # once it is chosen, a sensor on the head no longer changes it
        while court.camera.mode != protocol.camera:
            court.camera.next_mode()
        title = f"Trial {trial.number} of {self._count}"
        if not first:
            self._rest(court, protocol.rest_s, f"Next: {title.lower()}")
        elif protocol.instructions:
            self._tell(court, "Welcome", [protocol.instructions])
        stage = f"Block {trial.block} of {protocol.blocks}" if trial.block else "Practice"
        named = f"Condition: {trial.setting.name}" if protocol.show_condition and trial.block else ""
        self._tell(
            court,
            title,
            [f"{stage}. It lasts {protocol.seconds:g} seconds.", named, trial.setting.instructions],
        )
        return court

    def play(self, court: Court) -> None:
        match = court.match
        keys = dict.fromkeys(VIEW_KEYS, partial(match.note, {CAMERA_MOVED: True}))
        court.play(self._screen, keys)
        while not match.over:
            match.note({PAUSED: True})
            menu = Menu("Paused", "", PAUSE_ITEMS)
            if self._screen.choose(menu, lambda _: court.frame(), self._session.source.pressed) == "stop":
                raise Closed
            court.play(self._screen, keys)

    def thank(self) -> None:
        if self._court:
            self._rest(self._court, 1.0, "That was the last trial")
            self._tell(self._court, "Thank you", ["That was the last trial."])

    def _rest(self, court: Court, rest_s: float, notice: str) -> None:
        """Also so that a late swing's click does not start the next trial."""
        frame, start_s = court.frame()._replace(marks=()), time.perf_counter()
        frame = frame._replace(snapshot=replace(frame.snapshot, contacts=()))
        while (rested_s := time.perf_counter() - start_s) < rest_s:
            self._screen.events()
            self._session.source.pressed()
            self._screen.show(frame._replace(overlay=guide_overlay("Rest", rested_s / rest_s, notice)))

    def _tell(self, court: Court, title: str, paragraphs: list[str]) -> None:
        lines = [line for text in paragraphs for line in text.splitlines() if line.strip()]
        frame = court.frame()._replace(marks=(), overlay=report_overlay(title, lines))
        self._screen.linger(frame, self._session.source.pressed)
