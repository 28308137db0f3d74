"""Which of a site's trackers a command uses, and what the site knows about it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from app.site.emulation import tracker_spec
from app.site.file import Site, Tracker, folded
from app.source import Choice
from app.walls.where import typed_options


def meant(site: Site, usual: Tracker | None, typed: str | None) -> Tracker | None:
    """A typed device that the site lists is still the site's: it stands where the site says."""
    if typed is None:
        return usual
    for tracker in (usual, *site.trackers) if usual else site.trackers:
        if not tracker.emulated and _spelling(tracker.device) == _spelling(typed):
            return tracker
    return None


@contextmanager
def connected(site: Site, tracker: Tracker, choice: Choice) -> Iterator[Choice]:
    """The choice, with this tracker. What was typed about it stays.

    Typed roles choose among the site's sensors if they are some of those. Any others are in station order.
    """
    stations = {str(number): role for number, role in enumerate(tracker.sensors or (), 1)}
    with tracker_spec(site, tracker) as spec:
        yield replace(
            choice,
            tracker=spec,
            roles=choice.roles or tracker.sensors,
            worn=stations if choice.roles and set(choice.roles) < set(stations.values()) else None,
            baud=choice.baud or tracker.baud,
            hemisphere=choice.hemisphere if "hemisphere" in typed_options() else tracker.hemisphere,
            log=replace(choice.log, axes=choice.log.axes or tracker.axes),
            site_from_tracker=tracker.site_from_tracker,
        )


def _spelling(device: str) -> tuple[str, str]:
    kind, _, place = device.partition(":")
    return folded(kind), place
