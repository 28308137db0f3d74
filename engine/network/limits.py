"""How much of a hub one seat may use."""

import math
from dataclasses import dataclass


@dataclass(slots=True)
class Allowance:
    per_second: float
    most: float  # that may be saved up
    _clear_s: float = -math.inf  # when all that was spent will have been earned back

    def open(self, now_s: float) -> bool:
        return (self._clear_s - now_s) * self.per_second < self.most

    def spend(self, amount: float, now_s: float) -> bool:
        """Whether any was left. The last purchase may run into debt."""
        if allowed := self.open(now_s):
            self._clear_s = max(self._clear_s, now_s) + amount / self.per_second
        return allowed


class Limits:
    def __init__(self) -> None:
        self.requests = Allowance(500, 250)  # of any kind, valid or not
        self.poses = Allowance(31, 15)
        self.voice_bytes = Allowance(5000, 5000)
        self.lines = Allowance(1, 5)  # of chat
        self.actions = Allowance(100, 200)  # each 400 bytes count as one more
        self.sent_bytes = Allowance(4e6, 1e6)  # downloads and catching up
        self.work_s = Allowance(0.05, 0.25)  # processor time for making snapshots
