"""A headset as a tracker: its sensors are head, hand and offhand, in the runtime's stage space."""

import math
from collections import Counter
from typing import TYPE_CHECKING

from msgspec.structs import replace

from app.headset.settings import Alignment
from calibration.result import Calibration
from engine.display.xr.reading import SIDES, Reading, Side
from engine.events import Role, Sample
from engine.snapshot import RACQUET_SHAFT_M
from engine.spatial.pose import Pose, compose
from engine.spatial.rotation import NO_ROTATION, from_axes
from engine.spatial.vector import scale
from tracking.live.tracker import Health, LiveTracker
from tracking.live.watch import Watch
from tracking.player import Mount, Player

if TYPE_CHECKING:
    from app.headset.visor import Visor

# The controller is the racquet's handle. A grip pose's -Z runs up the handle, and its X is across the palm.
RACQUET_FROM_GRIP = {
    "right": Pose((-RACQUET_SHAFT_M, 0.0, 0.0), from_axes((0.0, 1.0, 0.0), (0.0, 0.0, -1.0))),
    "left": Pose((-RACQUET_SHAFT_M, 0.0, 0.0), from_axes((0.0, -1.0, 0.0), (0.0, 0.0, 1.0))),
}
UNALIGNED = Alignment(Pose((0.0, 1.0, 0.5), NO_ROTATION))  # a transmitter at the waist, behind the player


class HeadsetTracker:
    """With an `arm`, that tracker's stations take the place of the racquet hand's controller."""

    def __init__(
        self,
        visor: "Visor",
        side: Side,
        arm: LiveTracker | None = None,
        alignment: Alignment | None = None,
    ) -> None:
        self.side, self.arm, self.alignment = side, arm, alignment
        self.own: tuple[Role, ...] = ("head", "offhand") if arm else ("hand", "head", "offhand")
        self.visor, self._headset = visor, visor.headset
        self._latest = Reading(-math.inf)
        self.watch: Watch | None = None

    @property
    def title(self) -> str:
        return (
            f"{self.arm.title}, with {self._headset.description}" if self.arm else self._headset.description
        )

    @property
    def errors(self) -> Counter[str]:
        return self.arm.errors if self.arm else Counter()

    @property
    def damaged(self) -> int:
        return self.arm.damaged if self.arm else 0

    def read(self) -> list[Sample]:
        """Nothing while the headset is off or the runtime's menu is in front, so the game's clock stands."""
        readings = self._headset.readings(self._latest.time_s)
        self._latest = readings[-1] if readings else self._latest
        samples = [
            Sample(reading.time_s, role, pose, reading.time_s)
            for reading in readings
            for role, pose in self.poses(reading).items()
        ]
        if self.arm:
            samples = sorted(
                [*samples, *map(self._in_stage, self.arm.read())], key=lambda sample: sample.time_s
            )
        if not (self._headset.focused and self.stations()):
            return []
        return self.watch.passing(samples) if self.watch else samples

    def poses(self, reading: Reading) -> dict[str, Pose]:
        """Of those of the headset's own sensors that are tracked."""
        hand, offhand = reading.controller(self.side), reading.controller(_other(self.side))
        poses = {"head": reading.head, "offhand": offhand.grip, "hand": hand.grip}
        return {role: pose for role, pose in poses.items() if pose and role in self.own}

    def grips(self, since_s: float) -> list[tuple[float, Pose]]:
        """The racquet hand's controller, also where an arm has taken its place."""
        readings = self._headset.readings(since_s)
        return [(each.time_s, grip) for each in readings if (grip := each.controller(self.side).grip)]

    def health(self) -> Health:
        if self.arm and (health := self.arm.health()).message:
            return health
        if not self._headset.focused:
            return Health("lost", "Put on the headset")
        if self._latest.head is None:
            return Health("lost", "The headset has lost its place: turn on more light")
        if self.arm and not self.alignment:
            return Health("streaming", "The tracker is not aligned with the headset: see Set-up")
        if not (self.arm or self._latest.controller(self.side).grip):
            return Health("lost", f"The {self.side} controller is not tracked: wake it, and hold it in sight")
        return Health("streaming", "")

    def stations(self) -> tuple[str, ...]:
        if not self.arm:
            return self.own
        stations = self.arm.stations()
        return (*stations, *self.own) if stations else ()

    def flip(self) -> None:
        """Does nothing: a headset has no hemispheres, and aligning settles those of a tracker."""

    def close(self) -> None:
        if self.arm:
            self.arm.close()

    def fitted(self, player: Player) -> Player:
        """OpenXR says where its poses are on the body, so a profile's own mounts for them give way."""
        mounts = {
            "head": Mount(),
            "hand": _grip(player),
            "offhand": _grip(replace(player, hand=_other(player.hand))),
        }
        return replace(player, mounts=replace(player.mounts, **{role: mounts[role] for role in self.own}))

    def without_own(self, found: Calibration, before: Player) -> Calibration:
        """What is worth keeping of a calibration: the body, but not the headset's mounts or its place."""
        mounts = replace(found.player.mounts, **{role: getattr(before.mounts, role) for role in self.own})
        dropped = ("transmitter", *(f"{role}_sensor" for role in self.own))
        measures = {name: measure for name, measure in found.measures.items() if not name.startswith(dropped)}
        return Calibration(replace(found.player, mounts=mounts), measures)

    def _in_stage(self, sample: Sample) -> Sample:
        alignment, (position, rotation) = self.alignment or UNALIGNED, sample.pose
        pose = Pose(scale(position, -1.0) if alignment.mirrored else position, rotation)
        return sample._replace(pose=compose(alignment.stage_from_tracker, pose))


def _grip(player: Player) -> Mount:
    return Mount(*compose(player.hand_from_racquet(), RACQUET_FROM_GRIP[player.hand]))


def _other(side: Side) -> Side:
    return SIDES[side == "left"]
