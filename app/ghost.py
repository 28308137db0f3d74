"""The body that a recording's samples would have given with fewer, or other, sensors."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from engine.errors import UserError
from engine.events import TICK_HZ, PlaceTracker, Role, UsePlayer, UseSensors
from engine.properties import checked
from engine.snapshot import Body, Evidence, Segment, Snapshot
from engine.spatial.pose import Pose, compose, invert
from engine.spatial.rotation import NO_ROTATION
from engine.spatial.vector import ZERO
from tracking.player import Player
from tracking.recording.reader import Recording
from tracking.rig import Rig
from tracking.roles import with_spares
from tracking.table import sensors_of

BESIDE_M = 0.9  # to the left of the original


class Ghost:
    """Solved as far as has been asked for. It is laid on the original by their hands, which both measure."""

    def __init__(self, recording: Recording, roles: Sequence[Role], source: str) -> None:
        self.roles, self._source = roles, source
        self._inputs, self._bodies = recording.inputs(), list[Body | None]()
        self._rig = Rig(checked((recording.setup or {}).get("player"), Player, f"{source}: player"), ZERO)
        self._present = sensors_of(recording.samples())

    def beside(self, snapshot: Snapshot, tick: int) -> Snapshot:
        while len(self._bodies) <= tick:
            self._bodies.append(self._solve_next())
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

    def _solve_next(self) -> Body | None:
        samples, edits = next(self._inputs)
        for edit in edits:
            if isinstance(edit, UseSensors):
                worn = with_spares(self._present, edit.roles)
                if missing := [role for role in self.roles if role not in worn.values()]:
                    raise UserError(
                        f"{self._source} has no {missing[0]} sensor, only {', '.join(worn.values())}"
                    )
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
