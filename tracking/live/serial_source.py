"""A serial tracker, as the driver loop sees it."""

import contextlib
import time

from engine.errors import UserError
from tracking.devices.cadence import Cadence
from tracking.devices.line import BAUDS, LISTEN_S
from tracking.devices.reading import Reading
from tracking.devices.stream import NoAnswer
from tracking.live.address import SerialAddress
from tracking.live.probe import Found, find, find_again

SET_UP_TRIES = 3


class SerialSource:
    def __init__(self, address: SerialAddress, baud: int | None) -> None:
        self._address = address
        self._fixed_baud = baud
        self._found: Found | None = None
        self._usual_baud = baud or BAUDS[0]
        self._goodbye = b""
        self._complaint = ""
        self._attempts = 0

    def open(self) -> None:
        for _ in range(SET_UP_TRIES):
            self._found = self._find()
            self._line = line = self._found.line
            device = self._found.device
            self._usual_baud = line.baud
            try:
                restore_baud = device.speed_up(line) if device.speed_up and not self._fixed_baud else b""
                self._goodbye = restore_baud
                stream = device.set_up(line)
                self._goodbye = stream.end + restore_baud
                line.send(stream.begin)
                break
            except (NoAnswer, OSError):
                self.close()
        else:
            raise UserError(f"the tracker on {line.path} answers but does not take its settings; restart it")
        self._stream, self._complaint = stream, stream.complaint
        self._listen = self._poll if stream.polled else line.listener()
        self._silences = 0  # reads in a row that brought nothing
        self._most_silences = 4 if stream.polled else int(stream.cycle_s / LISTEN_S)
        self._cadence = Cadence(len(stream.stations), stream.cycle_s, stream.in_turn)
        self._poll_s = time.perf_counter() + stream.cycle_s
        self.stations = stream.stations
        self.latency_s = stream.latency_s + line.wire_s(stream.decoder.size)
        self.patience_s = 0.5 + 2 * stream.cycle_s
        self.title = (
            f"{stream.model} on {line.path} at {line.baud} baud, {1 / stream.cycle_s:.3g} Hz a sensor"
        )
        if stream.polled:
            self.title += " (the line's limit)"

    def receive(self) -> bytes:
        if chunk := self._listen():
            self._silences = 0
        else:
            self._silences += 1
            if self._silences > self._most_silences:  # a break in the line
                self._stream.decoder.forget()
        return chunk

    def decode(self, chunk: bytes) -> tuple[list[Reading], list[float]]:
        readings = self._stream.decoder.feed(chunk)
        return readings, self._cadence.times_s(readings)

    def _poll(self) -> bytes:
        now_s = time.perf_counter()
        if now_s >= self._poll_s:
            self._line.send(self._stream.begin)
            self._poll_s = max(self._poll_s, now_s - self._stream.cycle_s / 2) + self._stream.cycle_s
        return self._line.read(self._poll_s - now_s)

    def silence(self) -> str:
        advice = self._complaint or "check its power and cable"
        return f"the tracker on {self._line.path} sends no poses; {advice}"

    def close(self) -> None:
        """Leave the device quiet, and at the baud rate that other programs expect of it."""
        if self._found:
            with contextlib.suppress(OSError):
                self._line.send(self._goodbye, pause_s=0.005)
            self._goodbye = b""
            self._line.close()

    def _find(self) -> Found:
        if not self._found:
            return find(self._address, self._fixed_baud)
        # Mostly it is back as it was. Each attempt tries one other rate too, in case it has been changed.
        self._attempts += 1
        self._complaint = ""
        others = [] if self._fixed_baud else [BAUDS[0], BAUDS[self._attempts % len(BAUDS)]]
        try:
            found = find_again(
                self._line.path, self._found.device, [*dict.fromkeys([self._usual_baud, *others])]
            )
        except UserError:
            if self._address.port:
                raise
            return find(self._address, self._fixed_baud)  # an adapter may come back under another name
        if not found:
            raise UserError(self.silence())
        return found
