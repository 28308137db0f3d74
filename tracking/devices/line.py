"""A serial port, as the conversation with a tracker needs it. Any failure of the port is an OSError."""

import contextlib
import errno
import os
import re
import select
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import serial

from engine.errors import UserError

BAUDS = (115200, 9600, 57600, 38400, 19200, 4800, 2400, 1200)  # that trackers use, the likeliest first
BITS_PER_BYTE = 10  # with the start and stop bits
QUIET_S = 0.06  # longer than a USB adapter holds bytes, and than any device leaves between records
REPLY_S = 0.5
LISTEN_S = 0.1  # the shortest time-out that a terminal has
LONGEST_REPLY = 700  # sixteen Liberty records
_CHUNK = 4096

if sys.platform == "win32":
    _TERMINAL_ERRORS: tuple[type[Exception], ...] = (ValueError,)
else:
    from termios import error as _TerminalError

    _TERMINAL_ERRORS = (ValueError, _TerminalError)


class Line:
    def __init__(self, path: str, baud: int) -> None:
        self.path = path
        self.reply_s = REPLY_S  # how long a device is given to begin its answer
        self._port = serial.Serial(baudrate=baud, exclusive=True, write_timeout=1.0)
        self._port.rts = False  # RTS holds a Bird in reset
        self._port.port = path
        try:
            with _as_os_error():
                self._port.open()
        except OSError as error:
            raise UserError(_explain(path, error)) from None
        if sys.platform == "linux":
            with contextlib.suppress(ValueError):
                self._port.set_low_latency_mode(True)  # where it works, an adapter's 16 ms become 1

    @property
    def baud(self) -> int:
        return self._port.baudrate

    @baud.setter
    def baud(self, baud: int) -> None:
        with _as_os_error():
            self._port.baudrate = baud

    def wire_s(self, size: int) -> float:
        return size * BITS_PER_BYTE / self.baud

    def read(self, wait_s: float) -> bytes:
        """Whatever has come, as soon as anything has."""
        if sys.platform == "win32":
            if self._port.timeout != wait_s:
                self._port.timeout = wait_s
            return self._port.read(self._port.in_waiting or 1)
        descriptor = self._port.fileno()  # pyserial's own read needs two rounds for an unknown length
        if not select.select((descriptor,), (), (), wait_s)[0]:
            return b""
        if chunk := os.read(descriptor, _CHUNK):
            return chunk
        raise OSError(errno.EIO, "the port has gone")

    def listener(self) -> Callable[[], bytes]:
        """`read(LISTEN_S)` in one system call, which the system times. For when the settings are final."""
        if sys.platform == "win32":
            return partial(self.read, LISTEN_S)
        import termios

        descriptor = self._port.fileno()
        with _as_os_error():
            settings = termios.tcgetattr(descriptor)
            settings[6][termios.VMIN], settings[6][termios.VTIME] = 0, round(LISTEN_S * 10)
            termios.tcsetattr(descriptor, termios.TCSANOW, settings)
        os.set_blocking(descriptor, True)
        return lambda: os.read(descriptor, _CHUNK) or self.read(0.0)  # which tells silence from a hang-up

    def send(self, *commands: bytes, pause_s: float = 0.0) -> None:
        for command in commands:
            self._port.write(command)
            if pause_s:
                time.sleep(pause_s + self.wire_s(len(command)))

    def ask(self, command: bytes, complete: re.Pattern[bytes] | None = None) -> bytes:
        """Send a command, and gather what comes until it holds `complete` or the line falls quiet."""
        self.send(command)
        wait_s = self.reply_s + self.wire_s(len(command))
        deadline_s = time.perf_counter() + wait_s + self.wire_s(LONGEST_REPLY)
        reply = b""
        while time.perf_counter() < deadline_s and (chunk := self.read(wait_s)):
            reply += chunk
            if complete is None:
                wait_s = QUIET_S
            elif complete.search(reply):
                break
        return reply

    def drain(self) -> bool:
        """Discard what is on its way. False if the device will not stop talking."""
        deadline_s = time.perf_counter() + self.reply_s + self.wire_s(LONGEST_REPLY // 4)
        while self.read(QUIET_S):
            if time.perf_counter() > deadline_s:
                return False
        return True

    def pulse_rts(self, seconds: float) -> None:
        with contextlib.suppress(OSError):  # virtual ports have no such wire
            self._port.rts = True
            time.sleep(seconds)
            self._port.rts = False

    def close(self) -> None:
        self._port.close()


@contextlib.contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except _TERMINAL_ERRORS as error:
        raise OSError(str(error)) from error


def _explain(path: str, error: OSError) -> str:
    if error.errno == errno.ENOENT or "FileNotFoundError" in str(error):
        return f"there is no port {path}; plug the tracker in, or list the ports with `backwall doctor`"
    if error.errno in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):  # Windows' "busy"
        return f"{path} is busy; close the program that is using it (PiMgr, a VRPN server, another Backwall)"
    if error.errno == errno.EACCES:
        return f"permission to open {path} is denied; `backwall doctor` says which group to join"
    return f"{path} is not a working serial port ({error}); list the ports with `backwall doctor`"
