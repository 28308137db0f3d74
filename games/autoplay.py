"""The computer plays, for the player or against them: with a reaction time, legs and an unsteady hand."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from engine.events import TICK_HZ, Edit, Role, Sample, Serve
from engine.spatial.vector import ZERO, Vector
from games.arena import PLAYER, Arena
from games.forecast import Forecast, Meeting
from games.planner import Planner
from games.puppet.puppet import LATEST_S, Puppet
from games.shots import Kind, Shot, small_court_shot

SERVE_AFTER_S = 0.8
SWING_AHEAD_S = 0.35
LOOSE_STRAIN = 3.0  # a ball that is easier than this can be attacked
SERVE_STEADINESS = 0.3  # of the errors, with a ball that the player has dropped
OVERSTRAINED = 20.0  # more adds nothing
RISKY: tuple[Kind, ...] = ("pinch", "kill")


class Skill(NamedTuple):
    reaction_s: float
    run_mps: float
    hand_error: float  # in radii of the racquet's head, on each axis
    hurry: float  # added to that for each unit of strain
    tiring: float  # and times the square of the rally's hits
    aim_error_m: float  # at the wall, across; in height it is less
    strain: float  # that it tries to put the other player under
    shots: tuple[Kind, ...]


SKILLS = {
    1: Skill(0.40, 3.1, 0.47, 0.012, 0.002, 0.50, 0.0, ("rally",)),
    2: Skill(0.33, 3.5, 0.335, 0.015, 0.0035, 0.38, 6.0, ("rally", "drive", "pass")),
    3: Skill(0.27, 3.9, 0.175, 0.013, 0.0031, 0.27, 11.0, ("drive", "pass", "ceiling", "rally")),
    4: Skill(0.21, 4.4, 0.095, 0.010, 0.0027, 0.18, 18.0, ("drive", "pass", "ceiling", "pinch")),
    5: Skill(0.16, 4.9, 0.04, 0.006, 0.002, 0.10, 30.0, ("drive", "pass", "kill", "ceiling", "pinch")),
}


class AutoPlayer:
    def __init__(self, arena: Arena, level: int, seed: int, seat: int = PLAYER) -> None:
        self.level = level
        self.shot: Shot | None = None  # the last that it swung for
        self._arena, self._seat, self._puppet = arena, seat, Puppet(arena, seat)
        self._chance = random.Random(2 * seed + seat)
        self._goal = self._puppet.home
        self._watched: Forecast | None = None
        self._meeting: Meeting | None = None  # until it has swung
        self._planner: Planner | None = None
        self._reacts_s = 0.0

    def inputs(self, roles: Sequence[Role]) -> tuple[list[Sample], list[Edit]]:
        """For the next tick."""
        arena = self._arena
        serves = arena.idle_s > SERVE_AFTER_S and arena.awaits_serve
        return self.samples(roles), [Serve()] if serves else []

    def samples(self, roles: Sequence[Role]) -> list[Sample]:
        arena, forecast = self._arena, self._arena.forecast
        if forecast is not self._watched:
            self._watch(forecast)
        if not arena.referee.score.in_play:
            self._goal = self._puppet.home
        elif forecast and forecast.seat != self._seat:
            self._goal = self._puppet.standing_by()
        elif self._meeting:
            self._go_for(self._meeting)
        return self._puppet.samples(self._goal, roles)

    def _watch(self, forecast: Forecast | None) -> None:
        arena, skill = self._arena, SKILLS[self.level]
        self._watched, self._meeting, self._planner = forecast, None, None
        self._puppet.run_mps = skill.run_mps
        if forecast is None or forecast.seat != self._seat or forecast.best is None:
            return
        reaction_s = max(skill.reaction_s - arena.unseen_s * arena.world.pace, 0.0)  # it runs from the hit
        reaction_s *= arena.referee.play.stage != "dropped"
        self._reacts_s = arena.world.time_s + reaction_s / arena.world.pace
        reach = arena.reach(self._seat)._replace(run_mps=skill.run_mps, reaction_s=reaction_s)
        self._meeting = meeting = forecast.meeting_for(reach)
        if meeting and arena.rules.full_court:
            kinds = [kind for kind in skill.shots if kind not in RISKY or meeting.strain < LOOSE_STRAIN]
            self._planner = Planner(arena, self._seat, meeting, kinds, skill.strain, self._chance)

    def _go_for(self, meeting: Meeting) -> None:
        world = self._arena.world
        if self._planner:
            self._planner.think()
        if world.time_s >= self._reacts_s:
            self._goal = self._puppet.behind(meeting)
            if LATEST_S <= (meeting.tick - world.tick) / TICK_HZ < SWING_AHEAD_S:
                self._swing(meeting)

    def _swing(self, meeting: Meeting) -> None:
        arena, skill, place = self._arena, SKILLS[self.level], meeting.ball.pose.position
        steadiness = SERVE_STEADINESS if arena.referee.play.stage == "dropped" else 1.0
        aim, hand_error = self._wobble(steadiness * skill.aim_error_m), skill.hand_error
        if self._planner:
            self.shot = self._planner.shot().shifted(
                ZERO if self._planner.feeds else (aim[0], 0.5 * aim[1], 0)
            )
            hand_error += skill.hurry * min(meeting.strain, OVERSTRAINED)
            hand_error += skill.tiring * arena.referee.score.rally**2
        else:
            self.shot = small_court_shot(arena, place, aim, self._chance)
        radius_m = arena.racquet_radius_m(self._seat)
        self._puppet.swing(meeting, self.shot, self._wobble(steadiness * hand_error * radius_m))
        self._meeting = None

    def _wobble(self, spread_m: float) -> Vector:
        gauss = self._chance.gauss
        return (gauss(0, spread_m), gauss(0, spread_m), gauss(0, spread_m))
