"""What a controller, a computer's `site node` and the application that it runs say to each other."""

from typing import Literal

import msgspec

from ui.panel.messages import Set, Sheet

Phase = Literal[
    "idle", "starting", "running", "paused", "stopping", "failed", "unreachable", "locked", "unknown"
]
ALIVE = ("starting", "running", "paused")
ABSENT = ("unreachable", "locked")  # only a controller says these, and "unknown"
PowerState = Literal["on", "off", "warming", "cooling", "unreachable", "unknown"]


class Order(msgspec.Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    pass


class Start(Order, frozen=True):
    application: str  # only a name: what it stands for is in the computer's own copy of the site


class Stop(Order, frozen=True):
    pass


class Pause(Order, frozen=True):
    paused: bool


class Do(Order, frozen=True):
    action: str


class Look(Order, frozen=True):
    """Changes nothing."""


AnyOrder = Start | Stop | Pause | Do | Set | Look


class Progress(msgspec.Struct, frozen=True):
    """An application's answer to an order. Only a primary has a world to offer."""

    refusal: str = ""
    paused: bool = False
    frames: int = 0
    problem: str = ""
    world: str = ""
    score: str = ""
    actions: tuple[str, ...] = ()
    sheets: dict[str, Sheet] = {}


class Status(msgspec.Struct, frozen=True):
    """A computer's answer to an order."""

    phase: Phase = "idle"
    application: str = ""
    refusal: str = ""
    errors: tuple[str, ...] = ()  # the last lines of the application's standard error
    progress: Progress = Progress()
    process: int | None = None  # the application's id
    version: Literal[1] = 1

    @property
    def trouble(self) -> str:
        """In one line."""
        if self.phase == "failed":
            return "".join(self.errors[-1:]).removeprefix("backwall: ")
        return self.refusal if self.phase in ABSENT else self.progress.problem


class Power(msgspec.Struct, frozen=True):
    """Of a projector or a switch."""

    state: PowerState = "unknown"
    problem: str = ""
    failed: bool = False  # it did not do what it was asked
