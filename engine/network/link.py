"""The one place where a Zenoh session is opened: no scouting, and TLS with a certificate at both ends.

    authority = Authority.create()
    router = serve(Address("127.0.0.1", 7447), authority.issue("primary", listens=True))
    client = connect(Address("127.0.0.1", 7447), authority.issue("left-wall"))

Poll subscribers with `try_recv`. Callbacks wait for the interpreter's lock, and hang it at exit.
"""

import base64
import json
import re
import socket
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import zenoh

from engine.errors import UserError
from engine.network.certificates import Identity

LOOPBACK = "127.0.0.1"
LEASE_S = 4.0  # of silence, after which the other end counts this one as gone
PATIENCE_S = 0.25  # that a reader who takes nothing may hold up a reliable message, before being cut off
MAX_MESSAGE_BYTES = 8 << 20
RETRY = {"period_init_ms": 200, "period_max_ms": 2000, "period_increase_factor": 1.5}
CROWDED = {
    "transport/link/tx/batch_size": 8192,  # an unread message holds a whole batch, and the usual is 64 kB
    "transport/link/rx/buffer_size": 8192,
    "transport/link/tx/queue/size/data": 16,
    "transport/link/tx/queue/size/data_high": 16,
    "transport/link/tx/queue/congestion_control/drop/max_wait_before_drop_fragments": 2000,  # microseconds
}
EVERY_MESSAGE = (
    *("put", "delete", "declare_subscriber", "query", "reply", "declare_queryable"),
    *("liveliness_token", "liveliness_query", "declare_liveliness_subscriber"),
)

Rights = Mapping[str, Sequence[str]]  # for each kind of message in EVERY_MESSAGE, the keys that it may have
ALL_RIGHTS: Rights = dict.fromkeys(EVERY_MESSAGE, ("**",))


class Address(NamedTuple):
    host: str
    port: int

    @property
    def is_loopback(self) -> bool:
        return self.host in (LOOPBACK, "localhost", "::1")

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_address(text: str, source: str) -> Address:
    """Read `ADDRESS:PORT`. With only a port, the address is loopback."""
    found = re.fullmatch(r"(?:(?:\[([0-9a-f:.]+)\]|([\w.-]*)):)?(\d{1,5})", text.strip().lower(), re.ASCII)
    if not found or int(found[3]) > 65535:
        raise UserError(f'{source} is "{text}", but must be ADDRESS:PORT, such as {LOOPBACK}:7447')
    return Address(found[1] or found[2] or LOOPBACK, int(found[3]))


def free_address(host: str = LOOPBACK) -> Address:
    """An address whose port nothing is listening on just now."""
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
        probe.bind((host, 0))
        return Address(host, probe.getsockname()[1])


def serve(
    listen: Address,
    identity: Identity,
    rights: Mapping[str, Rights] | None = None,
    others: Sequence[Address] = (),
    receive_bytes: int = MAX_MESSAGE_BYTES,
    crowded: bool = False,
) -> zenoh.Session:
    """Open a router, linked to the `others` whenever they are up.

    `rights` lists what each identity may send, by name. Without it, all that the authority signed may send
    anything. A message over `receive_bytes` ends its sender's connection. A `crowded` router is set up for
    hundreds of clients with small messages.
    """
    settings = {
        "mode": "router",
        "listen/endpoints": [f"tls/{listen}"],
        "connect/endpoints": [f"tls/{other}" for other in others],
        "transport/link/rx/max_message_size": receive_bytes,
        "transport/link/tls/listen_certificate_base64": _base64(identity.certificate),
        "transport/link/tls/listen_private_key_base64": _base64(identity.key),
        **(CROWDED if crowded else {}),
    }
    try:
        return _open(identity, settings | ({} if rights is None else {"access_control": _access(rights)}))
    except zenoh.ZError:
        raise UserError(
            f"cannot listen on {listen}: the port is in use, or the address is not one of this machine's; "
            "choose another"
        ) from None


def connect(
    address: Address, identity: Identity, wait_s: float = 5.0, spares: Sequence[Address] = ()
) -> zenoh.Session:
    """Open a client, trying for `wait_s`. Once open, it reconnects and resubscribes by itself."""
    settings = {
        "mode": "client",
        "listen/endpoints": [],
        "connect/endpoints": [f"tls/{router}" for router in (address, *spares)],
        "connect/timeout_ms": round(wait_s * 1000),
    }
    try:
        return _open(identity, settings)
    except zenoh.ZError:
        raise UserError(
            f"cannot connect to {address}: nothing is listening there, or it does not know this key; "
            "check that it is running, and that this file came from it"
        ) from None


def _open(identity: Identity, settings: dict[str, Any]) -> zenoh.Session:
    config = zenoh.Config()
    common = {
        "scouting/multicast/enabled": False,
        "scouting/gossip/enabled": False,
        "connect/retry": RETRY,
        "transport/shared_memory/enabled": False,
        "timestamping/enabled": False,
        "transport/link/rx/max_message_size": MAX_MESSAGE_BYTES,
        "transport/link/protocols": ["tls"],
        "transport/link/tx/lease": round(LEASE_S * 1000),
        "transport/link/tx/queue/congestion_control/block/wait_before_close": round(PATIENCE_S * 1e6),
        "transport/link/tls/enable_mtls": True,
        "transport/link/tls/verify_name_on_connect": False,  # the authority is private: its word is enough
        "transport/link/tls/root_ca_certificate_base64": _base64(identity.authority),
        "transport/link/tls/connect_certificate_base64": _base64(identity.certificate),
        "transport/link/tls/connect_private_key_base64": _base64(identity.key),
    }
    for key, value in (common | settings).items():
        config.insert_json5(key, json.dumps(value))
    return zenoh.open(config)


def _access(rights: Mapping[str, Rights]) -> dict[str, Any]:
    def rule(name: str, flow: str, messages: Sequence[str], keys: Sequence[str]) -> dict[str, Any]:
        return {"id": name, "flows": [flow], "permission": "allow", "messages": messages, "key_exprs": keys}

    sends = {
        name: [rule(f"{name} {message}", "ingress", [message], keys) for message, keys in allowed.items()]
        for name, allowed in rights.items()
    }
    return {
        "enabled": True,
        "default_permission": "deny",
        "rules": [rule("out", "egress", EVERY_MESSAGE, ["**"]), *(r for rs in sends.values() for r in rs)],
        "subjects": [{"id": name, "cert_common_names": [name]} for name in rights],
        "policies": [
            {"subjects": [name], "rules": ["out", *(r["id"] for r in rules)]} for name, rules in sends.items()
        ],
    }


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
