"""A projector that is only a PJLink port on this machine, and takes a moment to warm up and cool down."""

import math
import secrets
import socket
import socketserver
import threading
import time
from contextlib import suppress
from typing import Any

from app.site.file import LOOPBACK
from app.site.pjlink import digest, read_line
from engine.errors import UserError

IDLE_S = 30.0  # after which a projector hangs up


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


class VirtualProjector:
    def __init__(self, port: int = 0, password: str = "", warming_s: float = 2.0) -> None:
        self.faults = "000000"
        self._password, self._warming_s = password, warming_s
        self._on, self._switched_s = False, -math.inf
        try:
            self._server = _Server((LOOPBACK, port), self._serve)
        except OSError as error:
            raise UserError(
                f"cannot emulate a projector on port {port}: {error.strerror}; choose another"
            ) from None
        self.port: int = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, line: socket.socket, *_: object) -> Any:
        challenge = secrets.token_hex(4)
        proof = digest(challenge, self._password) if self._password else ""
        with suppress(OSError):
            line.sendall(f"PJLINK 1 {challenge}\r".encode() if proof else b"PJLINK 0\r")
            while (request := read_line(line, IDLE_S)).startswith(proof):
                command, _space, value = request.removeprefix(proof).upper().partition(" ")
                line.sendall(f"{command}={self._answer(command, value)}\r".encode())
                proof = ""
            line.sendall(b"PJLINK ERRA\r")

    def _answer(self, command: str, value: str) -> str:
        changing = time.monotonic() < self._switched_s + self._warming_s
        match command, value:
            case "%1POWR", "?":
                return str(self._on + 2 * changing)
            case "%1POWR", "0" | "1" if changing:
                return "ERR3"
            case "%1POWR", "0" | "1":
                if self._on != (value == "1"):
                    self._on, self._switched_s = not self._on, time.monotonic()
                return "OK"
            case "%1ERST", "?":
                return self.faults
        return "ERR2" if command in ("%1POWR", "%1ERST") else "ERR1"
