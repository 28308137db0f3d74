"""The panel's colours, and the few kinds of widget that every page is made of."""

import tkinter
from collections.abc import Callable
from typing import Any, Protocol

import ttkbootstrap as ttk

from ui.panel.messages import AnyAction
from ui.theme import ACCENT, DARK_INK, INK, QUIET_INK

PAPER = "#151d2e"
HOVER = "#26324a"
SHADE = "#0b1220"
CHOSEN = "#31507f"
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
    app.bind_class("TCombobox", "<<ComboboxSelected>>", lambda event: event.widget.selection_clear())
    for wheel in ("<MouseWheel>", "<Button-4>", "<Button-5>"):  # scrolling a form must not change its choices
        app.unbind_class("TCombobox", wheel)
    body = ttk.nametofont("TkDefaultFont").actual()
    for name, larger, weight in (("title", 4, "bold"), ("heading", 1, "bold"), ("small", -1, "normal")):
        app.tk.call("font", "create", name, "-family", body["family"], "-size", body["size"] + larger)
        app.tk.call("font", "configure", name, "-weight", weight)
    app.style.configure(
        "Tab.Toolbutton", anchor="w", background=PAPER, foreground=QUIET_INK, relief="flat", borderwidth=0
    )
    app.style.map(
        "Tab.Toolbutton",
        background=[("selected", ACCENT), ("active", HOVER)],
        foreground=[("selected", DARK_INK)],
    )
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


def tab(parent: Any, text: str, value: object, variable: Any, command: Callable[[], object]) -> Any:
    """One of several, of which one is lit."""
    options = {"style": "Tab.Toolbutton", "padding": (14, 9)}
    return ttk.Radiobutton(parent, text=text, value=value, variable=variable, command=command, **options)


def table(parent: Any, columns: dict[str, int], opened: Callable[[], object]) -> Any:
    """A list or a tree, by its columns' headings and widths. A double click or Enter opens a row."""
    frame = ttk.Frame(parent).pack(fill="both", expand=True)
    tree = ttk.Treeview(frame, columns=list(columns)[1:], height=5, selectmode="browse")
    style = ttk.Style()
    style.configure("Treeview", rowheight=pixels(parent, 26))
    style.configure("Treeview.Heading", foreground=QUIET_INK, font="small")
    style.map("Treeview", background=[("selected", CHOSEN)], foreground=[("selected", INK)])
    tree.pack(side="left", fill="both", expand=True)
    for index, (text, width) in enumerate(columns.items()):
        tree.heading(f"#{index}", text=text, anchor="w")
        tree.column(f"#{index}", width=pixels(parent, width))
    bar = ttk.Scrollbar(frame, command=tree.yview, bootstyle="round")

    def scrolled(first: str, last: str) -> None:
        bar.set(first, last)
        if float(last) - float(first) < 1:
            bar.pack(side="right", fill="y", before=tree)
        else:
            bar.pack_forget()

    tree.configure(yscrollcommand=scrolled)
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
