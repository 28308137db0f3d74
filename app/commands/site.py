"""`backwall site`: a location's hardware."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from app.options import Force, Json
from app.site.loading import find_site, require_site
from app.walls.where import SITE_HELP, SiteName

VERBS = (
    "status, start APPLICATION, pause, resume, stop, on [NAME...], off [NAME...], show [THING], "
    "set THING KEY VALUE or do ACTION"
)

site = Typer(help="A location's screens, computers, trackers and projectors.", no_args_is_help=True)


@site.command()
def check(
    file: Annotated[str | None, Argument(metavar="FILE", help=SITE_HELP)] = None,
    world: Annotated[
        str | None, Option(metavar="GAME", help="Also list what the site changes in this game or world file.")
    ] = None,
    picture: Annotated[
        Path | None, Option(metavar="FILE.png", help="Draw the screens as a picture too.")
    ] = None,
    force: Force = False,
) -> None:
    """Validate a site, list what it holds and overrides, and draw its screens. Nothing is contacted."""
    from app.site.drawing import as_text, save_picture
    from app.site.listing import listing

    loaded = require_site(file)
    lines = list(listing(loaded, world))
    if picture:
        save_picture(loaded, picture, force)
    print("\n".join([*lines, *as_text(loaded)]))


@site.command("import")
def import_sgct(
    source: Annotated[Path, Argument(metavar="SGCT.json")],
    out: Annotated[Path, Argument(metavar="OUT.toml")],
    lift: Annotated[
        float, Option(min=-100, max=100, metavar="M", help="Raise everything, to put the floor at y = 0.")
    ] = 0.0,
    force: Force = False,
) -> None:
    """Make a site from the flat screens of an SGCT configuration, and name what is left behind."""
    from app.site.sgct import import_site

    imported, notes = import_site(source, out, lift, force)
    for note in notes:
        print(note, file=sys.stderr)
    print(f"Wrote {out} with the screens {', '.join(screen.name for screen in imported.screens)}")


@site.command()
def key(site: SiteName = None, force: Force = False) -> None:
    """Make the site's key if there is none, and say where it is. Each of its machines needs a copy."""
    from app.site.key import key_path, make_key

    path = key_path(find_site(site))
    if force or not path.exists():
        make_key(path, force)
    print(path)
    print("Copy it to the same place on each of the site's machines, and keep it secret.", file=sys.stderr)


@site.command()
def node(
    site: SiteName = None,
    computer: Annotated[
        str | None,
        Option(metavar="NAME", help="Which this is. Otherwise, all that have this machine's address."),
    ] = None,
) -> None:
    """Run on each machine: starts the site's applications when a controller with its key asks."""
    from app.site.node import serve_node
    from app.site.roles import own_computers

    loaded = require_site(site)
    with suppress(KeyboardInterrupt):
        serve_node(loaded, own_computers(loaded, computer))


@site.command(context_settings={"ignore_unknown_options": True})  # a value may be a negative number
def control(
    words: Annotated[
        list[str] | None, Argument(metavar="VERB", help=f"{VERBS}. With none, the window opens.")
    ] = None,
    site: SiteName = None,
    json: Json = False,
) -> None:
    """Start, pause and stop applications on every machine, and switch the projectors."""

    if words or json:
        from app.site.verbs import obey

        obey(require_site(site), words or ["status"], json)
    else:
        from app.site.desk import open_window

        open_window(require_site(site))
