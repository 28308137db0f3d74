"""What drives a game: for each tick, the samples and edits that it is to use."""

import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from app.headset.tracker import HeadsetTracker
from engine.events import TICK_S, Edit, Role, Sample, Serve, UseSensors
from games.autoplay import AutoPlayer
from games.game import Game
from games.mouse import MousePlayer
from tracking.align import GAP_S, SAME_INSTANT_S
from tracking.live.tracker import LiveTracker
from tracking.roles import assign_roles
from tracking.table import Table, sensors_of, to_samples

Inputs = tuple[list[Sample], list[Edit]]
Tracker = LiveTracker | HeadsetTracker

PUPPET_ROLES: tuple[Role, ...] = ("hand", "back")
PATIENCE_S = 0.05  # how long a tick waits for the hand's sample
LONGEST_SILENCE_S = 2.0  # a longer one in a log is skipped


class Buttons:
    def __init__(self) -> None:
        self._down: dict[str, int] = {}

    def pressed(self, samples: Iterable[Sample]) -> bool:
        """Whether any button went down in these samples."""
        pressed = False
        for sample in samples:
            pressed |= bool(sample.buttons & ~self._down.get(sample.sensor, sample.buttons))
            self._down[sample.sensor] = sample.buttons
        return pressed


class Feed(ABC):
    ended = False
    in_room = False  # whether its poses are already the court's
    buttons_serve = True  # but not while they work the editor

    def __init__(self) -> None:
        self.roles: dict[str, Role] = {}
        self._announced: dict[str, Role] | None = None

    @abstractmethod
    def take(self) -> Inputs | None:
        """For the game's next tick, or None if that must wait."""

    def notice(self) -> str:
        """What the player should know about the tracker."""
        return ""

    def _news(self) -> list[Edit]:
        """Tells the game whenever `roles` has been given another value."""
        if self.roles == self._announced:
            return []
        first, self._announced = self._announced is None, self.roles
        return [UseSensors(self.roles, self.in_room, new_source=first)]


class PuppetFeed(Feed):
    in_room = True

    def __init__(self, player: MousePlayer | AutoPlayer, roles: Sequence[Role] | None) -> None:
        super().__init__()
        self.player, self.roles = player, {role: role for role in roles or PUPPET_ROLES}

    def take(self) -> Inputs:
        samples, edits = self.player.inputs(tuple(self.roles.values()))
        return samples, self._news() + edits


class SampleFeed(Feed):
    """A tick gets the samples up to the first of the hand that is not before its end."""

    def __init__(self, game: Game) -> None:
        super().__init__()
        self._game = game
        self._waiting: deque[Sample] = deque()
        self._queued_hand_s = self._given_hand_s = -1.0

    def _queue(self, samples: Iterable[Sample], origin_s: float) -> None:
        """`origin_s` is the samples' time when the game's is zero."""
        for time_s, sensor, pose, arrival_s, buttons in samples:
            self._waiting.append(Sample(time_s - origin_s, sensor, pose, arrival_s - origin_s, buttons))
            if self.roles.get(sensor) == "hand":
                self._queued_hand_s = time_s - origin_s

    @property
    def _tick_end_s(self) -> float:
        return self._game.time_s + TICK_S - SAME_INSTANT_S

    def _deliver(self) -> Inputs:
        samples, waiting, end_s = [], self._waiting, self._tick_end_s
        while waiting:
            limit_s = end_s + GAP_S if self._given_hand_s < end_s else self._given_hand_s
            if waiting[0].time_s > limit_s:
                break
            samples.append(waiting.popleft())
            if self.roles.get(samples[-1].sensor) == "hand":
                self._given_hand_s = samples[-1].time_s
        return samples, self._news()


class LogFeed(SampleFeed):
    def __init__(self, game: Game, table: Table, roles: Sequence[Role] | None) -> None:
        super().__init__(game)
        self.roles = assign_roles(sensors_of(table), roles)
        in_order = bool((np.diff(table["time_s"]) >= 0).all())
        self._samples = to_samples(table if in_order else table[np.argsort(table["time_s"], kind="stable")])
        self._origin_s = self._last_s = -np.inf

    def take(self) -> Inputs:
        while not self._waiting or self._waiting[-1].time_s <= self._tick_end_s + GAP_S:
            sample = next(self._samples, None)
            if sample is None:
                self.ended = self._last_s - self._origin_s < self._tick_end_s + TICK_S
                break
            if sample.time_s - self._last_s > LONGEST_SILENCE_S:
                resume_s = (
                    self._waiting[-1].time_s + LONGEST_SILENCE_S if self._waiting else self._game.time_s
                )
                self._origin_s = sample.time_s - resume_s
            self._last_s = sample.time_s
            self._queue([sample], self._origin_s)
        return self._deliver()


class LiveFeed(SampleFeed):
    """Game time starts with the first sample, and then keeps to the clock."""

    def __init__(
        self,
        game: Game,
        tracker: Tracker,
        find_roles: Callable[[], dict[str, Role]],
        buttons: Buttons | None = None,
    ) -> None:
        super().__init__(game)
        self.tracker, self._find_roles = tracker, find_roles
        self._origin_s: float | None = None
        self._buttons = buttons or Buttons()
        self._lag_s = 0.0  # from measuring to arriving, which is no reason for a tick to lose patience
        self.resume()

    @property
    def now_s(self) -> float:
        """The clock, in game time. The game itself runs a little behind, on poses that have been measured."""
        return self._game.time_s if self._origin_s is None else time.perf_counter() - self._origin_s

    def take(self) -> Inputs | None:
        if self._queued_hand_s < self._tick_end_s:
            self._read()
        if (
            self._queued_hand_s < self._tick_end_s
            and self.now_s < self._tick_end_s + self._lag_s + PATIENCE_S
        ):
            return None
        samples, edits = self._deliver()
        if self._buttons.pressed(samples) and self.buttons_serve and not self._game.referee.score.in_play:
            edits.append(Serve())
        return samples, edits

    def notice(self) -> str:
        return self.tracker.health().message

    def resume(self) -> None:
        """Forget what happened since the last `take`."""
        self._buttons.pressed(self.tracker.read())
        self._waiting.clear()
        self._origin_s, self._queued_hand_s, self._given_hand_s = None, -1.0, -1.0

    def _read(self) -> None:
        samples = self.tracker.read()
        if samples and not self.roles:
            self.roles = self._find_roles()
        if samples and self._origin_s is None:
            self._origin_s = samples[0].time_s - self._game.time_s
        if samples:
            self._lag_s = min(samples[-1].arrival_s - samples[-1].time_s, PATIENCE_S)
        self._queue(samples, self._origin_s or 0.0)
