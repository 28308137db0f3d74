"""Puts a virtual tracker on a pseudo-terminal, which programs open as they would a serial port."""

import contextlib
import os
import select
import sys
import termios
import time
import tty
from collections.abc import Callable

from engine.errors import UserError
from tracking.devices.line import BAUDS
from tracking.emulators.device import VirtualTracker

assert sys.platform != "win32", "Windows has no pseudo-terminals"

IDLE_S = 0.02  # between looks at the timetable of faults
MOST_QUEUED_S = 2.0  # of replies waiting for the line; commands beyond that are lost, as in a full buffer
BAUD_OF_SPEED = {getattr(termios, f"B{baud}"): baud for baud in BAUDS}


class Terminal:
    """With `baud`, a host at any other rate gets garbage. Without, the device takes the host's rate."""

    def __init__(self, device: VirtualTracker, baud: int | None = None) -> None:
        if baud is not None and baud not in BAUDS:
            raise UserError(f"--baud is {baud}; choose from {', '.join(map(str, sorted(BAUDS)))}")
        self._device = device
        self._baud = baud
        self.master, self._slave = os.openpty()  # the slave stays open, or the master fails between hosts
        tty.setraw(self._slave)
        settings = termios.tcgetattr(self._slave)
        settings[4] = settings[5] = getattr(termios, f"B{baud or 115200}")
        termios.tcsetattr(self._slave, termios.TCSANOW, settings)
        os.set_blocking(self.master, False)
        self.path = os.ttyname(self._slave)

    def serve(self, finished: Callable[[], bool]) -> None:
        device, wire = self._device, self._device.wire
        while not finished():
            wait_s = min(device.next_s(), wire.next_s()) - time.perf_counter()
            heard = select.select([self.master], [], [], min(max(wait_s, 0.0), IDLE_S))[0]
            commands = os.read(self.master, 256) if heard else b""
            now_s = time.perf_counter()
            host_baud = BAUD_OF_SPEED.get(termios.tcgetattr(self.master)[5], 115200)
            wire.baud = device.baud or self._baud or host_baud
            connected = not device.scene.has("cable", now_s)
            understood = connected and wire.baud == host_baud and wire.free_s < now_s + MOST_QUEUED_S
            device.receive(commands if understood else b"", now_s)
            if (sent := wire.delivered(now_s)) and connected:
                with contextlib.suppress(BlockingIOError):  # with nobody reading, bytes are lost
                    os.write(
                        self.master, sent if wire.baud == host_baud else bytes(byte & 0x98 for byte in sent)
                    )

    def close(self) -> None:
        os.close(self.master)
        os.close(self._slave)
