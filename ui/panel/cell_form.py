"""One cell of the matrix: its list of interactions, and the parameters of the one that is selected."""

import re
from functools import partial
from typing import Any

import ttkbootstrap as ttk

from ui.panel.form import as_number
from ui.panel.look import Act, button, enable, pixels, put, remark, sentence, table
from ui.panel.messages import CellView, Parameter, PutCell

Table = dict[str, Any]
HEIGHT_PX = 186
VERBS = ("Delete", "Up", "Down", "Copy", "Paste", "Default")


class CellForm:
    def __init__(self, frame: Any, act: Act) -> None:
        self._act, self._at = act, 0
        self._cell: CellView | None = None
        self._next: int | None = None  # what to select when the change under way comes back
        self._copied: Table | None = None
        frame.configure(height=pixels(frame, HEIGHT_PX))
        frame.pack_propagate(False)
        left = ttk.Frame(frame).pack(side="left", fill="y")
        verbs = ttk.Frame(left).pack(side="right", fill="y", padx=6)
        self._buttons = {verb: button(verbs, verb, partial(self._do, verb)) for verb in VERBS}
        for each in self._buttons.values():
            each.configure(padding=(8, 2))
            each.pack(fill="both", expand=True, pady=1)
        bar = ttk.Frame(left).pack(side="bottom", fill="x", pady=(4, 0))
        self._offers = {verb: ttk.Combobox(bar, state="readonly", width=8) for verb in ("Insert", "Replace")}
        for verb, box in self._offers.items():
            box.set(verb)
            box.bind("<<ComboboxSelected>>", partial(self._offered, verb))
            box.pack(side="left", fill="x", expand=True, padx=(0, 2))
        self._list = table(left, {"No cell is chosen": 190}, lambda: None)
        self._list.bind("<<TreeviewSelect>>", self._selected)
        self._parameters = ttk.Frame(frame).pack(side="left", fill="both", expand=True, padx=(8, 0))
        self._parameters.columnconfigure(1, weight=1)
        self.show(None)

    def show(self, cell: CellView | None) -> None:
        if cell and cell == self._cell:
            return
        if not (cell and self._cell and (cell.actor, cell.target) == (self._cell.actor, self._cell.target)):
            self._at, self._next = 0, None
        self._cell, items = cell, cell.items if cell else []
        self._at, self._next = (
            max(min(self._at if self._next is None else self._next, len(items) - 1), 0),
            None,
        )
        self._list.heading("#0", text=f"{cell.actor} on {cell.target}" if cell else "No cell is chosen")
        self._list.delete(*self._list.get_children())
        for index, item in enumerate(items):
            self._list.insert("", "end", str(index), text=item.table["name"])
        self._list.selection_set([str(self._at)] if items else [])
        names = [item["name"] for item in cell.offered] if cell else []
        for verb, box in self._offers.items():
            box.configure(
                values=names, state="readonly" if names and (items or verb == "Insert") else "disabled"
            )
        self._show_item()

    def _show_item(self) -> None:
        cell, at = self._cell, self._at
        count = len(cell.items) if cell else 0
        possible = (count, at > 0, at < count - 1, count, cell and self._copied, cell and cell.stated)
        for verb, can in zip(VERBS, possible, strict=True):
            enable(self._buttons[verb], can)
        for child in self._parameters.winfo_children():
            child.destroy()
        if cell and count:
            item = cell.items[at]
            for row, parameter in enumerate(item.parameters):
                self._add_parameter(row, parameter)
            if len(item.parameters) < 5:
                remark(self._parameters, item.about, width=290).grid(columnspan=3, sticky="w", pady=4)

    def _add_parameter(self, row: int, parameter: Parameter) -> None:
        """A value is typed, and a binding chosen from the list."""

        def send(_: object) -> None:
            if box.winfo_exists() and (text := box.get().strip()) != shown:
                do = self._tables()
                do[self._at] = {k: v for k, v in do[self._at].items() if k != parameter.key}
                do[self._at] |= {parameter.key: _read(text, parameter.kind)} if text else {}
                box.set(shown)  # until the game has taken it
                self._put(do)

        frame, value = self._parameters, parameter.value
        parts = value if isinstance(value, list) else [value]
        shown = " ".join(f"{part:.10g}" if isinstance(part, float) else str(part) for part in parts)
        ttk.Label(frame, text=sentence(parameter.key)).grid(row=row, column=0, sticky="w", padx=(0, 8))
        box = ttk.Combobox(frame, values=parameter.bindings, width=10).grid(row=row, column=1, sticky="ew")
        box.set(shown)
        put(remark(frame, width=70).grid(row=row, column=2, sticky="w", padx=(6, 0)), text=parameter.unit)
        for event in ("<Return>", "<KP_Enter>", "<<ComboboxSelected>>"):
            box.bind(event, send)
        box.bind("<Escape>", lambda _: box.set(shown))

    def _selected(self, _: object) -> None:
        if (chosen := self._list.selection()) and int(chosen[0]) != self._at:
            self._at = int(chosen[0])
            self._show_item()

    def _offered(self, verb: str, _: object) -> None:
        box = self._offers[verb]
        if self._cell:
            self._insert(self._cell.offered[box.current()], replacing=verb == "Replace")
        box.set(verb)

    def _insert(self, item: Table, replacing: bool = False) -> None:
        do = self._tables()
        at = self._at if replacing else min(self._at + 1, len(do))
        do[at : at + replacing] = [item]
        self._put(do, at)

    def _do(self, verb: str) -> None:
        do, at = self._tables(), self._at
        if verb == "Copy":
            self._copied = do[at]
            enable(self._buttons["Paste"], True)
        elif verb == "Paste":
            self._insert(self._copied or {})
        elif verb == "Default":
            self._put(None)
        elif verb == "Delete":
            self._put(do[:at] + do[at + 1 :])
        else:
            to = at + (1 if verb == "Down" else -1)
            do.insert(to, do.pop(at))
            self._put(do, to)

    def _tables(self) -> list[Table]:
        return [item.table for item in self._cell.items] if self._cell else []

    def _put(self, do: list[Table] | None, select: int | None = None) -> None:
        if self._cell:
            self._act(PutCell(self._cell.actor, self._cell.target, do))
            self._next = select


def _read(text: str, kind: str) -> Any:
    """Numbers stay text, for the game to check. A comma between digits is a decimal point in one number."""
    if kind not in ("number", "vector") or text[0].isalpha():
        return text
    if kind == "number":
        return as_number(text)
    return [as_number(part) for part in re.split(r"[\s,;]+", text.strip("[]() "))]
