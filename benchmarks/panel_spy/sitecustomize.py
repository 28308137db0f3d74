"""On PYTHONPATH, this lets a script see where the real panel's widgets are. It changes none of them."""

import json
import os
import sys
from pathlib import Path


def _rows(tree, parent=""):
    for row in tree.get_children(parent):
        yield row
        yield from _rows(tree, row)


def _widgets(widget, window):
    if not widget.winfo_viewable():
        return
    kind, x, y = widget.winfo_class(), widget.winfo_rootx(), widget.winfo_rooty()
    if widget is widget.winfo_toplevel():
        window = widget.title()
    text = str(widget["text"]) if kind in ("TLabel", "TButton", "TRadiobutton") else ""
    text = widget.get() if kind in ("TEntry", "TCombobox") else text
    state = list(map(str, widget.state())) if kind in ("TEntry", "TButton", "TCheckbutton") else []
    choices = list(map(str, widget["values"])) if kind == "TCombobox" else []
    yield window, kind, text, x, y, widget.winfo_width(), widget.winfo_height(), state, choices
    for row in _rows(widget) if kind == "Treeview" else ():
        if box := widget.bbox(row):
            text = " | ".join([widget.item(row, "text"), *map(str, widget.item(row, "values"))])
            yield window, "Row", text, x + box[0], y + box[1], min(box[2], 300), box[3], [], []
    for child in widget.children.values():
        yield from _widgets(child, window)


def _spy(asking):
    import tkinter

    mainloop = tkinter.Tk.mainloop

    def answer(app):
        app.after(25, answer, app)
        if asking.exists():
            app.update_idletasks()
            asking.with_suffix(".json").write_text(json.dumps(list(_widgets(app, ""))))
            asking.unlink()

    tkinter.Tk.mainloop = lambda app: (answer(app), mainloop(app))


if "ui.panel" in sys.orig_argv:
    _spy(Path(os.environ["BACKWALL_PANEL_SPY"]))
