"""From a scene to what each of a site's screens shows."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pygame

from app.site.file import Screen, Site
from app.viewing import Viewing
from app.walls.pattern import pattern
from app.walls.scene import Scene
from app.walls.where import typed_options
from engine.display.overlay import Box, Overlay, Place, Size, point_size
from engine.display.view import through
from engine.display.walls import WHOLE, Area, Pane, Shot, Walls, photograph
from engine.display.window import Window
from engine.errors import UserError
from engine.files import check_writable
from engine.spatial.pose import apply, compose

SIDES = {"mono": ("both",), "left-eye": ("left",), "right-eye": ("right",)}  # any other stereo has two
ASIDE = {"left": -0.5, "both": 0.0, "right": 0.5}  # in eye spacings


class Projection:
    def __init__(self, site: Site, screens: Sequence[Screen], overlay: str | None, viewing: Viewing) -> None:
        """`overlay` names the screen that has it. A stereo --display or an --eye-spacing is for them all."""
        corners = next((screen.corners for screen in site.screens if screen.name == overlay), None)
        self._screens = sorted(screens, key=lambda screen: screen.name != overlay)
        self._with_overlay = [screen.corners == corners for screen in self._screens]  # also its other eye
        self._area, self._viewing = site.overlay.area, viewing
        usual = viewing.eye_spacing == Viewing.eye_spacing and "eye_spacing" not in typed_options()
        self._spacing_m = site.viewer.eye_spacing if usual else viewing.eye_spacing
        self._sides: list[tuple[str, ...]] = []
        self._panes: list[Pane] = []
        for screen in self._screens:
            stereo: Any = screen.stereo if viewing.display in ("desktop", "hmd") else viewing.display
            self._sides.append(SIDES.get(stereo) or tuple(screen.eye_order.split("-")))
            self._panes.append(
                Pane(
                    screen.name,
                    screen.pixels,
                    "desktop" if stereo in SIDES else stereo,
                    (screen.mirror in ("horizontal", "both"), screen.mirror in ("vertical", "both")),
                    load_mask(site, screen),
                    screen.monitor,
                    screen.window,
                    screen.full_screen or viewing.full_screen,
                )
            )

    def __bool__(self) -> bool:
        return bool(self._screens)

    def open(self) -> Walls:
        area = self._area if self._with_overlay[0] else WHOLE
        return Walls(self._panes, not self._viewing.headless, self._viewing.quality, area)

    def draw(self, walls: Walls, scene: Scene) -> None:
        walls.draw_panes(scene.snapshot, scene.marks, self.shots(scene))

    def shots(self, scene: Scene) -> list[Shot]:
        watching, shots = scene.watching, []
        for screen, sides, with_overlay in zip(self._screens, self._sides, self._with_overlay, strict=True):
            eyes = [apply(watching.eyes, (ASIDE[side] * self._spacing_m, 0.0, 0.0)) for side in sides]
            in_site = (through(screen.lower_left, screen.lower_right, screen.upper_left, eye) for eye in eyes)
            views = tuple(view._replace(eye=compose(watching.room_from_site, view.eye)) for view in in_site)
            if watching.pattern:
                overlays = (pattern(screen, *pair, watching.wand) for pair in zip(sides, eyes, strict=True))
                shots.append(Shot(views, tuple(overlays)))
            else:
                overlay = within(scene.overlay, self._area, screen.pixels) if with_overlay else ()
                shots.append(Shot(views, (overlay,), watching.fade))
        return shots

    def check_screenshots(self) -> None:
        for pane in self._panes if self._viewing.screenshot else ():
            check_writable(file_for(self._viewing.screenshot or Path(), pane.name), self._viewing.force)

    def save(self, window: Window, scene: Scene, path: Path) -> None:
        """The scene must be the one that the window drew last."""
        for pane, shot in zip(self._panes, self.shots(scene), strict=True):
            window.save(file_for(path, pane.name), photograph(window, pane, shot))


def file_for(path: Path, name: str) -> Path:
    return path.with_stem(f"{path.stem}-{name}")


def load_mask(site: Site, screen: Screen) -> pygame.Surface | None:
    """At the screen's size. Where it is transparent, it takes nothing away."""
    if screen.blend_mask is None:
        return None
    path = site.beside(screen.blend_mask)
    try:
        picture = pygame.image.load(path)
    except (pygame.error, OSError) as error:
        raise UserError(
            f'{site.path}: screen "{screen.name}": blend_mask: {path} cannot be read as a picture ({error}); '
            "save it as a PNG"
        ) from None
    mask = pygame.Surface(picture.size, depth=32)
    mask.fill("#ffffff")
    mask.blit(picture)
    return pygame.transform.smoothscale(mask, screen.pixels)


@functools.lru_cache(maxsize=4)
def within(overlay: Overlay, area: Area, size: Size) -> Overlay:
    """Laid out on part of a picture of this size."""
    if area == WHOLE:
        return overlay
    left, bottom, right, top = area
    width, height = right - left, top - bottom
    k = point_size((round(size[0] * width), round(size[1] * height))) / point_size(size)

    def moved(place: Place) -> Place:
        return Place(
            (left + place.anchor[0] * width, 1 - top + place.anchor[1] * height), k * place.x, k * place.y
        )

    return tuple(
        Box(moved(item.centre), k * item.width, k * item.height, item.colour, k * item.radius)
        if isinstance(item, Box)
        else item._replace(place=moved(item.place), size=k * item.size)
        for item in overlay
    )
