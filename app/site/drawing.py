"""A site's screens, seen from behind and above its viewer: in characters, or as a picture."""

import itertools
import math
from collections.abc import Callable, Sequence
from pathlib import Path

from app.site.file import Screen, Site
from engine.display.view import looking_at, perspective, project
from engine.errors import UserError
from engine.files import written_whole
from engine.spatial.vector import Vector, add_scaled, distance, lerp
from ui.theme import ACCENT, DARK_INK, INK, QUIET_INK

Point = tuple[float, float]

TEXT_SIZE = (76, 22)  # columns and rows
CHARACTER_ASPECT = 0.5
PICTURE_PX, MARGIN_PX = (960, 640), 75
SMOOTHING = 3  # the picture is drawn this much too large, and shrunk
FROM: Vector = (0.0, 0.9, 3.0)  # the camera, from the middle of the site, in multiples of its radius
SCREEN_FILL, FLOOR_LINE = "#31507f", "#26324a"


def as_text(site: Site) -> list[str]:
    if not site.screens:
        return []
    width, height = TEXT_SIZE
    place = _camera(_landmarks(site), (width - 1, height - 1), CHARACTER_ASPECT)
    page = [[" "] * width for _ in range(height)]

    def write(at: Point, text: str) -> None:
        start = min(max(round(at[0]) - len(text) // 2, 0), width - len(text))
        page[round(at[1])][start : start + len(text)] = text

    for screen in site.screens:
        for (ax, ay), (bx, by) in itertools.pairwise(map(place, (*screen.corners, screen.lower_left))):
            stroke = "-\\|/"[round(math.atan2(by - ay, (bx - ax) * CHARACTER_ASPECT) / math.pi * 4) % 4]
            steps = math.ceil(abs(bx - ax) if stroke == "-" else abs(by - ay)) or 1
            for step in range(steps):
                write((ax + (bx - ax) * step / steps, ay + (by - ay) * step / steps), stroke)
    for screen in site.screens:
        for corner in screen.corners:
            write(place(corner), "+")
    for screen in site.screens:
        write(place(_label_at(screen)), screen.name)
    write(place(site.viewer.position), "@")
    lines = "\n".join("".join(row).rstrip() for row in page).strip("\n")
    return ["The screens, from behind and above the viewer (@)", *lines.splitlines()]


def save_picture(site: Site, path: Path, overwrite: bool) -> None:
    """Also with the speakers, the trackers' origins, and the floor in squares of a metre."""
    if path.suffix.lower() != ".png":
        raise UserError(f"--picture is {path}, but must end in .png")
    import pygame

    from engine.display.overlay import font

    marks = [(site.viewer.position, "viewer", ACCENT)]
    marks += [(each.position, each.name, QUIET_INK) for each in site.speakers]
    marks += [(each.position, each.name, "#3ecf8e") for each in site.trackers if each.position]
    points = [*_landmarks(site), *((x, y * up, z) for (x, y, z), _, _ in marks for up in (0, 1))]
    width, height = PICTURE_PX
    fitted = _camera(points, (width - 2 * MARGIN_PX, height - 2 * MARGIN_PX), 1.0)
    page = pygame.Surface((width * SMOOTHING, height * SMOOTHING))

    def place(point: Vector) -> Point:
        x, y = fitted(point)
        return (x + MARGIN_PX) * SMOOTHING, (y + MARGIN_PX) * SMOOTHING

    def write(at: Point, text: str, size: int, colour: str, below: int = 0) -> None:
        words, box = font().render(text, colour, size=size * SMOOTHING)
        page.blit(words, (at[0] - box.width / 2, at[1] + below * SMOOTHING - box.height / 2))

    page.fill(DARK_INK)
    xs, _, zs = (
        range(math.floor(min(axis)), math.ceil(max(axis)) + 1)[:50] for axis in zip(*points, strict=True)
    )
    floor = [((x, 0, zs[0]), (x, 0, zs[-1])) for x in xs] + [((xs[0], 0, z), (xs[-1], 0, z)) for z in zs]
    for start, end in floor:
        pygame.draw.line(page, FLOOR_LINE, place(start), place(end), SMOOTHING)
    for screen in site.screens:
        pygame.draw.polygon(page, SCREEN_FILL, [place(corner) for corner in screen.corners])
    for screen in site.screens:
        pygame.draw.polygon(page, INK, [place(corner) for corner in screen.corners], 2 * SMOOTHING)
        write(place(_label_at(screen)), screen.name, 18, INK)
        write(place(_label_at(screen)), "{:.3g} x {:.3g} m".format(*screen.size_m), 12, QUIET_INK, 20)
    for (x, y, z), name, colour in marks:
        pygame.draw.line(page, colour, place((x, 0, z)), place((x, y, z)), 1)
        pygame.draw.circle(page, colour, place((x, y, z)), 6 * SMOOTHING)
        write(place((x, y, z)), name, 13, colour, -16)
    write((page.width / 2, 26 * SMOOTHING), " ".join(site.name.split())[:70], 22, INK)
    with written_whole(path, overwrite) as draft, draft.open("wb") as file:
        pygame.image.save(pygame.transform.smoothscale(page, PICTURE_PX), file, "picture.png")


def _landmarks(site: Site) -> list[Vector]:
    return [site.viewer.position, *(corner for screen in site.screens for corner in screen.corners)]


def _label_at(screen: Screen) -> Vector:
    """Above the middle, which the viewer often hides."""
    return add_scaled(lerp(screen.lower_right, screen.upper_left, 0.5), screen.up, 0.25)


def _camera(points: Sequence[Vector], size: Point, aspect: float) -> Callable[[Vector], Point]:
    """Fits the points into a page whose units are `aspect` times as wide as they are high."""
    x, y, z = ((min(axis) + max(axis)) / 2 for axis in zip(*points, strict=True))
    radius_m = max(1.0, *(distance(point, (x, y, z)) for point in points))
    view = perspective(looking_at(add_scaled((x, y, z), FROM, radius_m), (x, y, z)), 1.0, aspect)
    (left, right), (top, bottom) = (
        (min(a), max(a)) for a in zip(*(project(view, p) for p in points), strict=True)
    )
    scale = min(size[0] / max(right - left, 1e-3), size[1] / max(bottom - top, 1e-3))

    def place(point: Vector) -> Point:
        across, down = project(view, point)
        return size[0] / 2 + (across - (left + right) / 2) * scale, size[1] / 2 + (
            down - (top + bottom) / 2
        ) * scale

    return place
