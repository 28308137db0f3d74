"""The driver process: reads one tracker into shared memory, and reconnects for as long as it lives.

Its standard output is the shared memory. Its standard input is a pipe on which nothing is ever sent: the
pipe closes when the game ends, however that happens, and the driver then ends too.
"""

import _thread
import os
import signal
import sys
import threading
import time
from typing import Protocol

from engine.errors import UserError
from tracking.devices.reading import Reading
from tracking.live.address import VrpnAddress, parse_address
from tracking.live.clock import Clock
from tracking.live.ring import Ring, Status

WAIT_S = 0.1  # between looks at the watchdog, and at whether the game has ended
RETRY_S = 0.1
ROLL_CALL_S = 0.1  # for a source that cannot say its stations to show them all
FIRST_POSE_TRIES = 2
GOODBYE_S = 1.0


class Source(Protocol):
    title: str
    stations: tuple[int, ...]
    latency_s: float  # from a measurement to the earliest that its record could arrive
    patience_s: float  # after this long with no pose, the link is opened again

    def open(self) -> None: ...

    def receive(self, wait_s: float) -> bytes: ...

    def decode(self, chunk: bytes) -> list[tuple[float, Reading]]:
        """Readings, each with its time by the source's own clock."""

    def silence(self) -> str:
        """What to tell the user when no poses come."""

    def close(self) -> None: ...


def drive(source: Source, ring: Ring) -> None:
    """Returns only if the tracker never gave a pose."""
    failures = 0
    while True:
        try:
            source.open()
            _pump(source, ring)
            problem, failures = source.silence(), failures + 1
        except UserError as error:
            problem, failures = str(error), FIRST_POSE_TRIES
        except OSError as error:
            problem, failures = (
                f"lost {source.title}: {error.strerror or error}; check the connection",
                failures + 1,
            )
        finally:
            source.close()
        if ring.status().state != "starting":
            ring.announce(Status("lost", problem, ring.status().stations))
        elif failures >= FIRST_POSE_TRIES:
            ring.announce(Status("failed", problem))
            return
        time.sleep(RETRY_S)


def _pump(source: Source, ring: Ring) -> None:
    """Publish readings until the source falls silent."""
    clock = Clock()
    heard_s = time.perf_counter()
    heard: set[int] = set()
    first_s, announced = 0.0, False
    while True:
        chunk = source.receive(WAIT_S)
        arrival_s = time.perf_counter()
        if readings := source.decode(chunk):
            clock.arrived(readings[-1][0], arrival_s)
            for device_s, reading in readings:
                ring.write(min(clock.at(device_s), arrival_s) - source.latency_s, arrival_s, reading)
            heard_s = arrival_s
        elif arrival_s - heard_s > source.patience_s:  # after the read, as this process may have been asleep
            return
        if not announced and (readings or heard):
            heard.update(reading.station for _, reading in readings)
            first_s = first_s or arrival_s
            if source.stations or arrival_s - first_s >= ROLL_CALL_S:
                ring.announce(Status("streaming", source.title, source.stations or tuple(sorted(heard))))
                announced = True


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    _thread.interrupt_main(signal.SIGTERM)
    time.sleep(GOODBYE_S)  # for the device to be left quiet
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the game, which then ends the driver
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    address, baud = parse_address(sys.argv[1]), int(sys.argv[2]) or None
    ring = Ring(sys.stdout.fileno())
    if isinstance(address, VrpnAddress):
        from tracking.live.vrpn import VrpnSource

        drive(VrpnSource(address), ring)
    else:
        from tracking.live.serial_source import SerialSource

        drive(SerialSource(address, baud), ring)


if __name__ == "__main__":
    main()
