"""The recordings of recent games, and those that were kept."""

import webbrowser
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path, PurePath
from tkinter import filedialog
from typing import Any

import ttkbootstrap as ttk

from engine.errors import UserError
from ui.panel.look import BAD, Act, button, enable, heading, put, remark, sentence, table
from ui.panel.messages import Go, Keep, Lists, State, Take, Watch
from ui.theme import QUIET_INK


class RecordingsPage:
    def __init__(self, frame: Any, act: Act) -> None:
        self._frame, self._act = frame, act
        self._takes: tuple[Take, ...] = ()
        self._writer, self._writing = ThreadPoolExecutor(1), list[Future[str]]()
        heading(frame, "Recorded games")
        about = (
            "Games played with the mouse or a live tracker are recorded. The oldest go, unless they are kept."
        )
        remark(frame, about).pack(anchor="w", pady=(0, 8))
        self._list = table(frame, {"Recording": 330, "Size": 80, "State": 180}, self._watch)
        line = ttk.Frame(frame).pack(fill="x", pady=(10, 0))
        self._watch_button = button(line, "Watch", self._watch, main=True).pack(side="left")
        self._keep_button = button(line, "Keep", self._keep).pack(side="left", padx=8)
        self._report_button = button(line, "Report...", self._report).pack(side="left")
        button(line, "Open a file...", self._open).pack(side="left", padx=8)
        self._rally = button(line, "Replay the last rally", lambda: act(Go("replay_rally"))).pack(
            side="right"
        )
        self._outcome = remark(frame).pack(anchor="w", pady=(6, 0))

    def show(self, state: State, lists: Lists) -> None:
        if lists.takes != self._takes:
            self._fill(lists.takes)
        chosen = self._chosen()
        enable(self._watch_button, chosen and not chosen.running)
        enable(self._keep_button, chosen and not chosen.kept)
        enable(self._report_button, chosen and not chosen.running and not self._writing)
        if self._writing and self._writing[0].done():
            self._tell(self._writing.pop())
        enable(self._rally, state.has_rally)

    def _fill(self, takes: tuple[Take, ...]) -> None:
        chosen, self._takes = self._chosen(), takes
        self._list.delete(*self._list.get_children())
        for index, take in enumerate(takes):
            state = ", ".join(["recording"] * take.running + ["kept"] * take.kept).capitalize()
            size = "" if take.running else f"{max(take.size_bytes / 1e6, 0.1):.1f} MB"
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

    def _report(self) -> None:
        if not (take := self._chosen()):
            return
        name, kinds = f"{PurePath(take.path).stem}.html", [("Pages", "*.html")]
        if out := filedialog.asksaveasfilename(
            parent=self._frame, initialfile=name, defaultextension=".html", filetypes=kinds
        ):
            put(self._outcome, text="Writing the report", foreground=QUIET_INK)
            self._writing.append(self._writer.submit(_write_report, Path(take.path), Path(out)))

    def _tell(self, written: Future[str]) -> None:
        try:
            put(self._outcome, text=written.result(), foreground=QUIET_INK)
        except (UserError, OSError) as error:
            put(self._outcome, text=sentence(str(error)), foreground=BAD)

    def _open(self) -> None:
        if path := filedialog.askopenfilename(parent=self._frame, filetypes=[("Recordings", "*.mcap")]):
            self._act(Watch(path))


def _write_report(recording: Path, out: Path) -> str:
    """In the panel's process, so that the game loses no frame to it."""
    from ui.report.files import write_report

    write_report(recording, out, overwrite=out.exists())  # the dialog has asked about a page that is there
    webbrowser.open(out.absolute().as_uri())
    return f"Wrote {out}, with its tables beside it"
