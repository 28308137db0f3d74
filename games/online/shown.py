"""The ball as it is drawn: on its true path, but a little slow or fast, so that a late hit shows no jump."""

from collections import deque
from typing import NamedTuple

from engine.events import TICK_HZ
from engine.online import Hit
from engine.snapshot import Contact
from engine.spatial.vector import ZERO, Vector, add, clamp, length, lerp, scale, sub
from engine.world.world import World

SLOWER, FASTER = 0.25, 0.75  # than its true speed, while it falls back or catches up
CATCH_UP_TICKS = 40  # it goes faster still if it would otherwise take much longer than this
WAITING = 0.1  # of its speed, beside a player who has not been heard from
FURTHEST_TICKS = TICK_HZ // 3  # ahead of the drawn ball; a hit that lies further on is shown sooner
NEAR_M = 0.35  # a ball that is drawn further than this from a hit glides onto its new path,
GLIDE = 0.94  # and keeps this share of the gap in each tick


class Flight(NamedTuple):
    empty: World  # without racquets, and with the ball as the hit left it
    hit: Hit
    racquet: str
    start: float  # the tick of the hit, on the clock that `advance` is given


class ShownBall:
    def __init__(self, ball: str, flight: Flight) -> None:
        self._ball = ball
        self._next: deque[tuple[int, Flight]] = deque()  # each with the length of the one before
        self._gap = ZERO
        self._begin(flight, 0.0)

    @property
    def position(self) -> Vector:
        return add(lerp(self._after, self._before, self._stepped - self._flown), self._gap)

    @property
    def velocity(self) -> Vector:
        return scale(sub(self._after, self._before), TICK_HZ)

    @property
    def tick(self) -> float:
        """The instant that it shows."""
        last = self._next[-1][1] if self._next else self._flight
        return last.start + self._flown - sum(ticks for ticks, _ in self._next)

    def shows(self, tick: float) -> bool:
        """Whether it is where the true ball is at this tick."""
        return not self._next and abs(self.tick - tick) < 1e-6 and length(self._gap) < 0.01

    def add(self, flight: Flight) -> None:
        """The next, which begins where this one is hit."""
        done = 0 if self._next else self._stepped
        self._next.append((min(max(flight.hit.flown, done), done + FURTHEST_TICKS + 1), flight))

    def advance(self, towards: float | None, ticks: float = 1.0, wait: bool = False) -> list[Contact]:
        """Fly for about so many ticks, and return what it met.

        It comes nearer to the tick `towards`, except just before a hit, where it must keep with the racquet.
        """
        behind = 0.0 if towards is None or self._next else towards - self.tick - ticks
        step = ticks + clamp(behind, -SLOWER * ticks, max(FASTER, behind / CATCH_UP_TICKS) * ticks)
        self._flown += WAITING * ticks if wait and not self._next else step
        self._gap, contacts = scale(self._gap, GLIDE**ticks), []
        while self._next and self._flown > self._next[0][0] - 1:
            length_ticks, flight = self._next.popleft()
            contacts += self._fly(length_ticks - 1)
            if touch := flight.hit.touch:
                contacts.append(
                    Contact(0.0, flight.racquet, self._ball, touch.point, touch.normal, touch.speed_mps)
                )
                gap = sub(add(self._after, self._gap), touch.point)
                self._gap = gap if length(gap) > NEAR_M else ZERO
            self._begin(flight, self._flown - length_ticks)
        return contacts + self._fly(self._flown)

    def _begin(self, flight: Flight, flown: float) -> None:
        """In the tick before its first, a flight comes from the strings."""
        self._flight, self._flown, self._stepped = flight, flown, 0
        self._after = flight.hit.position
        self._before = flight.hit.touch.point if flight.hit.touch else self._after

    def _fly(self, until: float) -> list[Contact]:
        world, contacts = self._flight.empty, []
        while self._stepped < until - 1e-6:
            contacts += [contact for contact in world.step() if contact.ball == self._ball]
            self._before, self._after = self._after, world.position(self._ball)
            self._stepped += 1
        return contacts


def flight_of(world: World, ball: str, hit: Hit, racquet: str, start: float) -> Flight:
    empty = world.without_racquets()
    empty.launch(ball, hit.position, hit.velocity, hit.spin)
    return Flight(empty, hit, racquet, start)
