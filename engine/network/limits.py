"""How much of a hub one seat may use."""

import math
from dataclasses import dataclass, field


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


@dataclass(slots=True)
class Limits:
    requests: Allowance = field(default_factory=lambda: Allowance(500, 250))  # of any kind, valid or not
    poses: Allowance = field(default_factory=lambda: Allowance(31, 15))
    voice_bytes: Allowance = field(default_factory=lambda: Allowance(5000, 5000))
    lines: Allowance = field(default_factory=lambda: Allowance(1, 5))  # of chat
    actions: Allowance = field(
        default_factory=lambda: Allowance(100, 200)
    )  # each 400 bytes count as one more
    sent_bytes: Allowance = field(default_factory=lambda: Allowance(4e6, 1e6))  # downloads and catching up
    work_s: Allowance = field(
        default_factory=lambda: Allowance(0.1, 0.25)
    )  # processor time for edits and snapshots
