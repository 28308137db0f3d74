"""Leading the player through calibration, or through finding which station is where."""

import sys
import time
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from app.memory import recall
from app.session import Session
from app.source import Choice, Source
from app.viewing import Viewing
from calibration.guide import Guide
from calibration.postures import HANGING, demonstration
from calibration.result import Calibration
from calibration.stations import StationFinder
from engine.errors import UserError
from engine.events import Role
from engine.snapshot import Body, Score, Snapshot
from engine.world.file import WorldFile
from engine.world.objects import Floor
from engine.world.world import World
from games.file import Rules
from tracking.align import Aligner
from tracking.live.tracker import LiveTracker
from tracking.player import Player

if TYPE_CHECKING:
    from app.screen import Screen

STUDIO = WorldFile(objects=(Floor(name="floor", size=(3.0, 3.0)),))
FROM_BEHIND = Rules(camera=(1.7, 1.9, 2.9), look_at=(0.0, 1.15, 0.0))  # so that right is right


class Prompt(NamedTuple):
    instruction: str
    progress: float
    body: Body
    notice: str


Show = Callable[[Prompt], None]


def calibrate_body(source: Source, player: Player, show: Show) -> Calibration:
    tracker = _answering(source, player, show)
    roles, aligner = source.roles(), Aligner()
    guide = Guide(player, roles.values())
    while not guide.done:
        for sample in tracker.read():
            if role := roles.get(sample.sensor):
                aligner.add(role, sample.time_s, sample.pose)
            if role == "hand":
                guide.feed(sample.time_s, aligner.at(sample.time_s))
        show(Prompt(guide.instruction, guide.progress, guide.demonstration, tracker.health().message))
    if guide.result is None:
        raise UserError(f"{guide.failure}. The profile stays as it was")
    return guide.result


def calibrate_alone(choice: Choice, player: Player, viewing: Viewing) -> Calibration:
    """For the `calibrate` command, with no game around it."""
    with viewing.screen() as screen, closing(Session(choice, None, recall())) as session:
        found = calibrate_body(session.source, player, in_window(screen) if screen else in_terminal())
        if found.room_from_tracker:
            session.place_tracker(found.room_from_tracker)
        return found


def find_stations(source: Source, player: Player, show: Show) -> dict[str, Role]:
    tracker, finder = _answering(source, player, show), StationFinder()
    while not finder.done:
        for sample in tracker.read():
            finder.feed(sample)
        show(
            Prompt(
                finder.instruction, finder.progress, demonstration(player, HANGING), tracker.health().message
            )
        )
    if finder.result is None:
        raise UserError(str(finder.failure))
    return finder.result


def in_window(screen: "Screen") -> Show:
    import pygame

    from app.camera import Camera
    from app.screen import Frame
    from ui.guide import guide_overlay

    studio, camera = World(STUDIO), Camera(FROM_BEHIND)

    def show(prompt: Prompt) -> None:
        if any(event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE for event in screen.events()):
            raise UserError("stopped before the end, so nothing was changed")
        snapshot = Snapshot(0.0, studio.things, studio.poses(), (prompt.body,), (), Score(), 0)
        screen.show(
            Frame(snapshot, camera, (), guide_overlay(prompt.instruction, prompt.progress, prompt.notice))
        )

    return show


def in_terminal() -> Show:
    said = ""

    def show(prompt: Prompt) -> None:
        nonlocal said
        if said != (said := prompt.notice or prompt.instruction):
            print(said, file=sys.stderr)
        time.sleep(0.01)

    return show


def _answering(source: Source, player: Player, show: Show) -> LiveTracker:
    if source.live is None:
        raise UserError("this needs a live tracker; choose one with --tracker, or in the control panel")
    while not source.live.read():
        show(
            Prompt(
                "Waiting for the tracker", 0.0, demonstration(player, HANGING), source.live.health().message
            )
        )
    return source.live
