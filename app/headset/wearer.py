"""A match as it is played in a headset: the controllers' buttons, getting about, and the feel of a hit."""

import math
from collections.abc import Iterable

import pygame

from app.headset.tracker import HeadsetTracker
from app.match import Match
from engine.display.overlay import Mark
from engine.display.xr.reading import Side
from engine.events import Recentre, Serve, Teleport, Turn
from engine.snapshot import Contact
from engine.spatial.pose import Pose, apply, compose, invert
from engine.spatial.rotation import NO_ROTATION, rotate
from engine.spatial.vector import FORWARD, UP, Vector, add_scaled, clamp, lerp, sub
from games.game import BODY_ROOM_M
from ui.coach import READY

KEYS = (
    ("Trigger", "serve"),
    ("Stick sideways", "turn"),
    ("Stick forward", "teleport"),
    ("A or X", "centre"),
    ("B, Y or Menu", "pause"),
)
SNAPS_RAD = {pygame.K_LEFT: math.radians(30), pygame.K_RIGHT: math.radians(-30)}
LOB_M = 7.0  # a teleport goes where a lob would land that carries this far over level ground
ARC_DOTS = 14
WAIST_M = 1.0  # above the real floor, roughly
HARD_HIT_MPS = 25.0  # gives the strongest pulse
FAINTEST_PULSE, PULSE_S = 0.3, 0.03


class Wearer:
    def __init__(self, match: Match, tracker: HeadsetTracker) -> None:
        self._match, self._game, self._tracker, self._visor = match, match.game, tracker, tracker.visor
        waist = sub(self._game.rules.waist, (0.0, WAIST_M, 0.0))
        self.room_from_stage = Pose(waist, NO_ROTATION)  # until the court has been centred
        self.aiming_hand: Side | None = None  # while a teleport is being aimed
        self.flying_hand: Side | None = None  # while its stick is pulled back

    def follow(self, contacts: Iterable[Contact]) -> None:
        """Call after the ticks of each frame."""
        rig = self._game.rig
        if rig.room_from_tracker:
            self.room_from_stage = rig.room_from_tracker
            self._visor.spot = apply(invert(rig.room_from_tracker), rig.spot)
        for contact in contacts:
            if contact.surface == self._game.racquet:
                strength = clamp(contact.speed_mps / HARD_HIT_MPS, FAINTEST_PULSE, 1.0)
                self._visor.headset.pulse(self._tracker.side, strength, PULSE_S)

    def handle(self, key: pygame.Event) -> None:
        """During a rally the racquet hand's controller does nothing: a swing squeezes it."""
        in_play = self._game.referee.score.in_play
        if key.type == pygame.KEYUP:
            if key.key == pygame.K_DOWN and key.side == self.flying_hand:
                self.flying_hand = None
            if key.key == pygame.K_UP and key.side == self.aiming_hand:
                if arc := self._arc():
                    self._match.post(Teleport(arc[-1]))
                self.aiming_hand = None
        elif in_play and key.side == self._tracker.side:
            return
        elif key.key == pygame.K_SPACE and not in_play:
            self._match.post(Serve())
        elif key.key == pygame.K_c:
            self._match.post(Recentre())
        elif key.key == pygame.K_UP:
            self.aiming_hand = key.side
        elif key.key == pygame.K_DOWN:
            self.flying_hand = key.side
        elif key.key in SNAPS_RAD:
            self._match.post(Turn(SNAPS_RAD[key.key]))

    def foreseen(self) -> dict[str, Pose]:
        """The runtime's own prediction for the next frame, which has accelerometers to go by."""
        return self._tracker.poses(self._visor.now)

    def marks(self) -> list[Mark]:
        arc = self._arc()
        dots = [Mark("pointer", point, 0.015, READY) for point in arc[1:-1]]
        return [*dots, Mark("landing", arc[-1], 0.25, READY)] if arc else []

    def _arc(self) -> list[Vector]:
        """From the aiming hand to the floor, cut short by the court's walls."""
        aim = self._visor.now.controller(self.aiming_hand).aim if self.aiming_hand else None
        if aim is None:
            return []
        start, rotation = compose(self.room_from_stage, aim)
        direction = rotate(rotation, FORWARD)
        rise = direction[1]
        path_m = LOB_M * (rise + math.sqrt(rise**2 + 2 * max(start[1], 0.0) / LOB_M))
        x, _, z = self._game.rules.inside(add_scaled(start, direction, path_m), BODY_ROOM_M)
        bow_m = path_m**2 / (2 * LOB_M)
        shares = (dot / ARC_DOTS for dot in range(ARC_DOTS + 1))
        return [
            add_scaled(lerp(start, (x, 0.0, z), share), UP, bow_m * share * (1 - share)) for share in shares
        ]
