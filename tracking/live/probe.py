"""Finding which port, device and baud rate answer. Nothing sent here changes a saved setting."""

import queue
import threading
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.errors import UserError
from tracking.devices.catalogue import DEVICES, PROBING_ORDER
from tracking.devices.line import BAUDS, REPLY_S, Line
from tracking.devices.stream import Device
from tracking.live.address import SerialAddress
from tracking.live.ports import serial_ports

QUICK_REPLY_S = 0.12  # for the first round, so that a prompt device at an odd rate is soon found
RESET_AFTER_S = 3.0
GIVE_UP_S = 15.0  # a Polhemus is deaf for up to ten seconds after a reset


class Found(NamedTuple):
    line: Line
    device: Device


def find(address: SerialAddress, baud: int | None) -> Found:
    bauds = (baud,) if baud else BAUDS
    if address.port is None:
        return _search_ports(bauds)
    line = Line(address.port, bauds[0])
    try:
        named = DEVICES[address.device] if address.device else None
        device = _insist(line, named, bauds) if named else _scan(line, PROBING_ORDER, bauds, QUICK_REPLY_S)
        if device:
            return Found(line, device)
        problem = f"no {address.device or 'tracker'} answers on {address.port}"
    except OSError as error:
        problem = f"{address.port} stopped working ({error})"
    line.close()
    raise UserError(
        f"{problem}{f' at {baud} baud' if baud else ''}; check its power and its cable (null-modem for a "
        f"Polhemus, straight for a Flock){', or try auto:' + address.port if address.device else ''}"
    )


def find_again(path: str, device: Device, bauds: Sequence[int]) -> Found | None:
    """One quick try at each rate. A device that has been seen is never reset, as it may be starting up."""
    line = Line(path, bauds[0])
    try:
        if _scan(line, [device], bauds, QUICK_REPLY_S):
            return Found(line, device)
    except OSError:
        pass
    line.close()
    return None


def _insist(line: Line, device: Device, bauds: Sequence[int]) -> Device | None:
    start_s = time.perf_counter()
    reply_s, was_reset = QUICK_REPLY_S, False
    while not _scan(line, [device], bauds, reply_s):
        waited_s = time.perf_counter() - start_s
        if waited_s > GIVE_UP_S:
            return None
        if waited_s > RESET_AFTER_S and not was_reset:
            for line.baud in bauds[:1] if device is DEVICES["flock"] else bauds:
                device.reset(line)
            was_reset = True
        reply_s = REPLY_S if reply_s == QUICK_REPLY_S else QUICK_REPLY_S
    return device


def _scan(line: Line, devices: Sequence[Device], bauds: Iterable[int], reply_s: float) -> Device | None:
    line.reply_s = reply_s
    likeliest = None
    for baud in bauds:
        line.baud, likeliest = baud, likeliest or baud
        for device in devices:
            if device.identify(line):
                line.reply_s = REPLY_S
                if baud == likeliest:
                    return device
                # A virtual port answers at any rate, and this device may only just have woken up.
                for line.baud in (likeliest, baud):
                    if device.identify(line):
                        return device
    return None


def _search_ports(bauds: Sequence[int]) -> Found:
    """Every port at once. The first to answer wins, and the others are let go."""
    ports = serial_ports()
    if not ports:
        raise UserError("this computer has no serial port; plug in the tracker's adapter, or name a port")
    results: queue.SimpleQueue[Found | str] = queue.SimpleQueue()
    won = threading.Lock()

    def search(port: str) -> None:
        try:
            line = Line(port, bauds[0])
        except UserError as error:
            results.put(str(error))
            return
        try:
            rates = (baud for baud in (*bauds, bauds[0]) if not won.locked())  # it may have been starting up
            device = _scan(line, PROBING_ORDER, rates, QUICK_REPLY_S)
            if device and won.acquire(blocking=False):
                results.put(Found(line, device))
                return
        except OSError:
            pass
        line.close()
        results.put(f"nothing answers on {port}; check its power and cable")

    for port in ports:
        threading.Thread(target=search, args=(port,), daemon=True).start()
    problems = []
    for _ in ports:
        result = results.get()
        if isinstance(result, Found):
            return result
        problems.append(result)
    raise UserError(f"found no tracker: {'. '.join(sorted(problems))}")
