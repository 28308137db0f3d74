"""The panel's colours, and the few kinds of widget that every page is made of."""

import tkinter
from collections.abc import Callable
from typing import Any, Protocol

import ttkbootstrap as ttk

from ui.panel.messages import AnyAction
from ui.theme import ACCENT, QUIET_INK

PAPER = "#151d2e"
SHADE = "#0b1220"
GOOD = "#3ecf8e"
BAD = "#ff6b5e"
IDLE = "#56637a"

Done = Callable[[str], None]  # is given the game's refusal, which is empty if all went well


class Act(Protocol):
    def __call__(self, action: AnyAction, done: Done | None = None) -> None: ...


def open_app(title: str) -> Any:
    colours = {"background": PAPER, "foreground": "#eef2f8"}
    ttk.Theme("backwall", ACCENT, GOOD, "#5aa9ff", ACCENT, BAD, neutral="#7d8aa3", dark=colours).register()
    app = ttk.App(title, "backwall-dark", iconphoto=None)
    body = ttk.nametofont("TkDefaultFont").actual()
    for name, larger, weight in (("title", 4, "bold"), ("heading", 1, "bold"), ("small", -1, "normal")):
        app.tk.call("font", "create", name, "-family", body["family"], "-size", body["size"] + larger)
        app.tk.call("font", "configure", name, "-weight", weight)
    return app


def pixels(widget: tkinter.Misc, count: float) -> int:
    """A length that is this many pixels on a screen of 96 to the inch."""
    return round(count * max(1.0, widget.winfo_fpixels("1i") / 96))


def heading(parent: Any, text: str, above: int = 0) -> Any:
    return ttk.Label(parent, text=text, font="heading").pack(anchor="w", pady=(above, 6))


def remark(parent: Any, text: str = "", width: int = 600, **options: Any) -> Any:
    options = {"font": "small", "foreground": QUIET_INK, **options}
    return ttk.Label(parent, text=text, wraplength=pixels(parent, width), **options)


def button(parent: Any, text: str, command: Callable[[], object], main: bool = False) -> Any:
    return ttk.Button(parent, text=text, command=command, bootstyle="primary" if main else "default")


def table(parent: Any, columns: dict[str, int], rows: int, opened: Callable[[], object]) -> Any:
    """A list or a tree, by its columns' headings and widths. A double click or Enter opens a row."""
    frame = ttk.Frame(parent).pack(fill="both", expand=True)
    tree = ttk.Treeview(frame, columns=list(columns)[1:], height=rows, selectmode="browse")
    tree.pack(side="left", fill="both", expand=True)
    for index, (text, width) in enumerate(columns.items()):
        tree.heading(f"#{index}", text=text, anchor="w")
        tree.column(f"#{index}", width=pixels(parent, width))
    bar = ttk.Scrollbar(frame, command=tree.yview, bootstyle="round").pack(side="right", fill="y")
    tree.configure(yscrollcommand=bar.set)
    for event in ("<Double-1>", "<Return>"):
        tree.bind(event, lambda _: (opened(), "break")[1])
    return tree


def put(widget: Any, **options: object) -> None:
    """Configure what differs, since Tk draws a widget again even when nothing does."""
    if changed := {key: value for key, value in options.items() if str(widget.cget(key)) != str(value)}:
        widget.configure(**changed)


def enable(widget: Any, enabled: object) -> None:
    put(widget, state="normal" if enabled else "disabled")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
