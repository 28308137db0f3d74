"""What the control window is generated from, and what it works."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ui.control.messages import AnyOrder, Power, Progress, Status


class Device(NamedTuple):
    name: str
    detail: str


class Offer(NamedTuple):
    name: str
    summary: str
    computers: str


class Plan(NamedTuple):
    name: str
    computers: tuple[Device, ...]
    projectors: tuple[Device, ...]
    switches: tuple[Device, ...]
    applications: tuple[Offer, ...]


class Computers(Protocol):
    """Its methods may wait, and refuse with a UserError. So may that of `Mains`."""

    statuses: dict[str, Status]

    @property
    def primary(self) -> str | None: ...
    def start(self, name: str) -> None: ...
    def stop(self) -> None: ...
    def order(self, order: AnyOrder) -> Progress: ...


class Mains(Protocol):
    powers: dict[str, Power]

    def switch(self, names: Sequence[str], on: bool) -> None: ...
