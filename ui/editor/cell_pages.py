"""One cell of the matrix: its list of interactions, and the parameters of each."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from engine.errors import UserError
from engine.events import SetCell
from engine.world.assets import SOUND_SUFFIXES
from engine.world.catalogue import interactions, settings
from engine.world.file import Table
from engine.world.matrix import ONCE
from engine.world.slots import OUTPUTS, Slot, is_binding
from ui.editor.board import Button, Page, Row
from ui.editor.lines import ink_of
from ui.editor.object_pages import files_beside, kind_of
from ui.editor.values import Setting, setting_row, shown
from ui.panel.fields import Field

if TYPE_CHECKING:
    from ui.editor.editor import Editor


def slot_field(key: str, slot: Slot, sounds: Sequence[str]) -> Field:
    if slot.kind in ("number", "vector"):
        parts = 3 if slot.kind == "vector" else 1
        return Field(key, "number", slot.description, False, parts, slot.unit, slot.low, slot.high)
    if slot.kind == "colour":
        return Field(key, "text", slot.description)
    offered = ("", *sounds) if slot.kind == "sound" else tuple(OUTPUTS)
    return Field(key, "choice", slot.description, choices=offered)


def summary(item: Table) -> str:
    """What is stated of an interaction."""
    return ", ".join(f"{key} {shown(value)}" for key, value in item.items() if key != "name")


class CellPage:
    def __init__(self, editor: "Editor", actor: str, target: str) -> None:
        self._editor, self._actor, self._target = editor, actor, target
        self._at = 0  # the item that the buttons act on

    @property
    def _list(self) -> list[Table]:
        return list(self._editor.world.matrix.cell(self._actor, self._target))

    def __call__(self) -> Page:
        editor, actor, target, do = self._editor, self._actor, self._target, self._list
        at = self._at = max(min(self._at, len(do) - 1), 0)

        def when(possible: object, action: Callable[..., None], *arguments: Any) -> Callable[[], None] | None:
            return partial(action, *arguments) if possible else None

        fits = editor.copied and editor.copied["name"] in [item["name"] for item in self._suited(False)]
        rows: list[Row | str] = [[self._item(index, item)] for index, item in enumerate(do)]
        rows += [
            *(() if do else ("Nothing yet.",)),
            [
                Button("Insert", partial(editor.open, partial(self._offers, False)), "After the lit one"),
                Button("Replace", when(do, editor.open, partial(self._offers, True))),
                Button("Delete", when(do, self._delete)),
            ],
            [
                Button("Up", when(at > 0, self._shift, -1), "The list runs from the top"),
                Button("Down", when(at < len(do) - 1, self._shift, 1), "The list runs from the top"),
                Button("Copy", when(do, self._copy), "To paste here, or into another cell"),
                Button("Paste", when(fits, self._put, editor.copied, False)),
            ],
            self._related(),
        ]
        if do and (keys := interactions()[do[at]["name"]].slots):
            rows.append(f"Parameters of {do[at]['name']}")
            rows += [setting_row(editor, partial(self._setting, at, do[at]["name"], key)) for key in keys]
        actor, target = (name if editor.has(name) else f"any {name}" for name in (actor, target))
        whom = "itself" if actor == target and editor.has(actor) else target
        return Page(f"{actor} on {whom}", f"What {actor} does to {whom}, in order.", rows)

    def _item(self, index: int, item: Table) -> Button:
        choose, about = partial(setattr, self, "_at", index), interactions()[item["name"]].description
        return Button(item["name"], choose, about, summary(item), ink_of([item]), index == self._at)

    def _related(self) -> Row:
        editor, actor, target = self._editor, self._actor, self._target
        world, own = editor.world, actor == target and editor.has(actor)
        stated = any((cell.actor, cell.target) == (actor, target) for cell in world.file.cells)
        kind = kind_of(world.leaves[target]) if target in world.leaves else ""
        general = (
            partial(editor.pair, "self" if own else actor, kind) if kind and not editor.has(kind) else None
        )
        swap = partial(editor.pair, target, actor) if actor not in ("room", "self", target) else None
        return [
            Button("Swap", swap, f"What {target} does to {actor}"),
            Button("All alike", general, f"The cell for any {kind}, unless it has one of its own"),
            Button("Default", partial(self._set, "reset", None) if stated else None, "As their types say"),
        ]

    def _offers(self, replacing: bool) -> Page:
        def choose(item: Table) -> None:
            self._put(item, replacing)
            self._editor.back()

        rows = [
            [Button(i["name"], partial(choose, i), interactions()[i["name"]].description, "", ink_of([i]))]
            for i in self._suited(replacing)
        ]
        note = (
            f"These suit {self._actor} and {self._target}." if rows else f"Nothing can act on {self._target}."
        )
        return Page("Replace with" if replacing else "Insert", note, rows)

    def _suited(self, replacing: bool) -> list[Table]:
        staying = [item["name"] for at, item in enumerate(self._list) if not (replacing and at == self._at)]
        offered = self._editor.world.matrix.offered(self._actor, self._target)
        return [item for item in offered if not (item["name"] in ONCE and item["name"] in staying)]

    def _set(self, words: str, do: Sequence[Table] | None) -> None:
        edit = SetCell(self._actor, self._target, None if do is None else tuple(do))
        self._editor.bench.do(f"{words} ({self._actor} on {self._target})", edit)

    def _put(self, item: Table, replacing: bool) -> None:
        do = self._list
        at = self._at if replacing else min(self._at + 1, len(do))
        do[at : at + replacing] = [item]
        self._set(f"insert {item['name']}", do)
        self._at = at

    def _delete(self) -> None:
        do = self._list
        self._set(f"delete {do.pop(self._at)['name']}", do)

    def _shift(self, way: int) -> None:
        do = self._list
        do.insert(self._at + way, do.pop(self._at))
        self._set("reorder", do)
        self._at += way

    def _copy(self) -> None:
        self._editor.copied = item = self._list[self._at]
        self._editor.say(f"Copied {item['name']}")

    def _setting(self, at: int, name: str, key: str) -> Setting:
        def put(value: Any) -> None:
            do[at] = {k: v for k, v in (do[at] | {key: value}).items() if v is not None}
            self._set(f"change {key} of {name}", do)

        world, do, slot = self._editor.world, self._list, interactions()[name].slots[key]
        if at >= len(do) or do[at]["name"] != name:
            raise UserError(f"{name} is no longer in this cell")
        plain = slot.kind in ("sound", "output")
        bindings = () if plain else world.matrix.bindings(self._actor, self._target, name, key)
        sounds = files_beside(world, SOUND_SUFFIXES) if slot.kind == "sound" else ()
        usual = float(slot.kind == "number") if is_binding(slot, slot.default) else slot.default
        field = slot_field(key, slot, sounds)
        return Setting(field, settings(do[at])[key], put, usual, bindings, slot.kind == "colour")
