"""A simulated person with a tracker. They never take a step, and know nothing of the physics.

They watch the ring, and swing through the place where they see it: a little early or late, a little wide,
at their own speed, towards the middle of the front wall.
"""

import math
import random

from engine.events import TICK_HZ, TICK_S, Sample, Serve, UseSensors
from engine.spatial.pose import Pose, apply, compose, invert
from engine.spatial.rotation import NO_ROTATION, from_axes, from_heading, rotate
from engine.spatial.vector import RIGHT, UP, across, add, add_scaled, ease, lerp, scale, sub, unit

SWING_S = 0.3  # they commit to a place this long before the ball arrives
PLACE_ERROR_M, TIME_ERROR_S, AIM_ERROR_RAD = 0.04, 0.008, 0.04
ARM_M = 1.0  # the strings never meet a ball further than this from where they stand
READY_M = (0.5, 0.25, -0.1)  # from the waist


class Person:
    def __init__(self, game, speed_mps, loft_rad, roles=("hand", "back"), waist=(0.0, 1.0, 0.0), seed=0):
        """`waist` is in the tracker's frame."""
        self.game, self.speed_mps, self.loft_rad, self.waist = game, speed_mps, loft_rad, waist
        self.roles, self.chance = roles, random.Random(seed)
        self.edits = [UseSensors({role: role for role in roles})]
        self.swing, self.swung_for = None, None
        self.hits = []  # where each was, in the tracker's frame
        self.furthest_m = 0.0  # that the hand's sensor has been from the waist

    def play(self, seconds):
        for _ in range(round(seconds * TICK_HZ)):
            self.tick()
        return self.game.snapshot.score

    def tick(self):
        game, player = self.game, self.game.rig.player
        time_s, hits = game.time_s + TICK_S, game.snapshot.score.hits
        self.look()
        hand = compose(self.racquet(time_s), invert(player.hand_from_racquet()))
        segments = {
            "hand": hand,
            "back": Pose(add(self.waist, (0, 0.42, 0)), NO_ROTATION),
            "head": Pose(add(self.waist, (0, 0.6, 0)), NO_ROTATION),
        }
        samples = [Sample(time_s, r, compose(segments[r], player.mount(r)), time_s) for r in self.roles]
        self.furthest_m = max(self.furthest_m, math.dist(samples[0].pose.position, self.waist))
        edits, self.edits = self.edits, []
        snapshot = game.tick(samples, edits + [Serve()] * (game.awaits_serve and game.idle_s > 1.5))
        if snapshot.score.hits > hits:
            contact = next(c for c in snapshot.contacts if c.surface == game.racquet)
            self.hits.append(apply(invert(game.rig.room_from_tracker), contact.point))
        return snapshot

    def look(self):
        game, forecast, gauss = self.game, self.game.forecast, self.chance.gauss
        if not forecast or forecast.seat != 0 or not forecast.best or forecast is self.swung_for:
            return
        wait_s = (forecast.best.tick - game.world.tick) / TICK_HZ
        if not 0.1 < wait_s < SWING_S or game.blink > 0.5:
            return
        self.swung_for, ball = forecast, forecast.best.ball.pose.position
        tracker_from_room = invert(game.rig.room_from_tracker)
        place = add(apply(tracker_from_room, ball), tuple(gauss(0, PLACE_ERROR_M) for _ in range(3)))
        if math.hypot(place[0] - self.waist[0], place[2] - self.waist[2]) > ARM_M:
            return
        target_m = -0.8 * game.referee.play.box if game.referee.play.stage == "dropped" else 0.0
        bearing = math.atan2(ball[0] - target_m, ball[2] - game.rules.low[2]) * 0.7 + gauss(0, AIM_ERROR_RAD)
        loft = self.loft_rad + gauss(0, AIM_ERROR_RAD)
        way = rotate(from_heading(bearing), (0, math.sin(loft), -math.cos(loft)))
        contact_s = game.time_s + wait_s + gauss(0, TIME_ERROR_S)
        self.swing = (game.time_s, contact_s, place, rotate(tracker_from_room.rotation, way))

    def racquet(self, time_s):
        upward = self.game.rules.shot == "upward"
        ready = add(self.waist, (READY_M[0] * self.game.seats[0].side, *READY_M[1:]))
        centre, way, travel_m = ready, UP if upward else (0.0, 0.0, -1.0), 0.0
        if self.swing:
            start_s, contact_s, place, aim = self.swing
            since_s, width_s = time_s - contact_s, min(0.12, 0.6 / self.speed_mps)
            weight = ease((time_s - start_s) / (contact_s - 0.05 - start_s)) * (
                1 - ease((since_s - 0.1) / 0.8)
            )
            centre, way = lerp(centre, place, weight), unit(lerp(way, aim, weight), way)
            travel_m = weight * self.speed_mps * width_s * math.tanh(since_s / width_s)
        outwards = unit(across(sub(centre, add_scaled(self.waist, UP, 0.2)), way), RIGHT)
        return Pose(add_scaled(centre, way, travel_m), from_axes(outwards, scale(way, -1)))
