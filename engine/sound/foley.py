"""Which sounds a frame calls for: its contacts, and news of the score."""

import heapq
import math
import random
from collections import deque

from engine.snapshot import Contact, Score, Snapshot, Thing
from engine.sound.output import Voice
from engine.sound.synthesis import NEW_BEST_HZ, RALLY_OVER_HZ, STRENGTHS, SURFACES, chime, impacts
from engine.spatial.vector import clamp

SOFTEST_MPS = 0.25  # a gentler contact is rolling
HARDEST_MPS = 16.0  # a faster one is no louder
LOUDNESS_POWER = 0.6  # 3.6 dB for each doubling of speed, so that a tap is still heard beside a smash
CUE_GAIN = 0.07
BALL_M = 0.057  # the ball that the clips are of; a larger one sounds lower
DETUNE = 0.025  # no two bounces are quite alike
SAME_TOUCH_S = 0.04  # the strings may touch the ball more than once in a stroke
STALE_S = 0.3  # an older contact was skipped over, in a replay or a stall
MOST_WEIGHED, MOST_PLAYED = 48, 3  # contacts in one frame
WORTH_BEATING = 3  # hits; passing a shorter best rally earns no chime


class Foley:
    def __init__(self) -> None:
        self._impacts = {name: impacts(surface) for name, surface in SURFACES.items()}
        self._rally_over, self._new_best = chime(RALLY_OVER_HZ), chime(NEW_BEST_HZ)
        self._random = random.Random(0)
        self._things: dict[str, Thing] = {}
        self._racquets: set[str] = set()
        self._heard: deque[Contact] = deque(maxlen=16)
        self._score: Score | None = None
        self._best = 0  # before the rally under way

    def meet(self, things: tuple[Thing, ...]) -> None:
        self._things = {thing.name: thing for thing in things}
        self._racquets = {thing.name for thing in things if thing.shape == "racquet"}

    def impacts(self, snapshot: Snapshot) -> list[Voice]:
        """The racquets' hits first, then the hardest. Of a crowd of other contacts, only a sample counts."""
        contacts, racquets = snapshot.contacts, self._racquets
        if len(contacts) > MOST_WEIGHED:
            hits = [contact for contact in contacts if contact.surface in racquets]
            contacts = (*hits[:MOST_WEIGHED], *contacts[:: len(contacts) // MOST_WEIGHED + 1])
        since_s = snapshot.time_s - STALE_S
        audible = [each for each in contacts if each.speed_mps > SOFTEST_MPS and each.time_s > since_s]
        chosen = heapq.nlargest(MOST_PLAYED, audible, lambda each: (each.surface in racquets, each.speed_mps))
        return [self._voice(contact) for contact in chosen if self._is_new(contact)]

    def cues(self, score: Score, record: int) -> list[Voice]:
        before, self._score = self._score, score
        if before is None or not score.in_play or score.rallies != before.rallies or not score.rally:
            self._best = score.best
        if before is None:
            return []
        if score.rallies == before.rallies + 1 and score.last and score.last.hits:
            return [Voice(self._rally_over, None, CUE_GAIN, 1.0)]
        best = max(self._best, record)
        if best >= WORTH_BEATING and before.rally <= best < score.rally:
            return [Voice(self._new_best, None, CUE_GAIN, 1.0)]
        return []

    def _is_new(self, contact: Contact) -> bool:
        for heard in self._heard:
            same_pair = heard.ball == contact.ball and heard.surface == contact.surface
            masked = contact.speed_mps < 2 * heard.speed_mps  # a graze must not silence the hit that follows
            if same_pair and masked and abs(heard.time_s - contact.time_s) < SAME_TOUCH_S:
                return False
        self._heard.append(contact)
        return True

    def rewind(self) -> None:
        """What has been heard may be heard again."""
        self._heard.clear()

    def _voice(self, contact: Contact) -> Voice:
        surface, ball = self._things.get(contact.surface), self._things.get(contact.ball)
        clips = (
            self._impacts.get(surface.shape, self._impacts[surface.finish])
            if surface
            else self._impacts["paint"]
        )
        force = min(contact.speed_mps / HARDEST_MPS, 1.0)
        size = clamp(math.sqrt(BALL_M / ball.size[0]), 0.4, 2.0) if ball else 1.0
        pitch = size * (0.95 + 0.12 * math.sqrt(force) + self._random.uniform(-DETUNE, DETUNE))
        clip = clips[round(math.sqrt(force) * (STRENGTHS - 1))]
        return Voice(clip, contact.point, force**LOUDNESS_POWER, pitch)
