"""What no one key of a site shows: names that clash or dangle, and parts that cannot work together."""

from collections.abc import Iterator, Sequence

from app.site.file import LOOPBACK, Configuration, Site, Tracker, folded
from app.site.roles import Named, duties, named
from engine.errors import UserError
from engine.events import ROLES
from engine.files import is_file
from engine.sound.speakers import layout
from games.file import DRILLS, GAMES, WORLDS
from tracking.devices.catalogue import device_name
from tracking.live.address import parse_address

MOST_OF_A_KIND = 256
NEAREST_VIEWER_M = 0.01
HIGHEST_EYE_M = 5.0
MOST_STRETCH = 0.1


def check_site(site: Site) -> None:
    """Reads no other file, and connects to nothing."""
    kinds: dict[str, Sequence[Named]] = {
        "computer": site.computers,
        "screen": site.screens,
        "tracker": site.trackers,
        "speaker": site.speakers,
        "projector": site.projectors,
        "switch": site.switches,
        "configuration": site.configurations,
        "application": site.applications,
    }
    for kind, items in kinds.items():
        if len(items) > MOST_OF_A_KIND:
            raise UserError(f"{site.path}: {kind} is given {len(items)} times; the limit is {MOST_OF_A_KIND}")
        _check_once([item.name for item in items], f"{site.path}: {kind}")
    _check_once(
        [item.name for item in (*kinds["projector"], *kinds["switch"])], f"{site.path}: projector and switch"
    )
    tables = [(f'{kind} "{item.name}"', item) for kind, items in kinds.items() for item in items]
    for label, table in (*tables, ("overlay", site.overlay)):
        for key, kind, name in _references(table):
            named(kinds[kind], name, kind, f"{site.path}: {label}: {key}")
    _check_ports(site)
    _check_screens(site)
    for tracker in site.trackers:
        try:
            _check_device(site, tracker)
        except UserError as error:
            raise UserError(f'{site.path}: tracker "{tracker.name}": device: {error}') from None
    if site.trackers and all(site.wand.sensor not in (each.sensors or ROLES) for each in site.trackers):
        raise UserError(
            f'{site.path}: wand: sensor is "{site.wand.sensor}", which no tracker has; add it to sensors'
        )
    for each in site.applications:
        if each.world.lower() not in GAMES + DRILLS + WORLDS and not is_file(site.path.parent / each.world):
            raise UserError(
                f'{site.path}: application "{each.name}": world: there is no game or file "{each.world}"; '
                f"give its path from the site's folder, or {', '.join(GAMES + DRILLS + WORLDS)}"
            )
    for configuration in site.configurations:
        _check_configuration(site, configuration)


def doubts(site: Site) -> Iterator[str]:
    """What is allowed, but is more often a slip."""
    if len({each.on_loopback for each in site.computers}) > 1:
        hidden = ", ".join(each.name for each in site.computers if each.on_loopback)
        yield f"no other machine can reach {hidden}; give each its address on the network"
    if not 0 < (height_m := site.viewer.position[1]) < HIGHEST_EYE_M:
        yield f"the viewer's eye is {height_m:g} m above the floor; lengths are in metres, and +Y is up"
    for screen in site.screens:
        (width_m, height_m), (columns, rows) = screen.size_m, screen.pixels
        if abs((shape := width_m / columns / (height_m / rows)) - 1) > MOST_STRETCH:
            yield f'a pixel of "{screen.name}" is {shape:.2f} times as wide as high; check corners and pixels'


def _references(table: object) -> Iterator[tuple[str, str, str]]:
    """Each key, the kind of thing that it names, and the name."""
    kinds = {key: key for key in ("computer", "screen", "tracker", "switch", "configuration")}
    for key, kind in (kinds | {"primary": "computer", "nodes": "computer", "screens": "screen"}).items():
        value = getattr(table, key, None) or ()
        yield from ((key, kind, name) for name in ([value] if isinstance(value, str) else value))


def _check_once(names: Sequence[str], where: str) -> None:
    seen = set()
    for name in names:
        if folded(name) in seen:
            raise UserError(f'{where}: the name "{name}" is given twice; remove or rename one')
        seen.add(folded(name))


def _check_ports(site: Site) -> None:
    users = [
        (f'computer "{c.name}"', c.address, port) for c in site.computers for port in (c.port, c.frame_port)
    ]
    users += [(f'projector "{p.name}"', p.address, p.port) for p in site.projectors]
    taken: dict[tuple[str, int], str] = {}
    for user, address, port in users:
        if (other := taken.setdefault((address.lower(), port), user)) != user:
            raise UserError(
                f"{site.path}: {user}: port {port} of {address} is also that of {other}; give it another "
                "address or port (a computer takes its port and the next)"
            )
    for projector in site.projectors:
        if projector.emulated and projector.address != LOOPBACK:
            raise UserError(
                f'{site.path}: projector "{projector.name}": address is "{projector.address}", but an '
                "emulated projector is on this machine; remove address or emulated"
            )


def _check_screens(site: Site) -> None:
    for screen in site.screens:
        where = f'{site.path}: screen "{screen.name}"'
        if screen.distance_m(site.viewer.position) < NEAREST_VIEWER_M:
            raise UserError(
                f"{where}: the viewer's position {list(site.viewer.position)} is not in front of it; name "
                "lower_left, lower_right and upper_left as the viewer sees them (for rear projection, "
                "set mirror)"
            )
        if screen.blend_mask is not None and not is_file(site.beside(screen.blend_mask)):
            raise UserError(
                f"{where}: blend_mask: there is no file {site.beside(screen.blend_mask)}; "
                "give its path from the site's folder"
            )


def _check_device(site: Site, tracker: Tracker) -> None:
    kind, _, place = tracker.device.partition(":")
    if tracker.emulated:
        device_name(kind)
    elif kind.lower() == "log" and place:
        if not is_file(site.beside(place)):
            raise UserError(f"there is no file {site.beside(place)}; give its path from the site's folder")
    elif tracker.device.lower() not in ("mouse", "openxr"):
        parse_address(tracker.device)
        if kind.lower() == "vrpn" and not tracker.axes:
            raise UserError('a VRPN server does not say which way is up; add axes = "room" or "tracker"')


def _check_configuration(site: Site, configuration: Configuration) -> None:
    where = f'{site.path}: configuration "{configuration.name}"'
    every = duties(site, configuration.name)
    _check_once([duty.computer.name for duty in every], f"{where}: primary and nodes")
    _check_once(configuration.screens or (), f"{where}: screens")
    drawn = {folded(screen.name) for duty in every for screen in duty.screens}
    for name in configuration.screens or ():
        if folded(name) not in drawn:
            raise UserError(f'{where}: screens: nothing draws "{name}"; add its computer to nodes')
    for duty in every:
        if not (duty.simulates or duty.screens or duty.sound):
            raise UserError(
                f'{where}: nodes: "{duty.computer.name}" would neither draw nor play sound; '
                "give a screen or speakers that computer, or remove it"
            )
        if duty.sound:
            try:
                layout(duty.sound)
            except UserError as error:
                raise UserError(f'{where}: the speakers of "{duty.computer.name}": {error}') from None
