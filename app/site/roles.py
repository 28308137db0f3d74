"""What each computer does in a configuration, and which computer this is."""

import os
import socket
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol, TypeVar

from app.site.file import Computer, Configuration, Screen, Site, Speaker, Tracker, folded
from engine.errors import UserError
from engine.sound.speakers import Placed, Speakers


class Named(Protocol):
    @property
    def name(self) -> str: ...


Item = TypeVar("Item", bound=Named)


class Duty(NamedTuple):
    """One computer's part in a configuration."""

    configuration: Configuration
    computer: Computer
    primary: Computer
    screens: tuple[Screen, ...]  # that it draws. A primary with none has an ordinary window
    overlay: str | None  # the screen with the score and menus, which may be another computer's
    sound: Speakers | None  # None is silence
    tracker: Tracker | None  # only the primary has one
    settings: dict[str, Any]

    @property
    def simulates(self) -> bool:
        return self.computer is self.primary


def named(items: Iterable[Item], name: str, kind: str, where: object) -> Item:
    """In any letter case."""
    by_name = {folded(item.name): item for item in items}
    if (item := by_name.get(folded(name))) is None:
        names = ", ".join(item.name for item in by_name.values())
        way_out = f"choose from {names}" if names else f"add a [[{kind}]] to the site"
        raise UserError(f'{where}: there is no {kind} "{name[:60]}"; {way_out}')
    return item


def duties(site: Site, configuration: str | None = None) -> list[Duty]:
    """Of every computer in that configuration, or in the first. The primary's comes first."""

    def chosen(items: tuple[Item, ...], name: str | None, kind: str) -> Item:
        return items[0] if name is None else named(items, name, kind, site.path)

    setup = chosen(site.configurations, configuration, "configuration")
    primary = chosen(site.computers, setup.primary, "computer")
    computers = [primary, *(chosen(site.computers, name, "computer") for name in setup.nodes)]
    tracker = chosen(site.trackers, setup.tracker, "tracker") if site.trackers else None
    settings = site.settings | setup.settings

    def owner(item: Screen | Speaker) -> Computer:
        return chosen(site.computers, item.computer, "computer") if setup.nodes and item.computer else primary

    wanted = (
        site.screens if setup.screens is None else [chosen(site.screens, n, "screen") for n in setup.screens]
    )
    screens = [screen for screen in wanted if owner(screen) in computers]
    speakers = [speaker for speaker in site.speakers if owner(speaker) in computers]
    preferred = [chosen(site.screens, site.overlay.screen, "screen")] if site.overlay.screen else []
    overlay = next((screen.name for screen in (*preferred, *screens) if screen in screens), None)

    def duty(computer: Computer) -> Duty:
        sound: Speakers | None
        if speakers and "sound.speakers" not in settings:
            positions = tuple(speaker.position for speaker in speakers if owner(speaker) is computer)
            sound = Placed(positions, site.viewer.position) if positions else None
        else:
            sound = settings.get("sound.speakers", "auto") if computer is primary else None
        drawn = tuple(screen for screen in screens if owner(screen) is computer)
        return Duty(
            setup,
            computer,
            primary,
            drawn,
            overlay,
            sound,
            tracker if computer is primary else None,
            settings,
        )

    return [duty(computer) for computer in computers]


def own_duty(site: Site, configuration: str | None = None, computer: str | None = None) -> Duty:
    """This machine's. Where it could be several computers, as a laptop is, it is the primary."""
    every = duties(site, configuration)
    if len(every) == 1 and not computer:
        return every[0]
    own = own_computers(site, computer)
    for duty in every:
        if duty.computer in own:
            return duty
    raise UserError(
        f'{site.path}: configuration "{every[0].configuration.name}" has no part for {own[0].name}; '
        f"start it on {', '.join(duty.computer.name for duty in every)}"
    )


def own_computers(site: Site, name: str | None = None) -> list[Computer]:
    """The one that is named, here or in BACKWALL_COMPUTER; or else those whose address is this machine's."""
    if name := name or os.environ.get("BACKWALL_COMPUTER"):
        return [named(site.computers, name, "computer", site.path)]
    own = [computer for computer in site.computers if _is_ours(computer.address)]
    if not own:
        listed = ", ".join(f"{computer.name} ({computer.address})" for computer in site.computers)
        raise UserError(
            f"{site.path}: this machine has the address of none of {listed}; correct its address in the site"
        )
    return own


def _is_ours(address: str) -> bool:
    try:
        with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as probe:
            probe.bind((address, 0))
    except (OSError, UnicodeError, TypeError):
        return False
    return True
