"""Which site is meant. Every game asks, so nothing that reads one is imported until there is one."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import UserError
from engine.files import user_folder

if TYPE_CHECKING:
    from app.site.file import Site

SHIPPED = ("desktop", "headset", "lab", "wall", "cave")
SHIPPED_FOLDER = Path(__file__).parent / "sites"


def find_site(given: str | None = None) -> "Site | None":
    """The one given with --site, else in BACKWALL_SITE, else in the user's folder, if there is one."""
    if given is not None:
        return load_site(given)
    if variable := os.environ.get("BACKWALL_SITE"):
        return load_site(variable, "BACKWALL_SITE: ")
    usual = user_folder() / "site.toml"
    return load_site(str(usual)) if usual.exists() else None


def require_site(given: str | None) -> "Site":
    if site := find_site(given):
        return site
    raise UserError(
        f"there is no site; give --site with a file or one of {', '.join(SHIPPED)}, set BACKWALL_SITE, "
        f"or save one as {user_folder() / 'site.toml'}"
    )


def load_site(name_or_path: str, origin: str = "") -> "Site":
    from app.site.parsing import parse_site
    from engine.properties import read_toml

    path = Path(name_or_path).expanduser() if name_or_path.startswith("~/") else Path(name_or_path)
    if name_or_path.lower() in SHIPPED and not path.is_file():
        path = SHIPPED_FOLDER / f"{name_or_path.lower()}.toml"
    elif not path.exists():
        raise UserError(
            f'{origin}there is no site or file "{name_or_path}"; give a site file, or {", ".join(SHIPPED)}'
        )
    return parse_site(read_toml(path), path)
