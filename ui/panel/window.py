"""The panel's window: a bar that says how the game stands, the pages, and the talk with the game."""

import os
import time
from collections import deque
from typing import Any, Protocol

import ttkbootstrap as ttk

from ui.panel.game_page import GamePage
from ui.panel.link import Link
from ui.panel.look import BAD, Done, button, enable, open_app, pixels, put, remark, sentence, tab
from ui.panel.matrix_page import MatrixPage
from ui.panel.messages import AnyAction, Ask, Go, Lists, State
from ui.panel.player_pages import CalibrationPage, PlayerPage
from ui.panel.recordings_page import RecordingsPage
from ui.panel.scene_page import ScenePage
from ui.panel.tracker_page import TrackerPage
from ui.theme import QUIET_INK

SIZE_PX = (820, 560)
LOOK_S = 0.12  # between asks when the user does nothing
TURN_MS = 20


class Page(Protocol):
    def show(self, state: State, lists: Lists) -> None: ...


class Panel:
    def __init__(self, link: Link[State]) -> None:
        self._link, self._app = link, open_app("Backwall control panel")
        app = self._app
        app.minsize(*(pixels(app, side) for side in SIZE_PX))
        app.grid_propagate(False)
        app.rowconfigure(1, weight=1)
        app.columnconfigure(1, weight=1)
        self._actions: deque[tuple[AnyAction, Done]] = deque()
        self._done: Done | None = None  # waits for the answer to the ask under way
        self._waiting, self._asked_s = False, 0.0
        self._state: State | None = None
        self._lists = Lists((), {}, (), (), ())
        self._add_bars()

        titles = {
            "Game": "controller",
            "Player": "person",
            "Tracker": "broadcast",
            "Calibration": "rulers",
            "Recordings": "film",
            "Scene": "diagram-3",
            "Matrix": "grid-3x3",
        }
        self._page, self._frames = ttk.StringVar(app, "Game"), dict[str, Any]()
        side = ttk.Frame(app, padding=(10, 14, 0, 0)).grid(row=1, column=0, sticky="ns")
        for title, icon in titles.items():
            ttk.apply_icon(tab(side, f" {title}", title, self._page, self._turn_page).pack(fill="x"), icon)
            self._frames[title] = ttk.Frame(app, padding=(20, 14, 16, 6))
        frames = self._frames
        self._scene = ScenePage(frames["Scene"], self.act)
        self._matrix = MatrixPage(frames["Matrix"], self.act)
        self._pages: dict[str, Page] = {
            "Game": GamePage(frames["Game"], self.act),
            "Player": PlayerPage(frames["Player"], self.act),
            "Tracker": TrackerPage(frames["Tracker"], self.act),
            "Calibration": CalibrationPage(frames["Calibration"], self.act),
            "Recordings": RecordingsPage(frames["Recordings"], self.act),
            "Scene": self._scene,
            "Matrix": self._matrix,
        }
        self._turn_page()

    def run(self) -> None:
        self._turn()
        self._app.mainloop()

    def act(self, action: AnyAction, done: Done | None = None) -> None:
        """Unless `done` shows a refusal in its place, the bottom line does."""
        self._actions.append((action, done or self._complain))

    def _add_bars(self) -> None:
        top = ttk.Frame(self._app).grid(row=0, column=0, columnspan=2, sticky="ew")
        ttk.Separator(top).pack(side="bottom", fill="x")
        self._resume = button(top, "Resume", self._resume_or_pause, main=True)
        self._resume.configure(width=8)
        self._resume.pack(side="right", padx=16, pady=10)
        self._title = ttk.Label(top, text="Backwall", font="title").pack(side="left", padx=(12, 14))
        self._score = ttk.Label(top, foreground=QUIET_INK).pack(side="left")
        self._message = remark(self._app, width=SIZE_PX[0] - 30, padding=(12, 4, 12, 8))
        self._message.grid(row=2, column=0, columnspan=2, sticky="ew")

    def _resume_or_pause(self) -> None:
        self.act(Go("pause" if self._state and self._state.running else "play"))

    def _turn_page(self) -> None:
        for frame in self._frames.values():
            frame.grid_remove()
        self._frames[self._page.get()].grid(row=1, column=1, sticky="nsew")
        self._asked_s = 0.0
        self._complain("")
        if self._state:
            self._pages[self._page.get()].show(self._state, self._lists)

    def _turn(self) -> None:
        if not self._link.open:
            os._exit(0)  # at once, even from inside a dialog
        self._app.after(TURN_MS, self._turn)
        if state := self._link.receive():
            self._waiting = False
            if self._done:
                self._done(state.refusal)
            self._show(state)
        if not self._waiting and (self._actions or time.monotonic() > self._asked_s + LOOK_S):
            action, self._done = self._actions.popleft() if self._actions else (None, None)
            page = self._page.get()
            matrix = self._matrix.asked() if page == "Matrix" else None
            self._link.send(Ask(page, self._scene.watched(), action, matrix))
            self._waiting, self._asked_s = True, time.monotonic()

    def _show(self, state: State) -> None:
        before, self._state, self._lists = self._state or state, state, state.lists or self._lists
        if state.calls != before.calls:
            self._app.deiconify()
            self._app.lift()
            self._app.focus_force()
        if state.news:
            put(self._message, text=state.news, foreground=QUIET_INK)
        elif state.report != before.report and state.report:
            news = state.report if len(state.report) == 2 else state.report[:1]  # a list is for its own page
            put(self._message, text=": ".join(news), foreground=QUIET_INK)
        put(self._title, text=state.game or "Backwall")
        put(self._score, text=state.score if state.running or not state.game else f"Paused. {state.score}")
        put(self._resume, text="Pause" if state.running else "Resume")
        enable(self._resume, state.game)
        self._pages[self._page.get()].show(state, self._lists)
        self._scene.show_windows(state)

    def _complain(self, refusal: str) -> None:
        put(self._message, text=sentence(refusal), foreground=BAD)
