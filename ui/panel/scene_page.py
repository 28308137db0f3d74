"""The scene graph as a tree, from which each object opens a window of its live properties."""

from typing import Any

import ttkbootstrap as ttk

from ui.panel.form import Form
from ui.panel.look import Act, button, enable, heading, pixels, put, remark, table
from ui.panel.messages import MOST_WINDOWS, Branch, Lists, Sheet, State

CASCADE_PX = 28
TALLEST = 0.85  # of the screen; a longer form scrolls


class ScenePage:
    def __init__(self, frame: Any, act: Act) -> None:
        self._frame, self._act = frame, act
        self._scene: tuple[Branch, ...] = ()
        self._windows: dict[str, PropertyWindow] = {}
        heading(frame, "Scene graph")
        self._advice = remark(frame).pack(anchor="w", pady=(0, 8))
        self._tree = table(frame, {"Name": 380, "Type": 200}, self._open)
        self._button = button(frame, "Properties", self._open, main=True).pack(anchor="w", pady=(10, 0))

    def show(self, state: State, lists: Lists) -> None:
        advice = "Double-click a row for its properties. The Matrix page undoes and saves edits."
        put(self._advice, text=advice if state.game else "Start a game to see what is in it.")
        if lists.scene != self._scene:
            self._scene = lists.scene
            self._tree.delete(*self._tree.get_children())
            for branch in lists.scene:
                text, kind = branch.name.rpartition("/")[2], (branch.kind,)
                self._tree.insert(branch.parent, "end", branch.name, text=text, values=kind, open=True)
        enable(self._button, self._tree.selection())

    def watched(self) -> tuple[str, ...]:
        self._windows = {name: window for name, window in self._windows.items() if window.top.winfo_exists()}
        return tuple(self._windows)

    def show_windows(self, state: State) -> None:
        for name in self.watched():
            self._windows[name].show(state.sheets.get(name))

    def _open(self) -> None:
        for name in self._tree.selection():
            if name not in (watched := self.watched()):
                if len(watched) == MOST_WINDOWS:
                    self._windows.pop(watched[0]).top.destroy()
                self._windows[name] = PropertyWindow(self._frame, name, len(watched), self._act)
            self._windows[name].top.lift()


class PropertyWindow:
    def __init__(self, beside: Any, name: str, others: int, act: Act) -> None:
        self._name, self._act = name, act
        step = pixels(beside, CASCADE_PX) * others
        left = min(beside.winfo_rootx() + beside.winfo_width() // 2, beside.winfo_screenwidth() // 2) + step
        self.top = ttk.Toplevel(f"{name} - Backwall", iconphoto=None, position=(left, 30 + step))
        bar = ttk.Frame(self.top, padding=(14, 10)).pack(fill="x")
        ttk.Label(bar, text=name, font="title").pack(side="left")
        self._kind = remark(bar).pack(side="left", padx=12)
        button(bar, "Close", self.top.destroy).pack(side="right")
        ttk.Separator(self.top).pack(fill="x")
        self._form: Form | None = None
        self._body: Any = None

    def show(self, sheet: Sheet | None) -> None:
        """With None the window waits, for a later game may have an object of this name."""
        if self._form and (sheet is None or sheet.fields != self._form.fields):
            self._body.container.destroy()
            self._form = None
        put(self._kind, text=sheet.kind if sheet else "not in this game")
        if sheet is None:
            return
        if self._form:
            self._form.show(sheet)
            return
        self._body = ttk.ScrolledFrame(self.top, padding=12, bootstyle="round", auto_hide=True)
        self._body.pack(fill="both", expand=True)
        self._form = Form(self._body, self._name, sheet.fields, self._act)
        self._form.show(sheet)
        self._body.update_idletasks()
        room = pixels(self.top, 100)  # for the bar, and for a refusal
        height = min(self._body.winfo_reqheight() + room, round(TALLEST * self.top.winfo_screenheight()))
        self.top.geometry(f"{self._body.winfo_reqwidth() + room // 4}x{height}")
