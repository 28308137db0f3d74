"""The order of one participant's trials."""

import hashlib
from typing import NamedTuple

from app.study.protocol import Setting, Study


class Trial(NamedTuple):
    number: int  # from 1
    block: int  # from 1; 0 is practice
    setting: Setting
    seed: int


def williams_square(count: int) -> list[list[int]]:
    """Orders in which each condition comes in each place, and straight after each other, equally often."""
    first = [(place + 1) // 2 if place % 2 else -(place // 2) % count for place in range(count)]
    rows = [[(condition + row) % count for condition in first] for row in range(count)]
    return rows + [row[::-1] for row in rows] if count % 2 and count > 1 else rows


def plan(study: Study, order: int, participant: str) -> list[Trial]:
    """`order` is the square's row for the first block, from 1. Each later block takes the next row."""
    protocol, square = study.protocol, williams_square(len(study.settings))
    shuffled = sorted(study.settings, key=lambda setting: _drawn(protocol.seed, setting.name))
    steps = [(0, study.practice)] * protocol.practice + [
        (block + 1, shuffled[place])
        for block in range(protocol.blocks)
        for place in square[(order - 1 + block) % len(square)]
        for _ in range(protocol.trials)
    ]
    return [
        Trial(number, block, setting, _drawn(protocol.seed, participant, number))
        for number, (block, setting) in enumerate(steps, 1)
    ]


def _drawn(*parts: object) -> int:
    """31 random bits that are the same on any machine and in any release of Python."""
    return int.from_bytes(hashlib.sha256("/".join(map(str, parts)).encode()).digest()[:4]) >> 1
