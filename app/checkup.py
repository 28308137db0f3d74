"""The checks of `backwall doctor`. None opens a serial port: that alone would reset a Flock."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from engine.errors import UserError
from tracking.live.ports import serial_ports

State = Literal["ok", "absent", "problem"]  # the game runs without what is absent

SLOW_TIMER_MS = 2
USB_SERIAL = Path("/sys/bus/usb-serial/devices")


class Finding(NamedTuple):
    subject: str
    state: State
    detail: str
    advice: str = ""


def findings() -> Iterator[Finding]:
    yield check_opengl()
    ports = serial_ports()
    if not ports:
        advice = "plug in the tracker's USB adapter; or use the mouse, or `backwall emulate fastrak`"
        yield Finding("serial ports", "absent", "none found", advice)
    for port in ports:
        yield check_port(port)
        if timer := check_latency_timer(port):
            yield timer
    yield check_openxr()
    yield check_sound()


def check_opengl() -> Finding:
    from engine.display.window import describe_opengl

    try:
        return Finding("OpenGL", "ok", describe_opengl())
    except UserError as error:
        return Finding("OpenGL", "problem", str(error), "until then, only --headless works")


def check_port(port: str) -> Finding:
    subject = f"serial port {port}"
    if sys.platform != "win32":
        path = Path(port)
        if not path.exists():
            return Finding(subject, "problem", "it does not exist", "plug it in, or correct BACKWALL_PORTS")
        if not os.access(path, os.R_OK | os.W_OK):
            advice = f"run `sudo usermod -aG {_group(path)} $USER`, then log in again"
            return Finding(subject, "problem", "you have no permission to use it", advice)
    return Finding(subject, "ok", "you may use it", f"`backwall track auto:{port}` looks for a tracker on it")


def check_latency_timer(port: str, adapters: Path = USB_SERIAL) -> Finding | None:
    """Only FTDI adapters have one, and only Linux shows it."""
    subject, timer = f"latency timer of {port}", adapters / Path(port).resolve().name / "latency_timer"
    try:
        timer_ms = int(timer.read_text(encoding="ascii"))
    except (OSError, ValueError):
        return None
    if timer_ms <= SLOW_TIMER_MS:
        return Finding(subject, "ok", f"{timer_ms} ms")
    advice = f"Backwall asks for 1 ms when it opens the port; if it stays, run `echo 1 | sudo tee {timer}`"
    return Finding(subject, "problem", f"the adapter holds bytes for up to {timer_ms} ms", advice)


def check_openxr() -> Finding:
    from engine.display.xr.access import NoHeadset, describe_headset

    try:
        return Finding("OpenXR", "ok", describe_headset(), "`backwall play --display hmd` plays in it")
    except UserError as error:
        cause, _, advice = str(error).partition("; ")
        state: State = "absent" if isinstance(error, NoHeadset) else "problem"
        return Finding("OpenXR", state, cause, f"to play in a headset: {advice}")


def check_sound() -> Finding:
    from engine.sound.sound import Sound

    with Sound() as sound:
        if sound.available:
            return Finding("sound", "ok", sound.description)
    return Finding("sound", "absent", "no audio output", "connect speakers or headphones")


def _group(path: Path) -> str:
    if sys.platform != "win32":
        with suppress(KeyError):
            return path.group()
    return str(path.stat().st_gid)
