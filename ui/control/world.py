"""The running world's own controls: its actions, and a form for each thing that it offers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ttkbootstrap as ttk

from ui.control.messages import AnyOrder, Do, Progress
from ui.panel.form import Form
from ui.panel.look import Done, button, pixels, put, remark, sentence
from ui.panel.messages import AnyAction, Set

LIST_PX = 150


class WorldControls:
    def __init__(self, frame: Any, order: Callable[[AnyOrder, Done | None], None]) -> None:
        self._order = order
        self._bar = ttk.Frame(frame).pack(fill="x", pady=(16, 6))
        self._title = ttk.Label(self._bar, font="heading").pack(side="left")
        self._score = remark(self._bar).pack(side="left", padx=12)
        self._buttons = ttk.Frame(self._bar).pack(side="right")
        self._thing = ttk.Combobox(frame, state="readonly")
        self._holder = ttk.Frame(frame, height=pixels(frame, LIST_PX)).pack(
            side="bottom", fill="both", expand=True
        )
        self._holder.pack_propagate(False)
        self._offered: object = None
        self._formed: object = None
        self._form: Form | None = None

    def show(self, progress: Progress) -> None:
        put(self._title, text=progress.world)
        put(self._score, text=progress.score)
        if self._offered != (offered := (progress.actions, tuple(progress.sheets))):
            self._offered = offered
            self._offer(*offered)
        name = self._thing.get()
        sheet = progress.sheets.get(name)
        if self._formed != (formed := sheet and (name, sheet.fields)):
            self._formed, self._form = formed, None
            _empty(self._holder)
            if sheet:
                body = ttk.ScrolledFrame(self._holder, padding=(0, 0, 14, 0), bootstyle="round")
                body.pack(fill="both", expand=True)
                self._form = Form(body, name, sheet.fields, self._act)
        if self._form and sheet:
            self._form.show(sheet)

    def _offer(self, actions: tuple[str, ...], things: tuple[str, ...]) -> None:
        _empty(self._buttons)
        for action in actions:
            button(self._buttons, sentence(action), partial(self._order, Do(action), None)).pack(
                side="left", padx=(6, 0)
            )
        self._thing.configure(values=things)
        if not things:
            self._thing.pack_forget()
            return
        self._thing.pack(anchor="w", pady=(0, 4), after=self._bar)
        if self._thing.get() not in things:
            self._thing.current(0)

    def _act(self, action: AnyAction, done: Done | None = None) -> None:
        assert isinstance(action, Set)
        form = self._form
        self._order(action, lambda refusal: done(refusal) if done and form is self._form else None)


def _empty(frame: Any) -> None:
    for child in frame.winfo_children():
        child.destroy()
