"""Bringing the text of a world file up to date, so that its comments and all that was not edited stay."""

import re
import tomllib
from dataclasses import dataclass
from typing import Any

import tomlkit
from msgspec.structs import replace

from app.editor.changes import KINDS, Head, Identity, Part, entries
from engine.properties import as_tables
from engine.world.editing import written
from engine.world.file import Room, Table
from games.file import COURT_KEYS, GameFile

HEADER = re.compile(r"""\s*\[\[?\s*["']?(\w+)["']?\s*([].])""")  # and whether a dot follows its first key
ASIDE = "#"  # the part of a block that is never edited: a comment that stands apart, or a stray inner table
WIDEST_LIST = 80  # letters; a longer list of tables gets a line for each


@dataclass
class Block:
    """A top-level table with the comments directly above it, which tomlkit gives to the one before."""

    part: str
    text: str

    def table(self) -> Table:
        return _inner(tomllib.loads(self.text), self.part)  # type: ignore[no-any-return]


def rewritten(text: str, old: GameFile, new: GameFile) -> str:
    """`old` is what the text says."""
    blocks, was, now = _blocks(text), entries(old), entries(new)
    stated = _stated(blocks)
    borrowed = [identity for identity in was if identity[0] == "object" and identity not in stated]
    if any(now.get(identity) != was[identity] for identity in borrowed):
        _write_court_out(blocks, old, borrowed)
        stated = _stated(blocks)
    for identity in (identity for identity in was | now if was.get(identity) != now.get(identity)):
        before, after = (_table(file, found.get(identity)) for file, found in ((old, was), (new, now)))
        if identity[0] == "" and (values := next((b for b in blocks if b.part == "values"), None)):
            before, after = _change_values(values, before or {}, after or {})
        if before is None:
            _add(blocks, identity[0], after or {})
        for block in stated.get(identity, ()):
            _change(block, identity, before or {}, after, now.get(identity))
    return "\n".join(block.text.strip("\n") + "\n" for block in blocks if block.text.strip())


def plain(text: str) -> str:
    """The same tables, with no comments and none of the writer's layout."""
    return tomlkit.dumps(tomllib.loads(text))


def _blocks(text: str) -> list[Block]:
    blocks, part, lines = [], "", list[str]()
    for line in text.replace("\r\n", "\n").split("\n"):
        header = HEADER.match(line)
        if header and (header[2] == "]" or header[1].lower() != part) and _is_whole("\n".join(lines)):
            own = len(lines)
            while own and lines[own - 1].lstrip().startswith("#"):
                own -= 1
            blocks += _parted(part, lines[:own])
            part, lines = header[1].lower() if header[2] == "]" else ASIDE, lines[own:]
        lines.append(line)
    return blocks + _parted(part, lines)


def _parted(part: str, lines: list[str]) -> list[Block]:
    """Comments after a table's last blank line are not about it, and outlive it."""
    end = len(lines)
    while end and lines[end - 1].lstrip()[:1] in ("", "#"):
        end -= 1
    end = next((at for at in range(end, len(lines)) if not lines[at].strip()), len(lines))
    if not _is_whole("\n".join(lines[:end])):  # they are the last lines of a string
        end = len(lines)
    return [Block(part, "\n".join(lines[:end]) + "\n"), Block(ASIDE, "\n".join(lines[end:]) + "\n")]


def _is_whole(text: str) -> bool:
    """If not, what looked like a header is inside a list or a string."""
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _stated(blocks: list[Block]) -> dict[Identity, list[Block]]:
    """Where each entry is written. A list of inline tables is in the head."""
    stated: dict[Identity, list[Block]] = {("", ()): blocks[:1]}
    head = blocks[0].table()
    for part in KINDS:
        inline = [(table, blocks[0]) for table in head.get(_key(head, part), ())]
        for table, block in inline + [(block.table(), block) for block in blocks if block.part == part]:
            stated.setdefault(_identity(part, table), []).append(block)
    return stated


def _identity(part: Part, table: Any) -> Identity:
    return part, tuple(
        table[_key(table, key)] for key in (("from", "to") if part == "interaction" else ("name",))
    )


def _table(file: GameFile, entry: Any) -> Table | None:
    if isinstance(entry, Head | Room):
        return {key: value for key, value in as_tables(entry).items() if value is not None}
    return entry and written(entry, file)


def _change(block: Block, identity: Identity, before: Table, after: Table | None, entry: Any) -> None:
    part, document = identity[0], tomlkit.parse(block.text)
    if part == block.part and after is None:
        block.text = ""
        return
    if part == block.part:
        _update(_inner(document, part), before, after or {}, entry)
    else:
        tables: Any = document[_key(document, part)]
        for index in reversed([n for n, table in enumerate(tables) if _identity(part, table) == identity]):
            if after is None:
                del tables[index]
            else:
                _update(tables[index], before, after, entry)
    block.text = document.as_string()


def _change_values(block: Block, before: Table, after: Table) -> tuple[Table, Table]:
    """Where the file has a [values] table. Returns the rest of its head, before and after."""
    document = tomlkit.parse(block.text)
    _update_values(_inner(document, "values"), before["values"], after["values"])
    block.text = document.as_string()
    return before | {"values": {}}, after | {"values": {}}


def _update_values(table: Any, before: Table, after: Table) -> None:
    for name in before.keys() - after.keys():
        table.pop(name, None)
    for name in (name for name in after if before.get(name) != after[name]):
        table[name] = _item(after[name])


def _update(table: Any, before: Table, after: Table, entry: Any) -> None:
    """A key that has gone back to its default stays written, with its comment, if it can be."""
    whole = as_tables(entry)
    for key in before | after:
        value, typed = after.get(key, whole.get(key)), _key(table, key)
        if before.get(key) == after.get(key):
            continue
        if value is None:
            table.pop(typed, None)
        elif isinstance(value, dict) and isinstance(table.get(typed), dict):
            _update_values(table[typed], before.get(key, {}), value)
        elif key in after or typed in table:
            table[typed] = _item(value)


def _add(blocks: list[Block], part: Part, table: Table, at: int | None = None) -> None:
    """After the others of its part, unless it is to be at some place among them."""
    head = blocks[0].table()
    if _key(head, part) in head:
        document = tomlkit.parse(blocks[0].text)
        tables: Any = document[_key(head, part)]
        tables.insert(len(tables) if at is None else at, _item(table))
        blocks[0].text = document.as_string()
        return
    places = [index for index, block in enumerate(blocks) if block.part == part]
    place = places[at] if at is not None and at < len(places) else max(places, default=len(blocks) - 1) + 1
    spelt = next((key for index in places for key in tomllib.loads(blocks[index].text)), part)
    body = tomlkit.dumps({key: _item(value) for key, value in table.items()})
    blocks.insert(place, Block(part, f"[[{spelt}]]\n{body}"))


def _write_court_out(blocks: list[Block], file: GameFile, borrowed: list[Identity]) -> None:
    """A court that has been edited is no longer the built-in one, so the file needs its own."""
    found = entries(file)
    for place, identity in enumerate(borrowed):
        _add(blocks, "object", written(found[identity], file), place)
    block = next((block for block in blocks if block.part == "game"), blocks[0])
    document = tomlkit.parse(block.text)
    game: Any = document[_key(document, "game")]
    game.pop(_key(game, "court"))
    for key, value in as_tables(replace(file.game, court=None)).items():
        if key in COURT_KEYS and value is not None and _key(game, key) not in game:
            game[key] = _item(value)
    block.text = document.as_string()


def _inner(document: Any, part: str) -> Any:
    table = document[_key(document, part)] if part else document
    return table[0] if isinstance(table, list) else table


def _key(table: Any, key: str) -> str:
    """As the file spells it."""
    return next((typed for typed in table if typed.lower() == key), key)


def _item(value: Any) -> Any:
    return tomlkit.value(_spelt(value, outermost=True))


def _spelt(value: Any, outermost: bool = False) -> str:
    """On one line, as people write it: 2 for 2.0, and spaces inside braces."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{tomlkit.key(key).as_string()} = {_spelt(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        items = [_spelt(item) for item in value]
        if outermost and len(", ".join(items)) > WIDEST_LIST:
            return "[\n" + "".join(f"    {item},\n" for item in items) + "]"
        return f"[{', '.join(items)}]"
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return str(tomlkit.item(int(value) if whole else value).as_string())
