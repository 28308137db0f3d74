"""Finding a site, and reading it."""

import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from app.site.checks import check_site
from app.site.file import Computer, Configuration, Site, SiteFile, folded
from app.site.overrides import checked_overrides
from app.site.settings import checked_settings
from engine.errors import UserError
from engine.files import user_folder
from engine.properties import checked, read_toml

SHIPPED = ("desktop", "headset", "lab", "wall", "cave")
SHIPPED_FOLDER = Path(__file__).parent / "sites"


def find_site(given: str | None = None) -> Site | None:
    """The one given with --site, else in BACKWALL_SITE, else in the user's folder, if there is one."""
    if given is not None:
        return load_site(given)
    if variable := os.environ.get("BACKWALL_SITE"):
        return load_site(variable, "BACKWALL_SITE: ")
    usual = user_folder() / "site.toml"
    return load_site(str(usual)) if usual.exists() else None


def require_site(given: str | None) -> Site:
    if site := find_site(given):
        return site
    raise UserError(
        f"there is no site; give --site with a file or one of {', '.join(SHIPPED)}, set BACKWALL_SITE, "
        f"or save one as {user_folder() / 'site.toml'}"
    )


def load_site(name_or_path: str, origin: str = "") -> Site:
    path = Path(name_or_path).expanduser() if name_or_path.startswith("~/") else Path(name_or_path)
    if name_or_path.lower() in SHIPPED and not path.is_file():
        path = SHIPPED_FOLDER / f"{name_or_path.lower()}.toml"
    elif not path.exists():
        raise UserError(
            f'{origin}there is no site or file "{name_or_path}"; give a site file, or {", ".join(SHIPPED)}'
        )
    return parse_site(read_toml(path), path)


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
