"""The virtual trackers, by the names that users type."""

from tracking.emulators.device import VirtualTracker
from tracking.emulators.fastrak import VirtualFastrak, VirtualIsotrak
from tracking.emulators.flock import VirtualFlock
from tracking.emulators.liberty import VirtualLiberty, VirtualPatriot

EMULATORS: dict[str, type[VirtualTracker]] = {
    "fastrak": VirtualFastrak,
    "isotrak": VirtualIsotrak,
    "liberty": VirtualLiberty,
    "patriot": VirtualPatriot,
    "flock": VirtualFlock,
}
