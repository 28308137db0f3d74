"""The scoreboard on the front wall: where it hangs, and what it says."""

import functools

from engine.display.figure import SHIRTS
from engine.display.overlay import CENTRE, Box, Label, Overlay, Panel
from engine.snapshot import Score, Thing
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import NO_ROTATION, rotate
from engine.spatial.vector import UP

PAGE_PX = (480, 270)
WIDTH, HEIGHT = 900, 330  # in points of the page
PART_OF_WALL = 0.36  # of its width
FACING = 0.9999  # how squarely a wall must face down the court
LEAST_WALL_M = 2.0
FRAME, FACE, DIGITS, CAPTION = "#8b94a3", "#121826", "#ffc53d", "#c9d2e2"


def hang(plates: list[tuple[Thing, Pose]]) -> Panel | None:
    """High on the largest solid wall that faces +Z, if there is one of any size."""
    walls = [(thing, pose) for thing, pose in plates if rotate(pose.rotation, UP)[2] > FACING]
    walls = [(thing, pose) for thing, pose in walls if thing.finish != "glass"]
    if not walls:
        return None
    wall, pose = max(walls, key=lambda placed: placed[0].size[0] * placed[0].size[2])
    ends = [apply(pose, (x * wall.size[0] / 2, 0.0, z * wall.size[2] / 2)) for x, z in ((-1, -1), (1, 1))]
    width_m, height_m = (abs(ends[1][axis] - ends[0][axis]) for axis in (0, 1))
    if min(width_m, height_m) < LEAST_WALL_M:
        return None
    x, y, z = pose.position
    return Panel(Pose((x, y + 0.25 * height_m, z), NO_ROTATION), PART_OF_WALL * min(width_m, 1.5 * height_m))


def face(score: Score, players: int) -> Overlay:
    """Against an opponent, the points and games of each under their shirt's colour. Alone, the rally."""
    if players > 1 and score.points:
        return _match(score.points, score.games, score.rally)
    return _alone(score.rally, score.best)


@functools.lru_cache(maxsize=4)
def _alone(rally: int, best: int) -> Overlay:
    return (*_case(), *_figure("RALLY", rally, -210, 190, DIGITS), *_figure("BEST", best, 210, 190, CAPTION))


@functools.lru_cache(maxsize=4)
def _match(points: tuple[int, ...], games: tuple[int, ...], rally: int) -> Overlay:
    items = [*_case(), *_figure("RALLY", rally, 0, 100, CAPTION)]
    for x, shirt, scored, won in zip((-275, 275), SHIRTS, points, games or (0, 0), strict=False):
        items += (
            Box(CENTRE.moved(x, -112), 250, 44, shirt, 12),
            Label(str(scored), CENTRE.moved(x, 12), 190, DIGITS),
        )
        items += (
            Box(CENTRE.moved(x + 48 * (game - (won - 1) / 2), 122), 32, 32, CAPTION, 16)
            for game in range(min(won, 5))
        )
    return tuple(items)


def _case() -> Overlay:
    return (Box(CENTRE, WIDTH, HEIGHT, FRAME, 30), Box(CENTRE, WIDTH - 20, HEIGHT - 20, FACE, 22))


def _figure(caption: str, number: int, x: float, size: float, colour: str) -> Overlay:
    digits = str(number)
    return (
        Label(caption, CENTRE.moved(x, -102), 62, CAPTION),
        Label(digits, CENTRE.moved(x, 40), size * min(3 / len(digits), 1.0), colour),
    )
