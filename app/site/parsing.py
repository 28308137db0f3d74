"""From a site file's tables to a site that is complete and checked."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from app.site.checks import check_site
from app.site.file import Computer, Configuration, Site, SiteFile, folded
from app.site.overrides import checked_overrides
from app.site.settings import checked_settings
from engine.properties import checked


def parse_site(tables: Any, path: Path) -> Site:
    file = checked(tables, SiteFile, str(path))
    computers = file.computers or (Computer("this computer"),)
    configurations = tuple(
        replace(
            each, settings=checked_settings(each.settings, f'{path}: configuration "{each.name}": settings')
        )
        for each in file.configurations or (_everything(file, computers[0]),)
    )
    complete: dict[str, Any] = {
        "computers": computers,
        "configurations": configurations,
        "settings": checked_settings(file.settings, f"{path}: settings"),
        "overrides": checked_overrides(file.overrides, f"{path}: override"),
    }
    site = Site(**msgspec.structs.asdict(file) | complete, path=path)
    check_site(site)
    return site


def _everything(file: SiteFile, primary: Computer) -> Configuration:
    """For a site that lists no configuration: every computer that has a screen or a speaker takes part."""
    busy = {folded(name) for part in (file.screens, file.speakers) for it in part if (name := it.computer)}
    nodes = (each.name for each in file.computers if each is not primary and folded(each.name) in busy)
    return Configuration("default", nodes=tuple(nodes))
