"""What `join` reports when it ends."""

import json
from typing import Any

from app.result import Result


class Outcome(Result):
    """As for one game, with the hits and rallies of all of a stay's."""

    def __init__(self, games: list[Result], facts: dict[str, Any]) -> None:
        super().__init__()
        parts = [json.loads(game.as_json()) for game in games or [Result()]]
        hits, rallies = sum(part["hits"] for part in parts), [r for part in parts for r in part["rallies"]]
        self.facts: dict[str, Any] = parts[-1] | {"hits": hits, "rallies": rallies} | facts

    def as_text(self) -> str:
        facts = self.facts
        played = f"Hits: {facts['hits']}. Rallies: {len(facts['rallies'])}."
        return f"{facts['seconds']:.1f} s in the clubhouse. {played}"

    def as_json(self) -> str:
        return json.dumps(self.facts)
