"""Live trackers: delay against a bare pyserial loop, damaged lines, time stamps, and start-up."""

import math
import mmap
import os
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import psutil

from tests.tracking.bench import RADPS, at_least, damage_trial, errors, plugged_in, read_until, virtual
from tests.tracking.devices.formats import FORMATS, records_of
from tracking.devices.axes import to_tracker
from tracking.emulators.terminal import Terminal
from tracking.emulators.wire import Wire
from tracking.live.ring import new_memory
from tracking.live.tracker import LiveTracker

ROUNDS, RECORDS_IN_ROUND, RATE_HZ = 20, 40, 120
BARE_LOOP = """
import mmap, sys, serial
port, memory = serial.Serial(sys.argv[1], 115200), mmap.mmap(1, 0)
size = int(sys.argv[2])
memory[-1] = 1
while True:
    memory[:size] = port.read(size)
"""


def delay_s(master: int, record: bytes, memory: mmap.mmap, at: int) -> float:
    """From writing a record until the shared memory changes where it is expected."""
    before = memory[at : at + 16]
    time.sleep(0.5 / RATE_HZ)  # the two readers take turns
    start_s = time.perf_counter()
    os.write(master, record)
    while memory[at : at + 16] == before and time.perf_counter() < start_s + 1.0:
        os.sched_yield()
    return time.perf_counter() - start_s


def latency(form: str) -> None:
    name, stations, _, _ = FORMATS[form]
    records = records_of(form, RECORDS_IN_ROUND)
    with ExitStack() as stack:
        device = virtual(name, stations)
        ours = stack.enter_context(closing(Terminal(device)))
        tracker = stack.enter_context(LiveTracker(f"{name}:{ours.path}"))
        (driver,) = psutil.Process().children()
        theirs = stack.enter_context(closing(Terminal(virtual(name))))
        file = stack.enter_context(new_memory())
        arguments = [sys.executable, "-c", BARE_LOOP, theirs.path, str(len(records[0]))]
        stack.callback(stack.enter_context(subprocess.Popen(arguments, stdout=file)).kill)
        bare_memory = mmap.mmap(file.fileno(), 0)
        ours.serve(lambda: bool(tracker.read()) and bare_memory[-1] == 1)
        ring, driver_s, bare_s = tracker._ring, [], []
        os.write(ours.master, b"".join(records))
        time.sleep(0.05)
        start_s = cpu_s(driver)
        for _ in range(ROUNDS):
            for record in records:
                tracker.read()
                driver_s.append(delay_s(ours.master, record, ring._memory, ring.next_start()))
                bare_s.append(delay_s(theirs.master, record, bare_memory, 0))
        share = (cpu_s(driver) - start_s) / len(driver_s) * RATE_HZ
        ours_us, bare_us = (statistics.median(delays) * 1e6 for delays in (driver_s, bare_s))
        print(
            f"{form:15} driver {ours_us:4.0f} us, bare pyserial {bare_us:4.0f} us, "
            f"ratio {ours_us / bare_us:.2f}; {share:.1%} of a core, {driver.memory_info().rss / 1e6:.0f} MB"
        )


def cpu_s(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def damage(form: str) -> None:
    records = records_of(form, 40_000)
    wrong, delivered, damaged = damage_trial(records, FORMATS[form][3], largest_chunk=80)
    print(
        f"{form:15} {wrong} wrong poses from {damaged} damaged records; {delivered:.2%} of the rest delivered"
    )


def end_to_end(name: str, stations: int, **options: bool) -> None:
    """The circle's angle says when a pose was really measured."""
    device = virtual(name, stations, wire=Wire(damage=0.05, batch_s=0.016), **options)
    with plugged_in(device) as port:
        start_s = time.perf_counter()
        with LiveTracker(f"{name}:{port}") as tracker:
            read_until(tracker, at_least(1))
            start_up_s = time.perf_counter() - start_s
            used_s = cpu_s(driver := psutil.Process().children()[0])
            samples = read_until(tracker, lambda got: bool(got) and got[-1].time_s > got[0].time_s + 5)
            share = (cpu_s(driver) - used_s) / 5
    poses = [to_tracker(sample.pose) for sample in samples]
    worst_m = max(errors(int(sample.sensor), pose)[0] for sample, pose in zip(samples, poses, strict=True))
    stamps, arrivals = [], []
    for sample, pose in zip(samples, poses, strict=True):
        true_s = device.scene.start_s + math.atan2(pose.position[1], pose.position[0]) / RADPS
        stamps.append(math.remainder(sample.time_s - true_s, math.tau / RADPS) * 1000)
        arrivals.append(math.remainder(sample.arrival_s - true_s, math.tau / RADPS) * 1000)
    label = f"{name} x {stations}{' ERC' * bool(options)}"
    print(
        f"{label:15} start-up {start_up_s:.1f} s; {share:.1%} of a core; worst {worst_m * 1000:.3f} mm; "
        f"stamps {spread(stamps)}, arrivals {spread(arrivals)}"
    )


def spread(errors_ms: list[float]) -> str:
    return f"{statistics.mean(errors_ms):+.1f} +- {statistics.stdev(errors_ms):.1f} ms"


def main() -> None:
    print(f"Last byte to shared memory: medians of {ROUNDS * RECORDS_IN_ROUND} records at {RATE_HZ} Hz")
    for form in ("fastrak", "isotrak text", "liberty", "flock"):
        latency(form)
    print("\nA byte lost or inserted in one record of twenty")
    for form in FORMATS:
        damage(form)
    print("\nThrough a pseudo-terminal and the driver, with that damage and 16 ms batches")
    for name, stations in [
        ("fastrak", 3),
        ("isotrak", 2),
        ("liberty", 1),
        ("patriot", 2),
        ("flock", 1),
        ("flock", 4),
    ]:
        end_to_end(name, stations)
    end_to_end("flock", 2, extended_range=True)


if __name__ == "__main__":
    main()
