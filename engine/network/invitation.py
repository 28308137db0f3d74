"""An invitation: where the hubs are, and the key to one seat. A linked hub's key has the same form."""

import colorsys
import re
from pathlib import Path
from typing import Literal

import msgspec

from engine.errors import UserError
from engine.network.certificates import Identity
from engine.network.link import Address, parse_address
from engine.properties import checked, read_toml

COLOURS = ("#e8552d", "#2f7fe0", "#35b56a", "#e0b52f", "#9a5ae0", "#2fc4c9", "#e0609f", "#8fb52f", "#c9803f")


def seat_name(seat: int) -> str:
    return f"seat-{seat}"


def colour_of(seat: int) -> str:
    """After the first few, each turns the hue by the golden angle, at one of three depths."""
    if seat <= len(COLOURS):
        return COLOURS[seat - 1]
    rgb = colorsys.hsv_to_rgb(seat * 0.381966 % 1, (0.45, 0.85, 0.65)[seat % 3], (0.95, 0.6, 0.8)[seat % 3])
    return "#" + bytes(round(255 * part) for part in rgb).hex()


def holder_name(seat: int, revoked: int) -> str:
    """What a seat's certificate is issued as. Revoking changes it, so that the old one opens nothing."""
    return f"{seat_name(seat)}.{revoked}"


def hub_name(hub: int) -> str:
    return f"hub-{hub}"


class Invitation(msgspec.Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    hubs: tuple[str, ...]  # ADDRESS:PORT
    identity: Identity

    def __post_init__(self) -> None:
        if not self.hubs:
            raise ValueError('hubs is empty; list one as "ADDRESS:PORT"')

    @property
    def addresses(self) -> list[Address]:
        return [parse_address(hub, "hubs") for hub in self.hubs]

    @property
    def number(self) -> int:
        """Of the seat, or of the hub."""
        return int(re.split("[-.]", self.identity.name)[1])

    def as_text(self) -> str:
        parts = "".join(
            f'{key} = """\n{text}"""\n' for key, text in msgspec.structs.asdict(self.identity).items()
        )
        holder, hubs = self.identity.name.partition(".")[0], msgspec.json.encode(self.hubs).decode()
        return (
            f"# The key to {holder} of a Backwall clubhouse. Keep it as you would a password.\n"
            f"version = {self.version}\nhubs = {hubs}\n\n[identity]\n{parts}"
        )


def load_invitation(path: Path, kind: Literal["seat", "hub"] = "seat") -> Invitation:
    if path.is_dir():
        raise UserError(f"{path} is a folder; give one invitation, such as {path / seat_name(1)}.toml")
    if not path.exists():
        raise UserError(f"there is no file {path}; ask the host for an invitation, which holds the address")
    try:
        tables = read_toml(path)
    except UserError as error:
        raise UserError(f"{error}. Ask the host to send the invitation again, as a file") from None
    if "identity" not in map(str.lower, tables):
        raise UserError(f"{path} is not an invitation, as it has no [identity]; `backwall host` writes them")
    invitation = checked(tables, Invitation, str(path))
    for hub in invitation.hubs:
        parse_address(hub, f"{path}: hubs")
    try:
        name = invitation.identity.name
    except ValueError:
        raise UserError(f"{path}: the identity is damaged; ask the host to send the file again") from None
    if not re.fullmatch(rf"{kind}-\d+(\.\d+)?", name):
        raise UserError(
            f'{path} is the key of "{name}", and not of a {kind}; ask the host for the right file'
        )
    return invitation
