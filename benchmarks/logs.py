"""An hour of four sensors at 240 Hz: converting it, recording a game of it, and opening both."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

from engine.events import ROLES, TICK_HZ
from engine.snapshot import Body, Evidence, Score, Segment, Snapshot, Thing
from tracking.recording.encoder import TICKS_PER_VIEW, TickEncoder
from tracking.recording.output import Output
from tracking.recording.reader import Recording
from tracking.recording.writer import WRITE_EVERY_S, Recorder
from tracking.table import ROW, to_samples

SECONDS = 3600
RATE_HZ = 240
SENSORS = 4
ROUNDS = 5
STILL_THINGS = 6
MB = 1e6

LOADTXT = "import numpy, sys; numpy.loadtxt(sys.argv[1], delimiter=',', skiprows=1)"
READ_LOG = "import pathlib, sys, tracking.logs.read as logs; logs.read_log(pathlib.Path(sys.argv[1]))"


def minute_of_samples(minute):
    """Swaying sensors, with a millimetre of noise so that nothing compresses by repeating."""
    random = np.random.default_rng(minute)
    table = np.zeros(60 * RATE_HZ * SENSORS, ROW)
    table["time_s"] = table["arrival_s"] = 60 * minute + np.arange(len(table)) // SENSORS / RATE_HZ
    table["sensor"] = 1 + np.arange(len(table)) % SENSORS
    poses = np.sin(np.outer(table["time_s"], np.arange(1, 8)) + table["sensor"][:, None] + np.arange(7))
    poses += random.normal(0, 0.001, poses.shape)
    table["position"] = poses[:, :3]
    table["rotation"] = poses[:, 3:] / np.linalg.norm(poses[:, 3:], axis=1, keepdims=True)
    return table


def write_csv(numbered, named):
    """The same rows twice: with stations' numbers, and with roles."""
    with numbered.open("w") as file, named.open("w") as other:
        for each in (file, other):
            each.write("time,sensor,x,y,z,qx,qy,qz,qw\n")
        for table in map(minute_of_samples, range(SECONDS // 60)):
            rows = np.column_stack([table[name] for name in ("time_s", "sensor", "position", "rotation")])
            text = ("%.6f,%d" + ",%.6f" * 7 + "\n") * len(rows) % tuple(rows.ravel().tolist())
            file.write(text)
            for station, role in enumerate(ROLES[:SENSORS], 1):
                text = text.replace(f",{station},", f",{role},")
            other.write(text)


def cost(*arguments):
    """Seconds by the clock, CPU seconds and peak MB of a fresh Python, its start included."""
    start_s = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen([sys.executable, *map(str, arguments)]).pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start_s, usage.ru_utime + usage.ru_stime, peak / MB


def measure_converting(csv, named, mcap):
    jobs = {
        "numpy.loadtxt": ("-c", LOADTXT, csv),
        "convert to MCAP": ("main.py", "convert", csv, mcap, "--force"),
        "the same, with roles": ("main.py", "convert", named, mcap, "--force"),
        "read_log of the CSV": ("-c", READ_LOG, csv),
        "read_log of the MCAP": ("-c", READ_LOG, mcap),
    }
    rounds = [[cost(*arguments) for arguments in jobs.values()] for _ in range(ROUNDS)]
    size_mb = SECONDS * RATE_HZ * SENSORS * ROW.itemsize / MB
    print(f"samples {size_mb:.0f} MB, CSV {csv.stat().st_size / MB:.0f} MB")
    (peer_s, peer_cpu_s, _), *_ = medians = np.median(rounds, axis=0)
    for name, (wall_s, cpu_s, peak_mb) in zip(jobs, medians, strict=True):
        print(
            f"{name:21} {wall_s:5.2f} s ({wall_s / peer_s:.2f} of loadtxt), "
            f"{cpu_s:5.2f} s of CPU ({cpu_s / peer_cpu_s:.2f}), "
            f"{peak_mb:4.0f} MB ({peak_mb / size_mb:.2f} of the samples)"
        )


def measure_growth(path):
    """What the writer keeps of an hour's chunks. A live game writes one every half second."""
    snapshot = Snapshot(0.0, (), np.empty((0, 7)), (), (), Score(), 0)
    with path.open("wb") as file:
        encoder = TickEncoder(Output(file, {}))
        tracemalloc.start()
        for _ in range(round(SECONDS / WRITE_EVERY_S)):
            encoder.write([((), (), snapshot)] * TICKS_PER_VIEW, [(0.0, 0.0)], [])
        print(f"recording an hour adds {tracemalloc.get_traced_memory()[0] / MB:.2f} MB to the game's memory")
        tracemalloc.stop()


def measure_recording(path):
    """A court, a ball, a racquet and a body, whose every number changes in every tick."""
    things = tuple(Thing(f"thing {n}", "plate", (1, 0, 1), "#ffffff") for n in range(STILL_THINGS + 2))
    evidence, score, per_tick = (Evidence.MEASURED,) * len(Segment), Score(), RATE_HZ * SENSORS // TICK_HZ
    adding_s, writing_s = [], 0.0
    with Recorder(path, {}, overwrite=False) as recorder:
        for minute in range(SECONDS // 60):
            samples = list(to_samples(minute_of_samples(minute)))
            poses = np.random.default_rng(minute).random((60 * TICK_HZ, len(things) + len(Segment), 7))
            poses[:, :STILL_THINGS] = 1.0
            others_s = time.process_time() - time.thread_time()
            for tick, now in enumerate(poses):
                used = samples[tick * per_tick : (tick + 1) * per_tick]
                bodies = (Body(now[len(things) :], evidence, False),)
                snapshot = Snapshot(used[0].time_s, things, now[: len(things)], bodies, (), score, tick)
                start_s = time.perf_counter()
                recorder.add(used, (), snapshot)
                adding_s.append(time.perf_counter() - start_s)
            writing_s += time.process_time() - time.thread_time() - others_s
    print(
        f"recording a tick: {statistics.median(adding_s) * 1e6:.2f} us on the game's thread (median), "
        f"{writing_s / len(adding_s) * 1e6:.0f} us on the writer's"
    )


def measure_opening(name, path):
    start_s = time.perf_counter()
    with Recording(path) as recording:
        print(f"{name}, {path.stat().st_size / MB:.0f} MB: opens in {time.perf_counter() - start_s:.3f} s")
        if not recording.tick_count:
            return
        seeks_s = []
        for tick in np.random.default_rng(0).integers(recording.tick_count, size=200).tolist():
            start_s = time.perf_counter()
            recording.snapshot(tick)
            seeks_s.append(time.perf_counter() - start_s)
        print(
            f"  seeks in {statistics.median(seeks_s) * 1e3:.1f} ms (median), {max(seeks_s) * 1e3:.1f} at most"
        )


def main():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        csv, converted, game = (Path(folder, name) for name in ("hour.csv", "hour.mcap", "game.mcap"))
        write_csv(csv, named := Path(folder, "roles.csv"))
        measure_converting(csv, named, converted)
        measure_opening("converted log", converted)
        measure_growth(Path(folder, "empty.mcap"))
        measure_recording(game)
        measure_opening("game", game)
        os.truncate(game, game.stat().st_size * 99 // 100)
        measure_opening("torn game", game)


if __name__ == "__main__":
    main()
