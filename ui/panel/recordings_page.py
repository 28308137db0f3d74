"""The recordings of recent games, and those that were kept."""

from pathlib import PurePath
from tkinter import filedialog
from typing import Any

import ttkbootstrap as ttk

from ui.panel.look import Act, button, enable, heading, remark, table
from ui.panel.messages import Go, Keep, Lists, State, Take, Watch


class RecordingsPage:
    def __init__(self, frame: Any, act: Act) -> None:
        self._frame, self._act = frame, act
        self._takes: tuple[Take, ...] = ()
        heading(frame, "Recorded games")
        about = (
            "Games played with the mouse or a live tracker are recorded. The oldest go, unless they are kept."
        )
        remark(frame, about).pack(anchor="w", pady=(0, 8))
        self._list = table(frame, {"Recording": 330, "Size": 80, "State": 180}, self._watch)
        line = ttk.Frame(frame).pack(fill="x", pady=(10, 0))
        self._watch_button = button(line, "Watch", self._watch, main=True).pack(side="left")
        self._keep_button = button(line, "Keep", self._keep).pack(side="left", padx=8)
        button(line, "Open a file...", self._open).pack(side="left")
        self._rally = button(line, "Replay the last rally", lambda: act(Go("replay_rally"))).pack(
            side="right"
        )

    def show(self, state: State, lists: Lists) -> None:
        if lists.takes != self._takes:
            self._fill(lists.takes)
        chosen = self._chosen()
        enable(self._watch_button, chosen and not chosen.running)
        enable(self._keep_button, chosen and not chosen.kept)
        enable(self._rally, state.has_rally)

    def _fill(self, takes: tuple[Take, ...]) -> None:
        chosen, self._takes = self._chosen(), takes
        self._list.delete(*self._list.get_children())
        for index, take in enumerate(takes):
            state = ", ".join(["recording"] * take.running + ["kept"] * take.kept).capitalize()
            size = "" if take.running else f"{take.size_bytes / 1e6:.1f} MB"
            self._list.insert("", "end", str(index), text=PurePath(take.path).stem, values=(size, state))
            if index == 0 or (chosen and PurePath(chosen.path).name == PurePath(take.path).name):
                self._list.selection_set(str(index))

    def _chosen(self) -> Take | None:
        return next((self._takes[int(row)] for row in self._list.selection()), None)

    def _watch(self) -> None:
        if take := self._chosen():
            self._act(Watch(take.path))

    def _keep(self) -> None:
        if take := self._chosen():
            self._act(Keep(take.path))

    def _open(self) -> None:
        if path := filedialog.askopenfilename(parent=self._frame, filetypes=[("Recordings", "*.mcap")]):
            self._act(Watch(path))
