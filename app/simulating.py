"""Running `simulate`, and writing its state table."""

import csv
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np

from engine.events import TICK_HZ
from engine.files import written_whole
from engine.snapshot import Floats
from engine.world.effects import blown_up
from engine.world.world import World
from games.file import load_game

HEADER = b"time,object,x,y,z,vx,vy,vz,wx,wy,wz,qx,qy,qz,qw\n"
TRAIL_COLUMNS = [0, 1, 2, 7, 8, 9, 10, 11, 12, 3, 4, 5, 6]  # in the header's order
BATCH_ROWS = 20_000


def simulate_world(
    name: str, seconds: float, out: Path | None, as_json: bool, overwrite: bool, room: str | None
) -> None:
    world = World(load_game(name), room)
    for cell in world.matrix.idle_cells({world.scene.rows[free] for free in world.free}):
        print(
            f'backwall: {name}: the interaction from "{cell.actor}" to "{cell.target}" does nothing; '
            "`to` must be a ball, a sound or a paddle with a mass, and have no path",
            file=sys.stderr,
        )
    last_tick, batch = round(seconds * TICK_HZ), max(1, BATCH_ROWS // max(len(world.balls), 1))
    contacts, signals, count = [], [], 0
    with _table(out, overwrite) as table:
        if table:
            table.write(HEADER + _rows(world, world.trail_now()))
        while world.tick < last_tick:
            ticks = min(batch, last_tick - world.tick)
            trail = world.new_trail(ticks if table else 0)
            found = world.step(ticks, trail)
            count += len(found)
            if as_json:
                contacts += [
                    {"time": c.time_s, "from": c.surface, "to": c.ball, "speed": c.speed_mps} for c in found
                ]
                signals += [
                    {"time": s.time_s, "from": s.trigger, "to": s.ball, "points": s.points}
                    for s in found.signals
                ]
            if table:
                table.write(_rows(world, trail))
    for stopped in world.stopped:
        print(f"backwall: {name}: {blown_up(stopped)}", file=sys.stderr)
    if as_json:
        result = {"seconds": world.time_s, "contacts": contacts, "signals": signals, "points": world.points}
        result |= {"stopped": world.stopped, "state_hash": f"{world.hashed():08x}"}
        print(msgspec.json.encode(result).decode())
    else:
        points = f" Points: {world.points}." if world.scene.scores else ""
        summary = f"{world.time_s:g} s simulated. Contacts: {count}.{points}"
        print(summary, file=sys.stderr if str(out) == "-" else sys.stdout)


@contextmanager
def _table(out: Path | None, overwrite: bool) -> Iterator[BinaryIO | None]:
    if out is None or str(out) == "-":
        yield None if out is None else sys.stdout.buffer
    else:
        with written_whole(out, overwrite) as draft, draft.open("wb") as file:
            yield file


def _rows(world: World, trail: Floats) -> bytes:
    """For a trail that ends at the present tick. msgspec writes exact numbers far faster than `repr`."""
    times = (np.arange(world.tick - len(trail), world.tick) + 1) / TICK_HZ
    names = [_as_text(name) for name in world.balls]
    if not names:
        return b""
    numbers = msgspec.json.encode(trail[:, :, TRAIL_COLUMNS].reshape(-1, 13).tolist())[2:-2].split(b"],[")
    starts = (b"%r,%s," % (time_s, name) for time_s in times.tolist() for name in names)
    return b"".join([start + row + b"\n" for start, row in zip(starts, numbers, strict=True)])


def _as_text(name: str) -> bytes:
    """A cell that a spreadsheet will not take for a formula."""
    line = io.StringIO()
    csv.writer(line).writerow(["'" + name if name[0] in "=+-@\t\r" else name])
    return line.getvalue()[:-2].encode()
