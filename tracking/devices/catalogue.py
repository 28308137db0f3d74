"""The serial devices, by the names that users type."""

from engine.errors import UserError
from tracking.devices.fastrak import FASTRAK
from tracking.devices.flock import FLOCK
from tracking.devices.isotrak import ISOTRAK
from tracking.devices.liberty import LIBERTY, PATRIOT

DEVICES = {"flock": FLOCK, "fastrak": FASTRAK, "isotrak": ISOTRAK, "liberty": LIBERTY, "patriot": PATRIOT}

# The Flock is first, as it would take a Polhemus `P` for "change a value". A Patriot answers as a Liberty.
PROBING_ORDER = (FLOCK, FASTRAK, ISOTRAK, LIBERTY)


def device_name(text: str) -> str:
    if text.lower() not in DEVICES:
        raise UserError(f'there is no device "{text}"; choose from {", ".join(sorted(DEVICES))}')
    return text.lower()
