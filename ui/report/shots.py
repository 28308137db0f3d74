"""Each shot and each rally of a game, from its contacts and its scores."""

import bisect
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from engine.events import TICK_HZ
from engine.snapshot import Contact, Score, as_pose
from engine.spatial.pose import apply, blend, invert
from engine.spatial.rotation import unrotate
from engine.spatial.vector import Vector, add_scaled, distance, length
from games.referee import SAME_HIT_S
from tracking.recording.history import History
from ui.report.tables import means

LEAST_STEP_S = 1e-3  # positions are stored to a micrometre, so closer instants give no speed worth having
MOST_ACCELERATION = 2000.0  # m/s^2. Drag on the hardest shot is a tenth of it; more means a ball was served
LEVEL = 0.9  # the upward part of a floor's normal
NOWHERE = (math.nan,) * 3


class Cast(NamedTuple):
    """What the things of a game are to it."""

    ball: str
    ball_radius_m: float
    racquets: dict[str, str]  # "player" or "opponent", by the racquet's name
    wall: str | None  # that each shot must reach


class Shot(msgspec.Struct, frozen=True):
    shot: Annotated[int, means("counted from 1")]
    time_s: Annotated[float, means("game time at which the ball met the strings", "s")]
    rally: Annotated[int | None, means("the rally it belongs to; empty if the ball was not in play")]
    by: Annotated[str, means("player or opponent")]
    face: Annotated[str, means("forehand if the palm's side of the strings met the ball, or else backhand")]
    x: Annotated[float, means("where the ball met the strings, to the right", "m")]
    y: Annotated[float, means("the same, up", "m")]
    z: Annotated[float, means("the same, towards the back wall", "m")]
    racquet_speed_mps: Annotated[float, means("of the strings' centre across the court, at the hit", "m/s")]
    approach_speed_mps: Annotated[float, means("of ball and strings together, square to the face", "m/s")]
    ball_speed_mps: Annotated[float, means("of the ball as it left the strings", "m/s")]
    launch_deg: Annotated[float, means("the ball's climb as it left", "degrees")]
    strings_tip_m: Annotated[
        float, means("from the centre of the strings to the impact, towards the tip", "m")
    ]
    strings_thumb_m: Annotated[float, means("the same, towards the edge on the thumb's side", "m")]
    wall_x: Annotated[float, means("where it met the front wall; empty if it did not before a bounce", "m")]
    wall_y: Annotated[float, means("the same, up", "m")]
    wall_z: Annotated[float, means("the same, towards the back wall", "m")]
    bounce_x: Annotated[float, means("where it first met the floor; empty if it was hit again first", "m")]
    bounce_z: Annotated[float, means("the same, towards the back wall", "m")]
    outcome: Annotated[str, means("why the rally ended, if this was its last shot")] = ""

    @property
    def off_centre_m(self) -> float:
        return math.hypot(self.strings_tip_m, self.strings_thumb_m)


class RallyRow(msgspec.Struct, frozen=True):
    rally: Annotated[int, means("counted from 1. A rally that was cut short by the end has no row")]
    start_s: Annotated[float, means("game time at which the ball came into play", "s")]
    end_s: Annotated[float, means("game time of the referee's call", "s")]
    hits: Annotated[int, means("as the referee counted them")]
    winner: Annotated[str | None, means("player or opponent; empty for a let, or with no opponent")]
    reason: Annotated[str, means("why it ended")]


def find_rallies(history: History) -> list[RallyRow]:
    rallies, start_s = [], 0.0
    for (_, before), (tick, now) in itertools.pairwise(history.scores):
        time_s, ended = float(history.time_s[tick]), now.rallies > before.rallies
        if ended and now.last:
            rallies.append(
                RallyRow(now.rallies, start_s, time_s, now.last.hits, now.last.winner, now.last.reason)
            )
        if ended or not before.in_play:
            start_s = time_s
    return rallies


def find_shots(history: History, cast: Cast, rallies: Sequence[RallyRow]) -> list[Shot]:
    shots = [
        _shot(number, history, cast, touches, flight, following)
        for number, (touches, flight, following) in enumerate(_strokes(history, cast), 1)
    ]
    last_of = {shot.rally: index for index, shot in enumerate(shots)}
    for rally in rallies:
        if (index := last_of.get(rally.rally)) is not None:
            shots[index] = msgspec.structs.replace(shots[index], outcome=rally.reason)
    return shots


Touch = tuple[int, Contact]  # with its tick


def _strokes(history: History, cast: Cast) -> Iterator[tuple[list[Touch], list[Touch], Contact | None]]:
    """A hit's unbroken run of touches, the contacts from then until the next hit, and the very next."""
    contacts, hits = history.contacts, list[list[int]]()
    for index, (_, contact) in enumerate(contacts):
        if contact.surface in cast.racquets:
            last = contacts[hits[-1][-1]][1] if hits else None
            if not last or last.surface != contact.surface or contact.time_s - last.time_s >= SAME_HIT_S:
                hits.append([])
            hits[-1].append(index)
    for hit, next_hit in itertools.pairwise([*hits, [len(contacts)]]):
        after = hit[0] + sum(index == hit[0] + place for place, index in enumerate(hit))
        following = contacts[after][1] if after < len(contacts) else None
        yield contacts[hit[0] : after], contacts[after : next_hit[0]], following


def _shot(
    number: int,
    history: History,
    cast: Cast,
    touches: list[Touch],
    flight: list[Touch],
    following: Contact | None,
) -> Shot:
    tick, contact = touches[0]
    by, poses = cast.racquets[contact.surface], history.poses[contact.surface]
    start, end = as_pose(poses[max(tick - 1, 0)]), as_pose(poses[tick])  # swept evenly by the engine
    racquet = blend(start, end, 1 - (float(history.time_s[tick]) - contact.time_s) * TICK_HZ)
    tip_m, _, across_m = apply(invert(racquet), contact.point)
    mirrored = by == "player" and history.left_handed[tick]  # a left hand holds the racquet turned about
    velocity = _leaving(history, cast, *touches[-1], following)
    before, after = _score(history, tick - 1), _score(history, tick)
    rally = after.rallies + 1 if after.in_play else after.rallies if after.rallies > before.rallies else None
    own = [each for at, each in flight if _score(history, at - 1).rallies == after.rallies]
    floor = next((index for index, each in enumerate(own) if each.normal[1] > LEVEL), len(own))
    wall = next((each.point for each in own[:floor] if each.surface == cast.wall), NOWHERE)
    bounce = own[floor].point if floor < len(own) else NOWHERE
    return Shot(
        number,
        contact.time_s,
        rally,
        by,
        "forehand" if unrotate(racquet.rotation, contact.normal)[1] < 0 else "backhand",
        *contact.point,
        racquet_speed_mps=distance(start.position, end.position) * TICK_HZ,
        approach_speed_mps=contact.speed_mps,
        ball_speed_mps=length(velocity),
        launch_deg=math.degrees(math.atan2(velocity[1], math.hypot(velocity[0], velocity[2]))),
        strings_tip_m=tip_m,
        strings_thumb_m=across_m if mirrored else -across_m,
        wall_x=wall[0],
        wall_y=wall[1],
        wall_z=wall[2],
        bounce_x=bounce[0],
        bounce_z=bounce[2],
    )


def _leaving(history: History, cast: Cast, tick: int, touch: Contact, following: Contact | None) -> Vector:
    """The ball's velocity at the instant of a contact, from the parabola through its free flight after it."""
    end_s = following.time_s if following else math.inf
    span = slice(tick, tick + 3)
    points = [
        (time_s, position)
        for time_s, position in zip(history.time_s[span], history.poses[cast.ball][span, :3], strict=True)
        if touch.time_s + LEAST_STEP_S < time_s < end_s - LEAST_STEP_S
    ]
    if following and end_s > touch.time_s:
        points.append((end_s, add_scaled(following.point, following.normal, cast.ball_radius_m)))
    if not points:
        return NOWHERE
    centre = np.array(add_scaled(touch.point, touch.normal, cast.ball_radius_m))
    steps_s = [time_s - touch.time_s for time_s, _ in points[:2]]
    chords = [(position - centre) / (time_s - touch.time_s) for time_s, position in points[:2]]
    velocity = chords[0]
    if len(chords) == 2:
        acceleration = 2 * (chords[1] - chords[0]) / (steps_s[1] - steps_s[0])
        if np.linalg.norm(acceleration) < MOST_ACCELERATION:
            velocity = chords[0] - acceleration * steps_s[0] / 2
    x, y, z = velocity.tolist()
    return (x, y, z)


def _score(history: History, tick: int) -> Score:
    return history.scores[bisect.bisect_right(history.scores, tick, key=lambda news: news[0]) - 1][1]
