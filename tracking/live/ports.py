"""This machine's serial ports."""

import os


def serial_ports() -> list[str]:
    """Those that `BACKWALL_PORTS` lists, separated as in `PATH`, or else all that the system knows."""
    if (listed := os.environ.get("BACKWALL_PORTS")) is not None:
        return [port for port in listed.split(os.pathsep) if port]
    from serial.tools.list_ports import comports

    return [port.device for port in sorted(comports()) if "bluetooth" not in port.device.lower()]
