"""Spoiling a good input: as bytes, as words, or as the tree that it encodes."""

import copy
import json
import math
import re
import tomllib

import msgspec
import tomlkit

NUMBERS = [0, 1, -1, 2, 255, 65536, 2**31, 2**53, 2**63 - 1, -(2**63), 0.5, 1e-300, 1e-9, 1e4, 1e9, 1e308]
NUMBERS += [-1e308, math.nan, math.inf, -math.inf]
TEXTS = [
    "",
    " ",
    ".",
    "..",
    "/",
    "~/",
    "a/b",
    "\0",
    "\n",
    "é",
    "²",
    "鍵",
    "x" * 5000,
    "1",
    "nan",
    "{0}%s",
    "[",
    "*",
]
ODD = [*NUMBERS, *TEXTS, None, True, [], {}, [[]], [{}], [0, 0, 0], [0, 0, 0, 0], {"name": 1}]
WORDS = [
    str(each).encode() for each in (*NUMBERS, *TEXTS, "9" * 5000, "1e999", '"', ",", ";", "\t", "{", "}")
]
WORDS += [b"\xff", b"\\ud800", b"[" * 5000]
WORD = re.compile(rb"[\w.+-]+|\W")


def as_bytes(data, chance):
    at, size = chance.randint(0, len(data)), chance.choice([1, 1, 1, 2, 4, 8, 64])
    elsewhere = chance.randint(0, len(data))
    new = chance.choice(
        [chance.randbytes(size), bytes(size), b"\xff" * size, data[elsewhere : elsewhere + size]]
    )
    return chance.choice(
        [data[:at] + new + data[at + size :]] * 5
        + [data[:at] + new + data[at:], data[:at] + data[at + size :], data[:at], data[at:]]
    )


def as_words(data, chance):
    """Half of the changes are near the start, where a file says what it holds."""
    by_line = chance.random() < 0.3
    parts = (data.splitlines(keepends=True) if by_line else WORD.findall(data)) or [b""]
    at = int(len(parts) * chance.random() ** chance.choice([1, 4]))
    others = [b"", parts[at] * 2, chance.choice(parts)]
    parts[at] = chance.choice(others if by_line or chance.random() < 0.4 else WORDS)
    return b"".join(parts)


def as_toml(data, chance):
    return tomlkit.dumps(_spoilt(tomllib.loads(data.decode()), chance)).encode()


def as_json(data, chance):
    return json.dumps(_spoilt(json.loads(data), chance)).encode()


def as_msgpack(data, chance):
    return msgspec.msgpack.encode(_spoilt(msgspec.msgpack.decode(data), chance))


TEXT = (as_words, as_words, as_words, as_bytes)
TOML = (as_toml, as_toml, as_toml, as_words)
JSON = (as_json, as_json, as_words, as_bytes)


def mutated(data, ways, chance):
    for _ in range(chance.choice([1, 1, 1, 2, 3, 6])):
        try:
            data = chance.choice(ways)(data, chance)
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
            continue  # it is no tree any more, or the format cannot say that value
    return data


def _spoilt(tree, chance):
    """One value is removed, doubled or replaced, mostly by another of its own type."""
    places = list(_places(tree))
    parent, key = chance.choice(places)
    old, share = parent[key], chance.random()
    pool = ODD if chance.random() < 0.6 else [its[at] for its, at in places]
    numbers = (int, float)
    alike = [new for new in pool if type(new) is type(old) or (type(new) in numbers and type(old) in numbers)]
    if share < 0.12:
        del parent[key]
    elif share < 0.2 and isinstance(parent, list):
        parent.insert(key, copy.deepcopy(old))
    elif share < 0.8 and isinstance(old, bytes):
        parent[key] = as_bytes(old, chance)
    else:
        parent[key] = copy.deepcopy(chance.choice(alike if alike and share < 0.8 else pool))
    return tree


def _places(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ():
        yield tree, key
        yield from _places(tree[key])
