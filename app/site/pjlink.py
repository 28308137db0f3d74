"""PJLink class 1, by which most projectors are switched on and off over the network."""

import hashlib
import re
import socket
import time

from app.site.file import Projector
from engine.errors import UserError
from ui.control.messages import Power, PowerState

PATIENCE_S = 3.0  # a projector is allowed two seconds to answer
MOST_LINE_BYTES = 200
STATES: dict[str, PowerState] = {"0": "off", "1": "on", "2": "cooling", "3": "warming"}
PARTS = ("fan", "lamp", "temperature", "cover", "filter", "other")  # a digit each, in the answer to ERST
LEVELS = {"1": "warning", "2": "error"}
REFUSALS = {
    "ERR1": "it does not know that command",
    "ERR2": "it does not take that value",
    "ERR3": "it is busy; try again when it has warmed up or cooled down",
    "ERR4": "it has broken down",
}


def projector_power(projector: Projector, on: bool | None = None) -> Power:
    """How it stands, after switching it if `on` is given. Trouble is part of the result."""
    state: PowerState = "unknown"
    try:
        with socket.create_connection((projector.address, projector.port), PATIENCE_S) as line:
            talk = _Talk(line, projector.password)
            state = STATES.get(talk.ask("POWR", "?"), "unknown")
            if on is not None and state not in (("on", "warming") if on else ("off", "cooling")):
                talk.ask("POWR", str(int(on)))
                state = STATES.get(talk.ask("POWR", "?", excused="ERR3"), "warming" if on else "cooling")
            faults = talk.ask("ERST", "?", excused="ERR")  # some say nothing in standby
            pairs = zip(PARTS, faults if faults.isdigit() else "", strict=False)
            return Power(
                state, ", ".join(f"{part} {LEVELS[level]}" for part, level in pairs if level in LEVELS)
            )
    except UserError as error:
        return Power(state, str(error), failed=True)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        return Power("unreachable", f"{projector.address}:{projector.port}: {reason}", failed=True)


def digest(challenge: str, password: str) -> str:
    return hashlib.md5((challenge + password).encode(), usedforsecurity=False).hexdigest()


def read_line(line: socket.socket, patience_s: float = PATIENCE_S) -> str:
    """Up to a carriage return."""
    text, deadline_s = b"", time.monotonic() + patience_s
    while not text.endswith(b"\r") and len(text) < MOST_LINE_BYTES:
        line.settimeout(max(deadline_s - time.monotonic(), 1e-3))
        if not (byte := line.recv(1)):
            raise ConnectionError("it hung up")
        text += byte
    return text.decode("ascii", "replace").strip("\r\n\0 ")


class _Talk:
    def __init__(self, line: socket.socket, password: str) -> None:
        greeting = re.fullmatch(r"PJLINK (?:0|1 (\w{8}))", read_line(line), re.IGNORECASE)
        if greeting is None:
            raise UserError("what answers there does not speak PJLink; check the address and the port")
        self._line, self._proof = line, digest(greeting[1], password) if greeting[1] else ""

    def ask(self, command: str, value: str, excused: str | None = None) -> str:
        """An error whose code starts with `excused` is returned like any answer."""
        self._line.sendall(f"{self._proof}%1{command} {value}\r".encode())
        self._proof, reply = "", read_line(self._line).upper()
        if reply == "PJLINK ERRA":
            raise UserError("it refuses the password; correct it in the site")
        head, _, answer = reply.partition("=")
        if head != f"%1{command}":
            raise UserError(f"it answers {command} with {reply[:40]!r}, which is not PJLink")
        if answer in REFUSALS and not (excused and answer.startswith(excused)):
            raise UserError(REFUSALS[answer])
        return answer
