"""The options that say where a command runs, and finding this computer's part there."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from app.site.loading import find_site, require_site
from app.viewing import Viewing
from engine.errors import UserError

if TYPE_CHECKING:
    from app.result import Result
    from app.site.file import Site
    from app.source import Choice
    from app.walls.venue import Venue

SITE_HELP = (
    "A site file, or desktop, headset, lab, wall or cave. Otherwise BACKWALL_SITE, or your own site.toml."
)
SiteName = Annotated[str | None, Option("--site", metavar="FILE", help=SITE_HELP)]


@dataclass(frozen=True)
class Location:
    """For a command that takes only its tracker from the site."""

    site: SiteName = None
    configuration: Annotated[
        str | None, Option(metavar="NAME", help="Which of the site's. Otherwise the first.")
    ] = None

    def find(self) -> "Site | None":
        """Any of these options needs a site."""
        return (find_site if self == type(self)() else require_site)(self.site)

    @contextmanager
    def with_tracker(self, choice: "Choice", typed: str | None) -> Iterator["Choice"]:
        """The site's, if there is one and no other was typed."""
        if (site := self.find()) is None:
            yield choice
            return
        from app.site.roles import duties
        from app.site.tracker import connected, meant

        tracker = meant(site, duties(site, self.configuration)[0].tracker, typed)
        with connected(site, tracker, choice) if tracker else nullcontext(choice) as chosen:
            yield chosen


@dataclass(frozen=True)
class Where(Location):
    computer: Annotated[
        str | None, Option(metavar="NAME", help="Which of the site's this is. Otherwise its address says.")
    ] = None
    test_pattern: Annotated[
        bool, Option("--test-pattern", help="Show it on the site's screens, as F2 does.")
    ] = False
    swap_log: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Each computer notes there when it showed which frame.")
    ] = None

    def run(self, viewing: Viewing, primary: Callable[[Viewing, "Venue | None"], "Result"]) -> "Result":
        """Call `primary` with the site's viewing and its venue, if there is a site. A node draws instead."""
        if (site := self.find()) is None:
            return primary(viewing, None)
        from app.site.supervisor import Supervisor
        from app.walls.post import Post

        post = Post(site, self, viewing, Supervisor.attach())
        if self.test_pattern and not post.screens:
            raise UserError(f"{site.path} has no screen to show --test-pattern on; add a [[screen]]")
        if not post.duty.simulates:
            from app.walls.node import run_node

            return run_node(post)
        from app.walls.venue import Venue

        with closing(Venue(post)) as venue:
            return primary(post.viewing, venue)


def typed_options() -> set[str]:
    """Even one that was given its default value wins over the site."""
    return {word[2:].partition("=")[0].replace("-", "_") for word in sys.argv if word.startswith("--")}
