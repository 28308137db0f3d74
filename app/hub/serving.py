"""Starting a hub, and its loop."""

import ipaddress
import math
import socket
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil  # type: ignore[import-untyped]

from app.hub import keys as keyring
from app.hub.attached import attached
from app.hub.options import Hosting
from app.hub.premises import open_premises
from engine.errors import UserError
from engine.files import user_folder
from engine.network.certificates import Authority
from engine.network.hub import FIRST_HUB, Hub
from engine.network.invitation import hub_name, load_invitation, seat_name
from engine.network.journal import Journal
from engine.network.link import LOOPBACK, Address, free_address, parse_address

DEFAULT_ADDRESS = Address(LOOPBACK, 7447)
DEFAULT_SEATS = 8
BUSY_NAP_S, EMPTY_NAP_S = 0.002, 0.02
OPEN_FILES = 1024  # a connection for every seat, and the hub's own files
CHECK_KEYS_S = 0.5


def state_folder(hosting: Hosting) -> Path:
    """By default each port has its own, so that two hubs can share a machine."""
    return hosting.state or user_folder() / "hubs" / str(_listening(hosting).port)


def serve(hosting: Hosting) -> None:
    opponent, seconds = hosting.opponent, hosting.seconds
    if opponent and hosting.hub_key:
        raise UserError("with --hub-key, leave --opponent to the first hub")
    state = state_folder(hosting)
    if opponent and (hosting.seats or keyring.load_keys(state).seats) == 1:
        raise UserError("--opponent takes a seat of its own, and there is only one; give --seats 2 or more")
    _allow_connections()
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        premises = stack.enter_context(open_premises(hosting.world, hosting.cells, hosting.broadcast))
        if opponent and not any(room.game for room in premises.rooms.values()):
            raise UserError(f"{hosting.world} has no court for two; drop --opponent, or host another world")
        listen = _free(_listening(hosting))
        state.mkdir(mode=0o700, parents=True, exist_ok=True)
        journal = stack.enter_context(closing(Journal(state / "rooms.sqlite")))
        desk = _LinkedDesk(hosting, hosting.hub_key) if hosting.hub_key else _FirstDesk(hosting, listen)
        hub = stack.enter_context(closing(Hub(listen, desk.key, desk.keys.revoked, premises, journal)))
        desk.open()
        if opponent and isinstance(desk, _FirstDesk):
            _tell(f"The computer has {desk.last_invitation.stem}, and plays whoever is alone on a court.")
            computer = stack.enter_context(attached("opponent", desk.last_invitation, "--level", opponent))
            stack.callback(computer.kill)
        for room in hub.rooms.values():
            if room.renewed:
                _tell(f"{room.name} has changed in the world file. Any edits return if you change it back.")
        rooms = ", ".join(hub.rooms) or "no room"
        _tell(f"Serving {rooms} on {listen}. Edits are kept in {state}. Ctrl-C ends it.")
        end_s, checked_s = time.perf_counter() + (math.inf if seconds is None else seconds), -math.inf
        while (now_s := time.perf_counter()) < end_s:
            hub.step(now_s)
            if now_s - checked_s > CHECK_KEYS_S:
                checked_s = now_s
                desk.check(hub)
            time.sleep(BUSY_NAP_S if hub.people else EMPTY_NAP_S)


class _FirstDesk:
    """The first hub issues every key, and notices when `--revoke` changes the file of them."""

    def __init__(self, hosting: Hosting, listen: Address) -> None:
        self._state, self._force = state_folder(hosting), hosting.force
        self._folder = hosting.invitations or self._state / "invitations"
        self._hubs = [
            _public(listen, hosting.address),
            *(parse_address(link, "--link") for link in hosting.link or ()),
        ]
        self.keys = keyring.load_keys(self._state)
        self._authority = self.keys.authority = self.keys.authority or Authority.create()
        self.keys.seats = hosting.seats or self.keys.seats or DEFAULT_SEATS
        self.key = keyring.hub_key(self._authority, self._hubs, FIRST_HUB)
        self._due = keyring.due_invitations(self._folder, self.keys, self._hubs, self._force)
        self.last_invitation = self._folder / f"{seat_name(self.keys.seats)}.toml"

    def open(self) -> None:
        keyring.save_keys(self._state, self.keys)
        for number, address in enumerate(self._hubs[1:], FIRST_HUB + 1):
            path = self._state / f"{hub_name(number)}.toml"
            keyring.write_key(path, keyring.hub_key(self._authority, self._hubs, number))
            _tell(f"Take {path} to {address.host}, and there run: backwall host --hub-key {path.name}")
        keyring.withdraw_spares(self._folder, self.keys)
        keyring.deliver(self._due, self._state)
        _tell(f"Give each person one invitation from {self._folder}. They run: backwall join INVITATION")
        if self._hubs[0].is_loopback:
            _tell(f"Only this machine can join. For others, add --listen 0.0.0.0:{self._hubs[0].port}")

    def check(self, hub: Hub) -> None:
        try:
            keys = keyring.load_keys(self._state)
        except UserError:
            return  # the next start will say what is wrong with it; the people here need not suffer
        if keys.authority == self._authority and keys.revoked != hub.revoked:
            hub.reseat(keys.revoked)
            due = keyring.due_invitations(self._folder, keys, self._hubs, self._force)
            keyring.deliver(due, self._state)
            _tell(f"Revoked. The new invitation is {', '.join(map(str, due))}")


class _LinkedDesk:
    """Any other hub learns the seats from the first, and remembers them for when that one is down."""

    def __init__(self, hosting: Hosting, key_file: Path) -> None:
        if hosting.seats or hosting.invitations or hosting.link or hosting.address:
            raise UserError(
                "with --hub-key, leave --seats, --invitations, --link and --address to the first hub"
            )
        self._state = state_folder(hosting)
        self.key, self.keys = load_invitation(key_file, "hub"), keyring.load_keys(self._state)
        if self.keys.authority:
            raise UserError(f"{self._state} belongs to a first hub; give --state another folder")

    def open(self) -> None:
        _tell(f"Linking to {self.key.hubs[0]}.")

    def check(self, hub: Hub) -> None:
        if hub.revoked != self.keys.revoked:
            self.keys = keyring.Keys(seats=len(hub.revoked), revocations=dict(enumerate(hub.revoked, 1)))
            keyring.save_keys(self._state, self.keys)


def _allow_connections() -> None:
    """Each is an open file, and macOS starts a program with leave for only 256."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < OPEN_FILES:
            with suppress(ValueError):  # the system's own limit is lower
                resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, most))


def _listening(hosting: Hosting) -> Address:
    if hosting.listen is not None:
        return parse_address(hosting.listen, "--listen")
    if hosting.hub_key:
        key = load_invitation(hosting.hub_key, "hub")
        return key.addresses[key.number - FIRST_HUB]
    return DEFAULT_ADDRESS


def _free(listen: Address) -> Address:
    return listen if listen.port else free_address(listen.host)


def _public(listen: Address, address: str | None) -> Address:
    """Where the invitations send people."""
    if address is not None:
        return parse_address(
            address if ":" in address.rpartition("]")[2] else f"{address}:{listen.port}", "--address"
        )
    with suppress(ValueError):
        if ipaddress.ip_address(listen.host).is_unspecified:
            own = _own_address()
            _tell(f"The invitations send people to {own}. If they reach you otherwise, add --address.")
            return Address(own, listen.port)
    return listen


def _own_address() -> str:
    """On the network that has been busiest. A machine's name seldom means anything to its neighbours."""
    traffic, states = psutil.net_io_counters(pernic=True), psutil.net_if_stats()
    found = [
        (traffic[card].bytes_recv if card in traffic else 0, each.address)
        for card, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and not each.address.startswith("127.")
        if card in states and states[card].isup
    ]
    return max(found, default=(0, LOOPBACK))[1]


def _tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
