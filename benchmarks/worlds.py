"""The cost of crowded worlds, of an edit, and of the matrix as it grows. All times are CPU, on one core.

uv run --group peers python -m benchmarks.worlds
"""

import time
import tracemalloc

import mujoco
import numpy as np

from benchmarks import swings
from benchmarks.physics import mujoco_model
from benchmarks.swings import COURT_M
from engine.events import TICK_HZ, SetCell
from engine.world.file import Cell, WorldFile
from engine.world.objects import Ball
from engine.world.world import World

COLLIDING = Cell("ball", "ball", ({"name": "bounce"},))
ROUNDS = 3


def court(balls: int, fastest_mps: float, *cells: Cell) -> WorldFile:
    chance = np.random.default_rng(2)
    places = chance.uniform(-0.45, 0.45, (balls, 3)) * COURT_M + (0, COURT_M[1] / 2, 0)
    velocities = chance.normal(size=(balls, 3))
    velocities *= (
        chance.uniform(0.1, 1, (balls, 1)) * fastest_mps / np.linalg.norm(velocities, axis=1)[:, None]
    )
    pairs = enumerate(zip(places.tolist(), velocities.tolist(), strict=True))
    objects = (Ball(name=f"{n}", position=tuple(p), velocity=tuple(v)) for n, (p, v) in pairs)
    return WorldFile(objects=(*swings.closed_court(), *objects), cells=cells)


def each_second_ms(world: World, seconds: int) -> list[float]:
    """A tick at a time, as in play."""
    costs = []
    for _ in range(seconds):
        began = time.process_time()
        for _ in range(TICK_HZ):
            world.step()
        costs.append(1000 * (time.process_time() - began))
    return costs


def mujoco_ms(file: WorldFile, seconds: int, substeps: int) -> float:
    """The same balls, made solid to each other. With under three substeps it misses hits."""
    balls = [item for item in file.objects if isinstance(item, Ball)]
    model = mujoco_model(len(balls), substeps, "pyramidal", court=True, solid_balls=True)
    data = mujoco.MjData(model)
    data.qpos[1] = -50  # its racquet, out of the way
    data.qpos[7:].reshape(-1, 7)[:, :3] = [ball.position for ball in balls]
    data.qvel[6:].reshape(-1, 6)[:, :3] = [ball.velocity for ball in balls]
    began = time.process_time()
    mujoco.mj_step(model, data, seconds * TICK_HZ * substeps)
    return 1000 * (time.process_time() - began) / seconds


def main() -> None:
    World(court(2, 1, COLLIDING)).step()
    costs = each_second_ms(World(court(10_000, 40)), 20)
    print(f"10,000 balls for 20 s: {np.mean(costs):.0f} ms a second, at worst {max(costs):.0f}")

    print(
        "| 1,000 colliding | Backwall, ms a second | MuJoCo, 1 substep | Times cheaper | 3 | Times cheaper |"
    )
    for fastest_mps in (5, 40):
        file = court(1000, fastest_mps, COLLIDING)
        rounds = [
            (np.mean(each_second_ms(World(file), 3)), mujoco_ms(file, 3, 1), mujoco_ms(file, 3, 3))
            for _ in range(ROUNDS)
        ]
        ours, *theirs = np.median(rounds, axis=0)
        print(
            f"| up to {fastest_mps} m/s | {ours:.1f} |", *(f"{ms:.1f} | {ms / ours:.1f} |" for ms in theirs)
        )

    print("| Balls | Springs | Active cells | ns a cell and tick | Bytes a cell | An edit, ms |")
    for balls, springs in ((10, 0), (1000, 0), (1000, 999), (10_000, 0), (10_000, 9999)):
        chain = (Cell(f"{n}", f"{n + 1}", ({"name": "spring", "stiffness": 0.01},)) for n in range(springs))
        file, cells = court(balls, 40, *chain), balls * 8 + springs  # six walls, the room and itself
        tracemalloc.start()
        world = World(file)
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        tick_ns = 1e6 * each_second_ms(world, 1)[0] / TICK_HZ
        began = time.process_time()
        world.apply(SetCell("room", "0", ()))
        edit_ms = 1000 * (time.process_time() - began)
        print(
            f"| {balls} | {springs} | {cells} | {tick_ns / cells:.0f} | {held / cells:.0f} | {edit_ms:.1f} |"
        )


if __name__ == "__main__":
    main()
