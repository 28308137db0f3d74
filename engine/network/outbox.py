"""A client's actions, held and sent again until they are seen in the room's order. None is taken twice."""

from collections.abc import Iterator

from engine.errors import UserError
from engine.network.protocol import Action

WINDOW = 64  # sent ahead of the last that was seen
MOST_WAITING = 4096
SEND_AGAIN_S = 0.5


class Outbox:
    def __init__(self) -> None:
        self._actions: dict[int, Action] = {}  # by serial
        self._last = self._sent = 0
        self._progress_s = 0.0

    def __iter__(self) -> Iterator[Action]:
        return iter(self._actions.values())

    def __len__(self) -> int:
        return len(self._actions)

    def add(self, *actions: Action) -> None:
        if len(self._actions) + len(actions) > MOST_WAITING:
            raise UserError(f"{MOST_WAITING} events are waiting for the hub; send fewer, or poll more often")
        for action in actions:
            self._last += 1
            self._actions[self._last] = action

    def settle(self, serial: int, now_s: float) -> Action | None:
        """All up to this one have been ordered."""
        action = self._actions.get(serial)
        for settled in range(next(iter(self._actions), serial + 1), serial + 1):
            del self._actions[settled]
            self._progress_s = now_s
        return action

    def clear(self) -> None:
        self._actions.clear()

    def rewind(self) -> None:
        self._sent = 0

    def due(self, now_s: float) -> Iterator[tuple[int, int, Action]]:
        """What to send now: its serial, the serial that must be taken before it, and the action."""
        if not self._actions:
            return
        first = next(iter(self._actions))
        if self._sent < first or now_s - self._progress_s > SEND_AGAIN_S:
            self._sent, self._progress_s = first - 1, now_s
        for serial in range(self._sent + 1, min(first + WINDOW, self._last + 1)):
            yield serial, serial - 1 if serial > first else 0, self._actions[serial]
            self._sent = serial
