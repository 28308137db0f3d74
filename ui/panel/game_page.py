"""Choosing a game and an opponent."""

from tkinter import filedialog
from typing import Any

import ttkbootstrap as ttk

from ui.panel.look import Act, button, heading, remark, table
from ui.panel.messages import ChooseOpponent, Lists, Offer, Start, State

LEVELS = range(1, 6)


class GamePage:
    def __init__(self, frame: Any, act: Act) -> None:
        self._frame, self._act = frame, act
        self._offers: tuple[Offer, ...] = ()
        heading(frame, "Choose a game")
        self._games = table(frame, {"Game": 150, "Aim": 440}, 5, self._start)
        buttons = ttk.Frame(frame).pack(fill="x", pady=(10, 0))
        button(buttons, "Start", self._start, main=True).pack(side="left")
        button(buttons, "Open a world file...", self._open).pack(side="left", padx=8)

        heading(frame, "Opponent's level", above=18)
        levels, self._level = ttk.Frame(frame).pack(fill="x"), ttk.IntVar(frame)
        for level, text in {0: "The game's own", **{level: str(level) for level in LEVELS}}.items():
            choice = ttk.Radiobutton(
                levels, text=text, value=level, variable=self._level, command=self._choose
            )
            choice.configure(bootstyle="primary toolbutton", padding=(14, 5))
            choice.pack(side="left", padx=(0, 4))
        remark(frame, "For a match against the computer. 1 is the gentlest.").pack(anchor="w", pady=6)

    def show(self, state: State, lists: Lists) -> None:
        if self._level.get() != (state.opponent or 0):
            self._level.set(state.opponent or 0)
        if lists.games != self._offers:
            self._offers = lists.games
            self._games.delete(*self._games.get_children())
            for offer in lists.games:
                self._games.insert("", "end", offer.name, text=offer.title, values=(offer.summary,))
            playing = next((offer for offer in lists.games if offer.title == state.game), lists.games[0])
            self._games.selection_set((playing.name,))

    def _start(self) -> None:
        for name in self._games.selection():
            self._act(Start(name))

    def _open(self) -> None:
        if path := filedialog.askopenfilename(parent=self._frame, filetypes=[("World files", "*.toml")]):
            self._act(Start(path))

    def _choose(self) -> None:
        self._act(ChooseOpponent(self._level.get() or None))
