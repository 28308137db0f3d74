"""All that a plug-in or an agent needs. Each name is imported only when it is first used."""

import importlib
from typing import Any

_HOMES = {
    "app.agent": ("Agent",),
    "engine.network.news": (
        "Chat",
        "Edited",
        "Entered",
        "Left",
        "Locked",
        "Received",
        "Refused",
        "Reset",
        "Unlocked",
        "Voice",
    ),
    "app.club.courts": ("game_in",),
    "app.online.headless": ("Pacer", "computer_match"),
    "app.online.ledger": ("is_alone",),
    "app.online.side": ("Side",),
    "app.online.spectator": ("Spectator",),
    "engine.online": ("Call", "Hit"),
    "engine.events": ("AddObject", "MoveObject", "RemoveObject", "SetCell", "SetProperty"),
    "engine.errors": ("UserError",),
    "engine.compiled": ("compilable",),
    "engine.world.slots": ("Slot", "interaction"),
    "engine.world.access": ("add_to", "read_number", "read_vector", "slot"),
    "engine.world.volumes": ("reaches",),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(module), name)
    raise AttributeError(f"backwall has no {name}; it has {', '.join(__all__)}")
