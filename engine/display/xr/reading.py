"""What a headset and its controllers say at one instant, in the runtime's stage space."""

from enum import IntFlag
from typing import Literal, NamedTuple

from engine.spatial.pose import Pose

Side = Literal["left", "right"]
SIDES: tuple[Side, ...] = ("left", "right")


class Button(IntFlag):
    TRIGGER = 1
    MENU = 2
    CENTRE = 4


class Controller(NamedTuple):
    grip: Pose | None = None  # in the fist, -Z from little finger to thumb. None while it is not tracked
    aim: Pose | None = None  # it points along -Z
    buttons: int = 0
    stick: tuple[float, float] = (0.0, 0.0)  # right and forward, each from -1 to 1


class Reading(NamedTuple):
    time_s: float  # by `time.perf_counter`
    head: Pose | None = None  # between the eyes
    left: Controller = Controller()
    right: Controller = Controller()

    def controller(self, side: Side) -> Controller:
        return self.left if side == "left" else self.right
