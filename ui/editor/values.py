"""Changing one value by pointing: an object's property, or an interaction's parameter or binding."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from engine.errors import UserError
from engine.spatial.vector import clamp
from ui.editor.board import Button, Page, Row, in_rows
from ui.panel.fields import Field

if TYPE_CHECKING:
    from ui.editor.editor import Editor

COLOURS = (
    *("#f6f4ee", "#c9ced8", "#6f7b96", "#22355e", "#101725", "#d9a862", "#8a5a2b", "#ff7ac6"),
    *("#d8352a", "#e8552d", "#ffb92e", "#8ee06a", "#1f9d62", "#39c6f0", "#2050ff", "#a86bff"),
)
KEYPAD = ("789\b", "456-", "123.", "0\r")
KEY_NAMES = {"\b": "Erase", "\r": "Set", "-": "±"}
LONGEST_NUMBER = 14
WIDEST_LIMIT = 1e3  # a wider one is not worth stating


class Setting(NamedTuple):
    field: Field
    value: Any  # None if it is not stated
    put: Callable[[Any], None]  # None goes back to the default
    usual: Any = 0.0  # what to start from while the value is not stated, or is a binding
    bindings: Sequence[str] = ()
    colour: bool = False

    @property
    def bound(self) -> bool:
        return isinstance(self.value, str) and self.value in self.bindings

    @property
    def parts(self) -> list[float]:
        value = self.usual if self.value is None or self.bound else self.value
        return list(value) if isinstance(value, list | tuple) else [value] * self.field.parts


def shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(shown, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:z.4g}" if isinstance(value, float) else "not set" if value in (None, "") else str(value)


def stepped(value: float, field: Field, way: int) -> float:
    """The next round number, up or with -1 down."""
    low, high = -math.inf if field.low is None else field.low, math.inf if field.high is None else field.high
    size = max(abs(value) * (1 + 1e-6 * way * math.copysign(1, value)), 1e-9)
    decade = 10.0 ** math.floor(math.log10(size))
    step = decade * (0.1 if size < 2 * decade else 0.5)
    if low <= 0:  # or else it could never reach zero
        step = 0.1 if field.unit == "m" else max(step, 0.05 if high <= 1 else 0.1 if high <= 10 else 0.5)
    step = max(round(step), 1) if field.whole else step
    steps = math.floor(way * value / step + 1e-6) + 1
    result = clamp(round(way * steps * step, 9) + 0.0, low, high)
    return round(result) if field.whole else result


def setting_row(editor: "Editor", find: Callable[[], Setting]) -> Row:
    """`find` is called again whenever the world has changed."""
    setting = find()
    field, value = setting.field, setting.value
    label, page = field.key.replace("_", " "), partial(editor.open, ValuePage(editor, find))
    if field.control == "switch":
        return [Button(label, partial(setting.put, not value), field.about, shown(value))]
    if setting.colour and not setting.bound:
        return [Button(label, page, field.about, "", swatch=value)]
    stated = value is not None and not setting.bound
    detail = f"{shown(value)} {field.unit * stated}".strip()
    button = Button(label, page, field.about, detail, share=6)
    plain = field.control == "number" and field.parts == 1 and not setting.bound
    return [button, *_steppers(setting, 0)] if plain else [button]


def swatches(setting: Setting) -> list[Row | str]:
    now = str(setting.value).lower()
    return in_rows([Button("", partial(setting.put, c), c, swatch=c, lit=c == now) for c in COLOURS], 8)


def choices(setting: Setting) -> list[Button]:
    offered = [*[None] * setting.field.optional, *setting.field.choices]
    return [Button(shown(each), partial(setting.put, each), lit=each == setting.value) for each in offered]


class ValuePage:
    def __init__(self, editor: "Editor", find: Callable[[], Setting]) -> None:
        self._editor, self._find = editor, find
        self._part, self._typed = 0, ""

    def __call__(self) -> Page:
        setting = self._find()
        field, rows = setting.field, list[Row | str]()
        if field.control == "number":
            rows += [self._part_row(setting, part) for part in range(field.parts)]
            for keys in KEYPAD:
                rows.append([Button(KEY_NAMES.get(key, key), partial(self._type, key)) for key in keys])
        else:
            rows += swatches(setting) if setting.colour else in_rows(choices(setting), 1)
        if setting.bindings:
            hint = "Take the value from one of the two objects, or from the room, at every tick"
            bind = partial(self._editor.open, self._bindings)
            rows.append(
                [Button("Bind to", bind, hint, setting.value * setting.bound or "", lit=setting.bound)]
            )
        if field.control == "number" or setting.bindings:
            rows.append([Button("Default", partial(setting.put, None))])
        limits = f"In {field.unit}" * bool(field.unit)
        if field.low is not None and field.high is not None and field.high <= WIDEST_LIMIT:
            limits = f"From {field.low:g} to {field.high:g} {field.unit}".strip()
        typing = "Enter a number, then Set" * (field.control == "number")
        note = "".join(f"{part[0].upper()}{part[1:]}. " for part in (field.about, limits, typing) if part)
        return Page(
            field.key.replace("_", " "), note, rows, self._type if field.control == "number" else None
        )

    def _part_row(self, setting: Setting, part: int) -> Row:
        def choose() -> None:
            self._part, self._typed = part, ""

        text = "bound" if setting.bound else shown(setting.parts[part])
        detail = f"{self._typed}_" if self._typed and part == self._part else text
        label = ("value", ("first", "second")[part % 2], "xyz"[part])[setting.field.parts - 1]
        return [Button(label, choose, "", detail, lit=part == self._part, share=6), *_steppers(setting, part)]

    def _type(self, key: str) -> None:
        typed = self._typed
        if key == "\r" and typed:
            self._typed = ""
            try:
                number = float(typed)
            except ValueError:
                raise UserError(f'"{typed}" is not a number') from None
            setting = self._find()
            _put_part(setting, self._part, number)
            self._part = (self._part + 1) % setting.field.parts
        elif key == "\b":
            self._typed = typed[:-1]
        elif key == "-":
            self._typed = typed[1:] if typed.startswith("-") else f"-{typed}"
        elif key in "0123456789.,":
            self._typed = (typed + key.replace(",", "."))[:LONGEST_NUMBER]

    def _bindings(self) -> Page:
        def bind(binding: str) -> None:
            setting.put(binding)
            self._editor.back()

        setting = self._find()
        rows = [[Button(b, partial(bind, b), "", "", lit=b == setting.value)] for b in setting.bindings]
        actor, target = self._editor.chosen
        return Page(f"Bind {setting.field.key}", f'"from" is {actor}, and "to" is {target}.', rows)


def _steppers(setting: Setting, part: int) -> Row:
    return [
        Button(sign, partial(_put_part, setting, part, stepped(setting.parts[part], setting.field, way)))
        for sign, way in (("\N{MINUS SIGN}", -1), ("+", 1))
    ]


def _put_part(setting: Setting, part: int, number: float) -> None:
    parts = setting.parts
    parts[part] = number
    setting.put(parts if len(parts) > 1 else number)
