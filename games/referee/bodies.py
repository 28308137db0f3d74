"""Calls that depend on where the players are. A body is an upright cylinder, from the floor to the head."""

import math
from collections.abc import Iterable, Sequence

from engine.snapshot import Contact
from engine.spatial.vector import UP, Vector, across, clamp, dot, lerp, sub
from games.referee.book import Play
from games.referee.sports import Sport, Stance

BODY_M, HEAD_M = 0.18, 0.35  # the cylinder's radius, and its height above the chest
STROKE_M = 1.1  # a ball this near could be played
CONTACT_M = 0.45  # between two chests
LANE_M = (0.35, 1.0)  # to either side of a ball and ahead of it: a player here denies the shot


def apart_m(a: Vector, b: Vector) -> float:
    """Across the floor."""
    return math.hypot(a[0] - b[0], a[2] - b[2])


def is_hit(stance: Stance, start: Vector, end: Vector) -> bool:
    """By a ball that went from `start` to `end`."""
    way = across(sub(end, start), UP)
    nearest = lerp(start, end, clamp(dot(sub(stance.chest, start), way) / max(dot(way, way), 1e-12), 0, 1))
    return apart_m(nearest, stance.chest) < BODY_M and nearest[1] < stance.chest[1] + HEAD_M


def in_the_way(sport: Sport, play: Play, seat: int, ahead: Iterable[Contact]) -> Play:
    """The ball has met a player who may not hit it. `ahead` is what it would have met otherwise."""
    if seat == play.striker:
        return play.ended("lost", "hit by own serve" if play.serve else "hit by own ball")
    if play.stage != "struck":
        return play.ended("won", "hit by the ball")
    later, walls = play, play.side_walls
    for contact in ahead:
        later = sport.after(later, contact)
        if later.verdict:
            break
        if later.stage == "free":
            return play.ended("let" if walls else sport.direct_hinder, "hit the other player")
        walls += 1
    return play.ended("lost", "hit the other player with a bad ball")


def interference(play: Play, ball: Vector, stances: Sequence[Stance]) -> Play | None:
    """How the rally should end if a ball that is within reach goes unplayed."""
    blocker, player = stances[play.striker].chest, stances[1 - play.striker].chest
    if apart_m(ball, player) > STROKE_M or ball[1] > player[1] + STROKE_M:
        return None
    if abs(blocker[0] - ball[0]) < LANE_M[0] and 0 < ball[2] - blocker[2] < LANE_M[1]:
        return play.ended("lost", "blocked the shot")
    return play.ended("let", "players collided") if apart_m(blocker, player) < CONTACT_M else None
