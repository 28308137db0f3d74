"""A site's tracker as `--tracker` would name it, with a virtual one running if the site asks for that."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from app.site.file import Site, Tracker
from engine import children
from engine.errors import UserError
from engine.events import ROLES


@contextmanager
def tracker_spec(site: Site, tracker: Tracker) -> Iterator[str]:
    """A virtual tracker is a process of its own, so that slow frames do not upset its timing."""
    kind, _, place = tracker.device.partition(":")
    if not tracker.emulated:
        yield f"log:{site.beside(place)}" if kind.lower() == "log" else tracker.device
        return
    if sys.platform == "win32":
        raise UserError(f'Windows cannot emulate the tracker "{tracker.name}"; add --tracker mouse')
    with children.start(children.python(__name__, kind.lower(), *(tracker.sensors or ROLES))) as child:
        assert child.stdout
        yield f"{kind}:{child.stdout.readline().decode().strip()}"


def _emulate(device: str, roles: Sequence[str]) -> None:
    """Swing forehands, each station as its role would, until standard input closes."""
    from tracking.emulators.catalogue import EMULATORS
    from tracking.emulators.scene import Scene
    from tracking.emulators.swing import swing
    from tracking.emulators.terminal import Terminal  # type: ignore[attr-defined, unused-ignore]
    from tracking.emulators.wire import Wire

    kind, usual = EMULATORS[device], [ROLES.index(role) + 1 for role in roles]
    scene = Scene(
        lambda station, time_s: swing(usual[station - 1], time_s), min(len(usual), kind.most_stations)
    )
    terminal = Terminal(kind(scene, Wire()))
    with suppress(BrokenPipeError):  # the game may have been stopped already
        os.write(sys.stdout.fileno(), f"{terminal.path}\n".encode())
    waiter = threading.Thread(target=os.read, args=(sys.stdin.fileno(), 1), daemon=True)
    waiter.start()
    terminal.serve(lambda: not waiter.is_alive())


if __name__ == "__main__":
    _emulate(sys.argv[1], sys.argv[2:])
