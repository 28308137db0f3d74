"""The interaction matrix as a grid: a row for each object that acts, a column for each that is acted on."""

import tkinter
from functools import partial
from typing import Any

import ttkbootstrap as ttk

from ui.panel.cell_form import CellForm
from ui.panel.look import CHOSEN, HOVER, PAPER, SHADE, Act, button, enable, pixels, put, remark
from ui.panel.messages import Grid, Lists, MatrixAsk, SaveWorld, State, Undo
from ui.theme import ACCENT, INK

COLUMN_PX, ROW_PX = 100, 22
LETTERS = 14  # that a cell has room for
STEPS = {"Left": (0, -1), "Right": (0, 1), "Up": (-1, 0), "Down": (1, 0)}


class MatrixPage:
    def __init__(self, frame: Any, act: Act) -> None:
        self._grid: Grid | None = None
        self._cell: tuple[str, str] | None = None
        self._find = ttk.StringVar(frame)
        self._size = pixels(frame, COLUMN_PX), pixels(frame, ROW_PX)
        bar = ttk.Frame(frame).pack(fill="x")
        ttk.Label(bar, text="Names with").pack(side="left")
        ttk.Entry(bar, textvariable=self._find, width=14).pack(side="left", padx=8)
        self._save = button(bar, "Save the world", lambda: act(SaveWorld()), main=True).pack(side="right")
        self._redo = button(bar, "Redo", lambda: act(Undo(again=True))).pack(side="right", padx=6)
        self._undo = button(bar, "Undo", lambda: act(Undo())).pack(side="right")
        self._advice = remark(frame).pack(anchor="w", pady=4)
        self._form = CellForm(ttk.Frame(frame).pack(side="bottom", fill="x", pady=(6, 0)), act)
        self._add_canvases(ttk.Frame(frame).pack(fill="both", expand=True))

    def asked(self) -> MatrixAsk:
        return MatrixAsk(self._find.get()[:200], self._cell)

    def show(self, state: State, lists: Lists) -> None:
        grid, edits = state.grid, state.edits
        advice = "Each row acts on each column. Click a cell, or use the arrow keys."
        if grid and grid.left_out:
            advice = f"{grid.left_out} more objects are not shown: type parts of names, with commas between."
        put(self._advice, text=advice if state.game else "Start a game to see its matrix.")
        for widget, possible in zip((self._undo, self._redo, self._save), edits, strict=True):
            enable(widget, possible)
        if grid != self._grid and (grid or not state.game):
            self._grid = grid
            self._draw()
            self._form.show(grid.opened if grid else None)

    def _add_canvases(self, frame: Any) -> None:
        """The headings are canvases of their own, so that they stay in sight."""
        width, height = self._size
        frame.rowconfigure(1, weight=1)
        frame.columnconfigure(1, weight=1)

        def canvas(row: int, column: int, **size: int) -> tkinter.Canvas:
            made = tkinter.Canvas(frame, highlightthickness=0, **size)  # type: ignore[arg-type]
            made.configure(background=PAPER, xscrollincrement=width, yscrollincrement=height)
            made.grid(row=row, column=column, sticky="nsew")
            return made

        def scrolled(bar: Any, move_heading: Any, first: float, last: float) -> None:
            bar.set(first, last)
            move_heading(first)

        self._top, self._side = canvas(0, 1, height=height), canvas(1, 0, width=width, height=height)
        body = self._body = canvas(1, 1, width=width, height=height)
        across = ttk.Scrollbar(frame, orient="horizontal", command=body.xview, bootstyle="round")
        down = ttk.Scrollbar(frame, command=body.yview, bootstyle="round")
        across.grid(row=2, column=1, sticky="ew")
        down.grid(row=1, column=2, sticky="ns")
        body.configure(
            xscrollcommand=partial(scrolled, across, self._top.xview_moveto),
            yscrollcommand=partial(scrolled, down, self._side.yview_moveto),
            takefocus=True,
        )
        body.bind(
            "<Button-1>", lambda e: self._choose(body.canvasy(e.y) // height, body.canvasx(e.x) // width)
        )
        body.bind("<Key>", self._step)
        for wheel in ("<MouseWheel>", "<Button-4>", "<Button-5>"):
            body.bind(wheel, lambda e: body.yview_scroll(-1 if e.num == 4 or e.delta > 0 else 1, "units"))

    def _choose(self, row: float, column: float) -> None:
        self._body.focus_set()
        if (grid := self._grid) and 0 <= row < len(grid.actors) and 0 <= column < len(grid.targets):
            self._cell = grid.actors[int(row)], grid.targets[int(column)]
            self._draw()

    def _step(self, event: Any) -> None:
        grid, (actor, target) = self._grid, self._cell or ("", "")
        if grid and event.keysym in STEPS:
            shown = actor in grid.actors and target in grid.targets
            down, right = STEPS[event.keysym]
            row, column = (
                (grid.actors.index(actor) + down, grid.targets.index(target) + right) if shown else (0, 0)
            )
            self._choose(row, column)
            for view, move, at, count in (
                (self._body.yview, self._body.yview_scroll, row, len(grid.actors)),
                (self._body.xview, self._body.xview_scroll, column, len(grid.targets)),
            ):
                first, last = view()
                move((at + 1 > last * count + 0.01) - (at < first * count - 0.01), "units")

    def _draw(self) -> None:
        grid, (width, height) = self._grid or Grid([], [], [], 0, None), self._size
        right, bottom = width * len(grid.targets), height * len(grid.actors)
        for canvas in (self._top, self._side, self._body):
            canvas.delete("all")
            canvas.configure(scrollregion=(0, 0, right, bottom))
        actor, target = self._cell or ("", "")
        for column, name in enumerate(grid.targets):
            self._write(self._top, 0, column, name, ACCENT if name == target else INK)
        for row, (name, cells) in enumerate(zip(grid.actors, grid.cells, strict=True)):
            self._write(self._side, row, 0, name, ACCENT if name == actor else INK)
            for column, (other, (text, ink)) in enumerate(zip(grid.targets, cells, strict=True)):
                chosen, x, y = (name, other) == self._cell, column * width, row * height
                fill = CHOSEN if chosen else HOVER if name == other else SHADE
                outline = ACCENT if chosen else fill
                self._body.create_rectangle(
                    x + 1, y + 1, x + width - 2, y + height - 2, fill=fill, outline=outline
                )
                if text:
                    self._write(self._body, row, column, text, ink)

    def _write(self, canvas: tkinter.Canvas, row: int, column: int, text: str, ink: str) -> None:
        (width, height), text = self._size, text if len(text) <= LETTERS else f"{text[: LETTERS - 1]}…"
        canvas.create_text(
            column * width + 6, (row + 0.5) * height, text=text, fill=ink, anchor="w", font="small"
        )
