"""Random swings at a ball, and a densely stepped reference that shares no code with the engine.

python -m benchmarks.swings      checks 10,000 swings, the drop test and an hour in a closed court
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from engine.events import TICK_S
from engine.snapshot import Contact
from engine.spatial.pose import Pose
from engine.world.file import WorldFile
from engine.world.objects import Ball, Floor, Racquet, Wall
from engine.world.world import World

DISC_M, HALF_THICKNESS_M, BALL_M = 0.14, 0.005, 0.028575
RESTITUTION, FRICTION, GRIP, INERTIA = 0.8, 0.6, 0.2, 0.58
TICKS = 4
DENSE = 1024  # reference steps in a tick; the ball and the rim close by at most 1 mm in one
COURT_M = (6.096, 6.096, 12.192)


class Swing(NamedTuple):
    centre: np.ndarray
    rotation: Rotation
    velocity: np.ndarray
    spin: np.ndarray
    ball: np.ndarray
    ball_velocity: np.ndarray

    def pose(self, time_s: float) -> Pose:
        rotation = Rotation.from_rotvec(self.spin * time_s) * self.rotation
        return Pose(
            tuple((self.centre + self.velocity * time_s).tolist()), tuple(rotation.as_quat().tolist())
        )

    def ball_from_racquet(self, times_s: np.ndarray) -> np.ndarray:
        offsets = self.ball - self.centre + np.outer(times_s, self.ball_velocity - self.velocity)
        return self.rotation.inv().apply(Rotation.from_rotvec(np.outer(-times_s, self.spin)).apply(offsets))

    def gaps(self, times_s: np.ndarray) -> np.ndarray:
        x, y, z = self.ball_from_racquet(times_s).T
        outside = np.maximum(np.hypot(x, z) - DISC_M, 0), np.maximum(np.abs(y) - HALF_THICKNESS_M, 0)
        return np.hypot(*outside) - BALL_M


def random_swing(chance: np.random.Generator) -> Swing:
    """The ball passes within 25 cm of the racquet's centre. A fifth of the swings are mere twists."""

    def vector(longest: float) -> np.ndarray:
        direction = chance.normal(size=3)
        return direction / np.linalg.norm(direction) * chance.uniform(0, longest)

    while True:
        twist, meeting_s = chance.random() < 0.2, chance.uniform(0.2, TICKS - 0.5) * TICK_S
        velocity, ball_velocity = (np.zeros(3), vector(2)) if twist else (vector(40), vector(80))
        ball = vector(0.25) + (velocity - ball_velocity) * meeting_s
        swing = Swing(
            np.zeros(3), Rotation.from_quat(chance.normal(size=4)), velocity, vector(60), ball, ball_velocity
        )
        if swing.gaps(np.zeros(1))[0] > 0.002:
            return swing


def first_touch_s(swing: Swing) -> float | None:
    """Dense steps, and then the same again between the two around the first overlap or the least gap."""
    times_s = np.linspace(0, TICKS * TICK_S, TICKS * DENSE + 1)
    for _ in range(2):
        gaps = swing.gaps(times_s)
        index = int(np.argmax(gaps < 0) if gaps.min() < 0 else gaps.argmin())
        touch_s = float(times_s[index]) if gaps[index] < 0 else None
        times_s = np.linspace(times_s[max(index - 1, 0)], times_s[min(index + 1, len(times_s) - 1)], 256)
    return touch_s


def clean_rebound(swing: Swing, touch_s: float) -> np.ndarray | None:
    """The velocity by the textbook impulse, for a hit at least 3 cm inside the rim and over 10 m/s."""
    x, y, z = swing.ball_from_racquet(np.array([touch_s]))[0]
    pose = swing.pose(touch_s)
    normal = Rotation.from_quat(pose.rotation).apply([0, np.sign(y), 0])
    arm = swing.ball + swing.ball_velocity * touch_s - BALL_M * normal - pose.position
    relative = swing.ball_velocity - swing.velocity - np.cross(swing.spin, arm)
    approach = -relative @ normal
    if np.hypot(x, z) > DISC_M - 0.03 or approach < 10:
        return None
    slip, push = relative + approach * normal, (1 + RESTITUTION) * approach
    share = min((1 + GRIP) * INERTIA / (1 + INERTIA), FRICTION * push / np.linalg.norm(slip))
    return swing.ball_velocity + push * normal - share * slip


def empty_world() -> World:
    objects = (Racquet(name="racquet"), Ball(name="ball", restitution=RESTITUTION))
    return World(WorldFile(gravity=0, air_density=0, objects=objects))


def play(swing: Swing, empty: World) -> tuple[list[Contact], np.ndarray, bool]:
    """The engine's contacts, the ball's last velocity, and whether it was ever inside the racquet."""
    world = empty.copy()
    world.move("racquet", swing.pose(0), jump=True)
    world.launch("ball", tuple(swing.ball), tuple(swing.ball_velocity))
    contacts, sunk = [], False
    for tick in range(1, TICKS + 1):
        world.move("racquet", swing.pose(tick * TICK_S))
        contacts += world.step()
        ball = world.state("ball")
        there = swing._replace(ball=np.array(ball.pose.position), ball_velocity=np.zeros(3))
        sunk |= there.gaps(np.array([tick * TICK_S]))[0] < -1e-5
    return contacts, np.array(ball.velocity), sunk


class Tally(NamedTuple):
    hits: int
    missed: int
    false_hits: int
    sunk: int
    worst_time_s: float
    clean: int
    worst_rebound: float


def check_swings(count: int, seed: int) -> Tally:
    chance, empty = np.random.default_rng(seed), empty_world()
    hits = missed = false_hits = sunk = 0
    time_errors, rebound_errors = [], []
    for _ in range(count):
        swing = random_swing(chance)
        touch_s, (contacts, velocity, was_sunk) = first_touch_s(swing), play(swing, empty)
        sunk += was_sunk
        if touch_s is None:
            false_hits += bool(contacts)
            continue
        hits, missed = hits + 1, missed + (not contacts)
        time_errors += [abs(contact.time_s - touch_s) for contact in contacts[:1]]
        expected = clean_rebound(swing, touch_s)
        if expected is not None and len(contacts) == 1:
            rebound_errors.append(np.linalg.norm(velocity - expected) / np.linalg.norm(expected))
    return Tally(
        hits, missed, false_hits, int(sunk), max(time_errors), len(rebound_errors), float(max(rebound_errors))
    )


def closed_court() -> tuple[Wall, ...]:
    """A regulation court, with the middle of its floor at the origin."""
    width, height, depth = COURT_M
    return (
        Floor(name="floor", size=(width, depth)),
        Wall(name="ceiling", size=(width, depth), position=(0, height, 0)),
        *(
            Wall(
                name=f"side {s}",
                size=(height, depth),
                position=(s * width / 2, height / 2, 0),
                rotation=(0, 0, 1, 1),
            )
            for s in (-1, 1)
        ),
        *(
            Wall(
                name=f"end {s}",
                size=(width, height),
                position=(0, height / 2, s * depth / 2),
                rotation=(1, 0, 0, 1),
            )
            for s in (-1, 1)
        ),
    )


def thrash(seconds: float, seed: int, balls: int = 8) -> tuple[int, int]:
    """A racquet chases balls into walls and corners, at up to 40 m/s and 60 rad/s: hits and escapes."""
    chance = np.random.default_rng(seed)
    names = [f"ball {number}" for number in range(balls)]
    objects = (
        *closed_court(),
        Racquet(name="racquet"),
        *(Ball(name=n, position=(0, 1 + i / 2, 0)) for i, n in enumerate(names)),
    )
    world, hits, escaped = World(WorldFile(objects=objects)), 0, set()
    place, rotation = np.zeros(3), Rotation.identity()
    while world.time_s < seconds:
        ball = world.state(names[chance.integers(balls)])
        ticks = int(chance.integers(1, 7))
        towards = (
            ball.pose.position
            + np.multiply(ball.velocity, ticks * TICK_S)
            + chance.normal(0, 0.08, 3)
            - place
        )
        place = place + towards * min(1.3, 40 * ticks * TICK_S / np.linalg.norm(towards))
        rotation = Rotation.from_rotvec(chance.uniform(-35, 35, 3) * ticks * TICK_S) * rotation
        world.move("racquet", Pose(tuple(place), tuple(rotation.as_quat())), ticks)
        trail = world.new_trail(ticks)
        hits += sum(contact.surface == "racquet" for contact in world.step(ticks, trail))
        inside = np.abs(trail[:, :, :3] - (0, COURT_M[1] / 2, 0)) < np.divide(COURT_M, 2) - BALL_M / 2
        escaped |= set(np.flatnonzero(~inside.all(axis=(0, 2))))
    return hits, len(escaped)


def drop_height_m(kind: str) -> float:
    """How high the ball's underside rises after a drop from 100 inches."""
    world = World(WorldFile(objects=(closed_court()[0], Ball(name="ball", kind=kind))))
    radius_m = world.things[1].size[0] / 2
    world.launch("ball", (0.0, 2.54 + radius_m, 0.0))
    trail = world.new_trail(200)
    world.step(200, trail)
    return float(trail[100:, 0, 1].max()) - radius_m


if __name__ == "__main__":
    print(check_swings(10_000, seed=1))
    print("drop test, m:", {kind: round(drop_height_m(kind), 3) for kind in ("racquetball", "squash")})
    print("an hour in a closed court, (hits, escapes):", thrash(3600, seed=1))
