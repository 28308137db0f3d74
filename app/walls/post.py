"""This computer's post at a site: what the primary and a node both need to know."""

import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from app.site.file import Screen, Site
from app.site.roles import duties, own_duty
from app.site.settings import viewing_at
from app.site.supervisor import Supervisor
from app.viewing import Viewing
from app.walls.projection import Projection, file_for
from app.walls.scene import POSE_FLOAT, Scene
from app.walls.where import Where, typed_options
from engine.sound.speakers import Speakers

if TYPE_CHECKING:
    from engine.network.certificates import Identity
    from engine.network.link import Address


class Post:
    def __init__(self, site: Site, where: Where, viewing: Viewing, supervisor: Supervisor | None) -> None:
        """Headless, and not told which computer it is, it plays alone: any site can be tried anywhere."""
        self.site, self.where, self.supervisor = site, where, supervisor
        self.everyone = duties(site, where.configuration)
        told = bool(where.computer or os.environ.get("BACKWALL_COMPUTER"))
        alone = viewing.headless and not told
        self.duty = duty = self.everyone[0] if alone else own_duty(site, where.configuration, where.computer)
        self.networked = len(self.everyone) > 1 and not alone
        self.viewing = viewing = viewing_at(duty.settings, viewing, typed_options())
        self.screens: list[Screen] = [screen for each in self.everyone for screen in each.screens]
        self.drawn = Projection(site, duty.screens, duty.overlay, viewing)
        self.photographed = self.drawn
        if viewing.screenshot and duty.simulates and not told:
            self.photographed = Projection(site, self.screens, duty.overlay, viewing)
        self.photographed.check_screenshots()

    @property
    def speakers(self) -> Speakers | None:
        """None is silence."""
        return self.duty.sound and (
            self.duty.sound if self.viewing.speakers == "auto" else self.viewing.speakers
        )

    def credentials(self) -> tuple["Address", "Identity"]:
        """Where the primary listens, and what this computer shows there."""
        from app.site.key import load_key
        from engine.network.link import Address

        primary, simulates = self.duty.primary, self.duty.simulates
        identity = load_key(self.site).issue("primary" if simulates else "node", listens=simulates)
        return Address(primary.address, primary.frame_port), identity

    @contextmanager
    def swap_log(self) -> Iterator[Callable[[int, Scene], object]]:
        """Gives what to call as a frame is shown. The file is added to, so a node's restart loses nothing."""
        if not self.where.swap_log:
            yield lambda frame, scene: None
            return
        with file_for(self.where.swap_log, self.duty.computer.name).open("a", buffering=1) as file:
            if not file.tell():
                file.write("frame,clock_s,time_s,poses\n")
            yield lambda frame, scene: file.write(
                f"{frame},{time.time():.6f},{scene.snapshot.time_s},"
                f"{zlib.crc32(scene.snapshot.poses.astype(POSE_FLOAT).tobytes()):08x}\n"
            )
