"""The score, the controls and advice, around the edges of the picture."""

import functools
from collections.abc import Iterator

from engine.display.overlay import (
    BOTTOM,
    PAGE,
    TOP,
    TOP_LEFT,
    TOP_RIGHT,
    Box,
    Label,
    Overlay,
    Place,
    shortened,
    text_width,
    wrapped,
)
from engine.snapshot import Score
from games.referee.scoring import SEATS
from ui.theme import ACCENT, DARK_INK, INK, PANEL, QUIET_INK, WARNING

Controls = tuple[tuple[str, str], ...]  # a key, and what it does

MARGIN = 14
CARD_WIDTH, CARD_HEIGHT = 148, 96
CARD = TOP_LEFT.moved(MARGIN + CARD_WIDTH / 2, MARGIN + CARD_HEIGHT / 2)
BANNER_WIDTH = PAGE[0] - 2 * (CARD_WIDTH + 2 * MARGIN)  # what the two cards leave free
BANNER_PADDING, LINE_PITCH = 7, 1.25
NAME_WIDTH = 62
KEY_SIZE, ACTION_SIZE = 11, 12
STRIP_HEIGHT = 30
CAP_PADDING, CAP_GAP, CONTROL_GAP = 12, 6, 16


@functools.lru_cache(maxsize=8)
def hud(
    title: str, score: Score, record: int, controls: Controls, hint: str = "", notice: str = ""
) -> Overlay:
    """`record` is the player's best ever. A `notice` is a warning, and stands above the `hint`."""
    record = max(record, score.best)
    if score.server:
        main, counts = _match(score), (("RALLY", score.rally), ("RECORD", record))
    elif score.balls is not None:
        main, counts = _count("POINTS", score.points[0], record), (("BALLS", score.balls), ("RECORD", record))
    else:
        main, counts = _count("RALLY", score.rally, record), (("BEST", score.best), ("RECORD", record))
    return (
        Box(CARD, CARD_WIDTH, CARD_HEIGHT, PANEL, 12),
        Label(shortened(title.upper(), 12, CARD_WIDTH - 16), CARD.moved(0, -31), 12, ACCENT),
        *main,
        *_small_card(counts),
        *banners(notice, hint, _outcome(score)),
        *key_strips(controls),
    )


def _count(name: str, count: int, record: int) -> Iterator[Label | Box]:
    yield Label(str(count), CARD.moved(0, 1), 48, ACCENT if count >= max(record, 2) else INK)
    yield Label(name, CARD.moved(0, 33), 10, QUIET_INK)


def _match(score: Score) -> Iterator[Label | Box]:
    """A row for each player: a dot for the server, games won, and points."""
    for row, (seat, name) in enumerate(zip(SEATS, score.names or ("You", "Opp."), strict=True)):
        line = CARD.moved(0, -3 + 30 * row)
        if score.server == seat and not score.winner:
            yield Box(line.moved(-62, 0), 8, 8, ACCENT, 4)
        size = 14 if text_width(name, 14) <= NAME_WIDTH else 11  # a long name is smaller, on two lines
        parts = wrapped(name, size, NAME_WIDTH, most_lines=2)
        for number, part in enumerate(parts):
            place = line.moved(-53, (size + 1) * (number - (len(parts) - 1) / 2))
            yield Label(part, place, size, ACCENT if score.winner == seat else INK, align=0.0)
        yield Label(str(score.games[row]), line.moved(21, 0), 15, QUIET_INK)
        yield Label(str(score.points[row]), line.moved(62, 0), 26, INK, align=1.0)


def _small_card(counts: tuple[tuple[str, int], ...]) -> Iterator[Label | Box]:
    height = 62
    centre = TOP_RIGHT.moved(-MARGIN - CARD_WIDTH / 2, MARGIN + height / 2)
    yield Box(centre, CARD_WIDTH, height, PANEL, 12)
    for (name, count), x in zip(counts, (-34, 32), strict=True):
        yield Label(str(count), centre.moved(x, -8), 24, INK)
        yield Label(name, centre.moved(x, 16), 10, QUIET_INK)


def _outcome(score: Score) -> str:
    if score.call or score.in_play or score.last is None:
        return score.call
    reason, hits = score.last.reason, score.last.hits
    return f"{reason[:1].upper()}{reason[1:]} · {hits} {'hit' if hits == 1 else 'hits'}"


def banners(notice: str, hint: str, outcome: str) -> Iterator[Label | Box]:
    """Hint and outcome share a panel, so that they end above the wall's scoreboard."""
    top = float(MARGIN)
    for fill, texts in ((WARNING, [(notice, 14, INK)]), (PANEL, [(hint, 20, INK), (outcome, 14, ACCENT)])):
        lines = [
            (line, size, ink)
            for text, size, ink in texts
            for line in wrapped(text, size, BANNER_WIDTH - 2 * size, most_lines=2)
        ]
        if lines:
            width = max(text_width(line, size) + 2 * size for line, size, _ in lines)
            height = sum(LINE_PITCH * size for _, size, _ in lines) + 2 * BANNER_PADDING
            yield Box(TOP.moved(0, top + height / 2), width, height, fill, 12)
            top += BANNER_PADDING
            for line, size, ink in lines:
                yield Label(line, TOP.moved(0, top + LINE_PITCH * size / 2), size, ink)
                top += LINE_PITCH * size
            top += BANNER_PADDING + 5


def key_strips(controls: Controls) -> Iterator[Label | Box]:
    """As many strips as the controls need, the last at the bottom."""
    strips: list[Controls] = []
    for control in controls:
        if strips and _strip_width((*strips[-1], control)) <= PAGE[0] - 2 * MARGIN:
            strips[-1] += (control,)
        else:
            strips.append((control,))
    for row, strip in enumerate(reversed(strips)):
        yield from _key_strip(strip, BOTTOM.moved(0, -8 - STRIP_HEIGHT / 2 - row * (STRIP_HEIGHT + 3)))


def _key_strip(controls: Controls, centre: Place) -> Iterator[Label | Box]:
    width = _strip_width(controls)
    yield Box(centre, width, STRIP_HEIGHT, PANEL, 10)
    left = (CONTROL_GAP - width) / 2
    for control in controls:
        key, action = control
        cap = _cap_width(key)
        yield Box(centre.moved(left + cap / 2, 0), cap, 18, "#e6ebf4", 4)
        yield Label(key, centre.moved(left + cap / 2, 0), KEY_SIZE, DARK_INK)
        yield Label(action, centre.moved(left + cap + CAP_GAP, 0), ACTION_SIZE, QUIET_INK, align=0.0)
        left += _strip_width((control,))


def _cap_width(key: str) -> float:
    return text_width(key, KEY_SIZE) + CAP_PADDING


def _strip_width(controls: Controls) -> float:
    return sum(
        _cap_width(key) + CAP_GAP + text_width(action, ACTION_SIZE) + CONTROL_GAP for key, action in controls
    )
