"""The cost of the world's public step beside MuJoCo's, at MuJoCo's cheapest setting that misses no hit.

uv run --group peers python -m benchmarks.physics
"""

import statistics
import time
from collections.abc import Callable

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks import swings
from benchmarks.swings import BALL_M, COURT_M, DISC_M, HALF_THICKNESS_M, Swing
from engine.events import TICK_HZ, TICK_S
from engine.spatial.pose import Pose
from engine.world.file import WorldFile
from engine.world.objects import Ball, Racquet
from engine.world.world import World

ROUNDS = 7
TRIAL_HITS = 10_000


def mujoco_model(
    balls: int, substeps: int, cone: str, court: bool, solid_balls: bool = False
) -> mujoco.MjModel:
    """Elastic contacts with continuous detection; the racquet is a heavy body driven by its velocity."""
    step_s, (width, height, depth) = TICK_S / substeps, COURT_M
    planes = [((0, 0, 0), (0, 1, 0)), ((0, height, 0), (0, -1, 0))]
    planes += [((s * width / 2, 0, 0), (-s, 0, 0)) for s in (-1, 1)] + [
        ((0, 0, s * depth / 2), (0, 0, -s)) for s in (-1, 1)
    ]
    walls = "".join(
        '<geom type="plane" size="9 9 1" pos="{} {} {}" zaxis="{} {} {}"/>'.format(*p, *n) for p, n in planes
    )
    geom = f'<geom size="{BALL_M}" mass="0.0397" contype="{solid_balls:d}" conaffinity="1"/>'
    ball = f"<body><freejoint/>{geom}</body>"
    return mujoco.MjModel.from_xml_string(f"""
        <mujoco><size memory="200M"/>
        <option timestep="{step_s}" cone="{cone}" gravity="0 {-9.81 * court} 0">
        <flag speculative="enable"/></option>
        <default><geom condim="3" friction=".6" solimp=".995 .995 .001" solref="0 {-1.8 / step_s}"
                       contype="1" conaffinity="0"/></default>
        <worldbody>{walls * court}
        <body gravcomp="1"><freejoint/><inertial pos="0 0 0" mass="1e5" diaginertia="1e4 1e4 1e4"/>
        <geom type="cylinder" size="{DISC_M} {HALF_THICKNESS_M}" zaxis="0 1 0"/></body>
        {ball * balls}</worldbody></mujoco>""")


def mujoco_racquet(swing: Swing, time_s: float) -> tuple[np.ndarray, np.ndarray]:
    position, rotation = swing.pose(time_s)
    spin = Rotation.from_quat(rotation).inv().apply(swing.spin)
    return np.array([*position, rotation[3], *rotation[:3]]), np.array([*swing.velocity, *spin])


def mujoco_misses(substeps: int, cone: str, hits: list[Swing]) -> int:
    """A miss leaves the ball untouched, or lets its centre through the strings."""
    model = mujoco_model(1, substeps, cone, court=False)
    data, misses = mujoco.MjData(model), 0
    for swing in hits:
        mujoco.mj_resetData(model, data)
        data.qpos[7:10], data.qvel[6:9] = swing.ball, swing.ball_velocity
        path = [swing.ball]
        for tick in range(swings.TICKS + 1):
            data.qpos[:7], data.qvel[:6] = mujoco_racquet(swing, tick * TICK_S)
            for _ in range(substeps):
                mujoco.mj_step(model, data)
                path.append(data.qpos[7:10].copy())
        untouched = np.allclose(data.qvel[6:9], swing.ball_velocity, rtol=0, atol=1e-9)
        misses += untouched or goes_through(swing, np.array(path), TICK_S / substeps)
    return misses


def goes_through(swing: Swing, path: np.ndarray, step_s: float) -> bool:
    """MuJoCo moves the ball in a straight line during each of its steps."""
    steps = np.arange(0, len(path) - 1, 1 / 32)
    balls = np.column_stack([np.interp(steps, np.arange(len(path)), axis) for axis in path.T])
    x, y, z = swing._replace(ball=balls, ball_velocity=np.zeros(3)).ball_from_racquet(steps * step_s).T
    return bool(((y[1:] * y[:-1] < 0) & (np.hypot(x, z)[1:] < DISC_M)).any())


def cheapest_setting() -> tuple[int, str]:
    """Grazes under 5 mm deep are left out, in MuJoCo's favour."""
    chance, hits = np.random.default_rng(1), []
    while len(hits) < TRIAL_HITS:
        swing = swings.random_swing(chance)
        if swing.gaps(np.linspace(0, swings.TICKS * TICK_S, 512)).min() < -0.005:
            hits.append(swing)
    for substeps in range(1, 9):
        for cone in ("elliptic", "pyramidal"):
            misses = mujoco_misses(substeps, cone, hits)
            print(f"MuJoCo, {substeps} substeps a tick, {cone} cone: {misses} of {len(hits)} hits missed")
            if not misses:
                return substeps, cone
    raise SystemExit("MuJoCo misses hits at every setting tried")


def contenders(balls: int, ticks: int, substeps: int, cone: str) -> list[Callable[[], float]]:
    """Each plays the same scene, setting the racquet's pose every tick, and returns its CPU time."""
    chance = np.random.default_rng(2)
    places = chance.uniform(-0.45, 0.45, (balls, 3)) * COURT_M + (0, COURT_M[1] / 2, 0)
    velocities = Rotation.random(balls, chance).apply(np.outer(chance.uniform(10, 80, balls), (1, 0, 0)))
    swing = Swing(
        np.array([0, 1, 3.0]), Rotation.identity(), np.array([0, 0, -5.0]), np.array([9, 3, 0.0]), None, None
    )
    poses: list[Pose] = [swing.pose((tick + 1) * TICK_S) for tick in range(ticks)]
    drives = [mujoco_racquet(swing, tick * TICK_S) for tick in range(ticks)]
    objects = [
        Ball(name=f"{n}", position=tuple(p), velocity=tuple(v))
        for n, (p, v) in enumerate(zip(places, velocities, strict=True))
    ]
    start = World(
        WorldFile(objects=(*swings.closed_court(), Racquet(name="racquet", position=(0, 1, 3)), *objects))
    )
    model = mujoco_model(balls, substeps, cone, court=True)
    data = mujoco.MjData(model)

    def ours() -> float:
        world, began = start.copy(), time.process_time()
        for pose in poses:
            world.move("racquet", pose)
            world.step()
        return time.process_time() - began

    def theirs() -> float:
        mujoco.mj_resetData(model, data)
        qpos, qvel = data.qpos, data.qvel
        qpos[7:].reshape(-1, 7)[:, :3], qvel[6:].reshape(-1, 6)[:, :3] = places, velocities
        began = time.process_time()
        for position, velocity in drives:
            qpos[:7], qvel[:6] = position, velocity
            mujoco.mj_step(model, data, substeps)
        return time.process_time() - began

    return [ours, theirs]


def main() -> None:
    setting = cheapest_setting()
    print("| Balls | Backwall, ms per simulated second | MuJoCo | Times cheaper |")
    for balls in (1, 100, 1000):
        pair = contenders(balls, TICK_HZ, *setting)
        rounds = [[run() for run in pair] for _ in range(1 + ROUNDS * (30 if balls == 1 else 1))][1:]
        ours, theirs = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
        print(f"| {balls} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
