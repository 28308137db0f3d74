"""Leading the player through calibration, finding which station is where, or aligning two trackers."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from app.feeds import Tracker
from app.headset import alignment
from app.headset.tracker import HeadsetTracker
from app.memory import recall
from app.session import Session
from app.source import Choice, Source
from app.viewing import Viewing
from calibration.guide import PATIENCE_S, Guide
from calibration.postures import HANGING, demonstration, swinging
from calibration.result import Calibration
from calibration.stations import WAVE, StationFinder
from engine.errors import UserError
from engine.events import Role, Sample
from engine.snapshot import Body, Score, Snapshot
from engine.spatial.pose import Pose
from engine.world.file import WorldFile
from engine.world.objects import Floor, Racquet
from engine.world.world import World
from games.rules import Rules
from tracking.align import Aligner
from tracking.player import Player

if TYPE_CHECKING:
    from app.screen import Screen

FLOOR = Floor(name="floor", size=(3.0, 3.0))
FROM_BEHIND = Rules(camera=(1.7, 1.9, 2.9), look_at=(0.0, 1.15, 0.0))  # so that right is right
ALIGNING = (
    "Hold the {} controller in the hand that wears the sensor. Draw big, slow circles, and turn your wrist."
)
ALIGNING_PATH_M = 5.0


class Prompt(NamedTuple):
    instruction: str
    progress: float
    body: Body
    notice: str
    racquet: Pose | None = None


Show = Callable[[Prompt], None]


def calibrate_body(source: Source, player: Player, show: Show) -> Calibration:
    tracker = _answering(source, player, show)
    roles, aligner = source.roles(), Aligner()
    put_down = "offhand" if source.headset else None  # the second controller may be
    guide = Guide(source.fitted(player), [role for role in roles.values() if role != put_down])
    while not guide.done:
        for sample in tracker.read():
            if role := roles.get(sample.sensor):
                aligner.add(role, sample.time_s, sample.pose)
            if role == "hand":
                guide.feed(sample.time_s, aligner.at(sample.time_s))
        notice = tracker.health().message
        show(Prompt(guide.instruction, guide.progress, guide.demonstration, notice, guide.racquet))
    if guide.result is None:
        raise UserError(f"{guide.failure}. The profile stays as it was")
    return source.headset.without_own(guide.result, player) if source.headset else guide.result


def calibrate_alone(choice: Choice, player: Player, viewing: Viewing) -> Calibration:
    """For the `calibrate` command, with no game around it."""
    memory = recall()
    with (
        viewing.with_tracker(choice.kind).screen(memory) as screen,
        closing(Session(choice, None, memory, screen.visor if screen else None)) as session,
    ):
        if session.source.headset:
            session.source.headset.side = player.hand
        found = calibrate_body(session.source, player, in_window(screen) if screen else in_terminal())
        if found.room_from_tracker:
            session.place_tracker(found.room_from_tracker)
        return found


def find_stations(source: Source, player: Player, show: Show) -> dict[str, Role]:
    tracker, finder = _answering(source, player, show), StationFinder()
    while not finder.done:
        for sample in tracker.read():
            if sample.sensor.isdigit():
                finder.feed(sample)
        posture = swinging(time.perf_counter()) if finder.instruction == WAVE else HANGING
        body = demonstration(player, posture)
        show(Prompt(finder.instruction, finder.progress, body, tracker.health().message))
    if finder.result is None:
        raise UserError(str(finder.failure))
    return finder.result


def align(source: Source, player: Player, show: Show) -> alignment.Fit:
    """Find where a serial tracker's transmitter stands in the headset's space."""
    tracker = _answering(source, player, show)
    if not (isinstance(tracker, HeadsetTracker) and tracker.arm):
        raise UserError("aligning needs a headset and another tracker; use --display hmd with --tracker")
    roles, sensor, grips = source.roles(), list[Sample](), list[Sample]()
    began_s = heard_s = time.perf_counter()
    path_m = 0.0
    while path_m < ALIGNING_PATH_M:
        sensor += [sample for sample in tracker.arm.read() if roles.get(sample.sensor) == "hand"]
        for time_s, grip in tracker.grips(heard_s):
            path_m += math.dist(grip.position, grips[-1].pose.position) if grips else 0.0
            grips.append(Sample(time_s, "hand", grip, time_s))
            heard_s = time_s
        if path_m >= ALIGNING_PATH_M and alignment.spread_m(grips) < alignment.ENOUGH_SPREAD_M:
            path_m = 0.5 * ALIGNING_PATH_M  # lively but narrow, so ask for some more
        if (waited_s := time.perf_counter() - began_s) > PATIENCE_S:
            raise UserError(f"the {tracker.side} controller hardly moved; draw bigger circles, and try again")
        body = demonstration(player, swinging(waited_s / 2))
        progress = min(path_m / ALIGNING_PATH_M, 1.0)
        show(Prompt(ALIGNING.format(tracker.side), progress, body, tracker.arm.health().message))
    return alignment.align(sensor, grips)


def in_window(screen: "Screen") -> Show:
    import pygame

    from app.camera import Camera
    from app.screen import Frame
    from ui.guide import guide_overlay

    bare, camera = World(WorldFile(objects=(FLOOR,))), Camera(FROM_BEHIND)
    equipped = World(WorldFile(objects=(FLOOR, Racquet(name="racquet"))))

    def show(prompt: Prompt) -> None:
        if any(event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE for event in screen.events()):
            raise UserError("stopped before the end, so nothing was changed")
        studio = equipped if prompt.racquet else bare
        poses = studio.poses().copy()
        if prompt.racquet:
            poses[-1] = (*prompt.racquet.position, *prompt.racquet.rotation)
        snapshot = Snapshot(0.0, studio.things, poses, (prompt.body,), (), Score(), 0)
        overlay = guide_overlay(prompt.instruction, prompt.progress, prompt.notice or screen.how_to_stop)
        screen.show(Frame(snapshot, camera, (), overlay))

    return show


def in_terminal() -> Show:
    said = ""

    def show(prompt: Prompt) -> None:
        nonlocal said
        if said != (said := prompt.notice or prompt.instruction):
            print(said, file=sys.stderr)
        time.sleep(0.01)

    return show


def _answering(source: Source, player: Player, show: Show) -> Tracker:
    if source.live is None:
        raise UserError("this needs a live tracker; choose one with --tracker, or in the control panel")
    body = demonstration(player, HANGING)
    while not source.live.read():
        show(Prompt("Waiting for the tracker", 0.0, body, source.live.health().message))
    return source.live
