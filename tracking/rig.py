"""From a tracker's samples to a body and a racquet on the court, tick by tick."""

import math
from collections import defaultdict, deque
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

import msgspec

from engine.events import TICK_HZ, TICK_S, Role, Sample, UseSensors
from engine.properties import about, quantity
from engine.snapshot import Body, Evidence, Segment
from engine.spatial.pose import ORIGIN, Pose, apply, blend, compose, invert
from engine.spatial.rotation import from_heading, heading, rotate
from engine.spatial.vector import RIGHT, ZERO, Vector, add, add_scaled, distance, ease, scale, sub
from tracking.align import GLITCH_MPS, Aligner
from tracking.arm.model import ArmModel
from tracking.catch_up import CatchUp
from tracking.player import Player
from tracking.smoothing import Smoother

# From the waist of the standard body, as it stands ready.
CHEST_M: Vector = (0.0, 0.42, 0.0)
HEAD_M: Vector = (0.0, 0.60, 0.0)
WRIST_M: Vector = (0.25, 0.25, -0.3)
WAIT_FOR_SENSORS_S = 0.2  # centring waits this long for those besides the hand
GLIDE_S = 0.5  # from where one source had the body to where the next has it


class Tracking(msgspec.Struct, frozen=True):
    """How samples become the avatar. A study varies these."""

    smoothing: Annotated[bool, about("calm a resting sensor")] = True
    prediction: Annotated[bool, about("draw a live player where they will be when the frame is seen")] = True
    delay_s: Annotated[float, quantity("s", 0, 1, "added between the sensors and the avatar")] = 0.0
    visible: Annotated[Literal["body", "hand", "racquet"], about("how much of the avatar is drawn")] = "body"


class Avatar(NamedTuple):
    sensors: Mapping[Role, Pose]  # room_from_sensor
    body: Body
    racquet: Pose
    jumped: bool = False  # the racquet did not travel here from its last pose, so hits nothing on the way
    carried: Vector = ZERO  # how far footwork has moved the whole player since the last tick


class Poser:
    """Poses one player's body and racquet from sensors that are already aligned, and in the room."""

    def __init__(self, player: Player) -> None:
        self.arm = ArmModel(player)
        self.sensor_from_racquet = compose(invert(player.mount("hand")), player.hand_from_racquet())

    def pose(self, time_s: float, sensors: Mapping[Role, Pose], settings: Tracking) -> Avatar:
        body = self.arm.solve(time_s, sensors)
        if settings.visible != "body":
            shown = Segment.HAND if settings.visible == "hand" else None
            evidence = tuple(body.evidence[part] if part == shown else Evidence.GUESSED for part in Segment)
            body = msgspec.structs.replace(body, evidence=evidence)
        return Avatar(sensors, body, compose(sensors["hand"], self.sensor_from_racquet))


class Rig:
    def __init__(self, player: Player, waist: Vector) -> None:
        self.settings = Tracking()
        self.roles: dict[str, Role] = {}
        self.in_room = False
        self.room_from_tracker: Pose | None = None  # None until the court has been centred
        self.tracker_from_head: Pose | None = None  # of its sensor, when that was last heard from
        self._waist, self._level_from_tracker = waist, ORIGIN
        self._waiting_since_s = math.inf
        self._pointing = self._fixed = False
        self._tracker_from_start = ORIGIN  # the room, as it lay when it was centred
        self._spot, self._carried = waist, ZERO  # the spot is in the tracker's frame
        self._last: Avatar | None = None
        self._glide_from: Mapping[Role, Pose] = {}
        self._glided_s = 0.0
        self._delayed: deque[Avatar] = deque()
        self.use_player(player)
        self.forget()

    def use_player(self, player: Player) -> None:
        self.player, self._poser, self._jumped = player, Poser(player), True

    def use_sensors(self, edit: UseSensors) -> None:
        if edit.new_source or edit.in_room != self.in_room:
            self.room_from_tracker = ORIGIN if edit.in_room else None
            self._level_from_tracker, self._waiting_since_s, self._pointing = ORIGIN, math.inf, False
            self._fixed, self.tracker_from_head = False, None
            self._glide_from, self._glided_s = self._last.sensors if self._last else {}, 0.0
            self.forget()
        for sensor, role in self.roles.items():
            if edit.roles.get(sensor) != role:
                self._aligner.forget(role)
        self.roles, self.in_room = edit.roles, edit.in_room

    def forget(self) -> None:
        """Drop all samples so far, so that the next ones are not joined to them."""
        self._aligner, self._catch_up = Aligner(), CatchUp()
        self._smoothers: dict[str, Smoother] = defaultdict(Smoother)

    def place(self, room_from_tracker: Pose, fixed: bool = False) -> None:
        """Centring keeps this tilt, and with the hand alone this heading. If `fixed`, it keeps it all."""
        if not self.in_room:
            self._fixed = fixed
            self._level_from_tracker, self.room_from_tracker, self._pointing = room_from_tracker, None, False

    def recentre(self) -> None:
        if not self.in_room:
            self.room_from_tracker, self._pointing = None, True

    @property
    def stands_at(self) -> Vector:
        """Where the player's head or chest is. With the hand alone, the spot that was centred on."""
        if self._last and "head" in self._last.sensors:
            x, _, z = self._last.body.poses[Segment.HEAD, :3].tolist()
        elif self._last and "back" in self._last.sensors:
            x, _, z = self._last.body.poses[Segment.CHEST, :3].tolist()
        else:
            return self.spot
        return add((x, self._waist[1], z), self._carried)

    @property
    def spot(self) -> Vector:
        """Where on the court the place is now at which the player's waist was centred."""
        if self.in_room or self.room_from_tracker is None:
            return self._waist
        return apply(self.room_from_tracker, self._spot)

    @property
    def travelled(self) -> Pose:
        """How the player has been carried and turned since the court was centred."""
        if self.in_room or self.room_from_tracker is None:
            return ORIGIN
        return compose(self.room_from_tracker, self._tracker_from_start)

    def carry(self, step: Vector, jump: bool = False) -> None:
        """Move the whole player across the court. It is no part of a swing."""
        if self.room_from_tracker and not self.in_room:
            position, rotation = self.room_from_tracker
            self.room_from_tracker = Pose(add(position, step), rotation)
            self._carried = add(self._carried, step)
            if jump:
                self._jumped = True
                self._poser.arm.reset()

    def turn(self, angle_rad: float) -> None:
        """To the left, about the head."""
        if self.room_from_tracker and not self.in_room:
            head, rotation = self.stands_at, from_heading(angle_rad)
            about_head = Pose(sub(head, rotate(rotation, head)), rotation)
            self.room_from_tracker = compose(about_head, self.room_from_tracker)
            self.carry(ZERO, jump=True)

    def add(self, sample: Sample) -> None:
        role, pose = self.roles.get(sample.sensor), sample.pose
        if role is None:
            return
        if self.settings.smoothing and not self.in_room:
            pose = self._smoothers[sample.sensor].smooth(sample.time_s, pose)
        if self._aligner.add(role, sample.time_s, pose) and role == "hand":
            self._jumped, self._catch_up = True, CatchUp()

    def avatar(self, time_s: float) -> Avatar | None:
        """Call once a tick. None while the hand is not tracked."""
        sensors = self._sensors(time_s)
        if sensors is None:
            return None
        if self._glide_from:
            sensors = self._glided(sensors)
        avatar = self._poser.pose(time_s, sensors, self.settings)
        if self._jumped or not self._last or _is_glitch(self._last, avatar):
            avatar = avatar._replace(jumped=True)
        if self._carried is not ZERO:
            avatar, self._carried = avatar._replace(carried=self._carried), ZERO
        self._last, self._jumped = avatar, False
        return self._late(avatar) if self.settings.delay_s or self._delayed else avatar

    def _sensors(self, time_s: float) -> dict[Role, Pose] | None:
        sensors = self._aligner.at(time_s)
        self.tracker_from_head = sensors.get("head", self.tracker_from_head)
        if "hand" not in sensors:
            return None
        if self.in_room:
            return sensors
        sensors["hand"] = self._catch_up.follow(time_s, sensors["hand"], self._aligner.newest_s("hand"))
        if self.room_from_tracker is None:
            self._waiting_since_s = min(self._waiting_since_s, time_s)
            if len(sensors) < len(self.roles) and time_s < self._waiting_since_s + WAIT_FOR_SENSORS_S:
                return None
            self.room_from_tracker, self._jumped = self._centred(sensors), True
            self._spot = apply(invert(self.room_from_tracker), self._waist)
            if self._fixed:
                self.room_from_tracker = self._level_from_tracker
            self._tracker_from_start = invert(self.room_from_tracker)
            if not self._glide_from:
                self._poser.arm.reset()
        return {role: compose(self.room_from_tracker, pose) for role, pose in sensors.items()}

    def _glided(self, sensors: dict[Role, Pose]) -> dict[Role, Pose]:
        start, self._jumped = self._glide_from, True
        self._glided_s += TICK_S
        if self._glided_s >= GLIDE_S:
            self._glide_from = {}
        share = ease(self._glided_s / GLIDE_S)
        return {role: blend(start.get(role, pose), pose, share) for role, pose in sensors.items()}

    def _late(self, avatar: Avatar) -> Avatar:
        wanted = round(self.settings.delay_s * TICK_HZ)
        self._delayed.append(avatar)
        if len(self._delayed) <= wanted:
            return self._delayed[0]
        avatar = self._delayed.popleft()
        while len(self._delayed) > wanted:  # the delay has been shortened
            avatar = self._delayed.popleft()._replace(jumped=True)
        return avatar

    def _centred(self, sensors: Mapping[Role, Pose]) -> Pose:
        """room_from_tracker, such that the player stands ready at the waist and faces the front wall."""
        role: Role = "back" if "back" in sensors else "head" if "head" in sensors else "hand"
        sensor = compose(self._level_from_tracker, sensors[role])
        segment = compose(sensor, invert(self.player.mount(role)))
        x, y, z = {"back": CHEST_M, "head": HEAD_M, "hand": WRIST_M}[role]
        heading_rad = heading(segment.rotation)
        if role == "hand":  # a hand faces nowhere, unless the player points the racquet and presses the key
            shaft = rotate(compose(sensor, self._poser.sensor_from_racquet).rotation, RIGHT)
            heading_rad = math.atan2(-shaft[0], -shaft[2]) if self._pointing and abs(shaft[1]) < 0.8 else 0.0
        place = add_scaled(self._waist, (self.player.side * x, y, z), self.player.size)
        turn = Pose(place, from_heading(-heading_rad))
        return compose(
            Pose(apply(turn, scale(segment.position, -1)), turn.rotation), self._level_from_tracker
        )


def _is_glitch(before: Avatar, after: Avatar) -> bool:
    """A sensor that only turns wildly can still fling the racquet."""
    return distance(before.racquet.position, after.racquet.position) > GLITCH_MPS * TICK_S
