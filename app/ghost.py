"""The body that a recording's samples would have given with fewer, or other, sensors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from engine.errors import UserError
from engine.events import ROLES, TICK_HZ, PlaceTracker, Role, UsePlayer, UseSensors
from engine.properties import checked
from engine.snapshot import Body, Evidence, Segment, Snapshot
from engine.spatial.pose import Pose, compose, invert
from engine.spatial.rotation import NO_ROTATION
from engine.spatial.vector import ZERO
from tracking.player import Player
from tracking.recording.reader import Recording
from tracking.rig import Rig
from tracking.roles import configurations, with_spares
from tracking.table import sensors_of

BESIDE_M = 0.9  # to the left of the original
TICKS_A_FRAME = 4 * TICK_HZ  # while catching up; more than the fastest replay passes in one


class Ghost:
    """Solved as far as has been asked for. It is laid on the original by their hands, which both measure."""

    def __init__(self, recording: Recording, roles: Sequence[Role], source: str) -> None:
        """With no roles there is nothing to show, until `next_roles`."""
        self._recording, self._source = recording, source
        if missing := [role for role in roles if role not in self._worn]:
            raise UserError(f"{source} has no {missing[0]} sensor, only {', '.join(self._worn)}")
        self._start(tuple(role for role in ROLES if role in roles))

    def next_roles(self) -> None:
        """Go on to the next set of sensors, and to none after the last."""
        sets = [(), *configurations(self._worn)]
        self._start(sets[(sets.index(self.roles) + 1) % len(sets)] if self.roles in sets else ())

    def catch_up(self, tick: int) -> None:
        """A frame's worth of the work, so that a long jump does not freeze the window."""
        self._solve_to(min(tick, len(self._bodies) + TICKS_A_FRAME))

    def is_behind(self, tick: int) -> bool:
        return bool(self.roles) and len(self._bodies) <= tick

    def beside(self, snapshot: Snapshot, tick: int) -> Snapshot:
        self._solve_to(tick)
        body = self._bodies[tick]
        if body is None or not snapshot.bodies:
            return snapshot
        own, original = (_poses(each)[Segment.HAND] for each in (body, snapshot.bodies[0]))
        onto = compose(Pose((-BESIDE_M, 0.0, 0.0), NO_ROTATION), compose(original, invert(own)))
        poses = np.array(
            [(*pose.position, *pose.rotation) for pose in (compose(onto, pose) for pose in _poses(body))]
        )
        evidence = tuple(max(evidence, Evidence.INFERRED) for evidence in body.evidence)
        return replace(snapshot, bodies=(*snapshot.bodies, replace(body, poses=poses, evidence=evidence)))

    @cached_property
    def _wearings(self) -> dict[int, dict[str, Role]]:
        """Where each sensor was, in use or not, by the tick from which that held."""
        history = self._recording.history()
        present = sensors_of(history.samples)
        changes = ((tick, edit) for tick, edit in history.edits if isinstance(edit, UseSensors))
        return {tick: with_spares(present, edit.roles) for tick, edit in changes if edit.roles}

    @property
    def _worn(self) -> list[Role]:
        return [role for role in ROLES if any(role in worn.values() for worn in self._wearings.values())]

    def _start(self, roles: tuple[Role, ...]) -> None:
        self.roles, self._inputs, self._bodies = roles, self._recording.inputs(), list[Body | None]()
        player = (self._recording.setup or {}).get("player")
        self._rig = Rig(checked(player, Player, f"{self._source}: player"), ZERO)

    def _solve_to(self, tick: int) -> None:
        while self.is_behind(tick):
            self._bodies.append(self._solve_next())

    def _solve_next(self) -> Body | None:
        samples, edits = next(self._inputs)
        for edit in edits:
            if isinstance(edit, UseSensors):
                worn = self._wearings.get(len(self._bodies), {})
                self._rig.use_sensors(
                    replace(edit, roles={s: role for s, role in worn.items() if role in self.roles})
                )
            elif isinstance(edit, UsePlayer):
                self._rig.use_player(checked(edit.player, Player, f"{self._source}: player"))
            elif isinstance(edit, PlaceTracker):
                self._rig.place(edit.room_from_tracker)
        for sample in samples:
            self._rig.add(sample)
        avatar = self._rig.avatar((len(self._bodies) + 1) / TICK_HZ)
        return avatar.body if avatar else None


def _poses(body: Body) -> list[Pose]:
    return [Pose((x, y, z), (qx, qy, qz, qw)) for x, y, z, qx, qy, qz, qw in body.poses.tolist()]
