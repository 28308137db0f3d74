"""The driver process: reads one tracker into shared memory, and reconnects for as long as it lives.

Its standard output is the shared memory. Its standard input is a pipe on which nothing is ever sent: the
pipe closes when the game ends, however that happens, and the driver then ends too.
"""

import _thread
import math
import os
import signal
import sys
import threading
import time
from typing import BinaryIO, Protocol

from engine.children import parents_pipes
from engine.errors import UserError
from tracking.devices.reading import Reading
from tracking.live.address import VrpnAddress, parse_address
from tracking.live.clock import Clock
from tracking.live.ring import Ring, Status

RETRY_S = 0.1
ROLL_CALL_S = 0.1  # for a source that cannot say its stations to show them all
FIRST_POSE_S = 2.0
GOODBYE_S = 1.0


class Source(Protocol):
    title: str
    stations: tuple[int, ...]
    latency_s: float  # from a measurement to the earliest that its record could arrive
    patience_s: float  # after this long with no pose, the link is opened again

    def open(self) -> None: ...

    def receive(self) -> bytes:
        """Whatever has come, as soon as anything has, or nothing after a moment."""

    def decode(self, chunk: bytes) -> tuple[list[Reading], list[float]]:
        """Readings, and their times by the source's own clock."""

    def silence(self) -> str:
        """What to tell the user when no poses come."""

    def close(self) -> None: ...


def drive(source: Source, ring: Ring) -> None:
    """Returns only if the tracker never gave a pose."""
    stations: set[int] = set()
    while True:
        try:
            source.open()
            _pump(source, ring, stations)
            problem = source.silence()
        except UserError as error:
            problem = str(error)
        except OSError as error:
            problem = f"{source.title}: {error.strerror or error}; check the connection"
        finally:
            source.close()
        ring.announce(Status("lost" if stations else "failed", problem, tuple(sorted(stations))))
        if not stations:
            return
        time.sleep(RETRY_S)


def _pump(source: Source, ring: Ring, stations: set[int]) -> None:
    """Publish readings until the source falls silent, and note their stations."""
    clock = Clock()
    give_up_s = time.perf_counter() + max(source.patience_s, FIRST_POSE_S)
    announce_s, announced = math.inf, False
    while True:
        chunk = source.receive()
        arrival_s = time.perf_counter()
        readings, device_times_s = source.decode(chunk)
        if readings:
            times_s = clock.stamps(device_times_s, arrival_s)
            for index, reading in enumerate(readings):
                ring.write(times_s[index] - source.latency_s, arrival_s, reading)
            give_up_s = arrival_s + source.patience_s
        elif arrival_s > give_up_s:  # judged after a read, as this process may have been asleep
            return
        if not announced:
            if readings:
                stations.update(source.stations, (reading.station for reading in readings))
                announce_s = min(announce_s, arrival_s + (0.0 if source.stations else ROLL_CALL_S))
            if announced := arrival_s >= announce_s:
                ring.announce(Status("streaming", source.title, tuple(sorted(stations))))


def _end_with_parent(pipe: BinaryIO) -> None:
    os.read(pipe.fileno(), 1)
    _thread.interrupt_main(signal.SIGTERM)
    time.sleep(GOODBYE_S)  # for the device to be left quiet
    os._exit(0)


def main() -> None:
    pipe, memory = parents_pipes()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=_end_with_parent, args=(pipe,), daemon=True).start()
    address, baud = parse_address(sys.argv[1]), int(sys.argv[2]) or None
    ring = Ring(memory.fileno())
    if isinstance(address, VrpnAddress):
        from tracking.live.vrpn import VrpnSource

        drive(VrpnSource(address), ring)
    else:
        from tracking.live.serial_source import SerialSource

        drive(SerialSource(address, baud), ring)


if __name__ == "__main__":
    main()
