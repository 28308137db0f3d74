"""What `--tracker` names."""

import re
from typing import NamedTuple

from engine.errors import UserError
from tracking.devices.catalogue import DEVICES

VRPN_PORT = 3883
_VRPN = re.compile(r"([^@]+)@(?:tcp://)?(?:\[([^\]]+)\]|([^:/\s]+))(?::([0-9]{1,5}))?")


class SerialAddress(NamedTuple):
    device: str | None  # None is found by probing
    port: str | None


class VrpnAddress(NamedTuple):
    name: str
    host: str
    port: int


def parse_address(spec: str) -> SerialAddress | VrpnAddress:
    kind, _, place = spec.partition(":")
    kind = kind.lower()
    if kind == "auto":
        return SerialAddress(None, place or None)
    if kind in DEVICES:
        if not place:
            raise UserError(f'the tracker "{spec}" needs a port, as in {kind}:/dev/ttyUSB0 or {kind}:COM3')
        return SerialAddress(kind, place)
    if kind == "vrpn":
        parts = _VRPN.fullmatch(place)
        if not parts or not 0 < int(parts[4] or VRPN_PORT) < 65536:
            raise UserError(
                f'the tracker "{spec}" is not vrpn:NAME@HOST[:PORT], as in vrpn:Tracker0@localhost'
            )
        return VrpnAddress(parts[1], parts[2] or parts[3], int(parts[4] or VRPN_PORT))
    raise UserError(
        f'there is no tracker "{spec}"; give auto, log:FILE, vrpn:NAME@HOST, '
        f"or DEVICE:PORT with DEVICE one of {', '.join(sorted(DEVICES))}"
    )
