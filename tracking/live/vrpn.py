"""A VRPN client over TCP: the poses of one named tracker, and the buttons that go with it."""

import math
import select
import socket
import struct

from engine.errors import UserError
from tracking.devices.reading import Reading
from tracking.live.address import VrpnAddress

COOKIE = b"vrpn: ver. 07.38  0".ljust(24, b"\0")
SAME_VERSION = b"vrpn: ver. 07."
CONNECT_S = 4.0
WAIT_S = 0.05
LONGEST_MESSAGE = 64000  # VRPN's own buffer
MOST_NAMES = 4000  # twice what VRPN allows
MOST_SENSORS = 200
FARTHEST_M = 1e4

_HEADER = struct.Struct(">3I2i4x")
_POSE = struct.Struct(">i4x7d")
_NAMES_SENDER, _NAMES_TYPE = -1, -2


class BrokenStream(OSError):
    pass


class Messages:
    """Decodes all that a server sends, from its cookie on."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._rest = b""
        self._greeted = False
        self.senders: dict[int, str] = {}
        self._types: dict[int, str] = {}
        self._other_trackers: set[int] = set()
        self._buttons: dict[int, int] = {}  # by sender: a stylus or wand is often a device of its own
        self.complaint = ""
        self.has_poses = False

    def feed(self, chunk: bytes) -> list[tuple[float, Reading]]:
        data, at = self._rest + chunk, 0
        if not self._greeted and len(data) >= len(COOKIE):
            if not data.startswith(SAME_VERSION):
                raise BrokenStream("it does not speak version 7 of VRPN")
            self._greeted, at = True, len(COOKIE)
        poses = []
        while self._greeted and len(data) - at >= _HEADER.size:
            size, seconds, microseconds, sender, kind = _HEADER.unpack_from(data, at)
            if not _HEADER.size <= size <= LONGEST_MESSAGE:
                raise BrokenStream(f"it sent a message of {size} bytes")
            end = at + size + -size % 8
            if end > len(data):
                break
            if reading := self._message(sender, kind, data[at + _HEADER.size : at + size]):
                poses.append((seconds + microseconds / 1e6, reading))
                self.has_poses = True
            at = end
        self._rest = data[at:]
        return poses

    def _message(self, sender: int, kind: int, body: bytes) -> Reading | None:
        if kind in (_NAMES_SENDER, _NAMES_TYPE):
            names = self.senders if kind == _NAMES_SENDER else self._types
            names[sender] = _text(body[4:])
            if len(names) > MOST_NAMES:
                raise BrokenStream(f"it has over {MOST_NAMES} names")
        elif sender in self.senders:
            ours = self.senders[sender] == self._name
            match self._types.get(kind):
                case "vrpn_Tracker Pos_Quat" if not ours:
                    self._other_trackers.add(sender)
                    self._buttons.pop(sender, None)
                case "vrpn_Tracker Pos_Quat" if len(body) == _POSE.size:
                    return self._pose(body)
                case "vrpn_Button Change" if len(body) == 8:
                    self._set_button(sender, *struct.unpack(">2i", body))
                case "vrpn_Button States":
                    for button, (state,) in enumerate(struct.iter_unpack(">i", body[4 : len(body) & ~3])):
                        self._set_button(sender, button, state)
                case "vrpn_Base text_message" if ours and any(body[:4]):
                    self.complaint = _text(body[8:])
        return None

    def _set_button(self, sender: int, button: int, state: int) -> None:
        if 0 <= button < 8 and sender not in self._other_trackers:
            self._buttons[sender] = self._buttons.get(sender, 0) & ~(1 << button) | bool(state) << button

    def _pose(self, body: bytes) -> Reading | None:
        sensor, x, y, z, qx, qy, qz, qw = _POSE.unpack(body)
        if not (0 <= sensor < MOST_SENSORS and math.hypot(x, y, z) < FARTHEST_M):
            return None
        if not 0.5 < math.hypot(qx, qy, qz, qw) < 2.0:  # optical systems send zeros for a hidden body
            return None
        buttons = 0
        for held in self._buttons.values():
            buttons |= held
        return Reading(sensor + 1, (x, y, z), (qx, qy, qz, qw), buttons)


class VrpnSource:
    latency_s = 0.0  # unknown: the server stamps a pose when it has it
    patience_s = 5.0  # a server falls silent for seconds while one of its drivers resets
    stations: tuple[int, ...] = ()  # a server does not say; they show in its first poses

    def __init__(self, address: VrpnAddress) -> None:
        self._address = address
        self._place = f"{address.host}:{address.port}"
        self._socket: socket.socket | None = None
        self.title = f"{address.name} from the VRPN server at {self._place}"

    def open(self) -> None:
        self._messages = Messages(self._address.name)
        try:
            self._socket = socket.create_connection(self._address[1:], CONNECT_S)
            self._socket.sendall(COOKIE)
        except (OSError, UnicodeError) as error:
            raise UserError(
                f"cannot reach a VRPN server at {self._place} ({error}); start it, or check the host and port"
            ) from None

    def receive(self) -> bytes:
        if not self._socket or not select.select([self._socket], [], [], WAIT_S)[0]:
            return b""
        if chunk := self._socket.recv(LONGEST_MESSAGE):
            return chunk
        if not self._messages.has_poses:
            raise UserError(self.silence())
        raise BrokenStream("the server hung up")

    def decode(self, chunk: bytes) -> tuple[list[Reading], list[float]]:
        poses = self._messages.feed(chunk)
        return [reading for _, reading in poses], [time_s for time_s, _ in poses]

    def silence(self) -> str:
        problem = f'the VRPN server at {self._place} sends no poses for "{self._address.name}"'
        if self._messages.complaint:
            return f"{problem}; it says: {self._messages.complaint}"
        names = [name for name in self._messages.senders.values() if not name.lower().startswith("vrpn")]
        if self._address.name in names or not names:
            return f"{problem}; check the server and its tracker"
        return f"{problem}; it knows the names {', '.join(names)}"

    def close(self) -> None:
        if self._socket:
            self._socket.close()


def _text(field: bytes) -> str:
    """Up to the first zero, and without the control characters that a terminal would act on."""
    return "".join(filter(str.isprintable, field.partition(b"\0")[0][:200].decode(errors="replace")))
