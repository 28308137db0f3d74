"""Calibrating with a tape measure."""

import re

from msgspec.structs import replace

from calibration.result import Calibration, measured
from engine.errors import UserError
from engine.events import ROLES
from engine.properties import with_value
from tracking.arm.rows import mirrored
from tracking.player import Mount, Mounts, Player

METRES_IN = {"": 1.0, "m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
LENGTH = re.compile(r"(\d*[.,]?\d+)\s*(m|cm|mm|in|)")
EXAMPLES = {
    "height": "1.68, 168cm or 66in",
    "upper_arm": "0.29, 29cm or 11.5in",
    "forearm": "0.26, 26cm or 10in",
}
TAPE_SD_M = 0.01  # a joint's centre is hard to find from outside
PROPORTION_SD_M = 0.02  # of a bone guessed from the rest of the body


def with_hand(player: Player, hand: str) -> Player:
    """Changing hands moves the sensors to the mirror images of their places."""
    changed = with_value(player, "hand", hand, "--hand")
    if changed.hand == player.hand:
        return player
    mounts = {}
    for role in ROLES:
        old: Mount = getattr(player.mounts, role)
        position, rotation = mirrored(player.mount(role))
        mounts[role] = old if old == Mount() else Mount(position, rotation)
    return replace(
        changed, mounts=Mounts(**mounts), shoulder_m=player.shoulder_m and changed.shoulder_centre_m
    )


def with_lengths(player: Player, typed: dict[str, str]) -> Calibration:
    """`typed` has any of height, upper_arm and forearm, each a number with an optional unit."""
    for name, text in typed.items():
        option = f"--{name.replace('_', '-')}"
        match = LENGTH.fullmatch(text.strip().lower())
        if not match:
            raise UserError(f'{option} is "{text}", but must be a length such as {EXAMPLES[name]}')
        metres = round(float(match[1].replace(",", ".")) * METRES_IN[match[2]], 6)
        try:
            player = with_value(player, f"{name}_m", metres, f"{option} {text}")
        except UserError as error:
            raise UserError(f"{error}; a number with no unit (cm, mm, in) is in metres") from None
    return Calibration(
        player,
        {
            "upper_arm": measured(player.upper_arm_length_m, _deviation_m(player.upper_arm_m), "m"),
            "forearm": measured(player.forearm_length_m, _deviation_m(player.forearm_m), "m"),
        },
    )


def _deviation_m(stated_m: float | None) -> float:
    return PROPORTION_SD_M if stated_m is None else TAPE_SD_M
