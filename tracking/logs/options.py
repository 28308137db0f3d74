"""What the user can say about a log that does not say it itself."""

from collections.abc import Collection
from dataclasses import dataclass

from engine.errors import UserError

UNITS_PER_METRE = {"m": 1.0, "cm": 100.0, "mm": 1000.0, "in": 1 / 0.0254}
UNITS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
AXES = ("room", "tracker")
MIN_RATE_HZ, MAX_RATE_HZ = 1e-3, 1e5


@dataclass(frozen=True)
class LogOptions:
    units: str | None = None
    axes: str | None = None
    time_unit: str | None = None
    rate: float | None = None
    columns: str | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        self._choose("units", UNITS_PER_METRE)
        self._choose("axes", AXES)
        self._choose("time_unit", UNITS_PER_SECOND)
        if self.rate is not None and not MIN_RATE_HZ <= self.rate <= MAX_RATE_HZ:
            raise UserError(
                f"--rate is {self.rate:g}, but must be from {MIN_RATE_HZ:g} to {MAX_RATE_HZ:g} Hz"
            )

    def agree_with(self, known: "LogOptions", because: str) -> None:
        """Refuses an option that would be ignored, unless it only repeats what is known anyway."""
        for name, value in vars(self).items():
            if value not in (None, getattr(known, name)):
                raise UserError(f"{because}; leave out {_flag(name)}")

    def _choose(self, name: str, choices: Collection[str]) -> None:
        given = getattr(self, name)
        if given is None:
            return
        if given.lower() not in choices:
            raise UserError(f"{_flag(name)} is {given!r}; choose from {', '.join(choices)}")
        object.__setattr__(self, name, given.lower())


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
