"""Choosing a game and an opponent."""

from functools import partial
from tkinter import filedialog
from typing import Any

import ttkbootstrap as ttk

from ui.panel.look import Act, button, heading, sentence, tab, table
from ui.panel.messages import Lists, Offer, Prefer, Start, State

OWN = "the game's own"


class GamePage:
    def __init__(self, frame: Any, act: Act) -> None:
        self._frame, self._act = frame, act
        self._offers: tuple[Offer, ...] = ()
        heading(frame, "Choose a game")
        self._games = table(frame, {"Game": 150, "Aim": 440}, self._start)
        buttons = ttk.Frame(frame).pack(fill="x", pady=(10, 0))
        button(buttons, "Start", self._start, main=True).pack(side="left")
        button(buttons, "Open a world file...", self._open).pack(side="left", padx=8)
        self._preferences = ttk.Frame(frame).pack(fill="x", pady=(16, 0))
        self._preferred: dict[str, Any] = {}

    def show(self, state: State, lists: Lists) -> None:
        for row, (key, choices) in enumerate(lists.preferences.items()):
            if key not in self._preferred:
                self._add_preference(row, key, choices)
            if self._preferred[key].get() != (value := state.preferred[key] or OWN):
                self._preferred[key].set(value)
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

    def _add_preference(self, row: int, key: str, choices: tuple[str, ...]) -> None:
        chosen = self._preferred[key] = ttk.StringVar(self._frame)
        ttk.Label(self._preferences, text=sentence(key), font="heading").grid(row=row, sticky="w")
        line = ttk.Frame(self._preferences).grid(row=row, column=1, sticky="w", padx=16, pady=2)
        for choice in (OWN, *choices):
            send = partial(self._act, Prefer(key, None if choice == OWN else choice))
            tab(line, sentence(choice), choice, chosen, send).pack(side="left")
