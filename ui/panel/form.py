"""A form made from descriptions of properties. It follows the game, except where a value is being typed."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import ttkbootstrap as ttk

from ui.panel.fields import Field
from ui.panel.look import BAD, PAPER, Act, pixels, put, remark, sentence
from ui.panel.messages import Set, Sheet
from ui.theme import ACCENT, QUIET_INK

WIDEST_SLIDER = 200  # over a wider range, one pixel would be too coarse a step
CONTROLS_PX = 300
UNSET = "not set"
COLOUR = re.compile(r"#[0-9a-fA-F]{6}")


def as_number(typed: str) -> str:
    """Still text, for the game to check."""
    number = typed.strip().replace(",", ".").removeprefix("+").removesuffix(".")
    return re.sub(r"^(-?)\.", r"\g<1>0.", number)


class Form:
    def __init__(self, frame: Any, name: str, fields: tuple[Field, ...], act: Act) -> None:
        self.fields = fields
        frame.columnconfigure(1, weight=1)
        self._rows = [Row(frame, 2 * index, name, field, act) for index, field in enumerate(fields)]

    def show(self, sheet: Sheet) -> None:
        for row in self._rows:
            key = row.field.key
            row.show(sheet.values[key], key in sheet.pending, sheet.notes.get(key, ""))

    def revert(self) -> None:
        for row in self._rows:
            row.revert()


class Row:
    def __init__(self, frame: Any, line: int, name: str, field: Field, act: Act) -> None:
        self.field, self._name, self._act = field, name, act
        self._value: Any = None  # as shown
        self._held = self._sent = False  # by the user's hand; until the game answers
        self._refusal = ""
        ranged = field.parts == 1 and field.low is not None and field.high is not None
        self._range = (
            f"from {field.low:g} to {field.high:g}" + ", or empty" * field.optional if ranged else ""
        )
        label = field.key.removesuffix(f"_{field.unit[:3]}").replace("_", " ")
        ttk.Label(frame, text=sentence(label)).grid(row=line, column=0, sticky="w", padx=(0, 12), pady=(5, 0))
        box = ttk.Frame(frame).grid(row=line, column=1, sticky="ew", pady=(5, 0))
        frame.columnconfigure(1, minsize=pixels(frame, CONTROLS_PX))
        self._unit = remark(frame, field.unit, width=60).grid(
            row=line, column=2, sticky="w", padx=6, pady=(5, 0)
        )
        self._note = remark(frame, width=CONTROLS_PX + 40).grid(
            row=line + 1, column=1, columnspan=2, sticky="w"
        )
        self._texts = [ttk.StringVar(box) for _ in range(field.parts)]
        self._controls = [self._control(box, text) for text in self._texts]
        self._slider = self._add_slider(box)

    def show(self, value: Any, pending: bool, note: str) -> None:
        if not (self._held or self._sent or self._refusal):
            self._value = value
            for text, shown in zip(self._texts, self._shown(), strict=True):
                if text.get() != shown:
                    text.set(shown)
            if self._slider:
                put(self._slider, value=float(value))
            if self.field.control == "text":
                swatch = COLOUR.fullmatch(value or "")
                put(self._unit, text=" " * 6 if swatch else "", background=value if swatch else PAPER)
        if self._refusal:
            self._say(self._refusal, BAD)
        elif pending:
            self._say("Takes effect when the game goes on", ACCENT)
        else:
            self._say(note or self.field.about or self._range, QUIET_INK)

    def revert(self) -> None:
        self._held = False
        self._mark("")

    def _control(self, box: Any, text: Any) -> Any:
        field = self.field
        if field.control == "switch" and not field.optional:
            switch = ttk.Checkbutton(box, variable=text, onvalue="true", offvalue="false", command=self._send)
            switch.configure(bootstyle="round toggle")
            return switch.pack(side="left", pady=4)
        if field.control in ("choice", "switch"):
            choices = [*[UNSET] * field.optional, *map(str, field.choices or ("true", "false"))]
            control = ttk.Combobox(box, textvariable=text, values=choices, state="readonly", width=4)
            control.bind("<<ComboboxSelected>>", lambda _: self._send())
        else:
            control = ttk.Entry(box, textvariable=text, width=6)
            handlers: dict[str, Callable[[], None]] = {
                **dict.fromkeys(("<FocusIn>", "<ButtonPress>", "<Key>"), self._hold),
                **dict.fromkeys(("<Return>", "<KP_Enter>", "<FocusOut>"), self._send),
                "<Escape>": self.revert,
            }
            for event, handler in handlers.items():
                control.bind(event, partial(lambda call, _: call(), handler))
        return control.pack(side="left", fill="x", expand=True, padx=(0, 3))

    def _add_slider(self, box: Any) -> Any:
        field = self.field
        if field.low is None or field.high is None or field.optional or field.parts > 1:
            return None
        if field.high - field.low > WIDEST_SLIDER:
            return None
        digits = 0 if field.whole else 2

        def moved(value: str) -> None:
            self._hold()
            self._texts[0].set(f"{round(float(value), digits):g}")

        self._controls[0].pack(expand=False)
        slider = ttk.Scale(box, from_=field.low, to=field.high, command=moved, takefocus=False)
        slider.bind("<ButtonRelease>", lambda _: self._send())
        return slider.pack(side="left", fill="x", expand=True, padx=(8, 3))

    def _hold(self) -> None:
        self._held = True

    def _parts(self) -> list[Any]:
        return [self._value] if self.field.parts == 1 else self._value or [None] * self.field.parts

    def _shown(self) -> list[str]:
        return [self._text(part) for part in self._parts()]

    def _text(self, value: Any) -> str:
        if value is None:
            return UNSET if self.field.control in ("choice", "switch") else ""
        if isinstance(value, float):
            return f"{round(value, 4):z.6g}"
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    def _send(self) -> None:
        """A part that was not typed over keeps all its digits."""
        self._held = False
        typed = [text.get() for text in self._texts]
        if typed == self._shown():
            self._mark("")
            return
        try:
            parts = [
                old if text == self._text(old) else self._read(text)
                for text, old in zip(typed, self._parts(), strict=True)
            ]
        except (ValueError, RecursionError):
            self._mark('this must be JSON, such as ["a", "b"] or [[0, 1], [2, 3]]')
            return
        several = len(parts) > 1 and any(part is not None for part in parts)
        self._sent = True
        self._act(Set(self._name, self.field.key, parts if several else parts[0]), self._mark)

    def _read(self, text: str) -> Any:
        if self.field.optional and text.strip() in ("", UNSET):
            return None
        if self.field.control == "number":
            return as_number(text)
        return json.loads(text) if self.field.control == "data" else text.strip()

    def _mark(self, refusal: str) -> None:
        self._sent = False
        if bool(refusal) != bool(self._refusal):
            for control in self._controls:
                control.state(["invalid" if refusal else "!invalid"])
        self._refusal = refusal

    def _say(self, text: str, colour: str) -> None:
        put(self._note, text=sentence(text), foreground=colour)
        if text and not self._note.winfo_manager():
            self._note.grid()
        elif not text and self._note.winfo_manager():
            self._note.grid_remove()
