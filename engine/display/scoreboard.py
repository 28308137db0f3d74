"""The scoreboard on the front wall: where it hangs, and what it says."""

import functools

from engine.display.figure import SHIRTS
from engine.display.overlay import CENTRE, PAGE, Box, Label, Overlay, Panel
from engine.snapshot import Effects, Score, Thing
from engine.spatial.pose import Pose, apply
from engine.spatial.rotation import NO_ROTATION, rotate
from engine.spatial.vector import UP

PAGE_PX = (480, 270)
WIDTH, HEIGHT = 900, 330  # in points of the page
PART_OF_WALL = 0.44  # of its width
# Of a tall wall only the lower part is used, or the board would be behind the hints on the picture.
SHAPE, OVERHEAD_M = 1.3, 4.5  # that part's width for its height, and its least height
RISES = (0.25, 0.22, 0.19, 0.16, 0.28, 0.31, 0.34, 0.13, 0.37)  # above that part's middle, best first
MOST_GAMES = 5
FACING = 0.9999  # how squarely a wall must face down the court
LEAST_WALL_M = 2.0
FRAME, FACE, DIGITS, CAPTION = "#8b94a3", "#121826", "#ffc53d", "#c9d2e2"


def hang(plates: list[tuple[Thing, Pose]]) -> Panel | None:
    """High on the largest solid wall that faces +Z, and clear of its lines if it can be."""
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
    board_m = PART_OF_WALL * min(width_m, SHAPE * height_m)
    used_m = min(height_m, max(width_m / SHAPE, OVERHEAD_M))
    clear_m = 0.6 * board_m * HEIGHT / PAGE[0]
    bands = [
        (sorted(apply(pose, (u, 0.0, v))[1] for u, v in (line.start, line.end)), clear_m + line.width / 2)
        for line in wall.lines
    ]
    heights_m = [y + (used_m - height_m) / 2 + rise * used_m for rise in RISES]
    free = (h for h in heights_m if not any(low - gap < h < high + gap for (low, high), gap in bands))
    return Panel(Pose((x, next(free, heights_m[0]), z), NO_ROTATION), board_m)


def face(score: Score, effects: Effects | None = None, shirts: tuple[str, ...] = SHIRTS) -> Overlay:
    """In a match, each player's points and games under their shirt's colour. Otherwise the rally or drill."""
    if score.server is not None:
        return _match(score.points, score.games, score.rally, shirts)
    if score.balls is not None:
        return _pair("SCORE", score.points[0], "BALLS", score.balls)
    if effects and effects.points is not None:
        return _pair("POINTS", effects.points, "RALLY", score.rally)
    return _pair("RALLY", score.rally, "BEST", score.best)


@functools.lru_cache(maxsize=4)
def _pair(caption: str, number: int, other_caption: str, other: int) -> Overlay:
    return (
        *_case(),
        *_figure(caption, number, -210, 190, DIGITS),
        *_figure(other_caption, other, 210, 190, CAPTION),
    )


@functools.lru_cache(maxsize=4)
def _match(points: tuple[int, int], games: tuple[int, int], rally: int, shirts: tuple[str, ...]) -> Overlay:
    items = [*_case(), *_figure("RALLY", rally, 0, 100, CAPTION)]
    for x, shirt, scored, won in zip((-285, 285), shirts, points, games, strict=False):
        items.append(Box(CENTRE.moved(x, -112), 240, 44, shirt, 12))
        items.append(Label(str(scored), CENTRE.moved(x, 8), 190, DIGITS))
        for game in range(min(won, MOST_GAMES)):
            items.append(Box(CENTRE.moved(x + 48 * (game - (won - 1) / 2), 120), 34, 34, CAPTION, 17))
    return tuple(items)


def _case() -> Overlay:
    return (Box(CENTRE, WIDTH, HEIGHT, FRAME, 30), Box(CENTRE, WIDTH - 20, HEIGHT - 20, FACE, 22))


def _figure(caption: str, number: int, x: float, size: float, colour: str) -> Overlay:
    digits = str(number)
    return (
        Label(caption, CENTRE.moved(x, -102), 62, CAPTION),
        Label(digits, CENTRE.moved(x, 40), size * min(3 / len(digits), 1.0), colour),
    )
