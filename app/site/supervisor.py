"""An application's end of its line to the `site node` that started it."""

import os
from typing import TYPE_CHECKING, cast

from msgspec.structs import replace

from app.site.file import folded
from engine.children import parents_pipes
from engine.errors import UserError
from engine.events import Edit, Recentre, Serve
from ui.control.messages import AnyOrder, Do, Pause, Progress
from ui.panel.link import Link
from ui.panel.messages import Set, Sheet

if TYPE_CHECKING:
    from app.inspector import Inspector
    from app.match import Match

SUPERVISED = "BACKWALL_SUPERVISED"  # is set where standard input and output are that line
MOST_ORDER_BYTES = 1 << 16
MOST_SHEETS = 12
FIRST_KEYS = ("opponent", "difficulty", "pace", "racquet_size", "strict", "colour")
BUILDERS_KEYS = ("parent", "shared", "of", "room", "like")
ACTIONS: dict[str, Edit] = {"serve": Serve(), "recentre": Recentre()}


class Supervisor:
    def __init__(self, link: Link[AnyOrder]) -> None:
        self.paused = False  # while it is, go on drawing and polling, but do not tick
        self._link, self._frames = link, 0
        self._inspector: Inspector | None = None
        link.listen()

    @classmethod
    def attach(cls) -> "Supervisor | None":
        """None unless `site node` started this process. Call it before anything prints or starts a child."""
        if not os.environ.pop(SUPERVISED, None):
            return None
        return cls(Link(*parents_pipes(), cast(type[AnyOrder], AnyOrder), MOST_ORDER_BYTES))

    def poll(self, match: "Match | None" = None, problem: str = "") -> None:
        """Once a frame; it never waits. When told to stop, or left alone, it raises KeyboardInterrupt."""
        self._frames += 1
        order = self._link.receive()
        if order is None:
            if not self._link.open:
                raise KeyboardInterrupt
            return
        refusal = ""
        try:
            self._obey(order, match)
        except UserError as error:
            refusal = str(error)
        self._link.send(self._progress(match, refusal, problem))

    def _obey(self, order: AnyOrder, match: "Match | None") -> None:
        if isinstance(order, Pause):
            if match and self.paused and not order.paused:
                match.resume()
            self.paused = order.paused
        elif isinstance(order, Set | Do):
            if match is None:
                raise UserError("no game is being played just now")
            for edit in self._edits(order, match):
                match.post(edit)

    def _edits(self, order: Set | Do, match: "Match") -> list[Edit]:
        if isinstance(order, Set):
            return [*self._inspect(match).edits(order.name, order.key, order.value)]
        wanted, inspector = folded(order.action), self._inspect(match)
        for action in match.game.file.actions:
            if folded(action.name) == wanted:
                return [
                    e for each in action.settings() for e in inspector.edits(each.name, each.key, each.value)
                ]
        if wanted not in ACTIONS:
            raise UserError(f'there is no action "{order.action}"; choose from {", ".join(_actions(match))}')
        return [ACTIONS[wanted]]

    def _inspect(self, match: "Match") -> "Inspector":
        from app.inspector import Inspector

        if not (self._inspector and self._inspector.match is match):
            self._inspector = Inspector(match)
        return self._inspector

    def _progress(self, match: "Match | None", refusal: str, problem: str) -> Progress:
        if match is None:
            return Progress(refusal, self.paused, self._frames, problem)
        game, inspector = match.game, self._inspect(match)
        tagged = [item.name for item in game.file.objects if item.tags]
        names = [*dict.fromkeys(("game", "room", "tracking", game.ball, *tagged))][:MOST_SHEETS]
        sheets = {name: _adjustable(sheet) for name in names if (sheet := inspector.sheet(name))}
        score = f"Rally {game.snapshot.score.rally}, best {game.snapshot.score.best}"
        problem = problem or match.feed.notice()
        return Progress(
            refusal, self.paused, self._frames, problem, game.file.name, score, _actions(match), sheets
        )


def _actions(match: "Match") -> tuple[str, ...]:
    """A world's own takes the place of a usual one with its name."""
    own = [action.name for action in match.game.file.actions]
    return (*(name for name in ACTIONS if name not in map(folded, own)), *own)


def _adjustable(sheet: Sheet) -> Sheet:
    """Without the lists and links that a world is built from, but with the values that it declares."""
    fields = tuple(
        field
        for field in sorted(sheet.fields, key=lambda field: field.key not in FIRST_KEYS)
        if (sheet.values[field.key] if field.key == "values" else field.control != "data")
        and field.key not in BUILDERS_KEYS
    )
    return replace(sheet, fields=fields, values={field.key: sheet.values[field.key] for field in fields})
